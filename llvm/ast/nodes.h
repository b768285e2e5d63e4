// Clang's nodes and types as C sees them, and back.
#pragma once

#include "engine/ast.h"

#include "clang/AST/Type.h"

namespace clang {
class Attr;
class Stmt;
} // namespace clang

namespace neverc {

inline ast_node *tagged(const void *Object, ast_category Category) {
  return Object ? reinterpret_cast<ast_node *>(reinterpret_cast<uintptr_t>(Object) | Category)
                : nullptr;
}

template <typename T> T *untagged(const ast_node *Node, ast_category Category) {
  return ast_category_of(Node) == Category
             ? reinterpret_cast<T *>(reinterpret_cast<uintptr_t>(Node) ^ Category)
             : nullptr;
}

inline ast_node *wrap(const clang::Stmt *S) {
  return tagged(S, AST_STMT);
}
inline ast_node *wrap(const clang::Decl *D) {
  return tagged(D, AST_DECL);
}
inline ast_node *wrap(const clang::Attr *A) {
  return tagged(A, AST_ATTR);
}
inline ast_type *wrap(clang::QualType T) {
  return static_cast<ast_type *>(T.getAsOpaquePtr());
}

/// Each is null for a node of another category.
inline clang::Stmt *asStmt(const ast_node *N) {
  return untagged<clang::Stmt>(N, AST_STMT);
}
inline clang::Decl *asDecl(const ast_node *N) {
  return untagged<clang::Decl>(N, AST_DECL);
}
inline clang::Attr *asAttr(const ast_node *N) {
  return untagged<clang::Attr>(N, AST_ATTR);
}
inline clang::QualType asType(const ast_type *T) {
  return clang::QualType::getFromOpaquePtr(T);
}

} // namespace neverc
