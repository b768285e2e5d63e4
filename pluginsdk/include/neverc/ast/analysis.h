// Finding things in the syntax tree, and following a function's control flow.
#ifndef NEVERC_AST_ANALYSIS_H
#define NEVERC_AST_ANALYSIS_H

#include "neverc/ast/handles.h"

/// A node that fits a pattern, with what the pattern bound by `.bind("name")`.
NEVERC_LOCATED_HANDLE(NevercASTMatch, Match, CALLBACK);
NEVERC_LIST(NevercASTMatchList, NevercASTMatch);

/// The control-flow graph of a function, as it was when it was asked for.
NEVERC_HANDLE(NevercCFG, CFG, TASK);
/// A run of expressions and statements that execute one after another.
NEVERC_LOCATED_HANDLE(NevercCFGBlock, CFGBlock, TASK);
NEVERC_LIST(NevercCFGBlockList, NevercCFGBlock);

/// A callback for each match of a pattern.
typedef struct NevercASTMatcherDescriptor {
  size_t StructSize;
  /// A declaration, statement, expression or attribute in Clang's matcher language, such as
  /// `callExpr(callee(functionDecl(hasName("atoi"))), hasArgument(0, expr().bind("text")))`.
  const char *Pattern;
  NevercStatus (*Callback)(void *user_data, NevercFrame frame, NevercASTMatch match);
  /// Also searches what system headers declare.
  NEVERC_OPTIONAL bool SystemHeaders;
  void *UserData;
} NevercASTMatcherDescriptor;

/// Clang's matcher language, parents, constant evaluation and the control-flow graph.
NEVERC_TABLE(NevercASTAnalysisAPI, AST_ANALYSIS, ast.ANALYSIS, 1) {
  NevercTableHeader Header;

  /// Calls back for each match, in source order, once the unit has been checked.
  NEVERC_METHOD(match)
  NEVERC_REGISTERS
  NevercStatus (*RegisterMatcher)(NevercContext context, const NevercASTMatcherDescriptor *matcher);
  /// The matches among the node and all below it.
  NEVERC_METHOD(find)
  NevercStatus (*FindMatches)(NevercASTNode node, const char *pattern,
                              NEVERC_DEFAULT(1) bool system_headers, NevercASTMatchList *matches);
  /// Whether the node itself fits the pattern.
  NEVERC_METHOD(matches)
  NevercStatus (*Matches)(NevercASTNode node, const char *pattern, bool *result);
  /// The node that fits the whole pattern.
  NEVERC_PROPERTY(node)
  NevercStatus (*GetMatchedNode)(NevercASTMatch match, NevercASTNode *node);
  /// The names that this match bound, in alphabetical order.
  NEVERC_PROPERTY(names)
  NevercStatus (*GetBoundNames)(NevercASTMatch match, NevercStringList *names);
  /// The node bound to a name.
  NEVERC_METHOD(bound)
  NevercStatus (*GetBoundNode)(NevercASTMatch match, const char *name, NevercASTNode *node);
  /// The type bound to a name.
  NEVERC_METHOD(bound_type)
  NevercStatus (*GetBoundType)(NevercASTMatch match, const char *name, NevercCType *type);

  /// The node that has this one among its children.
  NEVERC_PROPERTY(parent)
  NevercStatus (*GetParent)(NevercASTNode node, NEVERC_OPTIONAL NevercASTNode *parent);
  /// The nearest node above it that has one of these kinds or base classes.
  NEVERC_METHOD(ancestor)
  NevercStatus (*FindAncestor)(NevercASTNode node, NEVERC_SPREAD NevercStringList kinds,
                               NEVERC_OPTIONAL NevercASTNode *ancestor);
  /// The innermost whole statement that it is, or is a part of. The expression of an expression
  /// statement is its own.
  NEVERC_PROPERTY(statement)
  NevercStatus (*GetStatement)(NevercASTNode node, NEVERC_OPTIONAL NevercASTNode *statement);

  /// The integer, real number or string that the compiler can work out for an expression, if any.
  /// A variable or enumerator gives that of its initialiser.
  NEVERC_METHOD(evaluate)
  NevercStatus (*Evaluate)(NevercASTNode node, NevercVariant *value);

  /// The control-flow graph of a function's definition.
  NEVERC_PROPERTY(cfg)
  NevercStatus (*GetCfg)(NevercASTNode function, NevercCFG *graph);
  /// Its blocks, each after those that lead to it except along a loop. Unreachable ones come last.
  NEVERC_PROPERTY(blocks)
  NevercStatus (*GetBlocks)(NevercCFG graph, NevercCFGBlockList *blocks);
  /// The empty block where the function starts.
  NEVERC_PROPERTY(entry)
  NevercStatus (*GetEntryBlock)(NevercCFG graph, NevercCFGBlock *entry);
  /// The empty block where every path that returns ends.
  NEVERC_PROPERTY(exit)
  NevercStatus (*GetExitBlock)(NevercCFG graph, NevercCFGBlock *exit);
  /// Its place in the graph's blocks.
  NEVERC_PROPERTY(index)
  NevercStatus (*GetBlockIndex)(NevercCFGBlock block, uint32_t *index);
  /// What it runs, in order. Each expression follows its operands, a variable's declaration follows
  /// its initialiser, and a `cleanup` attribute stands where its function is called.
  NEVERC_PROPERTY(nodes)
  NevercStatus (*GetBlockNodes)(NevercCFGBlock block, NevercASTNodeList *nodes);
  /// The label, `case` or `default` that it starts at.
  NEVERC_PROPERTY(label)
  NevercStatus (*GetBlockLabel)(NevercCFGBlock block, NEVERC_OPTIONAL NevercASTNode *label);
  /// The statement or operator that chooses the next block.
  NEVERC_PROPERTY(terminator)
  NevercStatus (*GetTerminator)(NevercCFGBlock block, NEVERC_OPTIONAL NevercASTNode *terminator);
  /// The expression whose value makes that choice. Of `a && b` it is the side that this block ran.
  NEVERC_PROPERTY(condition)
  NevercStatus (*GetBlockCondition)(NevercCFGBlock block, NEVERC_OPTIONAL NevercASTNode *condition);
  /// The blocks that can come next. There are none after a call that never returns.
  NEVERC_PROPERTY(successors)
  NevercStatus (*GetSuccessors)(NevercCFGBlock block, NevercCFGBlockList *successors);
  /// The blocks that can come before.
  NEVERC_PROPERTY(predecessors)
  NevercStatus (*GetPredecessors)(NevercCFGBlock block, NevercCFGBlockList *predecessors);
  /// After a two-way choice, the next block if the condition holds, unless it never does.
  NEVERC_PROPERTY(if_true)
  NevercStatus (*GetTrueSuccessor)(NevercCFGBlock block, NEVERC_OPTIONAL NevercCFGBlock *next);
  /// After a two-way choice, the next block if the condition fails, unless it never does.
  NEVERC_PROPERTY(if_false)
  NevercStatus (*GetFalseSuccessor)(NevercCFGBlock block, NEVERC_OPTIONAL NevercCFGBlock *next);
  /// Whether some path from the entry leads to it.
  NEVERC_PROPERTY(is_reachable)
  NevercStatus (*IsReachable)(NevercCFGBlock block, bool *result);
};

#endif
