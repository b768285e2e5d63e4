// Where a split compile takes over from Clang's back end.
#pragma once

#include "engine/split.h"

#include "clang/CodeGen/BackendUtil.h"
#include "llvm/IR/PassManager.h"

namespace neverc {

/// Calls `Real`, which is Clang's function, so that the hooks below know the unit.
void emitSplittable(decltype(clang::emitBackendOutput) *Real, clang::CompilerInstance &Compiler,
                    clang::CodeGenOptions &Options, llvm::StringRef Layout, llvm::Module *M,
                    clang::BackendAction Action,
                    llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> Files,
                    std::unique_ptr<llvm::raw_pwrite_stream> Output,
                    clang::BackendConsumer *Consumer);

/// Whether the module is a part whose optimiser is still to run.
bool awaitsOptimizerAsPart(const llvm::Module &M);

/// Each returns whether it has done the work.
bool splitOptimizer(llvm::ModulePassManager &Passes, llvm::Module &M,
                    llvm::ModuleAnalysisManager &Analyses);
bool splitBackEnd(llvm::Module &M);

std::unique_ptr<llvm::Module> readPart(GBytes *Bitcode, llvm::LLVMContext &Context);

} // namespace neverc
