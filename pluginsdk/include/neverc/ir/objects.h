// The objects of LLVM IR. Their handles last until the callback returns or lets the compiler work.
#ifndef NEVERC_IR_OBJECTS_H
#define NEVERC_IR_OBJECTS_H

#include "neverc/base.h"

/// The IR of one translation unit, or of a linked program. Its handle lasts for the whole callback.
NEVERC_HANDLE(NevercIRModule, IRModule, CALLBACK);

/// A type. Python also takes its text, such as "i32", "ptr", "[4 x i8]" or "void (ptr, ...)".
NEVERC_HANDLE(NevercIRType, IRType, EDITION);

/// What a builder takes: a value, or a literal. Python also takes an `int` or a `float`.
NEVERC_LOCATED_HANDLE(NevercIROperand, IROperand, EDITION);
/// A number without a type. It becomes a constant of the type that is needed where it is used.
NEVERC_SUBHANDLE(NevercIRLiteral, IRLiteral, NevercIROperand);
/// Anything that an instruction can use.
NEVERC_SUBHANDLE(NevercIRValue, IRValue, NevercIROperand);

/// A parameter of a function.
NEVERC_SUBHANDLE(NevercIRArgument, IRArgument, NevercIRValue);
/// A basic block.
NEVERC_SUBHANDLE(NevercIRBlock, IRBlock, NevercIRValue);
/// An instruction.
NEVERC_SUBHANDLE(NevercIRInstruction, IRInstruction, NevercIRValue);
/// A `call`, `invoke` or `callbr` instruction.
NEVERC_SUBHANDLE(NevercIRCall, IRCall, NevercIRInstruction);
/// A `phi` instruction.
NEVERC_SUBHANDLE(NevercIRPhi, IRPhi, NevercIRInstruction);
/// A `switch` instruction.
NEVERC_SUBHANDLE(NevercIRSwitch, IRSwitch, NevercIRInstruction);
/// Inline assembly, which is the callee of a call.
NEVERC_SUBHANDLE(NevercIRAssembly, IRAssembly, NevercIRValue);
/// A piece of metadata, most often a node.
NEVERC_SUBHANDLE(NevercIRMetadata, IRMetadata, NevercIRValue);

/// A value that is fixed before the program runs.
NEVERC_SUBHANDLE(NevercIRConstant, IRConstant, NevercIRValue);
/// A function, variable, alias or indirect function. As a value it is its address.
NEVERC_SUBHANDLE(NevercIRGlobal, IRGlobal, NevercIRConstant);
/// A function, defined or declared.
NEVERC_SUBHANDLE(NevercIRFunction, IRFunction, NevercIRGlobal);
/// A global variable.
NEVERC_SUBHANDLE(NevercIRVariable, IRVariable, NevercIRGlobal);

NEVERC_LIST(NevercIRTypeList, NevercIRType);
NEVERC_LIST(NevercIROperandList, NevercIROperand);
NEVERC_LIST(NevercIRValueList, NevercIRValue);
NEVERC_LIST(NevercIRArgumentList, NevercIRArgument);
NEVERC_LIST(NevercIRBlockList, NevercIRBlock);
NEVERC_LIST(NevercIRInstructionList, NevercIRInstruction);
NEVERC_LIST(NevercIRCallList, NevercIRCall);
NEVERC_LIST(NevercIRPhiList, NevercIRPhi);
NEVERC_LIST(NevercIRMetadataList, NevercIRMetadata);
NEVERC_LIST(NevercIRGlobalList, NevercIRGlobal);
NEVERC_LIST(NevercIRFunctionList, NevercIRFunction);
NEVERC_LIST(NevercIRVariableList, NevercIRVariable);

#endif
