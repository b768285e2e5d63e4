// The parts of the description of ARM.
#pragma once

#include "domains/architecture/architecture.h"

extern const elf_description arm_elf;
extern const stack_description arm_stack;

// Whether the variant's code is Thumb.
bool arm_is_thumb(const target_variant *variant);
// The index of the last operand before the condition, or -1.
int arm_last_operand(const target_tables *tables, const mc_code *code);
// The value of an operand that holds eight bits and a rotation.
uint32_t arm_rotated_value(int64_t operand);
