// A part is compiled with stand-ins for the line numbers of its debug information, and its object
// gets the real ones afterwards. So it stays the same when lines only move.
#pragma once

#include "domains/object/model.h"

#include <llvm-c/Types.h>

// The module's bitcode, with stand-ins. The numbers that they stand for are added to `lines`, an
// array of uint32_t.
GBytes *lines_hide(LLVMModuleRef part, GArray *lines);
// Returns false if the object is not as LLVM writes it.
bool lines_restore(object_file *object, const GArray *lines);
