// Reading and editing machine functions.
//
// Edits change the instructions inside blocks. Control flow is changed in IR: calls, branches and
// returns can be neither inserted nor erased here. Debug instructions are left out of every list,
// so that a plugin does the same with and without -g.
#ifndef NEVERC_MIR_CORE_H
#define NEVERC_MIR_CORE_H

#include "neverc/ir/core.h"
#include "neverc/mir/objects.h"

/// A transaction on a machine function, and the position at which it inserts.
NEVERC_HANDLE(NevercMachineBuilder, MachineBuilder, EDITION);

/// How an instruction treats a register operand.
NEVERC_FLAGS(NevercRegisterUse){
    NEVERC_REGISTER_USE_DEF = 1,
    NEVERC_REGISTER_USE_IMPLICIT = 2,
    /// The last read of the value. It may be missing.
    NEVERC_REGISTER_USE_KILL = 4,
    /// A result that nothing reads. It may be missing.
    NEVERC_REGISTER_USE_DEAD = 8,
    /// A read whose value does not matter.
    NEVERC_REGISTER_USE_UNDEF = 16,
};

/// A function's stack frame.
typedef struct NevercStackFrame {
  /// Whether the frame has been laid out, as it has from `mir.pass.post_prolog_epilog` on. Until
  /// then the size and the offsets are 0, and no register is saved.
  bool IsFinal;
  /// In bytes, as -fstack-usage counts them. For a naked or an outlined function, which that gives
  /// as 0, it is what the code takes. `stack_usage` has the whole need.
  uint64_t Size;
  uint64_t Alignment;
  /// Whether it grows at run time, through `alloca` or a variable-length array.
  bool IsDynamic;
  /// Whether the function makes calls other than tail calls.
  bool HasCalls;
  /// The callee-saved registers that the prologue spills.
  NevercNameList SavedRegisters;
} NevercStackFrame;

/// A piece of a stack frame.
typedef struct NevercStackObject {
  /// The value of a "stack_slot" operand. It is negative where the ABI fixes the place.
  int32_t Index;
  uint64_t Size;
  uint64_t Alignment;
  /// From the stack pointer on entry.
  int64_t Offset;
  /// Whether it holds a spilled register.
  bool IsSpill;
} NevercStackObject;
NEVERC_LIST(NevercStackObjectList, NevercStackObject);

/// A call, and the stack that lies beneath its callee.
typedef struct NevercStackCall {
  /// None for a call through a pointer.
  NEVERC_OPTIONAL const char *Callee;
  /// The callee's own depth adds to this. It is usually 0 for a tail call.
  uint64_t Depth;
} NevercStackCall;
NEVERC_LIST(NevercStackCallList, NevercStackCall);

/// How much stack a function takes, in bytes below its caller's stack pointer.
typedef struct NevercStackUsage {
  /// The most that it takes without its callees: the return address, the frame, realignment, the
  /// red zone, pushed arguments, and what inline assembly takes.
  uint64_t Depth;
  /// Why that is only a lower bound, if it is, in words that follow the function's name.
  NEVERC_OPTIONAL const char *Obstacle;
  /// Those in inline assembly too.
  NevercStackCallList Calls;
} NevercStackUsage;

/// Machine functions, blocks, instructions, operands and frames; edits in transactions.
NEVERC_TABLE(NevercMIRAPI, MIR, mir.CORE, 1) {
  NevercTableHeader Header;

  /// The function's symbol.
  NEVERC_PROPERTY(name)
  NevercStatus (*GetFunctionName)(NevercMachineFunction function, const char **name);
  /// The IR that it was made from, for reading.
  NEVERC_PROPERTY(ir_function)
  NevercStatus (*GetIRFunction)(NevercMachineFunction function, NevercIRFunction *source);
  /// Its blocks in layout order, the entry first.
  NEVERC_PROPERTY(blocks)
  NevercStatus (*GetBlocks)(NevercMachineFunction function, NevercMachineBlockList *blocks);
  /// The instructions of all its blocks.
  NEVERC_PROPERTY(instructions)
  NevercStatus (*GetFunctionInstructions)(NevercMachineFunction function,
                                          NevercMachineInstructionList *instructions);
  /// Whether each virtual register must have exactly one definition.
  NEVERC_PROPERTY(is_ssa)
  NevercStatus (*IsSSA)(NevercMachineFunction function, bool *is_ssa);
  /// Whether registers are yet to be allocated.
  NEVERC_PROPERTY(has_virtual_registers)
  NevercStatus (*HasVirtualRegisters)(NevercMachineFunction function, bool *has_them);
  /// Its stack frame as a whole.
  NEVERC_PROPERTY(stack_frame)
  NevercStatus (*GetStackFrame)(NevercMachineFunction function, NevercStackFrame *frame);
  /// The variables, spills and arguments in its stack frame.
  NEVERC_PROPERTY(stack_objects)
  NevercStatus (*GetStackObjects)(NevercMachineFunction function, NevercStackObjectList *objects);
  /// The function as LLVM prints it.
  NEVERC_METHOD(__str__)
  NevercStatus (*PrintFunction)(NevercMachineFunction function, const char **text);

  /// The N of its label "bb.N".
  NEVERC_PROPERTY(number)
  NevercStatus (*GetBlockNumber)(NevercMachineBlock block, uint32_t *number);
  /// Its instructions in order. A bundle counts as one.
  NEVERC_PROPERTY(instructions)
  NevercStatus (*GetInstructions)(NevercMachineBlock block,
                                  NevercMachineInstructionList *instructions);
  /// The blocks that can run just before it.
  NEVERC_PROPERTY(predecessors)
  NevercStatus (*GetPredecessors)(NevercMachineBlock block, NevercMachineBlockList *blocks);
  /// The blocks that can run just after it.
  NEVERC_PROPERTY(successors)
  NevercStatus (*GetSuccessors)(NevercMachineBlock block, NevercMachineBlockList *blocks);
  /// The block as LLVM prints it.
  NEVERC_METHOD(__str__)
  NevercStatus (*PrintBlock)(NevercMachineBlock block, const char **text);

  /// Such as "ADD64rr".
  NEVERC_PROPERTY(opcode)
  NevercStatus (*GetOpcode)(NevercMachineInstruction instruction, NevercName *opcode);
  /// The explicit operands, results first.
  NEVERC_PROPERTY(operands)
  NevercStatus (*GetOperands)(NevercMachineInstruction instruction,
                              NevercMachineOperandList *operands);
  /// The other registers that it reads or writes, such as the flags or a call's arguments.
  NEVERC_PROPERTY(implicit_operands)
  NevercStatus (*GetImplicitOperands)(NevercMachineInstruction instruction,
                                      NevercMachineOperandList *operands);
  /// The block that holds it.
  NEVERC_PROPERTY(block)
  NevercStatus (*GetBlock)(NevercMachineInstruction instruction, NevercMachineBlock *block);
  /// Its opcode's flags, such as "may_store", and "prologue" or "epilogue" if it is part of one.
  NEVERC_PROPERTY(flags)
  NevercStatus (*GetFlags)(NevercMachineInstruction instruction, NevercNameList *flags);
  /// Whether it is a call. A tail call is a call and a return.
  NEVERC_PROPERTY(is_call)
  NevercStatus (*IsCall)(NevercMachineInstruction instruction, bool *is_call);
  /// Whether it leaves the function.
  NEVERC_PROPERTY(is_return)
  NevercStatus (*IsReturn)(NevercMachineInstruction instruction, bool *is_return);
  /// Whether it is only a note to the compiler, such as a label, and becomes no code.
  NEVERC_PROPERTY(is_meta)
  NevercStatus (*IsMeta)(NevercMachineInstruction instruction, bool *is_meta);
  /// The symbol that a call names, or none.
  NEVERC_PROPERTY(callee)
  NevercStatus (*GetCallee)(NevercMachineInstruction instruction,
                            NEVERC_OPTIONAL const char **symbol);
  /// The instruction as LLVM prints it.
  NEVERC_METHOD(__str__)
  NevercStatus (*PrintInstruction)(NevercMachineInstruction instruction, const char **text);

  /// "register", "immediate", "symbol", "block", "stack_slot", "constant_pool", "jump_table",
  /// "register_mask" or "other".
  NEVERC_PROPERTY(kind)
  NevercStatus (*GetOperandKind)(NevercMachineOperand operand, NevercName *kind);
  /// The name of a register or symbol, the number of an immediate, the block, or the index of a
  /// stack slot, constant or jump table. The other kinds have none.
  NEVERC_PROPERTY(value)
  NevercStatus (*GetOperandValue)(NevercMachineOperand operand, NevercVariant *value);
  /// How a register is used.
  NEVERC_PROPERTY(flags)
  NevercStatus (*GetOperandFlags)(NevercMachineOperand operand, NevercRegisterUse *flags);
  /// The class of a virtual register, if it has one.
  NEVERC_PROPERTY(register_class)
  NevercStatus (*GetRegisterClass)(NevercMachineOperand operand, NEVERC_OPTIONAL NevercName *name);
  /// The operand as LLVM prints it.
  NEVERC_METHOD(__str__)
  NevercStatus (*PrintOperand)(NevercMachineOperand operand, const char **text);
  /// An immediate operand, for building.
  NEVERC_CONVERTER
  NevercStatus (*MakeImmediate)(int64_t value, NevercMachineOperand *operand);
  /// A register operand, for building.
  NEVERC_CONVERTER
  NevercStatus (*MakeRegister)(const char *name, NevercMachineOperand *operand);

  /// Begins a transaction. One inside another is checked when the outermost commits.
  NEVERC_METHOD(edit)
  NEVERC_EDITS
  NevercStatus (*Edit)(NevercMachineFunction function, NevercMachineBuilder *builder);
  /// Updates liveness and checks the edits; if they fail they are rolled back. LLVM's verifier
  /// takes the whole function, so after many commits to a large one it waits until the
  /// callback returns.
  NEVERC_METHOD(commit)
  NevercStatus (*Commit)(NevercMachineBuilder builder);
  /// Undoes the transaction.
  NEVERC_METHOD(rollback)
  NevercStatus (*Rollback)(NevercMachineBuilder builder);
  /// Inserts before the instruction from now on. No position lies before a patchable entry, or
  /// between a KCFI check and its call: the nearest other one is taken.
  NEVERC_METHOD(position_before)
  NevercStatus (*PositionBefore)(NevercMachineBuilder builder,
                                 NevercMachineInstruction instruction);
  /// Inserts after the instruction, and any unwind notes or landing pad behind it, from now on.
  NEVERC_METHOD(position_after)
  NevercStatus (*PositionAfter)(NevercMachineBuilder builder, NevercMachineInstruction instruction);
  /// Inserts at the start of the block, after its phis, labels, landing pad and patchable entry.
  NEVERC_METHOD(position_at_start)
  NevercStatus (*PositionAtStart)(NevercMachineBuilder builder, NevercMachineBlock block);
  /// Inserts at the end of the block, before its branches or return.
  NEVERC_METHOD(position_at_end)
  NevercStatus (*PositionAtEnd)(NevercMachineBuilder builder, NevercMachineBlock block);
  /// Inserts an instruction with all its explicit operands, results first. Of the
  /// pseudo-instructions it takes COPY before register allocation, and G_ADD, G_SUB, G_MUL, G_AND,
  /// G_OR and G_XOR at `mir.pass.post_legalize`.
  NEVERC_METHOD(insert)
  NevercStatus (*Insert)(NevercMachineBuilder builder, const char *opcode,
                         NEVERC_SPREAD NevercMachineOperandList operands,
                         NevercMachineInstruction *instruction);
  /// Inserts assembly text, which is checked when it is assembled. `clobbers` must name every
  /// register that it changes. It may push and call: the red zone and the link register are kept.
  NEVERC_METHOD(insert_assembly)
  NevercStatus (*InsertAssembly)(NevercMachineBuilder builder, const char *text,
                                 NEVERC_OPTIONAL NevercStringList clobbers,
                                 NevercMachineInstruction *instruction);
  /// Erases an instruction. Its operands can still be read, and given to new instructions.
  NEVERC_METHOD(erase)
  NevercStatus (*Erase)(NevercMachineBuilder builder, NevercMachineInstruction instruction);
  /// Replaces a register, an immediate or a symbol with another of its kind.
  NEVERC_METHOD(set_operand)
  NevercStatus (*SetOperand)(NevercMachineBuilder builder, NevercMachineInstruction instruction,
                             uint32_t index, NevercMachineOperand operand);
  /// Lets this transaction write a physical register whose value is still needed. Otherwise that is
  /// refused, unless it also erases or changes an instruction of the block that wrote the register.
  NEVERC_METHOD(overwrite)
  NevercStatus (*Overwrite)(NevercMachineBuilder builder, const char *name);
  /// A new virtual register. `like` is a class of general or vector registers, or a virtual
  /// register whose class or type it takes.
  NEVERC_METHOD(create_register)
  NevercStatus (*CreateRegister)(NevercMachineBuilder builder, const char *like, NevercName *name);
  /// New room in the frame, until that is laid out. It serves as the base of an address.
  NEVERC_METHOD(create_stack_slot)
  NevercStatus (*CreateStackSlot)(NevercMachineBuilder builder, uint32_t size,
                                  NEVERC_DEFAULT(8) uint32_t alignment, NevercMachineOperand *slot);
  /// A symbol's address. On x86 it is the displacement of an address. On AArch64 it is its page in
  /// ADRP, and its offset in that page in ADDXri and in the "ui" loads and stores. On ARM it is a
  /// half in MOVi16 and MOVTi16, and on RISC-V a part in LUI and in an offset. PseudoLLA and
  /// LDRLIT_ga_pcrel take it whole.
  NEVERC_METHOD(symbol)
  NevercStatus (*MakeSymbol)(NevercMachineBuilder builder, const char *name,
                             NEVERC_OPTIONAL int32_t offset, NevercMachineOperand *operand);
  /// A read of a register whose value does not matter, as in XOR32rr of it with itself.
  NEVERC_METHOD(undefined)
  NevercStatus (*MakeUndefined)(NevercMachineBuilder builder, const char *name,
                                NevercMachineOperand *operand);

  /// The following instruction of the block.
  NEVERC_PROPERTY(next)
  NevercStatus (*GetNext)(NevercMachineInstruction instruction,
                          NEVERC_OPTIONAL NevercMachineInstruction *next);
  /// The preceding instruction of the block.
  NEVERC_PROPERTY(previous)
  NevercStatus (*GetPrevious)(NevercMachineInstruction instruction,
                              NEVERC_OPTIONAL NevercMachineInstruction *previous);
  /// Whether it is one of the branches or the return that end a block.
  NEVERC_PROPERTY(is_terminator)
  NevercStatus (*IsTerminator)(NevercMachineInstruction instruction, bool *terminator);
  /// The block's last instruction, if that is a terminator. A block that only falls through has
  /// none, and a conditional branch may stand before it.
  NEVERC_PROPERTY(terminator)
  NevercStatus (*GetTerminator)(NevercMachineBlock block,
                                NEVERC_OPTIONAL NevercMachineInstruction *terminator);
  /// The function that the instruction is in.
  NEVERC_PROPERTY(function)
  NevercStatus (*GetInstructionFunction)(NevercMachineInstruction instruction,
                                         NevercMachineFunction *function);
  /// The function that the block is in.
  NEVERC_PROPERTY(function)
  NevercStatus (*GetBlockFunction)(NevercMachineBlock block, NevercMachineFunction *function);
  /// Where the instruction is in the source. It needs `-g` or `-gline-tables-only`.
  NEVERC_PROPERTY(location)
  NevercStatus (*GetInstructionLocation)(NevercMachineInstruction instruction,
                                         NEVERC_OPTIONAL NevercIRLocation *location);
  /// The location of the block's first instruction that has a line.
  NEVERC_PROPERTY(location)
  NevercStatus (*GetBlockLocation)(NevercMachineBlock block,
                                   NEVERC_OPTIONAL NevercIRLocation *location);
  /// Where the function is in the source.
  NEVERC_PROPERTY(location)
  NevercStatus (*GetFunctionLocation)(NevercMachineFunction function,
                                      NEVERC_OPTIONAL NevercIRLocation *location);
  /// How much stack it takes, from `mir.pass.post_prolog_epilog` on. Code that a plugin adds at an
  /// `mc` phase is not counted.
  NEVERC_PROPERTY(stack_usage)
  NevercStatus (*GetStackUsage)(NevercMachineFunction function, NevercStackUsage *usage);
  /// The name as `c++filt` prints it. Only a C++ name differs from `name`.
  NEVERC_PROPERTY(demangled_name)
  NevercStatus (*GetDemangledName)(NevercMachineFunction function, const char **name);
  /// How many bytes a `nop` takes in assembly that is inserted into the function.
  NEVERC_PROPERTY(nop_size)
  NevercStatus (*GetNopSize)(NevercMachineFunction function, uint32_t *size);
  /// Inserts the target's way to set a general register to zero. The name is one that
  /// `free_registers` can give without a class. Only on Thumb-1 does it change the flags.
  NEVERC_METHOD(clear_register)
  NevercStatus (*ClearRegister)(NevercMachineBuilder builder, const char *name,
                                NevercMachineInstruction *instruction);
};

#endif
