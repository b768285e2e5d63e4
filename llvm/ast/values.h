// Handing Clang's values to C: `put` takes whatever a property's expression gives.
#pragma once

#include "ast/locations.h"
#include "ast/nodes.h"
#include "engine/ast_properties.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/Expr.h"

namespace neverc {

clang::ASTContext &astContext();
/// While a pattern is being read, this is what astContext gives.
extern thread_local clang::ASTContext *PatternContext;

/// The node if it is of that class, or else null.
template <typename Class> const Class *as(const ast_node *Node) {
  if constexpr (std::is_base_of_v<clang::Stmt, Class>)
    return llvm::dyn_cast_or_null<Class>(asStmt(Node));
  else if constexpr (std::is_base_of_v<clang::Decl, Class>)
    return llvm::dyn_cast_or_null<Class>(asDecl(Node));
  else
    return llvm::dyn_cast_or_null<Class>(asAttr(Node));
}

/// Clang has two nodes for an initialiser list. Plugins only get the one with the checked values.
inline ast_node *wrapChecked(const clang::Stmt *S) {
  const auto *List = llvm::dyn_cast_or_null<clang::InitListExpr>(S);
  return wrap(List && List->getSemanticForm() ? List->getSemanticForm() : S);
}

inline const clang::InitListExpr *asWritten(const clang::InitListExpr *List) {
  return List->getSyntacticForm() ? List->getSyntacticForm() : List;
}

/// A string that is never freed, or null.
struct Name {
  const char *Text;
};

template <typename Member>
void putAs(ast_values *Out, ast_value_kind Kind, Member ast_value::*Field, Member Content,
           size_t Size = 0) {
  ast_value Value{};
  Value.kind = Kind;
  Value.*Field = Content;
  Value.size = Size;
  ast_values_add(Out, &Value);
}

inline void put(ast_values *Out, ast_node *N) {
  putAs(Out, AST_VALUE_NODE, &ast_value::node, N);
}
inline void put(ast_values *Out, const clang::Stmt *S) {
  put(Out, wrapChecked(S));
}
inline void put(ast_values *Out, const clang::Decl *D) {
  put(Out, wrap(D));
}
inline void put(ast_values *Out, const clang::Attr *A) {
  put(Out, wrap(A));
}
inline void put(ast_values *Out, bool B) {
  putAs(Out, AST_VALUE_FLAG, &ast_value::flag, B);
}
inline void put(ast_values *Out, double D) {
  putAs(Out, AST_VALUE_REAL, &ast_value::real, D);
}
inline void put(ast_values *Out, Name N) {
  putAs(Out, AST_VALUE_NAME, &ast_value::text, N.Text);
}
inline void put(ast_values *Out, uint64_t Number) {
  putAs(Out, AST_VALUE_NUMBER, &ast_value::number, Number);
}
inline void put(ast_values *Out, clang::QualType T) {
  putAs(Out, AST_VALUE_TYPE, &ast_value::type, wrap(T));
}
inline void put(ast_values *Out, clang::SourceRange Range) {
  putAs(Out, AST_VALUE_RANGE, &ast_value::range, wrap(Range));
}
inline void put(ast_values *Out, llvm::StringRef Text) {
  putAs(Out, AST_VALUE_TEXT, &ast_value::text, Text.data(), Text.size());
}
inline void put(ast_values *Out, const llvm::APSInt &Integer) {
  const llvm::APSInt Words = Integer.extend(llvm::alignTo(Integer.getBitWidth() + 1, 64));
  putAs(Out, AST_VALUE_INTEGER, &ast_value::text,
        reinterpret_cast<const char *>(Words.getRawData()), Words.getBitWidth() / 8);
}
void put(ast_values *Out, const char *) = delete;

template <typename Range> void putEach(ast_values *Out, const Range &Items) {
  for (const auto &Item : Items)
    put(Out, Item);
}

/// The constant that the compiler can work out, if any. Returns whether there was one.
bool putConstant(ast_values *Out, const clang::Expr *E);
void putAttributeValues(ast_values *Out, const clang::Attr *A);
void forEachAttributeExpression(const clang::Attr *A,
                                llvm::function_ref<void(const clang::Expr *)>);
void forEachWrittenType(const ast_node *Node, llvm::function_ref<void(clang::TypeLoc)>);
void forEachTypeChild(const ast_node *Node, llvm::function_ref<void(ast_node *)>);
void putTypeReferences(ast_values *Out, const ast_node *Node);

} // namespace neverc
