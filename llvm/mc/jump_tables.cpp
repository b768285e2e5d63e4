// AArch64 packs a jump table into bytes where its cases are close. That cannot be known while
// plugins may still add code between them.
#include "driver/wrap.h"
#include "engine/emission.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/Pass.h"

using namespace llvm;

namespace {

struct KeepJumpTables : FunctionPass {
  static inline char ID = 0;
  KeepJumpTables() : FunctionPass(ID) {}
  StringRef getPassName() const override { return "Keep jump tables wide"; }
  void getAnalysisUsage(AnalysisUsage &Usage) const override { Usage.setPreservesAll(); }
  bool runOnFunction(Function &) override { return false; }
};

} // namespace

NEVERC_WRAP(FunctionPass *, CreateCompressor, "_ZN4llvm35createAArch64CompressJumpTablesPassEv") {
  return emission_may_grow() ? new KeepJumpTables : realCreateCompressor();
}
