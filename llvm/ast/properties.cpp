// Runs the tables of node and type properties.
#include "ast/values.h"

#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/TypeLoc.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/ConvertUTF.h"

#include <cmath>

using namespace clang;
using namespace neverc;

template <typename... Values> static void putAll(ast_values *Out, const Values &...Items) {
  (put(Out, Items), ...);
}

static PrintingPolicy printingPolicy() {
  PrintingPolicy Policy = astContext().getPrintingPolicy();
  Policy.AnonymousTagLocations = false;
  return Policy;
}

template <typename Printer> static std::string printed(Printer Print) {
  std::string Text;
  llvm::raw_string_ostream Stream(Text);
  Print(Stream, printingPolicy());
  return StringRef(Text).trim().str();
}

static StringRef nameOf(const NamedDecl *D) {
  return D && D->getIdentifier() ? D->getName() : "";
}

static Name storageClass(StorageClass Class) {
  return {Class == SC_None ? nullptr : VarDecl::getStorageClassSpecifierString(Class)};
}

static Name linkage(const NamedDecl *D) {
  // Clang caches a declaration's linkage, which would be wrong for one that it is still parsing.
  if (!D->getLexicalDeclContext()->containsDecl(const_cast<NamedDecl *>(D)) || !D->hasLinkage())
    return {nullptr};
  return {D->isExternallyVisible() ? "external" : "internal"};
}

static const VarDecl *definitionOf(const VarDecl *Variable) {
  for (const VarDecl *Other : Variable->redecls())
    if (const VarDecl *Tentative = Other->getActingDefinition())
      return Tentative;
  return Variable->getDefinition();
}

template <typename Kind> static Name prefix(Kind Encoding) {
  switch (Encoding) {
  case Kind::Wide: return {"L"};
  case Kind::UTF8: return {"u8"};
  case Kind::UTF16: return {"u"};
  case Kind::UTF32: return {"U"};
  default: return {nullptr};
  }
}

static std::string textOf(const StringLiteral *Literal) {
  const StringRef Bytes = Literal->getBytes();
  std::string Text;
  if (Literal->getCharByteWidth() == 1)
    Text = Bytes;
  else if (Literal->getCharByteWidth() == 2)
    llvm::convertUTF16ToUTF8String(ArrayRef(Bytes.data(), Bytes.size()), Text);
  else
    llvm::convertUTF32ToUTF8String(ArrayRef(Bytes.data(), Bytes.size()), Text);
  return Text;
}

static void putComment(ast_values *Out, const Decl *D) {
  const ASTContext &Context = astContext();
  if (const RawComment *Comment = Context.getRawCommentForAnyRedecl(D))
    put(Out,
        StringRef(Comment->getFormattedText(Context.getSourceManager(), Context.getDiagnostics()))
            .trim());
}

static SmallVector<const Stmt *> casesOf(const SwitchStmt *Switch) {
  SmallVector<const Stmt *> Cases;
  for (const SwitchCase *Case = Switch->getSwitchCaseList(); Case; Case = Case->getNextSwitchCase())
    Cases.push_back(Case);
  return Cases;
}

static void putDesignator(ast_values *Out, const Decl *Field, const Expr *First, const Expr *Last,
                          SourceLocation At) {
  putAll(Out, Field, First, Last, SourceRange(At));
}

static void putDesignators(ast_values *Out, const DesignatedInitExpr *E) {
  for (const auto &Step : E->designators())
    if (Step.isFieldDesignator())
      putDesignator(Out, Step.getFieldDecl(), nullptr, nullptr, Step.getFieldLoc());
    else if (Step.isArrayDesignator())
      putDesignator(Out, nullptr, E->getArrayIndex(Step), nullptr, Step.getLBracketLoc());
    else
      putDesignator(Out, nullptr, E->getArrayRangeStart(Step), E->getArrayRangeEnd(Step),
                    Step.getLBracketLoc());
}

static void putDesignators(ast_values *Out, const OffsetOfExpr *E) {
  for (const unsigned Index : llvm::seq(E->getNumComponents())) {
    const OffsetOfNode &Step = E->getComponent(Index);
    if (Step.getKind() == OffsetOfNode::Field)
      putDesignator(Out, Step.getField(), nullptr, nullptr, Step.getEndLoc());
    else if (Step.getKind() == OffsetOfNode::Array)
      putDesignator(Out, nullptr, E->getIndexExpr(Step.getArrayExprIndex()), nullptr,
                    Step.getBeginLoc());
  }
}

/// The type keeps what such an attribute said, but not the attribute.
static const Attr *attributeOf(const CountAttributedType *Bounded) {
  Expr *Count = Bounded->getCountExpr();
  const SourceRange Range = Count->getSourceRange();
  switch (Bounded->getKind()) {
  case CountAttributedType::CountedBy: return CountedByAttr::Create(astContext(), Count, 0, Range);
  case CountAttributedType::SizedBy: return SizedByAttr::Create(astContext(), Count, 0, Range);
  case CountAttributedType::CountedByOrNull:
    return CountedByOrNullAttr::Create(astContext(), Count, 0, Range);
  default: return SizedByOrNullAttr::Create(astContext(), Count, 0, Range);
  }
}

static void putTypeAttributes(ast_values *Out, QualType T, bool Deduced) {
  for (const Type *Layer = T.getTypePtr(), *Outer = nullptr; Layer != Outer;) {
    if (!Deduced && isa<TypeOfExprType, AutoType>(Layer))
      return;
    Outer = Layer;
    Layer = Outer->getLocallyUnqualifiedSingleStepDesugaredType().getTypePtr();
    if (const auto *Attributed = dyn_cast<AttributedType>(Outer)) {
      put(Out, Attributed->getAttr());
      Layer = Attributed->getModifiedType().getTypePtr();
    } else if (const auto *Tagged = dyn_cast<BTFTagAttributedType>(Outer)) {
      put(Out, Tagged->getAttr());
    } else if (const auto *Bounded = dyn_cast<CountAttributedType>(Outer)) {
      put(Out, attributeOf(Bounded));
    }
  }
}

static bool isLaidOut(const FieldDecl *Field) {
  return Field->getParent()->isCompleteDefinition() && !Field->getParent()->isInvalidDecl() &&
         !Field->isInvalidDecl() && !Field->getParent()->isDependentType();
}

static uint64_t bitWidth(const FieldDecl *Field) {
  return Field->isBitField() ? Field->getBitWidthValue()
                             : astContext().getTypeSize(Field->getType());
}

static bool isOrdinary(QualType T) {
  return !T.isNull() && !T->isDependentType() && !T->isPlaceholderType() && !T->isUndeducedType();
}

static bool isChecked(const Expr *E) {
  return E && !E->isInstantiationDependent() && !E->containsErrors() && isOrdinary(E->getType());
}

static double toDouble(llvm::APFloat Real) {
  bool Rounded = false;
  Real.convert(llvm::APFloat::IEEEdouble(), llvm::APFloat::rmNearestTiesToEven, &Rounded);
  return Real.convertToDouble();
}

static bool evaluate(const Expr *E, Expr::EvalResult &Result) {
  return isChecked(E) && E->getType()->isScalarType() &&
         E->EvaluateAsRValue(Result, astContext()) && !Result.HasSideEffects &&
         !Result.HasUndefinedBehavior;
}

ast_node *engine_ast_chain_left(const ast_node *Node) {
  const auto *Link = as<BinaryOperator>(Node);
  return Link && !Link->isCommaOp() && !Link->isAssignmentOp() ? wrap(Link->getLHS()) : nullptr;
}

ast_node *engine_ast_fold(ast_node *Node, ast_node *Left) {
  auto *Link = const_cast<BinaryOperator *>(as<BinaryOperator>(Node));
  Expr *Written = Link->getLHS();
  Link->setLHS(Left ? const_cast<Expr *>(as<Expr>(Left)) : Written);
  Expr::EvalResult Result;
  const bool IsConstant = evaluate(Link, Result);
  Link->setLHS(Written);
  return IsConstant ? wrap(ConstantExpr::Create(astContext(), Link, Result.Val)) : nullptr;
}

bool neverc::putConstant(ast_values *Out, const Expr *E) {
  const size_t Before = Out->count;
  Expr::EvalResult Result;
  if (const auto *Literal = E ? dyn_cast<StringLiteral>(E->IgnoreParenImpCasts()) : nullptr) {
    put(Out, textOf(Literal));
  } else if (evaluate(E, Result)) {
    if (Result.Val.isInt())
      put(Out, Result.Val.getInt());
    else if (Result.Val.isFloat())
      put(Out, toDouble(Result.Val.getFloat()));
    else if (Result.Val.isLValue() && !Result.Val.getLValueBase())
      put(Out, llvm::APSInt::get(Result.Val.getLValueOffset().getQuantity()));
    else if (E->isPRValue() && E->getType()->isPointerType() &&
             E->getType()->getPointeeType()->isCharType())
      if (const auto Text = E->tryEvaluateString(astContext()))
        put(Out, *Text);
  }
  return Out->count > Before;
}

#define GIVES(Property, Class, ...) ADDS(Property, Class, put(Out, __VA_ARGS__))
#define LISTS(Property, Class, ...) ADDS(Property, Class, putEach(Out, __VA_ARGS__))
#define ADDS(Property, Class, ...)                                                                 \
  if (Wanted == AST_##Property)                                                                    \
    if ([[maybe_unused]] const auto *N = as<Class>(Subject)) {                                     \
      __VA_ARGS__;                                                                                 \
      return;                                                                                      \
    }

// NOLINTNEXTLINE(readability-function-size): it is the table.
void engine_ast_read_node(const ast_node *Subject, ast_property Wanted, ast_values *Out) {
#include "ast/node_properties.def"
  if (Wanted == AST_STRIPPED || Wanted == AST_UNCAST)
    put(Out, const_cast<ast_node *>(Subject));
  else if (Wanted == AST_WRITTEN_TYPES)
    forEachWrittenType(Subject, [&](TypeLoc Written) { put(Out, Written.getType()); });
  else if (Wanted == AST_TYPE_CHILDREN)
    forEachTypeChild(Subject, [&](ast_node *Child) { put(Out, Child); });
  else if (Wanted == AST_TYPE_REFERENCES)
    putTypeReferences(Out, Subject);
}

template <typename Class> static const Class *as(const ast_type *Subject) {
  if constexpr (std::is_same_v<Class, TypedefType>)
    return asType(Subject)->getAs<Class>();
  else
    return dyn_cast<Class>(asType(Subject)->getUnqualifiedDesugaredType());
}

void engine_ast_read_type(const ast_type *Subject, ast_property Wanted, ast_values *Out) {
  const QualType T = asType(Subject);
#include "ast/type_properties.def"
}

void engine_ast_read_declarator(const ast_type *Subject, const char *Declared, ast_values *Out) {
  put(Out,
      printed([&](auto &Text, auto Policy) { asType(Subject).print(Text, Policy, Declared); }));
}
