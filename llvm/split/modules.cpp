// Copying symbols into a module of their own, and joining such modules again.
#include "split/split.h"

#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace {

/// A compile unit's lists reach nearly all debug information, so they are off while a part is made.
struct DetachedLists {
  explicit DetachedLists(DICompileUnit *Unit)
      : Unit(Unit), Enums(Unit->getEnumTypes()), Types(Unit->getRetainedTypes().get()),
        Variables(Unit->getGlobalVariables()), Imports(Unit->getImportedEntities()) {
    Unit->replaceEnumTypes(nullptr);
    Unit->replaceRetainedTypes(nullptr);
    Unit->replaceGlobalVariables(nullptr);
    Unit->replaceImportedEntities(nullptr);
  }

  void attach() const {
    Unit->replaceEnumTypes(Enums);
    Unit->replaceRetainedTypes(Types);
    Unit->replaceGlobalVariables(Variables);
    Unit->replaceImportedEntities(Imports);
  }

  DICompileUnit *Unit;
  DICompositeTypeArray Enums;
  MDTuple *Types;
  DIGlobalVariableExpressionArray Variables;
  DIImportedEntityArray Imports;
};

class Extractor final : ValueMaterializer {
public:
  Extractor(Module &Whole, Module &Part, bool IsFirst, bool KeepsOffsets)
      : Whole(Whole), Part(Part), IsFirst(IsFirst), KeepsOffsets(KeepsOffsets) {}

  void extract(MutableArrayRef<split_member> Members) {
    const SmallVector<DetachedLists, 1> Units(Whole.debug_compile_units());
    for (split_member &Member : Members)
      Member.clone = wrap(Map[unwrap(Member.symbol)] = create(Member));
    // A variable may hold the address of a block.
    for (const split_member &Member : Members)
      if (auto *F = dyn_cast<Function>(unwrap(Member.symbol)))
        fillFunction(*F, Member);
    for (const split_member &Member : Members)
      if (!isa<Function>(unwrap(Member.symbol)))
        fillData(*unwrap<GlobalValue>(Member.symbol), Member);
    copyNamedMetadata();
    describeUnits(Units);
    for (const DetachedLists &Each : Units)
      Each.attach();
  }

private:
  /// Only metadata can refer to a symbol that is no member.
  Value *materialize(Value *V) override {
    return isa<GlobalValue, BlockAddress>(V) ? PoisonValue::get(V->getType()) : nullptr;
  }

  template <typename Node> Node *map(Node *N) {
    return N ? cast<Node>(MapMetadata(N, Map, RF_None, nullptr, this)) : nullptr;
  }

  GlobalValue *create(const split_member &Member) {
    const GlobalValue &Old = *unwrap<GlobalValue>(Member.symbol);
    const bool Declares = Member.role == SPLIT_DECLARED && !Old.isDeclaration();
    GlobalValue *New = createBlank(Old, Member);
    New->setLinkage(Declares                      ? GlobalValue::ExternalLinkage
                    : Member.role == SPLIT_COPIED ? GlobalValue::AvailableExternallyLinkage
                                                  : Old.getLinkage());
    New->setVisibility(Old.getVisibility());
    New->setDSOLocal(Old.isDSOLocal());
    New->setThreadLocalMode(Old.getThreadLocalMode());
    const Comdat *Group = Old.getComdat();
    if (Group && Member.role == SPLIT_DEFINED && isa<GlobalObject>(New)) {
      cast<GlobalObject>(New)->setComdat(Part.getOrInsertComdat(Group->getName()));
      New->getComdat()->setSelectionKind(Group->getSelectionKind());
    }
    return New;
  }

  GlobalValue *createBlank(const GlobalValue &Old, const split_member &Member) {
    constexpr auto External = GlobalValue::ExternalLinkage;
    const unsigned Space = Old.getAddressSpace();
    if (const auto *Alias = dyn_cast<GlobalAlias>(&Old); Alias && Member.role == SPLIT_DEFINED) {
      auto *New = GlobalAlias::create(Old.getValueType(), Space, External, Member.name, &Part);
      New->copyAttributesFrom(Alias);
      return New;
    }
    if (auto *Type = dyn_cast<FunctionType>(Old.getValueType())) {
      Function *New = Function::Create(Type, External, Space, Member.name, &Part);
      if (const auto *F = dyn_cast<Function>(&Old)) {
        New->copyAttributesFrom(F);
        New->deleteBody(); // For the personality and the prefix, which are the other module's.
      }
      return New;
    }
    const auto *Variable = dyn_cast<GlobalVariable>(&Old);
    auto *New = new GlobalVariable(Part, Old.getValueType(), Variable && Variable->isConstant(),
                                   External, nullptr, Member.name, nullptr, {}, Space);
    if (Variable)
      New->copyAttributesFrom(Variable);
    return New;
  }

  void copyAttachments(const GlobalObject &Old, GlobalObject &New) {
    SmallVector<std::pair<unsigned, MDNode *>> Attachments;
    Old.getAllMetadata(Attachments);
    for (auto [Kind, Node] : Attachments)
      New.addMetadata(Kind, *map(Node));
  }

  /// A call is described only if its callee is.
  static DISubprogram *declarationOf(const DISubprogram &Defined) {
    return DISubprogram::get(Defined.getContext(), nullptr, Defined.getName(),
                             Defined.getLinkageName(), nullptr, 0, nullptr, 0, nullptr, 0, 0,
                             DINode::FlagZero,
                             Defined.getSPFlags() & ~DISubprogram::SPFlagDefinition, nullptr);
  }

  void fillFunction(Function &Old, const split_member &Member) {
    Function &New = *unwrap<Function>(Member.clone);
    if (Old.isDeclaration())
      return copyAttachments(Old, New);
    if (Member.role == SPLIT_DECLARED) {
      if (Old.getSubprogram() && Old.getSubprogram()->areAllCallsDescribed())
        New.setSubprogram(declarationOf(*Old.getSubprogram()));
      return;
    }
    for (auto [From, To] : zip(Old.args(), New.args()))
      Map[&From] = &To;
    // Cloning would number the source atoms afresh, in the order in which threads take the parts.
    for (const Instruction &I : instructions(Old))
      if (const DILocation *Place = I.getDebugLoc(); Place && Place->getAtomGroup())
        Map.AtomMap[{Place->getInlinedAt(), Place->getAtomGroup()}] = Place->getAtomGroup();
    SmallVector<ReturnInst *> Returns;
    CloneFunctionInto(&New, &Old, Map, CloneFunctionChangeType::ClonedModule, Returns, "", nullptr,
                      nullptr, this);
    const unsigned Place = New.getContext().getMDKindID("srcloc");
    for (Instruction &I : instructions(New))
      if (isa<CallBase>(I) && I.hasMetadataOtherThanDebugLoc()) {
        I.setMetadata(LLVMContext::MD_callees, nullptr); // They need not be members.
        if (!KeepsOffsets)
          I.setMetadata(Place, nullptr);
      }
  }

  void fillData(GlobalValue &Old, const split_member &Member) {
    Value *New = unwrap(Member.clone);
    if (Member.role != SPLIT_DECLARED) {
      auto *Contents = cast<Constant>(MapValue(Old.getOperand(0), Map, RF_None, nullptr, this));
      if (auto *Alias = dyn_cast<GlobalAlias>(New))
        return Alias->setAliasee(Contents);
      cast<GlobalVariable>(New)->setInitializer(Contents);
    }
    if (Member.role == SPLIT_DEFINED || Old.isDeclaration())
      return copyAttachments(cast<GlobalVariable>(Old), *cast<GlobalVariable>(New));
    SmallVector<DIGlobalVariableExpression *> Descriptions;
    if (Member.is_described)
      cast<GlobalVariable>(Old).getDebugInfo(Descriptions);
    for (DIGlobalVariableExpression *Each : Descriptions)
      cast<GlobalVariable>(New)->addDebugInfo(map(Each));
  }

  /// Each edge of the profile goes with its caller.
  void copyCallProfile(const MDNode &Profile) {
    SmallVector<Metadata *> Edges;
    auto CloneOf = [&](const MDOperand &End) -> Function * {
      const auto *Symbol = cast_or_null<ValueAsMetadata>(End.get());
      return Symbol ? dyn_cast_or_null<Function>(Map.lookup(Symbol->getValue())) : nullptr;
    };
    for (const MDOperand &Each : Profile.operands()) {
      auto *Edge = cast<MDNode>(Each);
      const Function *Caller = CloneOf(Edge->getOperand(0));
      if (Caller && !Caller->isDeclarationForLinker() && CloneOf(Edge->getOperand(1)))
        Edges.push_back(map(Edge));
    }
    if (!Edges.empty())
      Part.addModuleFlag(Module::Append, "CG Profile", MDTuple::get(Part.getContext(), Edges));
  }

  void copyNamedMetadata() {
    for (NamedMDNode &List : Whole.named_metadata()) {
      const bool IsFlags = &List == Whole.getModuleFlagsMetadata();
      if (!IsFlags && (!IsFirst || List.getName() == "llvm.dbg.cu"))
        continue;
      for (MDNode *Node : List.operands())
        if (IsFlags && Node->getOperand(1).equalsStr("CG Profile"))
          copyCallProfile(*cast<MDNode>(Node->getOperand(2)));
        else
          Part.getOrInsertNamedMetadata(List.getName())->addOperand(map(Node));
    }
  }

  /// A variable that has no symbol any more is described with its function, if it has one.
  MDTuple *variablesOf(const DetachedLists &Lists, const DenseSet<MDNode *> &WithSymbols) {
    SmallVector<Metadata *> Own;
    for (DIGlobalVariableExpression *Each : Lists.Variables) {
      const auto *Scope = dyn_cast_or_null<DILocalScope>(Each->getVariable()->getScope());
      const bool HasScope = Scope ? Map.getMappedMD(Scope->getSubprogram()).has_value() : IsFirst;
      if (Map.getMappedMD(Each) || (HasScope && !WithSymbols.contains(Each)))
        Own.push_back(map(Each));
    }
    return Own.empty() ? nullptr : MDTuple::get(Part.getContext(), Own);
  }

  void describeUnits(ArrayRef<DetachedLists> Units) {
    SmallVector<MDNode *> Described;
    if (!Units.empty())
      for (const GlobalVariable &Variable : Whole.globals())
        Variable.getMetadata(LLVMContext::MD_dbg, Described);
    const DenseSet<MDNode *> WithSymbols(from_range, Described);
    for (const DetachedLists &Lists : Units) {
      if (MDTuple *Variables = variablesOf(Lists, WithSymbols))
        map(Lists.Unit)->replaceGlobalVariables(Variables);
      if (!IsFirst)
        continue;
      map(Lists.Unit)->replaceEnumTypes(map(Lists.Enums.get()));
      map(Lists.Unit)->replaceRetainedTypes(map(Lists.Types));
      map(Lists.Unit)->replaceImportedEntities(map(Lists.Imports.get()));
    }
    for (const DetachedLists &Lists : Units)
      if (Map.getMappedMD(Lists.Unit))
        Part.getOrInsertNamedMetadata("llvm.dbg.cu")->addOperand(map(Lists.Unit));
  }

  Module &Whole, &Part;
  const bool IsFirst, KeepsOffsets;
  ValueToValueMapTy Map;
};

} // namespace

LLVMModuleRef engine_split_extract(LLVMModuleRef M, split_member *Members, size_t Count,
                                   bool IsFirst, bool KeepsOffsets) {
  Module &Whole = *unwrap(M);
  auto *Part = new Module(Whole.getModuleIdentifier(), Whole.getContext());
  Part->setSourceFileName(Whole.getSourceFileName());
  Part->setDataLayout(Whole.getDataLayout());
  Part->setTargetTriple(Whole.getTargetTriple());
  Extractor(Whole, *Part, IsFirst, KeepsOffsets).extract({Members, Count});
  return wrap(Part);
}

// No linker reads it, so it needs no symbol table.
GBytes *engine_split_bitcode(LLVMModuleRef M) {
  SmallVector<char, 0> Bytes;
  {
    BitcodeWriter Writer(Bytes);
    Writer.writeModule(*unwrap(M));
    Writer.writeStrtab();
  }
  return g_bytes_new(Bytes.data(), Bytes.size());
}

// Reading the module all at once would also verify it, if it has debug information.
std::unique_ptr<Module> neverc::readPart(GBytes *Bitcode, LLVMContext &Context) {
  const StringRef Bytes(static_cast<const char *>(g_bytes_get_data(Bitcode, nullptr)),
                        g_bytes_get_size(Bitcode));
  const ExitOnError Check("cannot read a part: ");
  std::unique_ptr<Module> M = Check(getLazyBitcodeModule({Bytes, ""}, Context));
  Check(M->materializeMetadata());
  for (Function &F : *M)
    Check(F.materialize());
  return M;
}

/// Gives the part's functions and variables to `Unit`, and collects the variables for its list.
static void moveIntoUnit(Module &Part, DICompileUnit *Unit,
                         SmallVectorImpl<Metadata *> &Variables) {
  if (Part.debug_compile_units().empty())
    return;
  DICompileUnit *Own = *Part.debug_compile_units_begin();
  ValueToValueMapTy Map;
  Map.MD()[Own].reset(Unit);
  ValueMapper Mapper(Map, RF_IgnoreMissingLocals | RF_ReuseAndMutateDistinctMDs);
  for (Function &F : Part)
    Mapper.remapFunction(F);
  for (GlobalVariable &Variable : Part.globals())
    Mapper.remapGlobalObjectMetadata(Variable);
  for (DIGlobalVariableExpression *Each : Own->getGlobalVariables())
    Variables.push_back(Mapper.mapMDNode(*Each));
  Part.getNamedMetadata("llvm.dbg.cu")->eraseFromParent();
}

void engine_split_join(split_unit *Unit, const GPtrArray *Parts) {
  Module &Whole = *unwrap(Unit->module);
  const bool HasOneUnit = hasSingleElement(Whole.debug_compile_units());
  // It notes the module's named types now, so that the parts come to use them again.
  Linker Joiner(Whole);
  Whole.dropAllReferences();
  for (GlobalValue *Symbol : to_vector(make_pointer_range(Whole.global_values()))) {
    Symbol->removeDeadConstantUsers();
    Symbol->eraseFromParent();
  }
  Whole.getComdatSymbolTable().clear();
  for (NamedMDNode &List : make_early_inc_range(Whole.named_metadata()))
    List.eraseFromParent();
  SmallVector<Metadata *> Variables;
  for (GBytes *Bitcode : ArrayRef(reinterpret_cast<GBytes **>(Parts->pdata), Parts->len)) {
    std::unique_ptr<Module> Part = neverc::readPart(Bitcode, Whole.getContext());
    if (HasOneUnit && !Whole.debug_compile_units().empty())
      moveIntoUnit(*Part, *Whole.debug_compile_units_begin(), Variables);
    Joiner.linkInModule(std::move(Part));
  }
  if (Variables.empty())
    return;
  DICompileUnit &First = **Whole.debug_compile_units_begin();
  append_range(Variables, First.getGlobalVariables());
  First.replaceGlobalVariables(MDTuple::get(Whole.getContext(), Variables));
}

void engine_split_move_to_end(LLVMValueRef Symbol) {
  Module &M = *unwrap<GlobalValue>(Symbol)->getParent();
  if (auto *F = dyn_cast<Function>(unwrap(Symbol))) {
    M.getFunctionList().splice(M.end(), M.getFunctionList(), F->getIterator());
  } else if (auto *Variable = dyn_cast<GlobalVariable>(unwrap(Symbol))) {
    M.removeGlobalVariable(Variable);
    M.insertGlobalVariable(Variable);
  }
}

bool engine_split_is_interposable(LLVMValueRef Symbol) {
  return unwrap<GlobalValue>(Symbol)->isInterposable();
}

LLVMValueRef engine_split_associate(LLVMValueRef Symbol) {
  const auto *Object = dyn_cast<GlobalObject>(unwrap(Symbol));
  const MDNode *Node = Object ? Object->getMetadata(LLVMContext::MD_associated) : nullptr;
  const auto *Other = Node ? dyn_cast_or_null<ValueAsMetadata>(Node->getOperand(0)) : nullptr;
  return Other ? wrap(dyn_cast<GlobalValue>(Other->getValue())) : nullptr;
}

bool engine_split_all_library_names(LLVMModuleRef M, bool (*Visit)(LLVMValueRef)) {
  const TargetLibraryInfoImpl Library(unwrap(M)->getTargetTriple());
  LibFunc Which = NotLibFunc;
  return all_of(unwrap(M)->global_values(), [&](GlobalValue &Symbol) {
    return !Library.getLibFunc(Symbol.getName(), Which) || Visit(wrap(&Symbol));
  });
}
