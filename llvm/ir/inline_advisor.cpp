// LLVM's default inlining advice, put to the plugins.
#include "engine/ir_pipeline.h"
#include "ir/hooks.h"

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/InlineAdvisor.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Passes/PassBuilder.h"

using namespace llvm;

struct ir_inline_advisor final : InlineAdvisor {
  ir_inline_advisor(Module &M, FunctionAnalysisManager &FAM, const InlineParams &Params,
                    InlineContext Context)
      : InlineAdvisor(M, FAM, Context), Default(M, FAM, Params, Context), Params(Params) {}

  InlineCost cost(CallBase &Call) {
    InlineParams Full = Params;
    Full.ComputeFullInlineCost = true;
    return getInlineCost(
        Call, Full, calleeInfo(Call),
        [&](Function &F) -> AssumptionCache & { return FAM.getResult<AssumptionAnalysis>(F); },
        Libraries);
  }

private:
  std::unique_ptr<InlineAdvice> getAdviceImpl(CallBase &Call) override {
    std::unique_ptr<InlineAdvice> Advice = Default.getAdvice(Call);
    Function &Callee = *Call.getCalledFunction();
    const std::optional<InlineResult> Fixed =
        getAttributeBasedInliningDecision(Call, &Callee, calleeInfo(Call), Libraries);
    const InlineResult Possible = Fixed ? *Fixed : isInlineViable(Callee);
    ir_inlining Inlining{wrap(&Call), Possible.isSuccess() ? nullptr : Possible.getFailureReason(),
                         Fixed && Fixed->isSuccess(), Advice->isInliningRecommended(), this};
    ir_inlining_decide(&Inlining);
    if (Inlining.inlined == Advice->isInliningRecommended())
      return Advice;
    Advice->recordUnattemptedInlining();
    return std::make_unique<InlineAdvice>(this, Call, getCallerORE(Call), Inlining.inlined);
  }

  void onPassExit(LazyCallGraph::SCC *) override { ir_inlining_pause(); }

  TargetTransformInfo &calleeInfo(CallBase &Call) {
    return FAM.getResult<TargetIRAnalysis>(*Call.getCalledFunction());
  }

  DefaultInlineAdvisor Default;
  InlineParams Params;
  std::function<const TargetLibraryInfo &(Function &)> Libraries =
      [this](Function &F) -> const TargetLibraryInfo & {
    return FAM.getResult<TargetLibraryAnalysis>(F);
  };
};

void engine_ir_inline_cost(const ir_inlining *Inlining, int32_t *Cost, int32_t *Threshold) {
  const InlineCost Estimate = Inlining->advisor->cost(*unwrap<CallBase>(Inlining->call));
  *Cost = Estimate.isVariable() ? Estimate.getCost() : Estimate.isNever() ? INT32_MAX : INT32_MIN;
  *Threshold = Estimate.isVariable() ? Estimate.getThreshold() : 0;
}

void neverc::installInlineAdvisor(PassBuilder &Builder) {
  Builder.registerAnalysisRegistrationCallback([](ModuleAnalysisManager &Manager) {
    Manager.registerPass([] {
      return PluginInlineAdvisorAnalysis(
          // NOLINTNEXTLINE(performance-unnecessary-value-param): LLVM fixes the signature.
          [](Module &M, FunctionAnalysisManager &FAM, InlineParams Params,
             InlineContext Context) -> InlineAdvisor * {
            return new ir_inline_advisor(M, FAM, Params, Context);
          });
    });
  });
}
