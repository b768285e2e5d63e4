// The syntax tree and the types of a translation unit. They last as long as its task.
#ifndef NEVERC_AST_HANDLES_H
#define NEVERC_AST_HANDLES_H

#include "neverc/source/handles.h"

/// A declaration, statement, expression or attribute.
NEVERC_LOCATED_HANDLE(NevercASTNode, Node, TASK);
/// A declaration. The translation unit is one too.
NEVERC_SUBHANDLE(NevercASTDecl, Decl, NevercASTNode);
/// A statement or an expression.
NEVERC_SUBHANDLE(NevercASTStmt, Stmt, NevercASTNode);
/// An expression.
NEVERC_SUBHANDLE(NevercASTExpr, Expr, NevercASTStmt);
/// An attribute of a declaration or a statement.
NEVERC_SUBHANDLE(NevercASTAttr, Attr, NevercASTNode);
NEVERC_LIST(NevercASTNodeList, NevercASTNode);

/// A C type with its qualifiers, as it was written. A diagnostic points at its declaration.
NEVERC_LOCATED_HANDLE(NevercCType, CType, TASK);
NEVERC_LIST(NevercCTypeList, NevercCType);

#endif
