// Whether an instruction that a plugin put together is one that the target has.
#pragma once

#include "engine/mc.h"
#include "host/errors.h"

// LLVM's encoders trust their input: they crash on some mistakes, and cut others down to size. So
// this checks the operands against the opcode's description, then encodes, decodes and compares.
NevercStatus mc_check_code(const mc_code *code);
