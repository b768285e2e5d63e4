// Opcodes, registers and register classes by name, in LLVM's spelling.
#pragma once

#include "domains/architecture/architecture.h"
#include "host/errors.h"
#include "host/task.h"

// The current task's target, or outside a task the session's, and its tables.
const target_spec *current_target_spec(void);
NevercStatus target_current(const target_tables **tables);

// One hash look-up each. An unknown name is NOT_FOUND, with a suggestion. Registers may also be
// spelt in lower case.
NevercStatus target_find_opcode(const target_tables *tables, const char *name, unsigned *opcode);
NevercStatus target_find_register(const target_tables *tables, const char *name, unsigned *reg);
NevercStatus target_find_class(const target_tables *tables, const char *name,
                               unsigned *register_class);

// For a schema's `check_only`: whether any architecture has the opcode.
NevercStatus target_check_opcode_name(const char *name);

// Such as "call" and "may_load", in result memory.
NevercNameList target_opcode_flags(const target_tables *tables, unsigned opcode);
