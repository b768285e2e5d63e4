// Finding things in the syntax tree, and following a function's control flow.
#ifndef NEVERC_AST_ANALYSIS_H
#define NEVERC_AST_ANALYSIS_H

#include "neverc/ast/handles.h"
#include "neverc/source/rewrite.h"

/// A node that fits a pattern, with what the pattern bound by `.bind("name")`.
NEVERC_LOCATED_HANDLE(NevercASTMatch, Match, CALLBACK);
NEVERC_LIST(NevercASTMatchList, NevercASTMatch);

/// Code that looks like a pattern in C's syntax, with what its metavariables stand for.
NEVERC_LOCATED_HANDLE(NevercPatternMatch, PatternMatch, CALLBACK);

/// The control-flow graph of a function, as it was when it was asked for.
NEVERC_HANDLE(NevercCFG, CFG, TASK);
/// A run of expressions and statements that execute one after another.
NEVERC_LOCATED_HANDLE(NevercCFGBlock, CFGBlock, TASK);
NEVERC_LIST(NevercCFGBlockList, NevercCFGBlock);

/// A value, and the type of what receives it.
typedef struct NevercASTTransfer {
  NevercASTNode Value;
  NevercCType Type;
} NevercASTTransfer;
NEVERC_LIST(NevercASTTransferList, NevercASTTransfer);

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
  /// Leaves out the matches whose node comes from a macro's body.
  NEVERC_OPTIONAL bool AsWritten;
} NevercASTMatcherDescriptor;

/// The type that a metavariable's value must have.
typedef struct NevercTypeLimit {
  const char *Name;
  /// Such as "struct stat *" or "$T[]".
  const char *Type;
} NevercTypeLimit;
NEVERC_LIST(NevercTypeLimitList, NevercTypeLimit);

/// Code to look for, and what to do where it is found: report it, or call back.
typedef struct NevercPatternDescriptor {
  size_t StructSize;
  /// Any of these matches. Each is an expression or statements, such as `if ($p) free($p);`.
  /// `$name` is an expression, statement, type or name, and `$name...` or `...` any number of them.
  NevercStringList Patterns;
  /// It takes the place of `Message` and `Fix`.
  NEVERC_OPTIONAL NevercStatus (*Callback)(void *user_data, NevercFrame frame,
                                           NevercPatternMatch match);
  /// A predicate. If it does not hold, the pattern is tried in other ways at that place.
  NEVERC_OPTIONAL NevercStatus (*Where)(void *user_data, NevercFrame frame,
                                        NevercPatternMatch match, bool *holds);
  NEVERC_OPTIONAL NevercTypeLimitList Types;
  /// Patterns that the statements of a `...` must not hold.
  NEVERC_OPTIONAL NevercStringList Without;
  /// The warning, in which a metavariable gives its text. The default is the rule's help.
  NEVERC_OPTIONAL const char *Message;
  /// The text to replace the match with. Each `...` gives the pattern's next one.
  NEVERC_OPTIONAL const char *Fix;
  /// A rule that the plugin has registered. Of its patterns, the first to match some code wins.
  NEVERC_OPTIONAL const char *Rule;
  /// Also matches what macros expand to. Such matches get no fix.
  NEVERC_OPTIONAL bool MacroBodies;
  /// Also searches what system headers declare.
  NEVERC_OPTIONAL bool SystemHeaders;
  void *UserData;
} NevercPatternDescriptor;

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

  /// Looks for code once the unit has been checked. All of a plugin's patterns share one walk.
  NEVERC_METHOD(_pattern)
  NEVERC_REGISTERS
  NevercStatus (*RegisterPattern)(NevercContext context, const NevercPatternDescriptor *pattern);
  /// The expression or declaration that matched, or the first of the statements.
  NEVERC_PROPERTY(node)
  NevercStatus (*GetPatternNode)(NevercPatternMatch match, NevercASTNode *node);
  /// All the statements that matched, or else the one node.
  NEVERC_PROPERTY(nodes)
  NevercStatus (*GetPatternNodes)(NevercPatternMatch match, NevercASTNodeList *nodes);
  /// Where it is written. In a macro's body, this is the macro's use.
  NEVERC_PROPERTY(range)
  NevercStatus (*GetPatternRange)(NevercPatternMatch match, NevercSourceRange *range);
  /// What a metavariable stands for: one node, type or text, or for `$name...` a list of them.
  NEVERC_METHOD(_metavariable)
  NevercStatus (*GetMetavariable)(NevercPatternMatch match, const char *name,
                                  NevercVariantList *values, bool *is_list);
  /// The message with each metavariable's text in its place.
  NEVERC_METHOD(format)
  NevercStatus (*FormatMatch)(NevercPatternMatch match, const char *message, const char **text);
  /// The fix-its that a pattern's `fix` would give, to report. There are none where it is not safe.
  NEVERC_METHOD(fixits)
  NevercStatus (*MakePatternFix)(NevercPatternMatch match, const char *fix,
                                 NevercFixItList *fixits);
  /// Reports it as a pattern with this message and fix would, under the pattern's rule.
  NEVERC_METHOD(report)
  NevercStatus (*ReportMatch)(NevercPatternMatch match, NEVERC_OPTIONAL const char *message,
                              NEVERC_OPTIONAL const char *fix);
  /// The text of its range.
  NEVERC_METHOD(__str__)
  NevercStatus (*PrintPatternMatch)(NevercPatternMatch match, NevercText *text);
  /// False for what a macro's body supplies. A macro's arguments count as written.
  NEVERC_PROPERTY(is_written)
  NevercStatus (*IsWritten)(NevercASTNode node, bool *result);
  /// False inside `sizeof`, `typeof`, `__builtin_constant_p` and their kin, and in a choice that
  /// `_Generic` does not take. What gives the size of a variable-length array is evaluated.
  NEVERC_PROPERTY(is_evaluated)
  NevercStatus (*IsEvaluated)(NevercASTNode node, bool *result);
  /// The values that an `=`, call, `return`, cast, variable or compound literal hands on. An
  /// initialiser list gives each of its values. Arguments without a parameter are left out.
  NEVERC_PROPERTY(transfers)
  NevercStatus (*GetTransfers)(NevercASTNode node, NevercASTTransferList *transfers);
  /// The labelled statements that a `goto`, `asm goto` or switch can go to, the loop or switch of a
  /// `break` or `continue`, or the body that a `return` leaves.
  NEVERC_PROPERTY(jump_targets)
  NevercStatus (*GetJumpTargets)(NevercASTNode node, NevercASTNodeList *targets);
};

#endif
