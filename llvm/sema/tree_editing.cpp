// Raw changes to the tree.
#include "ast/values.h"
#include "engine/sema.h"

#include "clang/AST/Attr.h"

using namespace clang;
using namespace neverc;

static_assert(AST_STMT == 0, "a pointer to a statement is its node, so C can write to a slot");

void engine_sema_each_slot(ast_node *Parent, bool WithCheckedForm, void (*Visit)(void *, sema_slot),
                           void *Data) {
  const auto Offer = [&](Stmt *&Slot) {
    if (Slot)
      Visit(Data, reinterpret_cast<sema_slot>(&Slot));
  };
  if (auto *Variable = dyn_cast_or_null<VarDecl>(asDecl(Parent)); Variable && Variable->hasInit())
    Offer(*Variable->getInitAddress());
  Stmt *S = asStmt(Parent);
  if (!S || isa<DeclStmt>(S))
    return;
  auto *List = dyn_cast<InitListExpr>(S);
  llvm::for_each((List ? const_cast<InitListExpr *>(asWritten(List)) : S)->children(), Offer);
  for (SmallVector<Stmt *> Stack{S}; List && WithCheckedForm && !Stack.empty();)
    for (Stmt *&Child : Stack.pop_back_val()->children()) {
      Offer(Child);
      if (isa_and_present<InitListExpr, DesignatedInitUpdateExpr, ImplicitCastExpr, FullExpr>(
              Child))
        Stack.push_back(Child);
    }
}

void engine_sema_set_body(ast_node *Owner, ast_node *Body) {
  if (Decl *Function = asDecl(Owner))
    return cast<FunctionDecl>(Function)->setBody(asStmt(Body));
  Stmt **Last = nullptr;
  for (Stmt *&Child : asStmt(Owner)->children())
    Last = &Child;
  if (Last)
    *Last = asStmt(Body);
}

ast_node *engine_sema_new_block(ast_node *const *Statements, size_t Count, const ast_node *Model) {
  const auto *Block = as<CompoundStmt>(Model);
  const SourceRange Range = asStmt(Model)->getSourceRange();
  return wrap(CompoundStmt::Create(
      astContext(), ArrayRef(reinterpret_cast<Stmt *const *>(Statements), Count),
      Block ? Block->getStoredFPFeaturesOrDefault() : FPOptionsOverride(), Range.getBegin(),
      Range.getEnd()));
}

void engine_sema_set_attributes(ast_node *Declaration, ast_node *const *Attributes, size_t Count) {
  asDecl(Declaration)->dropAttrs();
  for (const ast_node *Attribute : ArrayRef(Attributes, Count))
    asDecl(Declaration)->addAttr(asAttr(Attribute));
}

void engine_sema_set_initializer(ast_node *Node, ast_node *Value, ast_type *Type) {
  auto *Variable = cast<VarDecl>(asDecl(Node));
  Variable->setType(asType(Type));
  Variable->setInit(cast_or_null<Expr>(asStmt(Value)));
}

void engine_sema_forget_elision(ast_node *Variable) {
  cast<VarDecl>(asDecl(Variable))->setNRVOVariable(false);
}
