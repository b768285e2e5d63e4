// The addresses that the target's object format can hold in data.
#pragma once

#include "domains/ir/changes.h"

// Fails unless the linker can fill in all that is in the variable's initializer.
NevercStatus ir_check_relocatable(LLVMValueRef variable);
// The same for each variable that the changes can have affected.
NevercStatus ir_check_relocations(const ir_changes *changes);
