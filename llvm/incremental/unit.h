// Where --incremental takes over from Clang's back end.
#pragma once

#include "clang/CodeGen/BackendUtil.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace neverc {

using ProductStream = std::unique_ptr<llvm::raw_pwrite_stream>;

/// Writes the unit's product, and calls `Emit` for it unless an earlier one can be reused.
void emitOrReuse(const clang::CodeGenOptions &Options, llvm::Module &M, clang::BackendAction Action,
                 ProductStream Output, llvm::function_ref<void(ProductStream)> Emit);

} // namespace neverc
