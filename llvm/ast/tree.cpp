// The shape of the tree: which nodes are below which.
#include "ast/values.h"
#include "frontend/current_compiler.h"

#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/TypeLoc.h"
#include "clang/Frontend/CompilerInstance.h"

using namespace clang;
using namespace neverc;
using llvm::function_ref;

thread_local ASTContext *neverc::PatternContext;

ASTContext &neverc::astContext() {
  return PatternContext ? *PatternContext : currentCompiler()->getASTContext();
}

ast_node *engine_ast_unit() {
  const CompilerInstance *Compiler = currentCompiler();
  return Compiler && Compiler->hasASTContext() ? wrap(astContext().getTranslationUnitDecl())
                                               : nullptr;
}

/// Nodes lie in memory roughly in source order, but a walk jumps about too much for the hardware
/// prefetcher. Without this, most of its time goes to cache misses.
static void prefetchLaterNodes(const ast_node *Node) {
  const char *Ahead = reinterpret_cast<const char *>(Node) + 2048;
  __builtin_prefetch(Ahead);
  __builtin_prefetch(Ahead + 64);
}

unsigned engine_ast_class_of(const ast_node *Node) {
  prefetchLaterNodes(Node);
  if (const Stmt *S = asStmt(Node))
    return S->getStmtClass() - Stmt::firstStmtConstant;
  if (const Decl *D = asDecl(Node))
    return D->getKind();
  return asAttr(Node)->getKind();
}

ast_node *engine_ast_next_top_level(const ast_node *Previous) {
  const Decl *Next = Previous ? asDecl(Previous)->getNextDeclInContext()
                              : *astContext().getTranslationUnitDecl()->decls_begin();
  while (Next && Next->isImplicit())
    Next = Next->getNextDeclInContext();
  return wrap(Next);
}

void neverc::forEachWrittenType(const ast_node *Node, function_ref<void(TypeLoc)> Visit) {
  const auto Written = [&](const TypeSourceInfo *Info) {
    if (Info)
      Visit(Info->getTypeLoc());
  };
#define WRITES(Class, Info)                                                                        \
  if (const auto *N = as<Class>(Node))                                                             \
  return Written(Info)
  WRITES(DeclaratorDecl, N->getTypeSourceInfo());
  WRITES(TypedefNameDecl, N->getTypeSourceInfo());
  WRITES(EnumDecl, N->getIntegerTypeSourceInfo());
  WRITES(ExplicitCastExpr, N->getTypeInfoAsWritten());
  WRITES(CompoundLiteralExpr, N->getTypeSourceInfo());
  WRITES(UnaryExprOrTypeTraitExpr, N->isArgumentType() ? N->getArgumentTypeInfo() : nullptr);
  WRITES(OffsetOfExpr, N->getTypeSourceInfo());
  WRITES(VAArgExpr, N->getWrittenTypeInfo());
  WRITES(ConvertVectorExpr, N->getTypeSourceInfo());
  WRITES(AlignedAttr, N->isAlignmentExpr() ? nullptr : N->getAlignmentType());
  if (const auto *Trait = as<TypeTraitExpr>(Node))
    llvm::for_each(Trait->getArgs(), Written);
  if (const auto *Generic = as<GenericSelectionExpr>(Node)) {
    Written(Generic->isTypePredicate() ? Generic->getControllingType() : nullptr);
    for (const auto Choice : Generic->associations())
      Written(Choice.getTypeSourceInfo());
  }
}

static void forEachTypePart(const ast_node *Node, function_ref<void(TypeLoc)> Visit) {
  forEachWrittenType(Node, [&](TypeLoc Part) {
    while (Part) {
      Visit(Part);
      const auto TypeOf = Part.getAs<TypeOfTypeLoc>();
      Part = TypeOf ? TypeOf.getUnmodifiedTInfo()->getTypeLoc() : Part.getNextTypeLoc();
    }
  });
}

void neverc::forEachTypeChild(const ast_node *Node, function_ref<void(ast_node *)> Visit) {
  forEachTypePart(Node, [&](TypeLoc Part) {
    if (const auto Variable = Part.getAs<VariableArrayTypeLoc>()) {
      Visit(wrap(cast<VariableArrayType>(Variable.getTypePtr())->getSizeExpr()));
    } else if (const auto Array = Part.getAs<ArrayTypeLoc>()) {
      Visit(wrap(Array.getSizeExpr()));
    } else if (const auto TypeOf = Part.getAs<TypeOfExprTypeLoc>()) {
      Visit(wrap(TypeOf.getUnderlyingExpr()));
    } else if (const auto Function = Part.getAs<FunctionTypeLoc>()) {
      for (const ParmVarDecl *Parameter : Function.getParams())
        if (Parameter && cast<Decl>(Parameter->getDeclContext()) != asDecl(Node))
          Visit(wrap(Parameter));
    } else if (const auto Tag = Part.getAs<TagTypeLoc>()) {
      // No statement lists what an expression inside a function, or a parameter, defines.
      if ((asStmt(Node) || as<ParmVarDecl>(Node)) && Tag.isDefinition() &&
          Tag.getDecl()->getLexicalDeclContext()->isFunctionOrMethod())
        Visit(wrap(Tag.getDecl()));
    }
  });
}

void neverc::putTypeReferences(ast_values *Out, const ast_node *Node) {
  const auto Refer = [&](const Decl *Target, SourceLocation At) {
    put(Out, Target);
    put(Out, SourceRange(At));
  };
  forEachTypePart(Node, [&](TypeLoc Part) {
    if (const auto Typedef = Part.getAs<TypedefTypeLoc>())
      Refer(Typedef.getDecl(), Typedef.getNameLoc());
    else if (const auto Tag = Part.getAs<TagTypeLoc>(); Tag && !Tag.isDefinition())
      Refer(Tag.getDecl(), Tag.getNameLoc());
  });
}

namespace {
struct Children {
  GPtrArray *Out;

  void add(ast_node *Node) const {
    if (Node)
      g_ptr_array_add(Out, Node);
  }
  void add(const Stmt *S) const { add(wrap(S)); }
  void add(const Decl *D) const { add(wrap(D)); }
  void add(const Attr *A) const { add(wrap(A)); }
  template <typename Range> void addEach(const Range &Nodes) const {
    for (auto *Node : Nodes)
      add(Node);
  }

  void ofDeclaration(const Decl *D) const {
    if (const auto *Function = dyn_cast<FunctionDecl>(D)) {
      if (Function->param_begin())
        addEach(Function->parameters());
      if (Function->doesThisDeclarationHaveABody())
        add(Function->getBody());
    } else if (const auto *Variable = dyn_cast<VarDecl>(D)) {
      add(Variable->getInit());
    } else if (const auto *Field = dyn_cast<FieldDecl>(D)) {
      add(Field->getBitWidth());
    } else if (const auto *Enumerator = dyn_cast<EnumConstantDecl>(D)) {
      add(Enumerator->getInitExpr());
    } else if (const auto *Assertion = dyn_cast<StaticAssertDecl>(D)) {
      add(Assertion->getAssertExpr());
      add(Assertion->getMessage());
    } else if (const auto *Assembly = dyn_cast<FileScopeAsmDecl>(D)) {
      add(Assembly->getAsmStringExpr());
    } else if (const auto *Block = dyn_cast<BlockDecl>(D)) {
      addEach(Block->parameters());
      add(Block->getBody());
    } else if (const auto *Context = dyn_cast<DeclContext>(D)) {
      for (const Decl *Member : Context->decls())
        if (!Member->isImplicit() || isa<FieldDecl>(Member))
          add(Member);
    }
    addEach(D->attrs());
  }

  void ofStatement(const Stmt *S) const {
    switch (S->getStmtClass()) {
    case Stmt::DeclStmtClass: return addEach(cast<DeclStmt>(S)->decls());
    case Stmt::InitListExprClass:
      return addEach(llvm::map_range(asWritten(cast<InitListExpr>(S))->children(), wrapChecked));
    case Stmt::PseudoObjectExprClass: return add(cast<PseudoObjectExpr>(S)->getSyntacticForm());
    case Stmt::BlockExprClass: return add(cast<BlockExpr>(S)->getBlockDecl());
    case Stmt::CapturedStmtClass: return add(cast<CapturedStmt>(S)->getCapturedStmt());
    case Stmt::UnaryExprOrTypeTraitExprClass:
      return cast<UnaryExprOrTypeTraitExpr>(S)->isArgumentType() ? void() : addEach(S->children());
    case Stmt::BinaryConditionalOperatorClass:
      add(cast<BinaryConditionalOperator>(S)->getCommon());
      return add(cast<BinaryConditionalOperator>(S)->getFalseExpr());
    case Stmt::DesignatedInitExprClass:
      addEach(llvm::drop_begin(S->children()));
      return add(wrapChecked(cast<DesignatedInitExpr>(S)->getInit()));
    case Stmt::LabelStmtClass:
      addEach(S->children());
      return addEach(cast<LabelStmt>(S)->getDecl()->attrs());
    case Stmt::AttributedStmtClass:
      addEach(S->children());
      return addEach(cast<AttributedStmt>(S)->getAttrs());
    case Stmt::GCCAsmStmtClass:
      addEach(cast<GCCAsmStmt>(S)->outputs());
      addEach(cast<GCCAsmStmt>(S)->inputs());
      return addEach(cast<GCCAsmStmt>(S)->labels());
    default: return addEach(S->children());
    }
  }
};
} // namespace

void engine_ast_append_children(const ast_node *Node, GPtrArray *Out) {
  prefetchLaterNodes(Node);
  const Children List{Out};
  forEachTypeChild(Node, [&](ast_node *Child) { List.add(Child); });
  if (const Stmt *S = asStmt(Node))
    List.ofStatement(S);
  else if (const Decl *D = asDecl(Node))
    List.ofDeclaration(D);
  else
    forEachAttributeExpression(asAttr(Node), [&](const Expr *E) { List.add(E); });
}

size_t engine_ast_element_count(const ast_node *Node) {
  const auto *List = as<InitListExpr>(Node);
  return List ? asWritten(List)->getNumInits() : 0;
}

ast_node *engine_ast_element(const ast_node *List, size_t Index) {
  return wrapChecked(asWritten(as<InitListExpr>(List))->getInit(Index));
}
