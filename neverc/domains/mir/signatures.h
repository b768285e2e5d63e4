// Whether an instruction can be built: its opcode, and its operands against the description.
#pragma once

#include "domains/mir/subject.h"

NevercStatus mir_check_opcode(const mir_subject *subject, unsigned opcode);

// Whether the class has a general or vector register that this function may use.
bool mir_can_allocate(const mir_subject *subject, unsigned register_class);

// Checks the value for the opcode's operand, and gives it the flags that it needs there. A virtual
// register may be narrowed to the operand's class, as a step of the open transaction.
NevercStatus mir_fit_operand(const mir_subject *subject, unsigned opcode, unsigned index,
                             machine_value *value);

// Checks what depends on several operands, or on their encoding.
NevercStatus mir_check_operands(const mir_subject *subject, unsigned opcode,
                                const machine_value *values);

// Such as "a GR32 register, an immediate".
const char *mir_describe_operands(const mir_subject *subject, unsigned opcode);

// If the value is a variable: whether the opcode can access it, after what the optimiser has done.
NevercStatus mir_check_access(const mir_subject *subject, unsigned opcode,
                              const machine_value *value);

// Whether the instruction's symbol can be replaced by another, under the same kind of relocation.
NevercStatus mir_check_symbol_change(const mir_subject *subject, machine_instruction *instruction,
                                     const machine_value *old, const machine_value *value);
