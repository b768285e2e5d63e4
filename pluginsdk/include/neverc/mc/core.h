// Machine instructions as the assembler sees them: an opcode, and registers and numbers.
//
// Opcodes and registers have LLVM's names, such as "MOV32ri" and "EAX". An operand is a register's
// name, none for an absent register, an integer, or an expression. Text is in AT&T syntax on x86.
// At the emission phases these slots work for the processor of the code being emitted.
#ifndef NEVERC_MC_CORE_H
#define NEVERC_MC_CORE_H

#include "neverc/base.h"

/// One machine instruction. It cannot be changed: make another.
NEVERC_LOCATED_HANDLE(NevercMCInstruction, MCInstruction, EDITION);
/// An operand whose value is known only after layout or linking, such as `puts@PLT`.
NEVERC_HANDLE(NevercMCExpression, MCExpression, EDITION);

NEVERC_LIST(NevercMCInstructionList, NevercMCInstruction);

/// Build, encode, decode and print instructions.
NEVERC_TABLE(NevercMCAPI, MC, mc.CORE, 1) {
  NevercTableHeader Header;

  /// Makes an instruction. The operands must fit the opcode's description, and come back the same
  /// when the instruction is encoded and decoded.
  NEVERC_METHOD(make_instruction)
  NevercStatus (*Build)(NevercScope scope, const char *opcode,
                        NEVERC_SPREAD NevercVariantList operands, NevercMCInstruction *instruction);
  /// The instructions of a text without directives or labels.
  NEVERC_METHOD(assemble)
  NevercStatus (*Assemble)(NevercScope scope, const char *text,
                           NevercMCInstructionList *instructions);
  /// The instructions in some bytes, all of which must be code. It fires `mc.decode`.
  NEVERC_METHOD(disassemble)
  NEVERC_BLOCKS
  NevercStatus (*Disassemble)(NevercScope scope, NevercBytes data,
                              NevercMCInstructionList *instructions);

  /// The instruction's opcode.
  NEVERC_PROPERTY(opcode)
  NevercStatus (*GetOpcode)(NevercMCInstruction instruction, NevercName *opcode);
  /// The instruction's operands, results first.
  NEVERC_PROPERTY(operands)
  NevercStatus (*GetOperands)(NevercMCInstruction instruction, NevercVariantList *operands);
  /// What the opcode does: "call", "return", "branch", "indirect_branch", "may_load" and so on.
  NEVERC_PROPERTY(flags)
  NevercStatus (*GetFlags)(NevercMCInstruction instruction, NevercNameList *flags);
  /// The bytes that it was decoded from, or else LLVM's encoding with zeros for its expressions.
  NEVERC_METHOD(encode)
  NevercStatus (*Encode)(NevercMCInstruction instruction, NevercBytes *data);
  /// The instruction as assembly text.
  NEVERC_METHOD(__str__)
  NevercStatus (*Print)(NevercMCInstruction instruction, const char **text);

  /// The first symbol that the expression names.
  NEVERC_PROPERTY(symbol)
  NevercStatus (*GetExpressionSymbol)(NevercMCExpression expression,
                                      NEVERC_OPTIONAL const char **symbol);
  /// The expression as assembly text.
  NEVERC_METHOD(__str__)
  NevercStatus (*PrintExpression)(NevercMCExpression expression, const char **text);
};

#endif
