// The passes at LLVM's extension points, which keep the pass managers in step with plugins' edits.
#include "ir/hooks.h"
#include "driver/strings.h"
#include "engine/ir_pipeline.h"
#include "ir/lent_analyses.h"

#include "llvm/Analysis/CallGraph.h"
#include "llvm/Analysis/GlobalsModRef.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace {

/// The module-wide analyses that stay cached while function and loop passes run.
class OuterAnalyses {
public:
  ModuleAnalysisManager *Manager = nullptr;

  void afterEdit(ir_point Point, Function &F, ArrayRef<Instruction *> Touched,
                 const GPtrArray &Affected) {
    forgetGlobalAliasing(*F.getParent());
    PreservedAnalyses ControlFlow;
    ControlFlow.preserveSet<CFGAnalyses>();
    for (Function *Other : ArrayRef(reinterpret_cast<Function **>(Affected.pdata), Affected.len))
      if (Other != &F)
        functions(*F.getParent()).invalidate(*Other, ControlFlow);
    if (auto *Graph = Manager->getCachedResult<LazyCallGraphAnalysis>(*F.getParent()))
      if (Point <= IR_POINT_CGSCC_LATE)
        cutUnfollowableReferences(Point, F, Touched, *Graph);
  }

private:
  FunctionAnalysisManager &functions(Module &M) const {
    return Manager->getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
  }

  /// The result cannot be invalidated from here, since running passes hold it, so it is replaced
  /// in place by one that knows nothing.
  void forgetGlobalAliasing(Module &M) {
    auto *Result = Manager->getCachedResult<GlobalsAA>(M);
    if (!Result)
      return;
    if (!Empty)
      Empty = std::unique_ptr<Module>(unwrap(engine_ir_blank_module(wrap(&M))));
    CallGraph NoCalls(*Empty);
    auto &Functions = functions(M);
    auto Libraries = [&Functions](Function &F) -> const TargetLibraryInfo & {
      return Functions.getResult<TargetLibraryAnalysis>(F);
    };
    std::destroy_at(Result);
    new (Result) GlobalsAAResult(GlobalsAAResult::analyzeModule(*Empty, Libraries, NoCalls));
  }

  /// The graph takes a new edge unless that closes a cycle, or leads to a function which the
  /// inliner has emptied and is about to delete.
  static bool canFollow(LazyCallGraph &Graph, LazyCallGraph::Node &From, Function &Target) {
    LazyCallGraph::Node *To = Graph.lookup(Target);
    if (!To || !Graph.lookupRefSCC(*To))
      return false;
    if (From->lookup(*To))
      return true;
    const bool Emptied = Target.isDiscardableIfUnused() && Target.size() == 1 &&
                         isa<UnreachableInst>(Target.front().front());
    return !Emptied && !Graph.lookupRefSCC(*To)->isAncestorOf(*Graph.lookupRefSCC(From));
  }

  static void cutUnfollowableReferences(ir_point Point, Function &F,
                                        ArrayRef<Instruction *> Touched, LazyCallGraph &Graph) {
    LazyCallGraph::Node *From = Graph.lookup(F);
    SmallPtrSet<Constant *, 16> Cleared;
    for (Instruction *I : Touched)
      for (Use &Operand : I->operands()) {
        auto *Root = dyn_cast<Constant>(Operand);
        if (!From || !Root || !Cleared.insert(Root).second)
          continue;
        SmallVector<Constant *> Pending{Root};
        Function *Refused = nullptr;
        LazyCallGraph::visitReferences(Pending, Cleared, [&](Function &Target) {
          Refused = canFollow(Graph, *From, Target) ? Refused : &Target;
        });
        if (!Refused)
          continue;
        ir_point_refuse_reference(Point, wrap(&F), wrap(Refused));
        Operand.set(PoisonValue::get(Root->getType()));
        Cleared.clear();
      }
  }

  std::unique_ptr<Module> Empty;
};

/// Loop passes rely on each value leaving its loop through a phi.
void closeLoops(ArrayRef<Instruction *> Touched, LoopStandardAnalysisResults &Results) {
  SmallVector<Instruction *> Values;
  auto Add = [&](Value *V) {
    auto *I = dyn_cast<Instruction>(V);
    if (I && Results.LI.getLoopFor(I->getParent()) && !I->getType()->isTokenTy())
      Values.push_back(I);
  };
  for (Instruction *I : Touched) {
    Add(I);
    for_each(I->operand_values(), Add);
  }
  formLCSSAForInstructions(Values, Results.DT, Results.LI, &Results.SE);
}

struct PointPass : PassInfoMixin<PointPass> {
  ir_point Point;
  std::shared_ptr<OuterAnalyses> Outer;

  static bool isRequired() { return true; }

  PreservedAnalyses run(Module &M, ModuleAnalysisManager &) const {
    if (!ir_point_fire_module(Point, wrap(&M)))
      return PreservedAnalyses::all();
    return PreservedAnalyses::none().abandon<GlobalsAA>();
  }

  PreservedAnalyses run(Function &F, FunctionAnalysisManager &) const {
    g_autoptr(GPtrArray) Affected = g_ptr_array_new();
    if (!ir_point_fire_function(Point, wrap(&F), Affected))
      return PreservedAnalyses::all();
    Outer->afterEdit(Point, F, to_vector(make_pointer_range(instructions(F))), *Affected);
    return PreservedAnalyses::none();
  }

  /// Plugins cannot change control flow here, so the dominators and the loops stay valid.
  PreservedAnalyses run(Loop &L, LoopAnalysisManager &, LoopStandardAnalysisResults &Results,
                        LPMUpdater &) const {
    Function &F = *L.getHeader()->getParent();
    g_autoptr(GPtrArray) Found = g_ptr_array_new();
    g_autoptr(GPtrArray) Affected = g_ptr_array_new();
    if (!ir_point_fire_loop(Point, wrap(static_cast<Value *>(L.getHeader())),
                            neverc::lendAnalyses(F, Results.DT, Results.LI), Found, Affected))
      return PreservedAnalyses::all();
    const ArrayRef Touched(reinterpret_cast<Instruction **>(Found->pdata), Found->len);
    Outer->afterEdit(Point, F, Touched, *Affected);
    // Forgetting would leave the expressions, and what was proved of them, such as not to wrap.
    std::destroy_at(&Results.SE);
    new (&Results.SE) ScalarEvolution(F, Results.TLI, Results.AC, Results.DT, Results.LI);
    closeLoops(Touched, Results);
    return getLoopPassPreservedAnalyses();
  }
};

} // namespace

void neverc::installIRHooks(PassBuilder &Builder) {
  auto Outer = std::make_shared<OuterAnalyses>();
  Builder.registerAnalysisRegistrationCallback(
      [Outer](ModuleAnalysisManager &Manager) { Outer->Manager = &Manager; });

  // At -O0 the adaptors around function and loop passes would themselves change the code.
  auto At = [Outer](ir_point Point) {
    return [=](auto &Manager, OptimizationLevel Level, auto...) {
      using ManagerT = std::remove_reference_t<decltype(Manager)>;
      if (Level == OptimizationLevel::O0 && !std::is_same_v<ManagerT, ModulePassManager>)
        return;
      if (!ir_point_claim(Point))
        return;
      if constexpr (std::is_same_v<ManagerT, CGSCCPassManager>)
        Manager.addPass(createCGSCCToFunctionPassAdaptor(PointPass{{}, Point, Outer}));
      else
        Manager.addPass(PointPass{{}, Point, Outer});
    };
  };
  Builder.registerPipelineStartEPCallback(At(IR_POINT_PIPELINE_START));
  Builder.registerPipelineEarlySimplificationEPCallback(At(IR_POINT_EARLY_SIMPLIFICATION));
  Builder.registerPeepholeEPCallback(At(IR_POINT_PEEPHOLE));
  Builder.registerLateLoopOptimizationsEPCallback(At(IR_POINT_LATE_LOOP));
  Builder.registerLoopOptimizerEndEPCallback(At(IR_POINT_LOOP_END));
  Builder.registerScalarOptimizerLateEPCallback(At(IR_POINT_SCALAR_LATE));
  Builder.registerCGSCCOptimizerLateEPCallback(At(IR_POINT_CGSCC_LATE));
  Builder.registerOptimizerEarlyEPCallback(At(IR_POINT_OPTIMIZER_EARLY));
  Builder.registerVectorizerStartEPCallback(At(IR_POINT_VECTORIZER_START));
  Builder.registerVectorizerEndEPCallback(At(IR_POINT_VECTORIZER_END));
  Builder.registerOptimizerLastEPCallback(At(IR_POINT_OPTIMIZER_LAST));

  Builder.getPassInstrumentationCallbacks()->registerAfterPassCallback(
      [](StringRef, const Any &Unit, const PreservedAnalyses &) {
        if (const auto *M = any_cast<const Module *>(&Unit))
          ir_points_end_sweep(wrap(*M));
        else if (any_cast<const Function *>(&Unit))
          ir_points_end_function_pass();
      });

  installPassEvents(Builder);
  if (ir_inlining_wanted())
    installInlineAdvisor(Builder);
}

char *engine_ir_pass_listing() {
  std::string Text;
  raw_string_ostream Stream(Text);
  PassBuilder().printPassNames(Stream);
  return neverc::copyString(Text);
}

bool engine_ir_each_definition(LLVMModuleRef M, bool (*Visit)(LLVMValueRef, void *), void *Data) {
  std::vector<WeakVH> Definitions;
  for (Function &F : unwrap(M)->getFunctionDefs())
    Definitions.emplace_back(&F);
  return all_of(Definitions, [&](Value *F) {
    return !F || cast<Function>(F)->isDeclaration() || Visit(wrap(F), Data);
  });
}
