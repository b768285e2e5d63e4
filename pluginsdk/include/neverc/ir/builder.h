// Editing LLVM IR. A builder is a transaction with a position at which it inserts instructions.
//
// A slot that fails changes nothing. Nothing is folded: each slot that is named for an instruction
// inserts exactly that instruction, with the debug location of the position.
#ifndef NEVERC_IR_BUILDER_H
#define NEVERC_IR_BUILDER_H

#include "neverc/ir/core.h"

/// An open transaction on IR. End it with Commit or Rollback before the callback returns.
NEVERC_HANDLE(NevercIRBuilder, IRBuilder, EDITION);

/// A case for a new switch, or an incoming value for a new phi.
typedef struct NevercIRPair {
  NevercIROperand Value;
  NevercIRBlock Block;
} NevercIRPair;
NEVERC_LIST(NevercIRPairList, NevercIRPair);

/// Transactions and every edit: build, replace, erase, split, clone, demote to the stack.
NEVERC_TABLE(NevercIRBuilderAPI, IR_BUILDER, ir.BUILDER, 1) {
  NevercTableHeader Header;

  /// Begins a transaction on one function, positioned at the entry's first insertion point. It
  /// can also declare functions, and add or change variables. Transactions nest.
  NEVERC_METHOD(edit)
  NEVERC_EDITS
  NevercStatus (*EditFunction)(NevercIRFunction function, NevercIRBuilder *builder);
  /// Begins a transaction on everything that the callback may change.
  NEVERC_METHOD(edit)
  NEVERC_EDITS
  NevercStatus (*EditModule)(NevercIRModule module, NevercIRBuilder *builder);
  /// Verifies the edits and keeps them. If they are invalid it rolls them back and fails.
  NEVERC_METHOD(commit)
  NevercStatus (*Commit)(NevercIRBuilder builder);
  /// Restores the exact state in which the transaction began.
  NEVERC_METHOD(rollback)
  NevercStatus (*Rollback)(NevercIRBuilder builder);

  /// Inserts before the instruction from now on, though never before a phi or a landing pad.
  NEVERC_METHOD(position_before)
  NevercStatus (*PositionBefore)(NevercIRBuilder builder, NevercIRInstruction instruction);
  /// Inserts after the instruction from now on, though never before a phi or a landing pad. After
  /// an `invoke`, that is in a new block on the way that it takes when it returns.
  NEVERC_METHOD(position_after)
  NevercStatus (*PositionAfter)(NevercIRBuilder builder, NevercIRInstruction instruction);
  /// Inserts at the block's first insertion point from now on.
  NEVERC_METHOD(position_at_start)
  NevercStatus (*PositionAtStart)(NevercIRBuilder builder, NevercIRBlock block);
  /// Appends to the block from now on; if it has a terminator already, inserts before that.
  NEVERC_METHOD(position_at_end)
  NevercStatus (*PositionAtEnd)(NevercIRBuilder builder, NevercIRBlock block);

  /// An integer without a type. As an `iN` it must lie in -2^(N-1) to 2^N - 1; as a pointer, be 0.
  NEVERC_CONVERTER
  NevercStatus (*IntegerLiteral)(NevercInteger integer, NevercIRLiteral *literal);
  /// A floating-point number without a type.
  NEVERC_CONVERTER
  NevercStatus (*RealLiteral)(double real, NevercIRLiteral *literal);
  /// As IntegerLiteral, for a number that fits one word.
  NevercStatus (*Literal)(int64_t integer, NevercIRLiteral *literal);
  /// A number as a constant of this type. A vector gets it in every lane.
  NEVERC_METHOD(constant)
  NevercStatus (*Constant)(NevercIRBuilder builder, NevercIRType type, NevercIROperand value,
                           NevercIRConstant *constant);
  /// The constant of this type whose bits are all zero.
  NEVERC_METHOD(zero)
  NevercStatus (*Zero)(NevercIRBuilder builder, NevercIRType type, NevercIRConstant *constant);
  /// The poison value of this type.
  NEVERC_METHOD(poison)
  NevercStatus (*Poison)(NevercIRBuilder builder, NevercIRType type, NevercIRConstant *constant);
  /// A constant array, vector or structure.
  NEVERC_METHOD(aggregate)
  NevercStatus (*Aggregate)(NevercIRBuilder builder, NevercIRType type,
                            NevercIROperandList elements, NevercIRConstant *constant);
  /// A constant array of exactly these bytes.
  NEVERC_METHOD(byte_array)
  NevercStatus (*ByteArray)(NevercIRBuilder builder, NevercBytes data, NevercIRConstant *constant);
  /// The constant address that lies so many bytes after another.
  NEVERC_METHOD(offset_address)
  NevercStatus (*OffsetAddress)(NevercIRBuilder builder, NevercIRConstant address, int64_t offset,
                                NevercIRConstant *constant);
  /// The address of a block other than the entry, for `indirect_br`.
  NEVERC_METHOD(block_address)
  NevercStatus (*BlockAddress)(NevercIRBuilder builder, NevercIRBlock block,
                               NevercIRConstant *constant);
  /// Inline assembly of this function type, to pass to `call` or `asm_goto`.
  NEVERC_METHOD(assembly)
  NevercStatus (*Assembly)(NevercIRBuilder builder, NevercIRType type, const char *text,
                           NEVERC_OPTIONAL const char *constraints,
                           NEVERC_DEFAULT(1) bool side_effects, NevercIRAssembly *assembly);
  /// A metadata node of text, numbers, globals, other nodes and empty places. An integer is an
  /// `i32` if it fits one, else an `i64`.
  NEVERC_METHOD(node)
  NevercStatus (*Node)(NevercIRBuilder builder, NEVERC_SPREAD NevercVariantList contents,
                       NevercIRMetadata *node);

  /// Any instruction of two like operands, by its opcode.
  NEVERC_METHOD(binary)
  NevercStatus (*Binary)(NevercIRBuilder builder, const char *opcode, NevercIROperand left,
                         NevercIROperand right, NEVERC_OPTIONAL NevercIRFlags flags,
                         NevercIRInstruction *result);
  /// Integer addition.
  NEVERC_METHOD(add)
  NevercStatus (*Add)(NevercIRBuilder builder, NevercIROperand left, NevercIROperand right,
                      NevercIRInstruction *result);
  /// Integer subtraction.
  NEVERC_METHOD(sub)
  NevercStatus (*Sub)(NevercIRBuilder builder, NevercIROperand left, NevercIROperand right,
                      NevercIRInstruction *result);
  /// Integer multiplication.
  NEVERC_METHOD(mul)
  NevercStatus (*Mul)(NevercIRBuilder builder, NevercIROperand left, NevercIROperand right,
                      NevercIRInstruction *result);
  /// Unsigned division.
  NEVERC_METHOD(udiv)
  NevercStatus (*Udiv)(NevercIRBuilder builder, NevercIROperand left, NevercIROperand right,
                       NevercIRInstruction *result);
  /// Signed division.
  NEVERC_METHOD(sdiv)
  NevercStatus (*Sdiv)(NevercIRBuilder builder, NevercIROperand left, NevercIROperand right,
                       NevercIRInstruction *result);
  /// Unsigned remainder.
  NEVERC_METHOD(urem)
  NevercStatus (*Urem)(NevercIRBuilder builder, NevercIROperand left, NevercIROperand right,
                       NevercIRInstruction *result);
  /// Signed remainder.
  NEVERC_METHOD(srem)
  NevercStatus (*Srem)(NevercIRBuilder builder, NevercIROperand left, NevercIROperand right,
                       NevercIRInstruction *result);
  /// Shift to the left.
  NEVERC_METHOD(shl)
  NevercStatus (*Shl)(NevercIRBuilder builder, NevercIROperand left, NevercIROperand right,
                      NevercIRInstruction *result);
  /// Shift to the right, filling with zeros.
  NEVERC_METHOD(lshr)
  NevercStatus (*Lshr)(NevercIRBuilder builder, NevercIROperand left, NevercIROperand right,
                       NevercIRInstruction *result);
  /// Shift to the right, filling with the sign.
  NEVERC_METHOD(ashr)
  NevercStatus (*Ashr)(NevercIRBuilder builder, NevercIROperand left, NevercIROperand right,
                       NevercIRInstruction *result);
  /// Bitwise and.
  NEVERC_METHOD(and_)
  NevercStatus (*And)(NevercIRBuilder builder, NevercIROperand left, NevercIROperand right,
                      NevercIRInstruction *result);
  /// Bitwise or.
  NEVERC_METHOD(or_)
  NevercStatus (*Or)(NevercIRBuilder builder, NevercIROperand left, NevercIROperand right,
                     NevercIRInstruction *result);
  /// Bitwise exclusive or.
  NEVERC_METHOD(xor)
  NevercStatus (*Xor)(NevercIRBuilder builder, NevercIROperand left, NevercIROperand right,
                      NevercIRInstruction *result);
  /// Floating-point addition.
  NEVERC_METHOD(fadd)
  NevercStatus (*Fadd)(NevercIRBuilder builder, NevercIROperand left, NevercIROperand right,
                       NevercIRInstruction *result);
  /// Floating-point subtraction.
  NEVERC_METHOD(fsub)
  NevercStatus (*Fsub)(NevercIRBuilder builder, NevercIROperand left, NevercIROperand right,
                       NevercIRInstruction *result);
  /// Floating-point multiplication.
  NEVERC_METHOD(fmul)
  NevercStatus (*Fmul)(NevercIRBuilder builder, NevercIROperand left, NevercIROperand right,
                       NevercIRInstruction *result);
  /// Floating-point division.
  NEVERC_METHOD(fdiv)
  NevercStatus (*Fdiv)(NevercIRBuilder builder, NevercIROperand left, NevercIROperand right,
                       NevercIRInstruction *result);
  /// Negation: `sub 0, value` or `fneg`.
  NEVERC_METHOD(neg)
  NevercStatus (*Neg)(NevercIRBuilder builder, NevercIRValue value, NevercIRInstruction *result);
  /// Bitwise complement: `xor value, -1`.
  NEVERC_METHOD(not_)
  NevercStatus (*Not)(NevercIRBuilder builder, NevercIRValue value, NevercIRInstruction *result);
  /// Compares integers or pointers: "eq", "ne", "ult", "sge" and so on.
  NEVERC_METHOD(icmp)
  NevercStatus (*Icmp)(NevercIRBuilder builder, const char *predicate, NevercIROperand left,
                       NevercIROperand right, NevercIRInstruction *result);
  /// Compares floating-point numbers: "oeq", "une", "olt" and so on.
  NEVERC_METHOD(fcmp)
  NevercStatus (*Fcmp)(NevercIRBuilder builder, const char *predicate, NevercIROperand left,
                       NevercIROperand right, NevercIRInstruction *result);
  /// A conversion by its opcode: "zext", "trunc", "ptrtoint", "sitofp", "bitcast" and so on.
  NEVERC_METHOD(cast)
  NevercStatus (*Cast)(NevercIRBuilder builder, const char *opcode, NevercIRValue value,
                       NevercIRType type, NevercIRInstruction *result);
  /// Converts between numbers and pointers by whichever one cast that takes. A value of the
  /// type already is returned as it is.
  NEVERC_METHOD(convert)
  NevercStatus (*Convert)(NevercIRBuilder builder, NevercIRValue value, NevercIRType type,
                          NEVERC_OPTIONAL bool is_signed, NevercIRValue *result);
  /// One of two values. `type` is needed only if both are literals.
  NEVERC_METHOD(select)
  NevercStatus (*Select)(NevercIRBuilder builder, NevercIROperand condition,
                         NevercIROperand if_true, NevercIROperand if_false,
                         NEVERC_OPTIONAL NevercIRType type, NevercIRInstruction *result);
  /// The value, or if it is undefined or poison some fixed one. Freeze what you use twice.
  NEVERC_METHOD(freeze)
  NevercStatus (*Freeze)(NevercIRBuilder builder, NevercIRValue value, NevercIRInstruction *result);
  /// One lane of a vector, or one member of a structure or array: `extractelement` or
  /// `extractvalue`. Only a vector takes an index that is not constant.
  NEVERC_METHOD(extract)
  NevercStatus (*Extract)(NevercIRBuilder builder, NevercIRValue whole, NevercIROperand index,
                          NevercIRInstruction *result);
  /// A vector, structure or array with one part replaced: `insertelement` or `insertvalue`.
  NEVERC_METHOD(insert)
  NevercStatus (*Insert)(NevercIRBuilder builder, NevercIRValue whole, NevercIROperand index,
                         NevercIROperand part, NevercIRInstruction *result);
  /// Picks lanes from two vectors, numbered through both. -1 gives poison.
  NEVERC_METHOD(shuffle)
  NevercStatus (*Shuffle)(NevercIRBuilder builder, NevercIRValue left, NevercIROperand right,
                          NevercIRIndexList mask, NevercIRInstruction *result);

  /// Stack memory. Without `count` it is a static `alloca` in the entry block; with one, it is
  /// made at the position each time that runs.
  NEVERC_METHOD(alloca)
  NevercStatus (*Alloca)(NevercIRBuilder builder, NevercIRType type,
                         NEVERC_OPTIONAL NevercIROperand count, NevercIRInstruction *result);
  /// Reads memory that has the type's alignment. An `ordering` makes it atomic.
  NEVERC_METHOD(load)
  NevercStatus (*Load)(NevercIRBuilder builder, NevercIRType type, NevercIRValue address,
                       NEVERC_OPTIONAL NevercIRFlags flags, NEVERC_OPTIONAL const char *ordering,
                       NevercIRInstruction *result);
  /// Writes memory. A literal takes the type that the variable, `alloca` or `gep` points to.
  NEVERC_METHOD(store)
  NevercStatus (*Store)(NevercIRBuilder builder, NevercIROperand value, NevercIRValue address,
                        NEVERC_OPTIONAL NevercIRFlags flags, NEVERC_OPTIONAL const char *ordering,
                        NevercIRInstruction *result);
  /// A `getelementptr`: the first index steps over whole values of `type`, the others into it.
  NEVERC_METHOD(gep)
  NevercStatus (*Gep)(NevercIRBuilder builder, NevercIRType type, NevercIRValue address,
                      NEVERC_SPREAD NevercIROperandList indices, NevercIRInstruction *result);
  /// Changes memory atomically by "add", "xchg", "umax" and so on, and gives the old value. The
  /// default ordering is "seq_cst", here and in the next two slots.
  NEVERC_METHOD(atomic_rmw)
  NevercStatus (*AtomicRmw)(NevercIRBuilder builder, const char *operation, NevercIRValue address,
                            NevercIROperand value, NEVERC_OPTIONAL const char *ordering,
                            NevercIRInstruction *result);
  /// Stores `desired` if memory holds `expected`. It gives the old value and an `i1` for success.
  NEVERC_METHOD(cmpxchg)
  NevercStatus (*Cmpxchg)(NevercIRBuilder builder, NevercIRValue address, NevercIROperand expected,
                          NevercIROperand desired, NEVERC_OPTIONAL const char *ordering,
                          NevercIRInstruction *result);
  /// Orders memory accesses between threads.
  NEVERC_METHOD(fence)
  NevercStatus (*Fence)(NevercIRBuilder builder, NEVERC_OPTIONAL const char *ordering,
                        NevercIRInstruction *result);

  /// Calls a function or inline assembly. Past the fixed parameters a literal is an `i32` if it
  /// fits one, else an `i64` or a `double`.
  NEVERC_METHOD(call)
  NevercStatus (*Call)(NevercIRBuilder builder, NevercIRValue callee,
                       NEVERC_SPREAD NevercIROperandList arguments, NevercIRCall *result);
  /// Calls through a pointer, with this function type.
  NEVERC_METHOD(call_indirect)
  NevercStatus (*CallIndirect)(NevercIRBuilder builder, NevercIRType type, NevercIRValue callee,
                               NEVERC_SPREAD NevercIROperandList arguments, NevercIRCall *result);
  /// Calls a function, and goes on at `normal`, or at the landing pad `unwind`.
  NEVERC_METHOD(invoke)
  NevercStatus (*Invoke)(NevercIRBuilder builder, NevercIRValue callee,
                         NevercIROperandList arguments, NevercIRBlock normal, NevercIRBlock unwind,
                         NevercIRCall *result);
  /// A `callbr`: assembly that may jump to `targets`, each of which has a constraint "!i".
  NEVERC_METHOD(asm_goto)
  NevercStatus (*AsmGoto)(NevercIRBuilder builder, NevercIRAssembly assembly,
                          NevercIROperandList arguments, NevercIRBlock normal,
                          NevercIRBlockList targets, NevercIRCall *result);
  /// A `landingpad` for cleanups. A function without a personality gets C's.
  NEVERC_METHOD(landing_pad)
  NevercStatus (*LandingPad)(NevercIRBuilder builder, NevercIRInstruction *result);
  /// Goes on unwinding, with the value of a landing pad.
  NEVERC_METHOD(resume)
  NevercStatus (*Resume)(NevercIRBuilder builder, NevercIRValue value, NevercIRInstruction *result);
  /// Returns from the function.
  NEVERC_METHOD(ret)
  NevercStatus (*Ret)(NevercIRBuilder builder, NEVERC_OPTIONAL NevercIROperand value,
                      NevercIRInstruction *result);
  /// Jumps to a block.
  NEVERC_METHOD(br)
  NevercStatus (*Br)(NevercIRBuilder builder, NevercIRBlock target, NevercIRInstruction *result);
  /// Jumps to one of two blocks.
  NEVERC_METHOD(cond_br)
  NevercStatus (*CondBr)(NevercIRBuilder builder, NevercIROperand condition, NevercIRBlock if_true,
                         NevercIRBlock if_false, NevercIRInstruction *result);
  /// Jumps by the value of an integer.
  NEVERC_METHOD(switch)
  NevercStatus (*Switch)(NevercIRBuilder builder, NevercIRValue value, NevercIRBlock otherwise,
                         NEVERC_OPTIONAL NevercIRPairList cases, NevercIRSwitch *result);
  /// Jumps to an address, which is that of one of `targets`.
  NEVERC_METHOD(indirect_br)
  NevercStatus (*IndirectBr)(NevercIRBuilder builder, NevercIRValue address,
                             NevercIRBlockList targets, NevercIRInstruction *result);
  /// Marks a place that control never reaches.
  NEVERC_METHOD(unreachable)
  NevercStatus (*Unreachable)(NevercIRBuilder builder, NevercIRInstruction *result);
  /// A phi, after the other phis of the position's block.
  NEVERC_METHOD(phi)
  NevercStatus (*Phi)(NevercIRBuilder builder, NevercIRType type,
                      NEVERC_OPTIONAL NevercIRPairList incoming, NevercIRPhi *result);

  /// Makes every user of an instruction, function or variable use `replacement`, and erases it.
  NEVERC_METHOD(replace)
  NevercStatus (*Replace)(NevercIRBuilder builder, NevercIRValue value,
                          NevercIROperand replacement);
  /// Makes the users of a value use `replacement`, apart from that itself and those in `keep`.
  NEVERC_METHOD(replace_uses)
  NevercStatus (*ReplaceUses)(NevercIRBuilder builder, NevercIRValue value,
                              NevercIROperand replacement,
                              NEVERC_OPTIONAL NevercIRInstructionList keep);
  /// Erases instructions, blocks and globals that nothing but each other uses. The phis that
  /// remain forget an erased block. A position before an erased instruction moves on to the next.
  NEVERC_METHOD(erase)
  NevercStatus (*Erase)(NevercIRBuilder builder, NEVERC_SPREAD NevercIRValueList values);
  /// Changes one operand to another of the same type.
  NEVERC_METHOD(set_operand)
  NevercStatus (*SetOperand)(NevercIRBuilder builder, NevercIRInstruction instruction,
                             uint32_t index, NevercIROperand value);
  /// Moves an instruction to the position.
  NEVERC_METHOD(move)
  NevercStatus (*Move)(NevercIRBuilder builder, NevercIRInstruction instruction);
  /// Inserts a copy of an instruction of the same function.
  NEVERC_METHOD(clone)
  NevercStatus (*Clone)(NevercIRBuilder builder, NevercIRInstruction instruction,
                        NevercIRInstruction *copy);

  /// An empty block after `after`, or else at the end of the position's function.
  NEVERC_METHOD(add_block)
  NevercStatus (*AddBlock)(NevercIRBuilder builder, NEVERC_OPTIONAL const char *name,
                           NEVERC_OPTIONAL NevercIRBlock after, NevercIRBlock *block);
  /// Lays a block other than the entry out after another.
  NEVERC_METHOD(move_block)
  NevercStatus (*MoveBlock)(NevercIRBuilder builder, NevercIRBlock block, NevercIRBlock after);
  /// Moves the instruction and those after it to a new block, to which the old one jumps. Static
  /// allocas stay behind.
  NEVERC_METHOD(split)
  NevercStatus (*Split)(NevercIRBuilder builder, NevercIRInstruction instruction,
                        NevercIRBlock *tail);
  /// Puts a new block on the edge to one of a terminator's successors.
  NEVERC_METHOD(split_edge)
  NevercStatus (*SplitEdge)(NevercIRBuilder builder, NevercIRInstruction terminator, uint32_t index,
                            NevercIRBlock *middle);
  /// A copy of a block that nothing leads to yet, so its phis are empty. Its successors' phis get
  /// entries for it.
  NEVERC_METHOD(clone_block)
  NevercStatus (*CloneBlock)(NevercIRBuilder builder, NevercIRBlock block, NevercIRBlock *copy);
  /// Points one edge of a terminator at another block. The old successor's phis forget the edge;
  /// the new one's need `add_incoming`.
  NEVERC_METHOD(set_successor)
  NevercStatus (*SetSuccessor)(NevercIRBuilder builder, NevercIRInstruction terminator,
                               uint32_t index, NevercIRBlock target);
  /// Gives a phi its value for one edge from `block`.
  NEVERC_METHOD(add_incoming)
  NevercStatus (*AddIncoming)(NevercIRBuilder builder, NevercIRPhi phi, NevercIROperand value,
                              NevercIRBlock block);
  /// Removes a phi's value for one edge from `block`.
  NEVERC_METHOD(remove_incoming)
  NevercStatus (*RemoveIncoming)(NevercIRBuilder builder, NevercIRPhi phi, NevercIRBlock block);
  /// Adds a case to a switch.
  NEVERC_METHOD(add_case)
  NevercStatus (*AddCase)(NevercIRBuilder builder, NevercIRSwitch instruction,
                          NevercIROperand value, NevercIRBlock target);
  /// Removes a case from a switch. The phis of its block forget the edge.
  NEVERC_METHOD(remove_case)
  NevercStatus (*RemoveCase)(NevercIRBuilder builder, NevercIRSwitch instruction,
                             NevercIROperand value);
  /// Passes an instruction's result through a new stack slot: a store after it, a load before each
  /// use. A phi becomes stores in its predecessors and a load, and is erased.
  NEVERC_METHOD(demote)
  NevercStatus (*Demote)(NevercIRBuilder builder, NevercIRInstruction instruction,
                         NevercIRInstruction *slot);
  /// Prepares a function for any rewiring of its edges. Afterwards it has no phi and no lifetime
  /// marker, and only arguments and static allocas are used outside their own block; with
  /// `keep_entry`, the entry block's other values too. The result of an `invoke` or `callbr` is
  /// stored in a new block on each edge, which must stay the only way there. It fails if a token
  /// is used outside its block.
  NEVERC_METHOD(demote_all)
  NevercStatus (*DemoteAll)(NevercIRBuilder builder, NevercIRFunction function,
                            NEVERC_OPTIONAL bool keep_entry);

  /// The function of that name and type, declared now if the module lacks it. An `i8` or `i16`
  /// does not tell whether C's type is signed: use DeclareC, or add "signext" or "zeroext".
  NEVERC_METHOD(declare_function)
  NevercStatus (*DeclareFunction)(NevercIRBuilder builder, const char *name, NevercIRType type,
                                  NevercIRFunction *function);
  /// One of LLVM's functions, such as "llvm.trap". An overloaded one needs the function type that
  /// you want: "llvm.ctpop" with "i32 (i32)".
  NEVERC_METHOD(intrinsic)
  NevercStatus (*Intrinsic)(NevercIRBuilder builder, const char *name,
                            NEVERC_OPTIONAL NevercIRType type, NevercIRFunction *function);
  /// Defines a function, or gives a declared one its body, and moves the position to its empty
  /// entry block. The default linkage is "internal" for a new one. It follows the unit's options.
  NEVERC_METHOD(add_function)
  NevercStatus (*AddFunction)(NevercIRBuilder builder, const char *name, NevercIRType type,
                              NEVERC_OPTIONAL const char *linkage, NevercIRFunction *function);
  /// An internal copy of a function. A name that is taken gets a number.
  NEVERC_METHOD(clone_function)
  NevercStatus (*CloneFunction)(NevercIRBuilder builder, NevercIRFunction function,
                                const char *name, NevercIRFunction *copy);
  /// The variable of that name and type, declared now if the module lacks it.
  NEVERC_METHOD(declare_variable)
  NevercStatus (*DeclareVariable)(NevercIRBuilder builder, const char *name, NevercIRType type,
                                  NEVERC_OPTIONAL bool is_thread_local, NevercIRVariable *variable);
  /// Defines a variable, by default zero and "internal". If it is internal or private, a name that
  /// is taken gets a number.
  NEVERC_METHOD(add_variable)
  NevercStatus (*AddVariable)(NevercIRBuilder builder, const char *name, NevercIRType type,
                              NEVERC_OPTIONAL NevercIROperand initializer,
                              NEVERC_OPTIONAL const char *linkage, NEVERC_OPTIONAL bool is_constant,
                              NEVERC_OPTIONAL bool is_thread_local, NevercIRVariable *variable);
  /// A private constant that holds the text and a final NUL, as a C string literal does.
  NEVERC_METHOD(string)
  NevercStatus (*String)(NevercIRBuilder builder, NevercText text, NevercIRVariable *variable);
  /// Runs a `void ()` function before `main`, lower priorities first. This and the next four
  /// slots show in the module once the phase's callbacks have returned.
  NEVERC_METHOD(add_constructor)
  NevercStatus (*AddConstructor)(NevercIRBuilder builder, NevercIRFunction function,
                                 NEVERC_DEFAULT(65535) uint32_t priority);
  /// Runs a `void ()` function at exit, lower priorities last.
  NEVERC_METHOD(add_destructor)
  NevercStatus (*AddDestructor)(NevercIRBuilder builder, NevercIRFunction function,
                                NEVERC_DEFAULT(65535) uint32_t priority);
  /// Lists a global in `llvm.used`, so that neither the optimiser nor the linker removes it, and
  /// nothing is assumed about who reads or writes it.
  NEVERC_METHOD(keep)
  NevercStatus (*Keep)(NevercIRBuilder builder, NevercIRGlobal symbol);
  /// Appends assembly text at file scope.
  NEVERC_METHOD(add_module_assembly)
  NevercStatus (*AddModuleAssembly)(NevercIRBuilder builder, const char *text);
  /// Appends a node to a named metadata list other than LLVM's own.
  NEVERC_METHOD(add_named_metadata)
  NevercStatus (*AddNamedMetadata)(NevercIRBuilder builder, const char *name,
                                   NevercIRMetadata node);

  /// Renames a value. For a global the name must be free.
  NEVERC_METHOD(set_name)
  NevercStatus (*SetName)(NevercIRBuilder builder, NevercIRValue value, const char *name);
  /// Replaces all of an instruction's flags.
  NEVERC_METHOD(set_flags)
  NevercStatus (*SetFlags)(NevercIRBuilder builder, NevercIRInstruction instruction,
                           NEVERC_OPTIONAL NevercIRFlags flags);
  /// Sets the alignment in bytes of a function, a variable, an `alloca` or a memory access.
  NEVERC_METHOD(set_alignment)
  NevercStatus (*SetAlignment)(NevercIRBuilder builder, NevercIRValue value, uint32_t alignment);
  /// Gives an instruction another line and column. It does nothing without debug information.
  NEVERC_METHOD(set_location)
  NevercStatus (*SetLocation)(NevercIRBuilder builder, NevercIRInstruction instruction,
                              uint32_t line, NEVERC_OPTIONAL uint32_t column);
  /// Adds an attribute to a function, a call or an argument, with `index` as in HasAttribute. One
  /// of LLVM's takes what stands in its parentheses as `text`; any other needs a text, if only "".
  NEVERC_METHOD(add_attribute)
  NevercStatus (*AddAttribute)(NevercIRBuilder builder, NevercIRValue value, const char *name,
                               NEVERC_OPTIONAL const char *text, NEVERC_DEFAULT(-1) int32_t index);
  /// Removes an attribute, if it is there.
  NEVERC_METHOD(remove_attribute)
  NevercStatus (*RemoveAttribute)(NevercIRBuilder builder, NevercIRValue value, const char *name,
                                  NEVERC_DEFAULT(-1) int32_t index);
  /// Attaches a node to an instruction, function or variable, or without one removes it. Of LLVM's
  /// own kinds, only those that its verifier checks can be attached, and only to instructions.
  NEVERC_METHOD(set_metadata)
  NevercStatus (*SetMetadata)(NevercIRBuilder builder, NevercIRValue value, const char *kind,
                              NEVERC_OPTIONAL NevercIRMetadata node);
  /// Sets the linkage, in LLVM's spelling.
  NEVERC_METHOD(set_linkage)
  NevercStatus (*SetLinkage)(NevercIRBuilder builder, NevercIRGlobal symbol, const char *linkage);
  /// Sets the visibility: "default", "hidden" or "protected".
  NEVERC_METHOD(set_visibility)
  NevercStatus (*SetVisibility)(NevercIRBuilder builder, NevercIRGlobal symbol,
                                const char *visibility);
  /// Places a function or variable in a section; with "", in the usual one.
  NEVERC_METHOD(set_section)
  NevercStatus (*SetSection)(NevercIRBuilder builder, NevercIRGlobal symbol, const char *section);
  /// Sets a variable's initial value, which makes it a definition.
  NEVERC_METHOD(set_initializer)
  NevercStatus (*SetInitializer)(NevercIRBuilder builder, NevercIRVariable variable,
                                 NevercIROperand initializer);
  /// Says whether the program never writes the variable.
  NEVERC_METHOD(set_constant)
  NevercStatus (*SetConstant)(NevercIRBuilder builder, NevercIRVariable variable, bool is_constant);

  /// The function that C text declares, as Clang would declare it in this unit: the last that the
  /// text itself declares, or the one called `name`, which may come from a header that it includes.
  /// If the module has the function already, it is returned as it is.
  NEVERC_METHOD(declare_c)
  NevercStatus (*DeclareC)(NevercIRBuilder builder, const char *prototype,
                           NEVERC_OPTIONAL const char *name, NevercIRFunction *function);
  /// As EditFunction, but it can also insert into a naked function, which other builders refuse.
  /// Only assembly is safe there: the function has no frame, and its arguments are in registers.
  NEVERC_METHOD(edit_naked)
  NEVERC_EDITS
  NevercStatus (*EditNaked)(NevercIRFunction function, NevercIRBuilder *builder);

  /// The inverse of GetImage: the constant of this type that lies in memory as `data`, with
  /// `addresses` in place of the members at their offsets. The bytes of padding are ignored.
  NEVERC_METHOD(from_bytes)
  NevercStatus (*FromImage)(NevercIRBuilder builder, NevercIRType type, NevercBytes data,
                            NEVERC_OPTIONAL NevercIRPlacedAddressList addresses,
                            NevercIRConstant *constant);
  /// The constant `address + key`, as an integer as wide as a pointer. `key` is 0 to 2^30 - 1.
  /// Code can use any such constant, but a variable only those that the linker can fill in.
  NEVERC_METHOD(encoded_address)
  NevercStatus (*EncodedAddress)(NevercIRBuilder builder, NevercIRConstant address, int64_t key,
                                 NevercIRConstant *constant);
  /// The constant `address - base + key`, as an `i32`. A variable can hold it if `base` is in that
  /// variable and `address` in the same image, or if both are blocks of one function.
  NEVERC_METHOD(relative_address)
  NevercStatus (*RelativeAddress)(NevercIRBuilder builder, NevercIRConstant address,
                                  NevercIRConstant base, NEVERC_OPTIONAL int64_t key,
                                  NevercIRConstant *constant);
  /// Replaces a direct call with a copy of its callee's body, even if that is `noinline`, and gives
  /// the copy's blocks. A position before the call moves to just after the copy.
  NEVERC_METHOD(inline)
  NevercStatus (*InlineCall)(NevercIRBuilder builder, NevercIRCall call, NevercIRBlockList *blocks);
  /// Moves blocks that are entered only at the first into a new internal function, and gives the
  /// call that takes their place, which becomes the position. A name that is taken gets a number.
  NEVERC_METHOD(outline)
  NevercStatus (*Outline)(NevercIRBuilder builder, NevercIRBlockList blocks,
                          NEVERC_OPTIONAL const char *name, NevercIRCall *call);
};

#endif
