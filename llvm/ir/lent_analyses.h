// Analyses that start from a pass manager's own.
#pragma once

#include "engine/ir_analyses.h"

namespace llvm {
class DominatorTree;
class Function;
class LoopInfo;
} // namespace llvm

namespace neverc {

ir_analyses *lendAnalyses(llvm::Function &F, llvm::DominatorTree &Dominators,
                          llvm::LoopInfo &Loops);

} // namespace neverc
