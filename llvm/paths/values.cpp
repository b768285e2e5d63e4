// The analyser's values as C sees them, and questions about them.
#include "paths/analyser.h"

using namespace clang;
using namespace ento;
using namespace neverc;

path_value *Exploration::unique(path_value_kind Kind, const void *First, const void *Second,
                                SVal Own, llvm::function_ref<void(PathValue &)> Fill) {
  PathValue *&Slot = Known[{Kind, First, Second}];
  if (Slot)
    return Slot;
  PathValue &New = *(Slot = &Values.emplace_back());
  New.kind = Kind;
  New.id = Values.size();
  New.Own = Own;
  New.is_pointer = isa<Loc>(Own);
  if (Fill)
    Fill(New);
  New.operands = New.Operands.data();
  New.operand_count = New.Operands.size();
  return &New;
}

template <typename Operation>
static bool fillOperation(Exploration &Run, SymbolRef Symbol, PathValue &New) {
  const auto *Binary = dyn_cast<Operation>(Symbol);
  if (!Binary)
    return false;
  const auto Add = [&](auto Side) {
    if constexpr (std::is_same_v<decltype(Side), SymbolRef>)
      New.Operands.push_back(Run.describe(Side));
    else
      New.Operands.push_back(Run.describe(SVal(nonloc::ConcreteInt(Side))));
  };
  Add(Binary->getLHS());
  Add(Binary->getRHS());
  New.operation = BinaryOperator::getOpcodeStr(Binary->getOpcode()).data();
  return true;
}

path_value *Exploration::describe(SymbolRef Symbol) {
  if (const auto *Cast = dyn_cast<SymbolCast>(Symbol))
    return describe(Cast->getOperand());
  const SVal Own = Engine->getSValBuilder().makeSymbolVal(Symbol);
  if (isa<SymbolData>(Symbol))
    return unique(VALUE_SYMBOL, Symbol, nullptr, Own, [&](PathValue &New) {
      if (const MemRegion *Origin = Symbol->getOriginRegion())
        New.base = describe(Origin);
    });
  return unique(VALUE_EXPRESSION, Symbol, nullptr, Own, [&](PathValue &New) {
    if (const auto *Unary = dyn_cast<UnarySymExpr>(Symbol)) {
      New.Operands.push_back(describe(Unary->getOperand()));
      New.operation = UnaryOperator::getOpcodeStr(Unary->getOpcode()).data();
    } else if (!fillOperation<SymIntExpr>(*this, Symbol, New) &&
               !fillOperation<IntSymExpr>(*this, Symbol, New)) {
      fillOperation<SymSymExpr>(*this, Symbol, New);
    }
  });
}

path_value *Exploration::describe(const MemRegion *Region) {
  const SVal Own = loc::MemRegionVal(Region);
  const auto Declared = [&](path_value_kind Kind, const void *Key, const Decl *D,
                            path_value *Base) {
    return unique(Kind, Key, Base, Own, [&](PathValue &New) {
      New.declaration = wrap(D);
      New.base = Base;
    });
  };
  if (const auto *Symbolic = dyn_cast<SymbolicRegion>(Region))
    return describe(Symbolic->getSymbol());
  if (const auto *Variable = dyn_cast<VarRegion>(Region))
    return Declared(VALUE_VARIABLE, Region, Variable->getDecl(), nullptr);
  if (const auto *Code = dyn_cast<FunctionCodeRegion>(Region))
    return Declared(VALUE_FUNCTION, Code->getDecl()->getCanonicalDecl(), Code->getDecl(), nullptr);
  if (const auto *Field = dyn_cast<FieldRegion>(Region))
    return Declared(VALUE_FIELD, Field->getDecl(), Field->getDecl(),
                    describe(Field->getSuperRegion()));
  const auto *Element = dyn_cast<ElementRegion>(Region);
  if (!Element)
    return unique(VALUE_UNNAMED, Region, nullptr, Own);
  path_value *Base = describe(Element->getSuperRegion());
  if (Element->getIndex().isZeroConstant())
    return Base;
  path_value *Index = describe(Element->getIndex());
  return unique(VALUE_ELEMENT, Index, Base, Own, [&](PathValue &New) {
    New.base = Base;
    New.Operands.push_back(Index);
  });
}

path_value *Exploration::describe(SVal Value) {
  if (const MemRegion *Region = Value.getAsRegion())
    return describe(Region);
  if (const SymbolRef Symbol = Value.getAsSymbol())
    return describe(Symbol);
  if (const llvm::APSInt *Number = Value.getAsInteger())
    return unique(VALUE_CONSTANT, Number, isa<Loc>(Value) ? Number : nullptr, Value,
                  [&](PathValue &New) { New.constant = Number->extOrTrunc(64).getSExtValue(); });
  if (const auto Copy = Value.getAs<nonloc::LazyCompoundVal>())
    return unique(VALUE_COPY, Copy->getCVData(), nullptr, Value,
                  [&](PathValue &New) { New.base = describe(Copy->getRegion()); });
  if (const auto List = Value.getAs<nonloc::CompoundVal>())
    return unique(VALUE_LIST, List->getValue(), nullptr, Value, [&](PathValue &New) {
      for (const SVal Item : *List)
        New.Operands.push_back(describe(Item));
    });
  return unique(VALUE_UNKNOWN, nullptr, nullptr, UnknownVal());
}

const path_state *Exploration::lend(ProgramStateRef State) {
  return reinterpret_cast<const path_state *>(States.emplace_back(std::move(State)).get());
}

static SVal own(const path_value *Value) {
  return static_cast<const PathValue *>(Value)->Own;
}

static SValBuilder &builder() {
  return Exploring->Engine->getSValBuilder();
}

static const LocationContext *frame() {
  return Exploring->Context->getLocationContext();
}

path_value *engine_path_constant(int64_t Number) {
  return Exploring->describe(builder().makeIntVal(Number, builder().getContext().LongLongTy));
}

// Only the variables of the current call have an address.
static bool isInReach(const VarDecl *Variable) {
  return Variable->hasGlobalStorage() ||
         Variable->getParentFunctionOrMethod() == dyn_cast<DeclContext>(frame()->getDecl());
}

path_value *engine_path_value_of(const path_state *State, const ast_node *Node) {
  SVal Value = UnknownVal();
  if (const auto *Function = as<FunctionDecl>(Node))
    Value = builder().getFunctionPointer(Function);
  else if (const auto *Variable = as<VarDecl>(Node); Variable && isInReach(Variable))
    Value = asState(State)->getLValue(Variable, frame());
  else if (const auto *Expression = as<Expr>(Node))
    Value = asState(State)->getSVal(Expression, frame());
  return Exploring->describe(Value);
}

path_value *engine_path_load(const path_state *State, const path_value *Address,
                             const ast_type *Wanted) {
  const MemRegion *Region = own(Address).getAsRegion();
  QualType Type = asType(Wanted);
  if (const auto *Typed = dyn_cast_or_null<TypedValueRegion>(Region); Typed && !Wanted)
    Type = Typed->getValueType();
  else if (const auto *Symbolic = dyn_cast_or_null<SymbolicRegion>(Region); Symbolic && !Wanted)
    Type = Symbolic->getPointeeStaticType();
  if (!Region || isa<CodeTextRegion>(Region) || Type.isNull() || Type->isIncompleteType() ||
      Type->isFunctionType())
    return Exploring->describe(UnknownVal());
  // The store reads a region as its own type, so it is first cast to the wanted one.
  Type = builder().getContext().getBaseElementType(Type);
  const auto Cast = asState(State)->getStateManager().getStoreManager().castRegion(
      Region, builder().getContext().getPointerType(Type));
  return Exploring->describe(Cast ? asState(State)->getSVal(loc::MemRegionVal(*Cast), Type)
                                  : UnknownVal());
}

const path_state *engine_path_set_loaded(const path_state *State, const path_value *Value) {
  return Exploring->lend(asState(State)->bindLoc(Exploring->Address, own(Value), frame()));
}

const path_state *engine_path_forget(const path_state *State, const ast_node *Node) {
  const auto *Variable = as<VarDecl>(Node);
  if (!isInReach(Variable))
    return State;
  const CheckerContext &Context = *Exploring->Context;
  const SVal Fresh =
      builder().conjureSymbolVal(Variable, {Exploring->Engine->getBuilderContext().getBlock(), 0},
                                 frame(), Variable->getType(), Context.blockCount());
  return Exploring->lend(
      asState(State)->bindLoc(asState(State)->getLValue(Variable, frame()), Fresh, frame()));
}

const path_state *engine_path_set_result(const path_state *State, const path_value *Value) {
  const QualType Type = Exploring->Call->getType();
  if (!Loc::isLocType(Type) || !Value->is_pointer)
    return State;
  const SVal Cast = builder().evalCast(own(Value), Type, builder().getContext().VoidPtrTy);
  return Exploring->lend(asState(State)->BindExpr(Exploring->Call, frame(), Cast));
}

// A number that is compared with a pointer stands for an address.
static SVal operand(const path_value *Value, const path_value *Other) {
  if (Value->kind != VALUE_CONSTANT || Value->is_pointer == Other->is_pointer)
    return own(Value);
  const ASTContext &Context = builder().getContext();
  return builder().makeIntVal(Value->constant,
                              Other->is_pointer ? Context.VoidPtrTy : Context.LongLongTy);
}

const path_state *engine_path_assume(const path_state *State, const path_value *Left,
                                     comparison Relation, const path_value *Right) {
  static const BinaryOperatorKind Operators[] = {BO_EQ, BO_NE, BO_LT, BO_GE, BO_GT, BO_LE};
  const SVal First = operand(Left, Right);
  const SVal Second = Left->kind == VALUE_CONSTANT && Right->kind == VALUE_CONSTANT
                          ? own(Right)
                          : operand(Right, Left);
  const auto IsAggregate = [](SVal V) {
    return isa<nonloc::LazyCompoundVal, nonloc::CompoundVal>(V);
  };
  if (isa<Loc>(First) != isa<Loc>(Second) || IsAggregate(First) || IsAggregate(Second))
    return State;
  const auto Holds = builder()
                         .evalBinOp(asState(State), Operators[Relation], First, Second,
                                    builder().getConditionType())
                         .getAs<DefinedOrUnknownSVal>();
  return Holds ? Exploring->lend(asState(State)->assume(*Holds, true)) : State;
}

bool engine_path_bounds(const path_state *State, const path_value *Value, uint64_t Bounds[2],
                        bool *IsSigned) {
  const SymbolRef Symbol = own(Value).getAsSymbol();
  if (Value->is_pointer || (Symbol && !Symbol->getType()->isIntegralOrEnumerationType()))
    return false;
  const llvm::APSInt *Least = builder().getMinValue(asState(State), own(Value));
  const llvm::APSInt *Most = builder().getMaxValue(asState(State), own(Value));
  if (!Least || !Most || Least->getBitWidth() > 64)
    return false;
  Bounds[0] = Least->extend(64).getZExtValue();
  Bounds[1] = Most->extend(64).getZExtValue();
  *IsSigned = Least->isSigned();
  return true;
}

bool engine_path_reaches(const path_state *State, const path_value *From,
                         const path_value *Symbol) {
  struct Search : SymbolVisitor {
    SymbolRef Wanted = nullptr;
    bool VisitSymbol(SymbolRef Each) override { return Each != Wanted; }
  } Visitor;
  Visitor.Wanted = own(Symbol).getAsSymbol();
  return From == Symbol || !asState(State)->scanReachableSymbols(own(From), Visitor);
}

bool engine_path_is_dead(const path_value *Value) {
  if (const MemRegion *Region = own(Value).getAsRegion())
    return !Exploring->Reaper->isLiveRegion(Region);
  const SymbolRef Symbol = own(Value).getAsSymbol();
  return Symbol && Exploring->Reaper->isDead(Symbol);
}
