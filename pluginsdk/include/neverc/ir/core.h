// Reading LLVM IR. Every slot works in any callback that has the handles, observers included.
#ifndef NEVERC_IR_CORE_H
#define NEVERC_IR_CORE_H

#include "neverc/ir/objects.h"

/// The keywords that qualify an instruction, in LLVM's spelling.
NEVERC_FLAGS(NevercIRFlags){
    NEVERC_IR_FLAG_NUW = 0x1,          NEVERC_IR_FLAG_NSW = 0x2,
    NEVERC_IR_FLAG_EXACT = 0x4,        NEVERC_IR_FLAG_DISJOINT = 0x8,
    NEVERC_IR_FLAG_NNEG = 0x10,        NEVERC_IR_FLAG_SAMESIGN = 0x20,
    NEVERC_IR_FLAG_INBOUNDS = 0x40,    NEVERC_IR_FLAG_NUSW = 0x80,
    NEVERC_IR_FLAG_VOLATILE = 0x100,   NEVERC_IR_FLAG_WEAK = 0x200,
    NEVERC_IR_FLAG_TAIL = 0x400,       NEVERC_IR_FLAG_MUSTTAIL = 0x800,
    NEVERC_IR_FLAG_NOTAIL = 0x1000,    NEVERC_IR_FLAG_REASSOC = 0x2000,
    NEVERC_IR_FLAG_NNAN = 0x4000,      NEVERC_IR_FLAG_NINF = 0x8000,
    NEVERC_IR_FLAG_NSZ = 0x10000,      NEVERC_IR_FLAG_ARCP = 0x20000,
    NEVERC_IR_FLAG_CONTRACT = 0x40000, NEVERC_IR_FLAG_AFN = 0x80000,
};

/// A place in the source, from the debug information.
typedef struct NevercIRLocation {
  const char *File;
  /// 0 for code that belongs to no line.
  uint32_t Line;
  uint32_t Column;
} NevercIRLocation;

/// What a phi gives when control comes from a block.
typedef struct NevercIRIncoming {
  NevercIRValue Value;
  NevercIRBlock Block;
} NevercIRIncoming;
NEVERC_LIST(NevercIRIncomingList, NevercIRIncoming);

/// Where a switch goes for a value.
typedef struct NevercIRCase {
  NevercIRConstant Value;
  NevercIRBlock Block;
} NevercIRCase;
NEVERC_LIST(NevercIRCaseList, NevercIRCase);

/// A block, and the funclet that it runs in.
typedef struct NevercIRFuncletBlock {
  NevercIRBlock Block;
  /// The `catchswitch`, `catchpad` or `cleanuppad` that starts the funclet. None outside handlers.
  NEVERC_OPTIONAL NevercIRInstruction Pad;
} NevercIRFuncletBlock;
NEVERC_LIST(NevercIRFuncletBlockList, NevercIRFuncletBlock);

/// A part of a constant that only the linker can fill in, and where it lies.
typedef struct NevercIRPlacedAddress {
  uint64_t Offset;
  /// An address, or an expression that is computed from addresses.
  NevercIRConstant Value;
} NevercIRPlacedAddress;
NEVERC_LIST(NevercIRPlacedAddressList, NevercIRPlacedAddress);

NEVERC_LIST(NevercIRIndexList, int32_t);

/// Modules, values, types, constants, uses, attributes, metadata and debug locations.
NEVERC_TABLE(NevercIRCoreAPI, IR_CORE, ir.CORE, 1) {
  NevercTableHeader Header;

  /// The whole module as LLVM's text.
  NEVERC_METHOD(__str__)
  NevercStatus (*PrintModule)(NevercIRModule module, const char **text);
  /// The name of the source file.
  NEVERC_PROPERTY(name)
  NevercStatus (*GetModuleName)(NevercIRModule module, const char **name);
  /// The data layout, as LLVM's text.
  NEVERC_PROPERTY(data_layout)
  NevercStatus (*GetDataLayout)(NevercIRModule module, const char **layout);
  /// The assembly text at file scope.
  NEVERC_PROPERTY(assembly)
  NevercStatus (*GetModuleAssembly)(NevercIRModule module, const char **text);
  /// The functions, declarations included.
  NEVERC_PROPERTY(functions)
  NevercStatus (*GetFunctions)(NevercIRModule module, NevercIRFunctionList *functions);
  /// The global variables, declarations included.
  NEVERC_PROPERTY(variables)
  NevercStatus (*GetVariables)(NevercIRModule module, NevercIRVariableList *variables);
  /// The aliases and indirect functions. The one operand of each is its target or resolver.
  NEVERC_PROPERTY(aliases)
  NevercStatus (*GetAliases)(NevercIRModule module, NevercIRGlobalList *aliases);
  /// The function of that name, if there is one.
  NEVERC_METHOD(function)
  NevercStatus (*FindFunction)(NevercIRModule module, const char *name,
                               NEVERC_OPTIONAL NevercIRFunction *function);
  /// The global variable of that name, if there is one.
  NEVERC_METHOD(variable)
  NevercStatus (*FindVariable)(NevercIRModule module, const char *name,
                               NEVERC_OPTIONAL NevercIRVariable *variable);
  /// The module's instructions that have one of these opcodes, in order.
  NEVERC_METHOD(find)
  NevercStatus (*FindInModule)(NevercIRModule module, NEVERC_SPREAD NevercStringList opcodes,
                               NevercIRInstructionList *instructions);
  /// The nodes of a named metadata list, such as "llvm.ident".
  NEVERC_METHOD(named_metadata)
  NevercStatus (*GetNamedMetadata)(NevercIRModule module, const char *name,
                                   NevercIRMetadataList *nodes);

  /// The type that LLVM's text names, in the module of the running phase.
  NEVERC_CONVERTER
  NevercStatus (*ParseType)(const char *text, NevercIRType *type);
  /// The type that LLVM's text names. It may mention the module's structures, as "%struct.point".
  NEVERC_METHOD(type)
  NevercStatus (*GetModuleType)(NevercIRModule module, const char *text, NevercIRType *type);
  /// The bytes from one element to the next in an array of this type, as C's `sizeof`.
  NEVERC_METHOD(size_of)
  NevercStatus (*GetSize)(NevercIRModule module, NevercIRType type, uint64_t *size);
  /// The alignment that the ABI gives the type, in bytes.
  NEVERC_METHOD(alignment_of)
  NevercStatus (*GetTypeAlignment)(NevercIRModule module, NevercIRType type, uint64_t *alignment);
  /// Where a field of a structure starts, in bytes.
  NEVERC_METHOD(offset_of)
  NevercStatus (*GetFieldOffset)(NevercIRModule module, NevercIRType type, uint32_t index,
                                 uint64_t *offset);
  /// The type as LLVM's text.
  NEVERC_METHOD(__str__)
  NevercStatus (*PrintType)(NevercIRType type, const char **text);
  /// "void", "integer", "float", "pointer", "vector", "array", "struct", "function", "label",
  /// "metadata", "token" or "target".
  NEVERC_PROPERTY(kind)
  NevercStatus (*GetTypeKind)(NevercIRType type, NevercName *kind);
  /// The bits of an integer or floating-point type, or of one lane of a vector of them. Else 0.
  NEVERC_PROPERTY(width)
  NevercStatus (*GetWidth)(NevercIRType type, uint32_t *width);
  /// The number of elements of an array, vector or structure. Else 0.
  NEVERC_PROPERTY(count)
  NevercStatus (*GetElementCount)(NevercIRType type, uint64_t *count);
  /// The type of the elements of an array or vector.
  NEVERC_PROPERTY(element)
  NevercStatus (*GetElementType)(NevercIRType type, NEVERC_OPTIONAL NevercIRType *element);
  /// The types of a structure's fields, or of a function type's parameters.
  NEVERC_PROPERTY(members)
  NevercStatus (*GetMemberTypes)(NevercIRType type, NevercIRTypeList *members);
  /// What a function type returns.
  NEVERC_PROPERTY(result)
  NevercStatus (*GetResultType)(NevercIRType type, NEVERC_OPTIONAL NevercIRType *result);
  /// Whether it is a function type that ends in `...`.
  NEVERC_PROPERTY(is_variadic)
  NevercStatus (*IsVariadic)(NevercIRType type, bool *variadic);

  /// "instruction", "argument", "block", "function", "variable", "alias", "ifunc", "integer",
  /// "float", "null", "undef", "poison", "aggregate", "expression", "blockaddress", "assembly",
  /// "metadata" or "other".
  NEVERC_PROPERTY(kind)
  NevercStatus (*GetValueKind)(NevercIRValue value, NevercName *kind);
  /// The value as LLVM's text. Inside a function, metadata and attribute groups are numbered
  /// from the start of that function.
  NEVERC_METHOD(__str__)
  NevercStatus (*PrintValue)(NevercIRValue value, const char **text);
  /// How other instructions write the value: "%5", "@main" or "42".
  NEVERC_PROPERTY(reference)
  NevercStatus (*GetReference)(NevercIRValue value, const char **text);
  /// The name, or "". Local values have names only under `-fno-discard-value-names`.
  NEVERC_PROPERTY(name)
  NevercStatus (*GetName)(NevercIRValue value, const char **name);
  /// The type. That of a global is "ptr": see `value_type`.
  NEVERC_PROPERTY(type)
  NevercStatus (*GetType)(NevercIRValue value, NevercIRType *type);
  /// The type behind a value: what a variable or `alloca` holds, what a `getelementptr` steps
  /// over, or the signature of a function, a call or inline assembly.
  NEVERC_PROPERTY(value_type)
  NevercStatus (*GetValueType)(NevercIRValue value, NEVERC_OPTIONAL NevercIRType *type);
  /// What an instruction, a constant or a global refers to. A call's callee comes last.
  NEVERC_PROPERTY(operands)
  NevercStatus (*GetOperands)(NevercIRValue value, NevercIRValueList *operands);
  /// The instructions, constants and globals that use the value, each once. Plain numbers have
  /// none.
  NEVERC_PROPERTY(users)
  NevercStatus (*GetUsers)(NevercIRValue value, NevercIRValueList *users);
  /// The function that an instruction, block or argument is in.
  NEVERC_PROPERTY(function)
  NevercStatus (*GetFunction)(NevercIRValue value, NEVERC_OPTIONAL NevercIRFunction *function);
  /// The alignment in bytes of a global, an `alloca` or a memory access. Else 0.
  NEVERC_PROPERTY(alignment)
  NevercStatus (*GetAlignment)(NevercIRValue value, uint64_t *alignment);
  /// Where an instruction, block, function or variable is in the source. It needs `-g` or, for
  /// all but variables, `-gline-tables-only`.
  NEVERC_PROPERTY(location)
  NevercStatus (*GetLocation)(NevercIRValue value, NEVERC_OPTIONAL NevercIRLocation *location);

  /// The names of the attributes of a function, a call or an argument.
  NEVERC_PROPERTY(attributes)
  NevercStatus (*GetAttributes)(NevercIRValue value, NevercStringList *names);
  /// Whether a function, a call or an argument has the attribute. A call also has its callee's.
  /// `index` is -1 for the value itself, 0 for its result and 1 for its first parameter.
  NEVERC_METHOD(has_attribute)
  NevercStatus (*HasAttribute)(NevercIRValue value, const char *name,
                               NEVERC_DEFAULT(-1) int32_t index, bool *found);
  /// The value of the attribute if it is there: "read" for `memory(read)`, "" for `nounwind`.
  NEVERC_METHOD(attribute)
  NevercStatus (*GetAttribute)(NevercIRValue value, const char *name,
                               NEVERC_DEFAULT(-1) int32_t index, NEVERC_OPTIONAL const char **text);
  /// The node of this kind, such as "tbaa", on an instruction, function or variable.
  NEVERC_METHOD(metadata)
  NevercStatus (*GetMetadata)(NevercIRValue value, const char *kind,
                              NEVERC_OPTIONAL NevercIRMetadata *node);
  /// What a node holds: text, constants, other nodes, or nothing.
  NEVERC_PROPERTY(contents)
  NevercStatus (*GetMetadataContents)(NevercIRMetadata node, NevercVariantList *contents);

  /// The number, if the value is an integer constant or a vector with one in every lane. It is
  /// read as signed, except that an `i1` is 0 or 1.
  NEVERC_PROPERTY(integer)
  NevercStatus (*GetInteger)(NevercIRValue value, NEVERC_OPTIONAL NevercInteger *integer);
  /// As `integer`, read as unsigned.
  NEVERC_PROPERTY(unsigned_integer)
  NevercStatus (*GetUnsigned)(NevercIRValue value, NEVERC_OPTIONAL NevercInteger *integer);
  /// The number in a floating-point constant, rounded to a `double`.
  NEVERC_PROPERTY(real)
  NevercStatus (*GetReal)(NevercIRConstant constant, double *real);
  /// The bytes of a constant array of `i8`, with the final NUL if it has one.
  NEVERC_PROPERTY(data)
  NevercStatus (*GetBytes)(NevercIRValue value, NEVERC_OPTIONAL NevercBytes *data);
  /// The elements of a constant array, vector or structure.
  NEVERC_PROPERTY(elements)
  NevercStatus (*GetElements)(NevercIRConstant constant, NevercIRValueList *elements);

  /// The module that it is in.
  NEVERC_PROPERTY(module)
  NevercStatus (*GetModule)(NevercIRGlobal symbol, NevercIRModule *module);
  /// Whether it is defined elsewhere.
  NEVERC_PROPERTY(is_declaration)
  NevercStatus (*IsDeclaration)(NevercIRGlobal symbol, bool *declaration);
  /// Such as "external", "internal", "private" or "weak".
  NEVERC_PROPERTY(linkage)
  NevercStatus (*GetLinkage)(NevercIRGlobal symbol, NevercName *linkage);
  /// "default", "hidden" or "protected".
  NEVERC_PROPERTY(visibility)
  NevercStatus (*GetVisibility)(NevercIRGlobal symbol, NevercName *visibility);
  /// The section that it asks for, or "".
  NEVERC_PROPERTY(section)
  NevercStatus (*GetSection)(NevercIRGlobal symbol, const char **section);
  /// The strings of its `__attribute__((annotate("...")))`, in source order.
  NEVERC_PROPERTY(annotations)
  NevercStatus (*GetAnnotations)(NevercIRGlobal symbol, NevercStringList *annotations);
  /// The initial value, unless it is a declaration.
  NEVERC_PROPERTY(initializer)
  NevercStatus (*GetInitializer)(NevercIRVariable variable,
                                 NEVERC_OPTIONAL NevercIRConstant *initializer);
  /// Whether the program never writes it.
  NEVERC_PROPERTY(is_constant)
  NevercStatus (*IsConstant)(NevercIRVariable variable, bool *constant);
  /// Whether each thread has its own.
  NEVERC_PROPERTY(is_thread_local)
  NevercStatus (*IsThreadLocal)(NevercIRVariable variable, bool *local);

  /// The parameters.
  NEVERC_PROPERTY(arguments)
  NevercStatus (*GetArguments)(NevercIRFunction function, NevercIRArgumentList *arguments);
  /// The blocks, the entry first.
  NEVERC_PROPERTY(blocks)
  NevercStatus (*GetBlocks)(NevercIRFunction function, NevercIRBlockList *blocks);
  /// The instructions of all blocks, in order.
  NEVERC_PROPERTY(instructions)
  NevercStatus (*GetFunctionInstructions)(NevercIRFunction function,
                                          NevercIRInstructionList *instructions);
  /// The function's instructions that have one of these opcodes, in order.
  NEVERC_METHOD(find)
  NevercStatus (*FindInFunction)(NevercIRFunction function, NEVERC_SPREAD NevercStringList opcodes,
                                 NevercIRInstructionList *instructions);
  /// Every direct call to the function in the module.
  NEVERC_PROPERTY(call_sites)
  NevercStatus (*GetCallSites)(NevercIRFunction function, NevercIRCallList *calls);
  /// Whether it is one of LLVM's `llvm.*` functions.
  NEVERC_PROPERTY(is_intrinsic)
  NevercStatus (*IsIntrinsic)(NevercIRFunction function, bool *intrinsic);

  /// The instructions, in order.
  NEVERC_PROPERTY(instructions)
  NevercStatus (*GetInstructions)(NevercIRBlock block, NevercIRInstructionList *instructions);
  /// The phis that the block starts with.
  NEVERC_PROPERTY(phis)
  NevercStatus (*GetPhis)(NevercIRBlock block, NevercIRPhiList *phis);
  /// The last instruction. Only a block that is being built has none.
  NEVERC_PROPERTY(terminator)
  NevercStatus (*GetTerminator)(NevercIRBlock block,
                                NEVERC_OPTIONAL NevercIRInstruction *terminator);
  /// The first instruction that ordinary code may precede: after the phis, the landing pad and,
  /// in the entry block, the leading static allocas. Code that is put before a `catchswitch` goes
  /// to the start of its first handler.
  NEVERC_PROPERTY(first_insertion_point)
  NevercStatus (*GetFirstInsertionPoint)(NevercIRBlock block,
                                         NEVERC_OPTIONAL NevercIRInstruction *instruction);
  /// The blocks that lead here, one for each edge.
  NEVERC_PROPERTY(predecessors)
  NevercStatus (*GetPredecessors)(NevercIRBlock block, NevercIRBlockList *predecessors);
  /// The blocks that a block or a terminator leads to, one for each edge. A conditional `br` has
  /// the true one first; a `switch`, `invoke` or `callbr` has the default or normal one first.
  NEVERC_PROPERTY(successors)
  NevercStatus (*GetSuccessors)(NevercIRValue value, NevercIRBlockList *successors);
  /// Whether the program uses the block's address, as in a computed `goto`.
  NEVERC_PROPERTY(is_address_taken)
  NevercStatus (*IsAddressTaken)(NevercIRBlock block, bool *taken);
  /// Whether it is a landing pad or starts a funclet, so that only unwinding may enter.
  NEVERC_PROPERTY(is_landing_pad)
  NevercStatus (*IsLandingPad)(NevercIRBlock block, bool *pad);

  /// Such as "add", "call" or "getelementptr".
  NEVERC_PROPERTY(opcode)
  NevercStatus (*GetOpcode)(NevercIRInstruction instruction, NevercName *opcode);
  /// The block that it is in.
  NEVERC_PROPERTY(block)
  NevercStatus (*GetBlock)(NevercIRInstruction instruction, NevercIRBlock *block);
  /// The following instruction of the block.
  NEVERC_PROPERTY(next)
  NevercStatus (*GetNext)(NevercIRInstruction instruction,
                          NEVERC_OPTIONAL NevercIRInstruction *next);
  /// The preceding instruction of the block.
  NEVERC_PROPERTY(previous)
  NevercStatus (*GetPrevious)(NevercIRInstruction instruction,
                              NEVERC_OPTIONAL NevercIRInstruction *previous);
  /// The keywords that qualify it.
  NEVERC_PROPERTY(flags)
  NevercStatus (*GetFlags)(NevercIRInstruction instruction, NevercIRFlags *flags);
  /// What a comparison tests, such as "slt" or "oeq", or what an `atomicrmw` does, such as "add".
  NEVERC_PROPERTY(predicate)
  NevercStatus (*GetPredicate)(NevercIRInstruction instruction,
                               NEVERC_OPTIONAL NevercName *predicate);
  /// The ordering of an atomic instruction, such as "acquire" or "seq_cst".
  NEVERC_PROPERTY(ordering)
  NevercStatus (*GetOrdering)(NevercIRInstruction instruction,
                              NEVERC_OPTIONAL NevercName *ordering);
  /// What a conditional `br`, a `switch` or a `select` decides on.
  NEVERC_PROPERTY(condition)
  NevercStatus (*GetCondition)(NevercIRInstruction instruction,
                               NEVERC_OPTIONAL NevercIRValue *condition);
  /// The indices of an `extractvalue` or `insertvalue`, or the mask of a `shufflevector`.
  NEVERC_PROPERTY(indices)
  NevercStatus (*GetIndices)(NevercIRInstruction instruction, NevercIRIndexList *indices);
  /// Whether it ends a block.
  NEVERC_PROPERTY(is_terminator)
  NevercStatus (*IsTerminator)(NevercIRInstruction instruction, bool *terminator);
  /// Whether it is an `alloca` of fixed size in the entry block. Any other grows the stack each
  /// time that it runs.
  NEVERC_PROPERTY(is_static_alloca)
  NevercStatus (*IsStaticAlloca)(NevercIRInstruction instruction, bool *fixed);
  /// Whether it may write memory, unwind or fail to return.
  NEVERC_PROPERTY(has_side_effects)
  NevercStatus (*HasSideEffects)(NevercIRInstruction instruction, bool *effects);

  /// The function that is called, unless the call is indirect or to inline assembly.
  NEVERC_PROPERTY(callee)
  NevercStatus (*GetCallee)(NevercIRCall call, NEVERC_OPTIONAL NevercIRFunction *callee);
  /// The inline assembly that is called, if it is that.
  NEVERC_PROPERTY(assembly)
  NevercStatus (*GetAssembly)(NevercIRCall call, NEVERC_OPTIONAL NevercIRAssembly *assembly);
  /// The arguments, which are the first operands.
  NEVERC_PROPERTY(arguments)
  NevercStatus (*GetCallArguments)(NevercIRCall call, NevercIRValueList *arguments);
  /// The template, with operands written as `$0`.
  NEVERC_PROPERTY(text)
  NevercStatus (*GetAssemblyText)(NevercIRAssembly assembly, const char **text);
  /// The constraints in LLVM's form, such as "=r,i,~{memory}".
  NEVERC_PROPERTY(constraints)
  NevercStatus (*GetAssemblyConstraints)(NevercIRAssembly assembly, const char **constraints);
  /// The pairs of value and block, one for each edge.
  NEVERC_PROPERTY(incoming)
  NevercStatus (*GetIncoming)(NevercIRPhi phi, NevercIRIncomingList *incoming);
  /// The pairs of value and block, without the default.
  NEVERC_PROPERTY(cases)
  NevercStatus (*GetCases)(NevercIRSwitch instruction, NevercIRCaseList *cases);
  /// With MSVC's and WebAssembly's exceptions each handler is a funclet, and no ordinary jump may
  /// enter or leave it. These are the pairs of reachable block and funclet; a block that several
  /// share comes once for each. Empty for a function with another kind of exceptions, or none.
  NEVERC_PROPERTY(funclets)
  NevercStatus (*GetFunclets)(NevercIRFunction function, NevercIRFuncletBlockList *blocks);

  /// Any constant as it lies in the target's memory, and the addresses in it by rising offset.
  /// Their bytes are zero, as are padding and what is undefined. The limit is 256 MiB.
  NEVERC_METHOD(bytes_of)
  NevercStatus (*GetImage)(NevercIRModule module, NevercIRConstant constant, NevercBytes *data,
                           NevercIRPlacedAddressList *addresses);
  /// Whether the loader may bind the name to a definition in another image, as it may on ELF for
  /// what a shared library exports.
  NEVERC_PROPERTY(is_preemptible)
  NevercStatus (*IsPreemptible)(NevercIRGlobal symbol, bool *preemptible);
  /// Whether LLVM takes it for a function of the C or C++ library, by its name and type.
  NEVERC_PROPERTY(is_library_function)
  NevercStatus (*IsLibraryFunction)(NevercIRFunction function, bool *library);
};

#endif
