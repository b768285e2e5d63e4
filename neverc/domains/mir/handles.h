// What the MIR domain's handles point to.
#pragma once

#include "domains/ir/handles.h"
#include "engine/machine.h"

typedef machine_function *machine_function_ref;
typedef machine_block *machine_block_ref;
typedef machine_instruction *machine_instruction_ref;
typedef machine_operand *machine_operand_ref;
typedef machine_loop *machine_loop_ref;
typedef struct machine_builder *machine_builder_ref;
