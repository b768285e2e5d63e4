// Clang's matcher language.
#include "ast/values.h"
#include "driver/strings.h"
#include "engine/ast_analysis.h"

#include "clang/ASTMatchers/ASTMatchFinder.h"
#include "clang/ASTMatchers/Dynamic/Parser.h"

using namespace clang;
using namespace clang::ast_matchers;
using namespace neverc;

struct ast_pattern {
  internal::DynTypedMatcher Matcher;
};

template <typename... Classes> static bool looksFor(const ast_pattern &Pattern) {
  return (ASTNodeKind::getFromNodeKind<Classes>().isBaseOf(Pattern.Matcher.getSupportedKind()) ||
          ...);
}

ast_pattern *engine_ast_pattern_parse(const char *Text, char **Error) {
  dynamic::Diagnostics Problems;
  StringRef Rest = Text;
  const auto Matcher = dynamic::Parser::parseMatcherExpression(Rest, &Problems);
  if (Matcher && looksFor<Stmt, Decl, Attr>({*Matcher}))
    return new ast_pattern{*Matcher};
  *Error = copyString(Matcher ? "it must describe a declaration, statement, expression or attribute"
                              : Problems.toString());
  return nullptr;
}

void engine_ast_pattern_free(ast_pattern *Pattern) {
  delete Pattern;
}

void engine_ast_pattern_limit(const ast_node *Declaration) {
  astContext().setTraversalScope({asDecl(Declaration)});
}

static void putBound(ast_values *Out, StringRef BoundName, const DynTypedNode &Bound) {
  put(Out, BoundName);
  if (const auto *S = Bound.get<Stmt>())
    put(Out, S);
  else if (const auto *D = Bound.get<Decl>())
    put(Out, D);
  else if (const auto *Qualified = Bound.get<QualType>())
    put(Out, *Qualified);
  else if (const auto *Bare = Bound.get<Type>())
    put(Out, QualType(Bare, 0));
  else if (const auto *Written = Bound.get<TypeLoc>())
    put(Out, Written->getType());
  else
    put(Out, Bound.get<Attr>());
}

void engine_ast_pattern_match(const ast_pattern *Pattern, ast_node *Node,
                              void (*Found)(void *, ast_node *, ast_values), void *Data) {
  const DynTypedNode Subject = asStmt(Node)   ? DynTypedNode::create(*asStmt(Node))
                               : asDecl(Node) ? DynTypedNode::create(*asDecl(Node))
                                              : DynTypedNode::create(*asAttr(Node));
  if (!Pattern->Matcher.canMatchNodesOfKind(Subject.getNodeKind()))
    return;
  internal::CollectMatchesCallback Matches;
  MatchFinder Finder;
  Finder.addDynamicMatcher(Pattern->Matcher, &Matches);
  Finder.match(Subject, astContext());
  for (const BoundNodes &Match : Matches.Nodes) {
    ast_values Bindings{};
    for (const auto &[BoundName, Bound] : Match.getMap())
      putBound(&Bindings, BoundName, Bound);
    Found(Data, Node, Bindings);
  }
}
