// LLVM's pass instrumentation as pairs of begin and end.
#include "engine/ir_pipeline.h"
#include "ir/hooks.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Passes/PassBuilder.h"

using namespace llvm;
using neverc::functionOf;

namespace {

class PassEvents {
public:
  explicit PassEvents(PassInstrumentationCallbacks &Callbacks) : Callbacks(Callbacks) {}

  /// LLVM asks this about optional passes only, and then reports the pass as skipped or not.
  bool shouldRun(StringRef Class, const Any &Unit) {
    const Function *F = functionOf(Unit);
    Asked = true;
    return begin(F && F->hasOptNone() ? "" : Class, Unit, /*Optional=*/true);
  }

  void starting(StringRef Class, const Any &Unit) {
    if (!std::exchange(Asked, false))
      begin(Class, Unit, /*Optional=*/false);
  }

  void end(bool Changed) {
    Asked = false;
    if (Reported.pop_back_val())
      ir_pass_end(Changed);
  }

private:
  static const Module *moduleOf(const Any &Unit) {
    if (const auto *Cycle = any_cast<const LazyCallGraph::SCC *>(&Unit))
      return (*Cycle)->begin()->getFunction().getParent();
    const Function *F = functionOf(Unit);
    return F ? F->getParent() : any_cast<const Module *>(Unit);
  }

  /// Managers and adaptors have no name, and `require<...>` and its kin only steer analyses.
  bool begin(StringRef Class, const Any &Unit, bool Optional) {
    const StringRef Name = ir_pass_events_wanted() ? Callbacks.getPassNameForClassName(Class) : "";
    Reported.push_back(!Name.empty() && !Name.contains('<'));
    return !Reported.back() ||
           ir_pass_begin(g_intern_string(Name.str().c_str()), wrap(moduleOf(Unit)),
                         wrap(functionOf(Unit)), Optional);
  }

  PassInstrumentationCallbacks &Callbacks;
  SmallVector<bool> Reported;
  bool Asked = false;
};

} // namespace

const Function *neverc::functionOf(const Any &Unit) {
  if (const auto *L = any_cast<const Loop *>(&Unit))
    return (*L)->getHeader()->getParent();
  const auto *F = any_cast<const Function *>(&Unit);
  return F ? *F : nullptr;
}

void neverc::installPassEvents(PassBuilder &Builder) {
  PassInstrumentationCallbacks &Callbacks = *Builder.getPassInstrumentationCallbacks();
  auto Events = std::make_shared<PassEvents>(Callbacks);
  Callbacks.registerShouldRunOptionalPassCallback(
      [=](StringRef Class, const Any &Unit) { return Events->shouldRun(Class, Unit); });
  Callbacks.registerBeforeNonSkippedPassCallback(
      [=](StringRef Class, const Any &Unit) { Events->starting(Class, Unit); });
  Callbacks.registerBeforeSkippedPassCallback([=](StringRef, const Any &) { Events->end(false); });
  Callbacks.registerAfterPassCallback([=](StringRef, const Any &, const PreservedAnalyses &Kept) {
    Events->end(!Kept.areAllPreserved());
  });
  Callbacks.registerAfterPassInvalidatedCallback(
      [=](StringRef, const PreservedAnalyses &) { Events->end(true); });
}
