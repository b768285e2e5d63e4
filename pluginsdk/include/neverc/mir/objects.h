// The objects of machine IR. Their handles last until the callback returns.
//
// Opcodes and physical registers go by LLVM's names, such as "MOV64rr" and "RAX". A virtual
// register is "%12", and "NOREG" is the absent register of an x86 address.
#ifndef NEVERC_MIR_OBJECTS_H
#define NEVERC_MIR_OBJECTS_H

#include "neverc/base.h"

/// A function in the target's instructions.
NEVERC_LOCATED_HANDLE(NevercMachineFunction, MachineFunction, EDITION);
/// A basic block of a machine function.
NEVERC_HANDLE(NevercMachineBlock, MachineBlock, EDITION);
/// A machine instruction.
NEVERC_LOCATED_HANDLE(NevercMachineInstruction, MachineInstruction, EDITION);
/// An operand. Python also takes an `int` for an immediate and a `str` for a register.
NEVERC_HANDLE(NevercMachineOperand, MachineOperand, EDITION);

NEVERC_LIST(NevercMachineBlockList, NevercMachineBlock);
NEVERC_LIST(NevercMachineInstructionList, NevercMachineInstruction);
NEVERC_LIST(NevercMachineOperandList, NevercMachineOperand);

#endif
