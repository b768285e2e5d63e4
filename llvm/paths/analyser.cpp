// Runs the analyser's engine on one function at a time, with one checker that hands events to C.
#include "paths/analyser.h"

#include "frontend/current_compiler.h"

#include "clang/Analysis/Analyses/LiveVariables.h"
#include "clang/CrossTU/CrossTranslationUnit.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/StaticAnalyzer/Checkers/BuiltinCheckerRegistration.h"
#include "clang/StaticAnalyzer/Core/Checker.h"
#include "clang/StaticAnalyzer/Core/PathSensitive/CallEvent.h"

using namespace clang;
using namespace ento;
using namespace neverc;

REGISTER_TRAIT_WITH_PROGRAMSTATE(Facts, const void *)

thread_local Exploration *neverc::Exploring;

static facts_ref factsOf(const ProgramStateRef &State) {
  return static_cast<facts_ref>(State->get<Facts>());
}

static ProgramStateRef withFacts(const ProgramStateRef &State, facts_ref New) {
  if (New == factsOf(State))
    return State;
  return New ? State->set<Facts>(New) : State->remove<Facts>();
}

static ast_node *nodeOf(const Stmt *S) {
  // The graph makes up a statement of its own for each variable of a declaration.
  const auto *Declaration = dyn_cast_or_null<DeclStmt>(S);
  return Declaration ? wrap(*Declaration->decl_begin()) : wrapChecked(S);
}

static bool callsLibrary(const CallEvent &Call) {
  const auto *Callee = dyn_cast_or_null<FunctionDecl>(Call.getDecl());
  return Callee && (Call.isInSystemHeader() || Callee->getBuiltinID());
}

static escape_route routeOf(SymbolRef Symbol, const CallEvent *Call) {
  for (unsigned I = 0; Call && I < Call->getNumArgs(); I++)
    if (Call->getArgSVal(I).getAsSymbol(/*IncludeBaseRegions=*/true) == Symbol)
      return callsLibrary(*Call) && !Call->hasNonZeroCallbackArg() ? ESCAPE_TO_LIBRARY
                                                                   : ESCAPE_AS_ARGUMENT;
  return ESCAPE_INDIRECTLY;
}

namespace {
/// One event, from its description until C has dealt with it.
struct Event : path_event {
  SmallVector<path_value *, 8> Arguments;

  Event(path_event_kind Kind, const Stmt *S, CheckerContext &Context) : path_event{} {
    Exploring->Context = &Context;
    kind = Kind;
    state = Exploring->lend(Context.getState());
    node = nodeOf(S);
    function = wrap(Context.getStackFrame()->getDecl());
    for (const LocationContext *Each = Context.getStackFrame(); (Each = Each->getParent());)
      depth++;
  }

  Event(path_event_kind Kind, const CallEvent &Call, CheckerContext &Context)
      : Event(Kind, Call.getOriginExpr(), Context) {
    Exploring->Call = Call.getOriginExpr();
    callee = wrap(dyn_cast_or_null<FunctionDecl>(Call.getDecl()));
    calls_library = callsLibrary(Call);
    was_followed = Context.wasInlined;
    for (unsigned I = 0; I < Call.getNumArgs(); I++)
      add(Call.getArgSVal(I));
  }

  ~Event() { Exploring->States.clear(); }

  void add(SVal Argument) {
    Arguments.push_back(Exploring->describe(Argument));
    arguments = Arguments.data();
    argument_count = Arguments.size();
  }

  void access(SVal Address, QualType Type) {
    Exploring->Address = Address;
    address = Exploring->describe(Address);
    type = wrap(Type);
    is_element = isa_and_nonnull<ElementRegion>(Address.getAsRegion());
  }
};

bool wants(path_event_kind Kind, CheckerContext &Context, const Decl *Subject = nullptr) {
  return paths_wants(Kind, factsOf(Context.getState()), wrap(Subject));
}

// The analyser checks a function's `...` and its size only while it has no verdict on it.
void allowEllipsis(const CallEvent &Call, AnalysisManager &Manager) {
  const Decl *Body = Call.getRuntimeDefinition().getDecl();
  if (!Body || !CallEvent::isVariadic(Body))
    return;
  const CFG *Graph = Manager.getCFG(Body);
  if (Graph && Graph->getNumBlockIDs() <= Manager.options.MaxInlinableSize)
    Exploring->Summaries.markMayInline(Body);
}

struct Bridge
    : Checker<check::BeginFunction, check::PreCall, check::PostCall, eval::Call, check::Location,
              check::Bind, check::PostStmt<BinaryOperator>, check::PostStmt<ImplicitCastExpr>,
              check::PostStmt<VAArgExpr>, check::PreStmt<ReturnStmt>, check::EndFunction,
              check::DeadSymbols, check::PointerEscape, check::BlockEntrance> {
  void checkBeginFunction(CheckerContext &Context) const {
    if (!wants(EVENT_ENTER, Context))
      return;
    Event Entry(EVENT_ENTER, nullptr, Context);
    Entry.node = Entry.function;
    const ProgramStateRef &State = Context.getState();
    if (const auto *Function = as<FunctionDecl>(Entry.function))
      for (const ParmVarDecl *Each : Function->parameters())
        Entry.add(State->getSVal(State->getLValue(Each, Context.getStackFrame())));
    paths_on_event(&Entry);
  }

  void checkPreCall(const CallEvent &Call, CheckerContext &Context) const {
    if (!wants(EVENT_BEFORE_CALL, Context, dyn_cast_or_null<FunctionDecl>(Call.getDecl())))
      return;
    const Event Before(EVENT_BEFORE_CALL, Call, Context);
    paths_on_event(&Before);
  }

  void checkPostCall(const CallEvent &Call, CheckerContext &Context) const {
    if (!wants(EVENT_AFTER_CALL, Context, dyn_cast_or_null<FunctionDecl>(Call.getDecl())))
      return;
    Event After(EVENT_AFTER_CALL, Call, Context);
    if (!Call.getResultType()->isVoidType())
      After.value = Exploring->describe(Call.getReturnValue());
    paths_on_event(&After);
  }

  bool evalCall(const CallEvent &Call, CheckerContext &Context) const {
    const Event Asked(EVENT_BEFORE_CALL, Call, Context);
    const call_treatment Treatment = paths_treat_call(&Asked);
    if (Treatment == CALL_FOLLOWED_WITH_ELLIPSIS)
      allowEllipsis(Call, Context.getAnalysisManager());
    if (Treatment == CALL_FOLLOWED || Treatment == CALL_FOLLOWED_WITH_ELLIPSIS)
      return false;
    ProgramStateRef State = Context.getState();
    if (Treatment == CALL_OPAQUE)
      State = Call.invalidateRegions(Context.blockCount(), State);
    const SVal Result = Context.getSValBuilder().conjureSymbolVal(Call, Context.blockCount());
    Context.addTransition(State->BindExpr(Call.getOriginExpr(), Context.getStackFrame(), Result));
    return true;
  }

  void checkLocation(SVal Address, bool IsLoad, const Stmt *S, CheckerContext &Context) const {
    const auto *Expression = dyn_cast<Expr>(S);
    if (!IsLoad || !Expression || !Address.getAsRegion() || Expression->getType()->isVoidType() ||
        !paths_wants(EVENT_LOAD, factsOf(Context.getState()), wrap(S)))
      return;
    Event Load(EVENT_LOAD, S, Context);
    Load.access(Address, Expression->getType());
    Load.value = Exploring->describe(
        Context.getState()->getRawSVal(Address.castAs<Loc>(), Expression->getType()));
    paths_on_event(&Load);
  }

  void checkBind(SVal Address, SVal Value, const Stmt *S, bool, CheckerContext &Context) const {
    if (!Address.getAsRegion() || !wants(EVENT_STORE, Context))
      return;
    Event Store(EVENT_STORE, S, Context);
    const auto *Variable = as<VarDecl>(Store.node);
    const auto *Expression = dyn_cast<Expr>(S);
    if (!Variable && !Expression)
      return;
    Store.access(Address, Variable ? Variable->getType() : Expression->getType());
    Store.value = Exploring->describe(Value);
    paths_on_event(&Store);
  }

  void checkPostStmt(const BinaryOperator *Operator, CheckerContext &Context) const {
    if (!Operator->isComparisonOp() || !wants(EVENT_COMPARE, Context))
      return;
    Event Comparison(EVENT_COMPARE, Operator, Context);
    Comparison.add(Context.getSVal(Operator->getLHS()));
    Comparison.add(Context.getSVal(Operator->getRHS()));
    paths_on_event(&Comparison);
  }

  // The analyser gives `va_arg` no value, so this offers a symbol for it.
  void checkPostStmt(const VAArgExpr *Next, CheckerContext &Context) const {
    if (!wants(EVENT_NEXT_ARGUMENT, Context))
      return;
    const SVal Fresh = Context.getSValBuilder().conjureSymbolVal(
        Context.getCFGElementRef(), Context.getStackFrame(), Next->getType(), Context.blockCount());
    Event Taken(EVENT_NEXT_ARGUMENT, Next, Context);
    Taken.state =
        Exploring->lend(Context.getState()->BindExpr(Next, Context.getStackFrame(), Fresh));
    Taken.access(Context.getSVal(Next->getSubExpr()), Next->getType());
    Taken.value = Exploring->describe(Fresh);
    paths_on_event(&Taken);
  }

  // The analyser reads a symbol whose value it knows as that number, and a checker would lose it.
  void checkPostStmt(const ImplicitCastExpr *Load, CheckerContext &Context) const {
    const ProgramStateRef &State = Context.getState();
    if (Load->getCastKind() != CK_LValueToRValue || !factsOf(State) ||
        !Context.getSVal(Load).isConstant())
      return;
    const auto Address = Context.getSVal(Load->getSubExpr()).getAs<loc::MemRegionVal>();
    const SVal Stored = Address ? State->getRawSVal(*Address, Load->getType()) : UnknownVal();
    if (Stored.getAsSymbol() && paths_is_tracked(factsOf(State), Exploring->describe(Stored)))
      Context.addTransition(State->BindExpr(Load, Context.getStackFrame(), Stored));
  }

  // At the function's end the variables are gone, so a `return` is told of before that.
  void checkPreStmt(const ReturnStmt *Return, CheckerContext &Context) const {
    if (!wants(EVENT_RETURN, Context))
      return;
    Event Exit(EVENT_RETURN, Return, Context);
    if (const Expr *Result = Return->getRetValue())
      Exit.value = Exploring->describe(Context.getSVal(Result));
    paths_on_event(&Exit);
  }

  void checkEndFunction(const ReturnStmt *Return, CheckerContext &Context) const {
    if (Return || !wants(EVENT_RETURN, Context))
      return;
    const Event Exit(EVENT_RETURN, Context.getStackFrame()->getDecl()->getBody(), Context);
    paths_on_event(&Exit);
  }

  void checkDeadSymbols(SymbolReaper &Reaper, CheckerContext &Context) const {
    if (!wants(EVENT_SWEEP, Context))
      return;
    Exploring->Reaper = &Reaper;
    const Event Sweep(EVENT_SWEEP, Context.getLocation().castAs<StmtPoint>().getStmt(), Context);
    paths_on_event(&Sweep);
  }

  void checkBlockEntrance(const BlockEntrance &Entrance, CheckerContext &Context) const {
    const Stmt *Loop = Entrance.getBlock()->getLoopTarget();
    if (!Loop)
      return;
    Event Repeat(EVENT_REPEAT, Loop, Context);
    Repeat.repeats = Context.blockCount();
    paths_on_event(&Repeat);
  }

  ProgramStateRef checkPointerEscape(ProgramStateRef State, const InvalidatedSymbols &Escaped,
                                     const CallEvent *Call, PointerEscapeKind) const {
    facts_ref Known = factsOf(State);
    if (!Known)
      return State;
    SmallVector<SymbolRef> InOrder(Escaped.begin(), Escaped.end());
    llvm::sort(InOrder,
               [](SymbolRef A, SymbolRef B) { return A->getSymbolID() < B->getSymbolID(); });
    for (const SymbolRef Each : InOrder)
      Known = paths_on_escape(Known, Exploring->describe(Each), routeOf(Each, Call));
    return withFacts(State, Known);
  }
};

AnalyzerOptions optionsFor(CompilerInstance &Compiler) {
  AnalyzerOptions Options = Compiler.getInvocation().getAnalyzerOpts();
  Options.CheckersAndPackages.clear();
  Options.IsNaiveCTUEnabled = false;
  Options.ShouldEagerlyAssume = false;
  Options.ShouldSynthesizeBodies = false;
  // A path would end at the call of a cleanup function.
  Options.ShouldIncludeImplicitDtorsInCFG = false;
  return Options;
}

struct Analyser {
  CompilerInstance &Compiler = *currentCompiler();
  AnalyzerOptions Options = optionsFor(Compiler);
  CheckerManager Checkers{Compiler.getASTContext(), Options, Compiler.getPreprocessor()};
  AnalysisManager Manager{Compiler.getASTContext(),
                          Compiler.getPreprocessor(),
                          PathDiagnosticConsumers(),
                          CreateRegionStoreManager,
                          CreateRangeConstraintManager,
                          &Checkers,
                          Options};
  cross_tu::CrossTranslationUnitContext OtherUnits{Compiler};
  SetOfConstDecls Followed;
};

thread_local Analyser *Running;
} // namespace

void engine_paths_begin(void) {
  Running = new Analyser;
  // These two model builtins and functions that never return, and report nothing.
  registerBuiltinFunctionChecker(Running->Checkers);
  registerNoReturnFunctionChecker(Running->Checkers);
  Running->Checkers.getChecker<Bridge>();
}

void engine_paths_end(void) {
  delete std::exchange(Running, nullptr);
}

bool engine_paths_explore(const ast_node *Function, unsigned Steps) {
  const Decl *D = asDecl(Function);
  AnalysisManager &Manager = Running->Manager;
  Manager.ClearContexts();
  if (!Manager.getCFG(D) || !Manager.getAnalysisDeclContext(D)->getAnalysis<RelaxedLiveVariables>())
    return false;
  Exploration Run;
  ExprEngine Engine(Running->OtherUnits, Manager, &Running->Followed, &Run.Summaries,
                    ExprEngine::Inline_Regular);
  Run.Engine = &Engine;
  Exploring = &Run;
  const bool RanOut =
      Engine.ExecuteWorkList(Manager.getAnalysisDeclContextManager().getStackFrame(D), Steps);
  Exploring = nullptr;
  return !RanOut;
}

bool engine_paths_have_followed(const ast_node *Function) {
  return Running->Followed.contains(asDecl(Function));
}

facts_ref engine_path_facts(const path_state *State) {
  return factsOf(asState(State));
}

static const ProgramPointTag *tagOf(void *Note) {
  auto &Tag = Exploring->TagOfNote[Note];
  if (!Tag) {
    Tag = std::make_unique<SimpleProgramPointTag>("neverc", "");
    Exploring->NoteOfTag[Tag.get()] = Note;
  }
  return Tag.get();
}

void engine_path_continue(const path_state *State, facts_ref New, void *const *Notes,
                          size_t Count) {
  CheckerContext &Context = *Exploring->Context;
  const ProgramStateRef Next = withFacts(asState(State), New);
  // Without a tag, a state that has not changed would count as no way to go on.
  ExplodedNode *Last = Context.addTransition(Next, tagOf(Count ? Notes[0] : nullptr));
  for (size_t I = 1; I < Count && Last; I++)
    Last = Context.addTransition(Next, Last, tagOf(Notes[I]));
}

void engine_path_stop(void) {
  Exploring->Context->generateSink(nullptr, Exploring->Context->getPredecessor());
}

static std::optional<path_step> stepAt(const ExplodedNode *Node) {
  const ProgramPoint Point = Node->getLocation();
  path_step Step{};
  Step.function = wrap(Node->getStackFrame()->getDecl());
  const auto Crossing = [&](step_kind Kind, const StackFrameContext *Callee) {
    Step.kind = Kind;
    Step.node = wrap(Callee->getCallSite());
    Step.function = wrap(Callee->getDecl());
    return Step;
  };
  if (Point.getTag()) {
    Step.kind = STEP_NOTE;
    Step.note = Exploring->NoteOfTag.lookup(Point.getTag());
    return Step.note ? std::optional(Step) : std::nullopt;
  }
  if (const auto Enter = Point.getAs<CallEnter>())
    return Crossing(STEP_CALL, Enter->getCalleeContext());
  if (const auto Exit = Point.getAs<CallExitEnd>())
    return Crossing(STEP_RETURN, Exit->getCalleeContext());
  const auto Edge = Point.getAs<BlockEdge>();
  if (!Edge || !Edge->getSrc()->getTerminatorCondition())
    return std::nullopt;
  Step.kind = STEP_BRANCH;
  Step.node = wrap(Edge->getSrc()->getTerminatorStmt());
  Step.condition = wrap(Edge->getSrc()->getLastCondition());
  Step.label = wrap(Edge->getDst()->getLabel());
  Step.is_true = *Edge->getSrc()->succ_begin() == Edge->getDst();
  Step.was_open = Node->getFirstPred()->succ_size() > 1;
  return Step;
}

void engine_path_steps(GArray *Steps) {
  for (const ExplodedNode *Node = Exploring->Context->getPredecessor(); Node;
       Node = Node->getFirstPred())
    if (const auto Step = stepAt(Node))
      g_array_append_vals(Steps, &*Step, 1);
}
