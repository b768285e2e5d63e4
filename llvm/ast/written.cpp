// Following tokens back through macros to where they were written.
#include "engine/written.h"

#include "ast/values.h"

#include "clang/AST/Attr.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Lexer.h"

using namespace clang;
using namespace neverc;

raw_location engine_ast_own_token(const ast_node *Node) {
  if (const Decl *D = asDecl(Node))
    return wrap(D->getLocation());
  if (const auto *Declarations = as<DeclStmt>(Node))
    return wrap((*Declarations->decl_begin())->getLocation());
  const auto *E = as<Expr>(Node);
  if (!E)
    return asStmt(Node) ? wrap(asStmt(Node)->getBeginLoc()) : wrap(asAttr(Node)->getLocation());
  E = E->IgnoreImpCasts();
  if (const auto *Choice = dyn_cast<AbstractConditionalOperator>(E))
    return wrap(Choice->getQuestionLoc());
  if (const auto *Member = dyn_cast<MemberExpr>(E); Member && Member->getOperatorLoc().isValid())
    return wrap(Member->getOperatorLoc());
  return wrap(isa<CallExpr, ArraySubscriptExpr>(E) ? E->getEndLoc() : E->getExprLoc());
}

static const SourceManager &sources() {
  return astContext().getSourceManager();
}

static SourceLocation outOfArguments(SourceLocation At) {
  while (At.isMacroID() && sources().isMacroArgExpansion(At))
    At = sources().getImmediateSpellingLoc(At);
  return At;
}

bool engine_source_is_written(raw_location Token) {
  return Token && outOfArguments(asLocation(Token)).isFileID();
}

bool engine_source_may_be_macro(const char *Name) {
  const IdentifierTable &Known = astContext().Idents;
  const auto Found = Known.find(Name);
  return Known.getExternalIdentifierLookup() ||
         (Found != Known.end() && Found->second->hadMacroDefinition());
}

static bool inOneArgument(SourceLocation First, SourceLocation Last) {
  SourceLocation Parameter, Other;
  return sources().isMacroArgExpansion(First, &Parameter) &&
         sources().isMacroArgExpansion(Last, &Other) && Parameter == Other;
}

static CharSourceRange characters(SourceLocation First, SourceLocation Last) {
  return Lexer::makeFileCharRange(CharSourceRange::getTokenRange(First, Last), sources(),
                                  astContext().getLangOpts());
}

raw_range engine_source_written_characters(raw_range Tokens) {
  SourceLocation First = asLocation(Tokens.begin), Last = asLocation(Tokens.end);
  while (inOneArgument(First, Last)) {
    First = sources().getImmediateSpellingLoc(First);
    Last = sources().getImmediateSpellingLoc(Last);
  }
  return wrap(characters(First, Last));
}

/// Each gives that end of what was expanded, if the token is at that end of the expansion.
static SourceLocation startedBy(SourceLocation Token) {
  SourceLocation Start;
  return sources().isAtStartOfImmediateMacroExpansion(Token, &Start) ? Start : SourceLocation();
}

static SourceLocation endedBy(SourceLocation Token) {
  const unsigned Length = Lexer::MeasureTokenLength(sources().getSpellingLoc(Token), sources(),
                                                    astContext().getLangOpts());
  SourceLocation End;
  return Length && sources().isAtEndOfImmediateMacroExpansion(Token.getLocWithOffset(Length), &End)
             ? End
             : SourceLocation();
}

/// The last token as it stands in the expansion that holds `First`, if it gets there.
static SourceLocation lastBeside(SourceLocation First, SourceLocation Last) {
  while (Last.isMacroID() && sources().getFileID(Last) != sources().getFileID(First) &&
         !inOneArgument(First, Last))
    Last = endedBy(Last);
  return Last.isMacroID() ? Last : SourceLocation();
}

void engine_source_macro_uses(raw_location RawFirst, raw_location RawLast,
                              void (*Take)(void *, raw_range), void *Data) {
  for (SourceLocation First = asLocation(RawFirst); First.isMacroID(); First = startedBy(First)) {
    const SourceLocation Last = lastBeside(First, asLocation(RawLast));
    if (RawLast && Last.isInvalid())
      continue;
    if (sources().isMacroArgExpansion(First)) {
      engine_source_macro_uses(wrap(sources().getImmediateSpellingLoc(First)),
                               RawLast ? wrap(sources().getImmediateSpellingLoc(Last)) : 0, Take,
                               Data);
      continue;
    }
    const CharSourceRange Use = sources().getImmediateExpansionRange(First);
    const SourceLocation Name = outOfArguments(Use.getBegin()), End = outOfArguments(Use.getEnd());
    if (Name.isFileID() && End.isFileID() && startedBy(First).isValid() &&
        (!RawLast || endedBy(Last).isValid()))
      if (const CharSourceRange Written = characters(Name, End); Written.isValid())
        Take(Data, wrap(Written));
  }
}
