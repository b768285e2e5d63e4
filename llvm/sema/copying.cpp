// Deep copies of checked statements.
//
// A seam: most nodes are copied byte by byte, and then given their own children. Clang has no such
// operation. Its importer wants two units, and its tree transformer checks the code again.
#include "driver/strings.h"
#include "sema/sema.h"

#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace clang;
using namespace neverc;

/// Allocates a node as large as the original, with its trailing data, and nothing else. Null for a
/// class that cannot be copied as bytes.
// NOLINTNEXTLINE(readability-function-size): it is the table.
static void *allocateLike(ASTContext &C, const Stmt *S) {
#define FIXED(Node)                                                                                \
  case Stmt::Node##Class: return C.Allocate(sizeof(Node));
#define SIZED(Node, ...)                                                                           \
  case Stmt::Node##Class: {                                                                        \
    const auto *N = cast<Node>(S);                                                                 \
    return Node::CreateEmpty(C, __VA_ARGS__);                                                      \
  }
  switch (S->getStmtClass()) {
#include "sema/node_sizes.def"
  case Stmt::TypeTraitExprClass:
    return TypeTraitExpr::CreateDeserialized(C, cast<TypeTraitExpr>(S)->isStoredAsBoolean(),
                                             cast<TypeTraitExpr>(S)->getNumArgs());
  default: return nullptr;
  }
}

namespace {
class Copier {
public:
  Copier(sema_site *Site, GHashTable *Inside) : Site(Site), Inside(Inside) {}

  /// Children wait in a list, since an expression can be any number of levels deep.
  Stmt *copyAll(Stmt *Root) {
    Stmt *Result = copy(Root);
    for (size_t Next = 0; Next < Unfinished.size(); Next++)
      for (Stmt *&Child : Unfinished[Next]->children())
        Child = copy(Child);
    for (const auto [Original, Copy] : Statements)
      if (isInside(Original))
        g_hash_table_insert(Inside, wrap(Original), wrap(Copy));
    return Result;
  }

private:
  template <typename Node> bool isInside(const Node *N) const {
    return g_hash_table_contains(Inside, wrap(N));
  }

  template <typename Class> Class *copy(Class *Original) {
    if (!Original)
      return nullptr;
    if (Stmt *Known = Statements.lookup(Original))
      return cast<Class>(Known);
    Stmt *Copy = construct(Original);
    if (!Copy) {
      if (!Site->error)
        Site->error = copyString(Twine("it holds a ").concat(Original->getStmtClassName()).str());
      return Original;
    }
    Statements[Original] = Copy;
    redirectStatement(Copy, Original);
    if (auto *E = dyn_cast<Expr>(Copy))
      redirectExpression(E, cast<Expr>(static_cast<Stmt *>(Original)));
    // The children of these are parts of declarations and types.
    const auto *Trait = dyn_cast<UnaryExprOrTypeTraitExpr>(Copy);
    if (!isa<DeclStmt>(Copy) && !(Trait && Trait->isArgumentType()))
      Unfinished.push_back(Copy);
    return cast<Class>(Copy);
  }

  Stmt *construct(Stmt *S) {
    if (auto *N = dyn_cast<ReturnStmt>(S))
      return ReturnStmt::Create(C, N->getReturnLoc(), N->getRetValue(), nullptr);
    if (auto *N = dyn_cast<AttributedStmt>(S))
      return AttributedStmt::Create(C, N->getAttrLoc(), attributes<const Attr *>(N->getAttrs()),
                                    N->getSubStmt());
    if (auto *N = dyn_cast<GCCAsmStmt>(S))
      return constructAssembly(N);
    if (auto *N = dyn_cast<InitListExpr>(S))
      return new (C) InitListExpr(C, N->getLBraceLoc(), N->inits(), N->getRBraceLoc());
    if (auto *N = dyn_cast<OpaqueValueExpr>(S))
      return new (C) OpaqueValueExpr(N->getLocation(), N->getType(), N->getValueKind(),
                                     N->getObjectKind(), copy(N->getSourceExpr()));
    if (auto *N = dyn_cast<BinaryConditionalOperator>(S))
      return new (C) BinaryConditionalOperator(N->getCommon(), copy(N->getOpaqueValue()),
                                               N->getCond(), N->getTrueExpr(), N->getFalseExpr(),
                                               N->getQuestionLoc(), N->getColonLoc(), N->getType(),
                                               N->getValueKind(), N->getObjectKind());
    if (auto *N = dyn_cast<PseudoObjectExpr>(S))
      return PseudoObjectExpr::Create(C, N->getSyntacticForm(), N->semantics(),
                                      N->getResultExprIndex());
    if (auto *N = dyn_cast<ExprWithCleanups>(S))
      return ExprWithCleanups::Create(C, N->getSubExpr(), N->cleanupsHaveSideEffects(), {});
    const size_t Before = C.getAllocator().getBytesAllocated();
    void *Memory = allocateLike(C, S);
    if (Memory)
      std::memcpy(Memory, static_cast<void *>(S), C.getAllocator().getBytesAllocated() - Before);
    return static_cast<Stmt *>(Memory);
  }

  Stmt *constructAssembly(GCCAsmStmt *S) {
    SmallVector<IdentifierInfo *> Names;
    SmallVector<Expr *> Constraints, Operands, Clobbers;
    for (const unsigned I : llvm::seq(S->getNumOutputs())) {
      Names.push_back(S->getOutputIdentifier(I));
      Constraints.push_back(S->getOutputConstraintExpr(I));
      Operands.push_back(S->getOutputExpr(I));
    }
    for (const unsigned I : llvm::seq(S->getNumInputs())) {
      Names.push_back(S->getInputIdentifier(I));
      Constraints.push_back(S->getInputConstraintExpr(I));
      Operands.push_back(S->getInputExpr(I));
    }
    for (const unsigned I : llvm::seq(S->getNumLabels())) {
      Names.push_back(S->getLabelIdentifier(I));
      Operands.push_back(copy(S->getLabelExpr(I)));
    }
    for (const unsigned I : llvm::seq(S->getNumClobbers()))
      Clobbers.push_back(S->getClobberExpr(I));
    return new (C) GCCAsmStmt(C, S->getAsmLoc(), S->isSimple(), S->isVolatile(), S->getNumOutputs(),
                              S->getNumInputs(), Names.data(), Constraints.data(), Operands.data(),
                              S->getAsmStringExpr(), Clobbers.size(), Clobbers.data(),
                              S->getNumLabels(), S->getRParenLoc());
  }

  void redirectStatement(Stmt *S, Stmt *Original) {
    if (auto *Group = dyn_cast<DeclStmt>(S)) {
      auto Members = llvm::map_to_vector(Group->decls(), [&](Decl *D) { return declaration(D); });
      Group->setDeclGroup(DeclGroupRef::Create(C, Members.data(), Members.size()));
    } else if (auto *Labelled = dyn_cast<LabelStmt>(S)) {
      Labelled->setDecl(label(Labelled->getDecl()));
      if (isInside(Original))
        Labelled->getDecl()->setStmt(Labelled);
    } else if (auto *Goto = dyn_cast<GotoStmt>(S)) {
      Goto->setLabel(label(Goto->getLabel()));
    } else if (auto *Exit = dyn_cast<LoopControlStmt>(S); Exit && Exit->hasLabelTarget()) {
      Exit->setLabelDecl(label(Exit->getLabelDecl()));
    } else if (auto *Switch = dyn_cast<SwitchStmt>(S)) {
      Switch->setSwitchCaseList(copy(Switch->getSwitchCaseList()));
      for (SwitchCase *Case = Switch->getSwitchCaseList(); Case; Case = Case->getNextSwitchCase())
        Case->setNextSwitchCase(copy(Case->getNextSwitchCase()));
    }
  }

  void redirectExpression(Expr *E, Expr *Original) {
    E->setType(type(Original->getType()));
    if (auto *Name = dyn_cast<DeclRefExpr>(E)) {
      Name->setDecl(cast<ValueDecl>(declaration(Name->getDecl())));
    } else if (auto *Address = dyn_cast<AddrLabelExpr>(E)) {
      Address->setLabel(label(Address->getLabel()));
    } else if (auto *List = dyn_cast<InitListExpr>(E)) {
      completeList(List, cast<InitListExpr>(Original));
    } else if (auto *Opaque = dyn_cast<OpaqueValueExpr>(E)) {
      Opaque->setIsUnique(cast<OpaqueValueExpr>(Original)->isUnique());
    } else if (auto *Shuffle = dyn_cast<ShuffleVectorExpr>(E)) {
      Shuffle->setExprs(C, {Shuffle->getSubExprs(), Shuffle->getNumSubExprs()});
    } else if (auto *Update = dyn_cast<CompoundAssignOperator>(E)) {
      Update->setComputationLHSType(type(Update->getComputationLHSType()));
      Update->setComputationResultType(type(Update->getComputationResultType()));
    } else if (auto *Cast = dyn_cast<ExplicitCastExpr>(E)) {
      Cast->setTypeInfoAsWritten(written(Cast->getTypeInfoAsWritten()));
    } else if (auto *Literal = dyn_cast<CompoundLiteralExpr>(E)) {
      Literal->setTypeSourceInfo(written(Literal->getTypeSourceInfo()));
    } else if (auto *Argument = dyn_cast<VAArgExpr>(E)) {
      Argument->setWrittenTypeInfo(written(Argument->getWrittenTypeInfo()));
    } else if (auto *Size = dyn_cast<UnaryExprOrTypeTraitExpr>(E); Size && Size->isArgumentType()) {
      Size->setArgument(written(Size->getArgumentTypeInfo()));
    }
  }

  void completeList(InitListExpr *List, InitListExpr *Original) {
    List->sawArrayRangeDesignator(Original->hadArrayRangeDesignator());
    if (FieldDecl *Member = Original->getInitializedFieldInUnion())
      List->setInitializedFieldInUnion(Member);
    if (Expr *Filler = Original->getArrayFiller())
      List->setArrayFiller(copy(Filler));
    if (InitListExpr *Written = Original->getSyntacticForm())
      List->setSyntacticForm(copy(Written));
    // That form links the two.
    copy(Original->getSemanticForm());
  }

  template <typename Item, typename Range> SmallVector<Item> attributes(const Range &Originals) {
    SmallVector<Item> Copies;
    for (const Attr *A : Originals) {
      const auto *Assume = dyn_cast<CXXAssumeAttr>(A);
      Copies.push_back(Assume ? CXXAssumeAttr::Create(C, copy(Assume->getAssumption()), *A)
                              : A->clone(C));
    }
    return Copies;
  }

  template <typename Class> Class *standIn(Decl *Original, Class *Copy) {
    Declarations[Original] = Copy;
    if (Original->hasAttrs())
      Copy->setAttrs(attributes<Attr *>(Original->attrs()));
    Copy->setImplicit(Original->isImplicit());
    Copy->setReferenced(Original->isReferenced());
    Copy->setIsUsed();
    return Copy;
  }

  LabelDecl *label(LabelDecl *D) {
    if (Decl *Known = Declarations.lookup(D))
      return cast<LabelDecl>(Known);
    return isInside(D->getStmt())
               ? standIn(D, LabelDecl::Create(C, D->getDeclContext(), D->getLocation(),
                                              D->getIdentifier()))
               : D;
  }

  /// Only what is made anew each time that the code runs gets a copy.
  Decl *declaration(Decl *D) {
    if (Decl *Known = Declarations.lookup(D))
      return Known;
    if (!isInside(D))
      return D;
    if (auto *Local = dyn_cast<LabelDecl>(D))
      return label(Local);
    if (auto *Name = dyn_cast<TypedefDecl>(D);
        Name && Name->getUnderlyingType()->isVariablyModifiedType())
      return standIn(D, TypedefDecl::Create(C, D->getDeclContext(), D->getBeginLoc(),
                                            D->getLocation(), Name->getIdentifier(),
                                            written(Name->getTypeSourceInfo())));
    auto *Old = dyn_cast<VarDecl>(D);
    if (!Old || !Old->hasLocalStorage() || isa<ParmVarDecl>(Old))
      return D;
    VarDecl *New =
        standIn(D, VarDecl::Create(C, D->getDeclContext(), Old->getInnerLocStart(),
                                   D->getLocation(), Old->getIdentifier(), type(Old->getType()),
                                   written(Old->getTypeSourceInfo()), Old->getStorageClass()));
    New->setConstexpr(Old->isConstexpr());
    New->setInit(copy(Old->getInit()));
    return New;
  }

  TypeSourceInfo *written(TypeSourceInfo *Info) {
    if (!Info || !Info->getType()->isVariablyModifiedType())
      return Info;
    return C.getTrivialTypeSourceInfo(type(Info->getType()), Info->getTypeLoc().getBeginLoc());
  }

  /// Code generation computes the length of an array once for each size expression, so a type whose
  /// length the code computes needs a copy too.
  QualType type(QualType T) {
    if (T.isNull() || !T->isVariablyModifiedType())
      return T;
    if (!Types.contains(T.getTypePtr())) {
      const QualType Rebuilt = rebuild(T.getTypePtr());
      Types[T.getTypePtr()] = Rebuilt;
    }
    return C.getQualifiedType(Types[T.getTypePtr()], T.getLocalQualifiers());
  }

  /// As `auto`, a part of constant size hides the names of the original that it was written with.
  QualType deduced(QualType T) {
    return C.getAutoType(type(T), AutoTypeKeyword::GNUAutoType, /*IsDependent=*/false);
  }

  QualType element(const ArrayType *Array) {
    const QualType T = Array->getElementType();
    return T->isVariablyModifiedType() ? type(T) : deduced(T);
  }

  Expr *operand(Expr *E) { return E && isInside(E) ? copy(E) : E; }

  QualType rebuild(const Type *T) {
    if (const auto *Array = dyn_cast<VariableArrayType>(T))
      return C.getVariableArrayType(element(Array), operand(Array->getSizeExpr()),
                                    Array->getSizeModifier(), Array->getIndexTypeCVRQualifiers());
    if (const auto *Array = dyn_cast<ConstantArrayType>(T))
      return C.getConstantArrayType(element(Array), Array->getSize(), nullptr,
                                    Array->getSizeModifier(), Array->getIndexTypeCVRQualifiers());
    if (const auto *Array = dyn_cast<IncompleteArrayType>(T))
      return C.getIncompleteArrayType(element(Array), Array->getSizeModifier(),
                                      Array->getIndexTypeCVRQualifiers());
    if (const auto *Pointer = dyn_cast<PointerType>(T))
      return C.getPointerType(type(Pointer->getPointeeType()));
    if (const auto *Atomic = dyn_cast<AtomicType>(T))
      return C.getAtomicType(type(Atomic->getValueType()));
    if (const auto *Function = dyn_cast<FunctionProtoType>(T))
      return C.getFunctionType(type(Function->getReturnType()), Function->getParamTypes(),
                               Function->getExtProtoInfo());
    if (const auto *Function = dyn_cast<FunctionNoProtoType>(T))
      return C.getFunctionNoProtoType(type(Function->getReturnType()), Function->getExtInfo());
    if (const auto *Named = dyn_cast<TypedefType>(T))
      return C.getTypedefType(ElaboratedTypeKeyword::None, std::nullopt,
                              cast<TypedefNameDecl>(declaration(Named->getDecl())));
    if (const auto *Of = dyn_cast<TypeOfExprType>(T))
      return C.getTypeOfExprType(operand(Of->getUnderlyingExpr()), Of->getKind());
    if (const auto *Tagged = dyn_cast<BTFTagAttributedType>(T))
      return C.getBTFTagAttributedType(Tagged->getAttr(), type(Tagged->getWrappedType()));
    const QualType Inner = T->getLocallyUnqualifiedSingleStepDesugaredType();
    if (Inner.getTypePtr() == T)
      return Inner;
    return isa<AutoType>(T) ? deduced(Inner) : type(Inner);
  }

  ASTContext &C = astContext();
  sema_site *Site;
  GHashTable *Inside;
  llvm::DenseMap<Stmt *, Stmt *> Statements;
  llvm::DenseMap<Decl *, Decl *> Declarations;
  llvm::DenseMap<const Type *, QualType> Types;
  SmallVector<Stmt *> Unfinished;
};
} // namespace

ast_node *engine_sema_copy(sema_site *Site, ast_node *Root, GHashTable *Copies) {
  return wrap(Copier(Site, Copies).copyAll(asStmt(Root)));
}
