// Symbols, calling conventions, and the expressions that macros stand for.
//
// A seam: this borrows the job's own parser after the end of the file, as building.cpp does before.
#include "engine/sema_bindings.h"

#include "driver/strings.h"
#include "frontend/macros.h"
#include "sema/sema.h"

#include "clang/AST/Mangle.h"
#include "clang/Parse/Parser.h"
#include "clang/Parse/RAIIObjectsForParser.h"
#include "clang/Sema/EnterExpressionEvaluationContext.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;
using namespace neverc;

const char *engine_sema_calling_convention(const ast_type *T) {
  return FunctionType::getNameForCallConv(asType(T)->castAs<FunctionType>()->getCallConv()).data();
}

char *engine_sema_symbol_name(const ast_node *Node) {
  return copyString(ASTNameGenerator(astContext()).getName(asDecl(Node)->getMostRecentDecl()));
}

bool engine_sema_has_parsed() {
  return !currentSema().TUScope && currentSema().PP.getCodeCompletionHandler();
}

/// Braces can hold declarations, and the first use of an unknown function or tag declares it.
static bool mayDeclare(ArrayRef<Token> Tokens) {
  bool InOffsetOf = false;
  tok::TokenKind Last = tok::unknown;
  for (const Token &Next : Tokens) {
    InOffsetOf |= Next.is(tok::kw___builtin_offsetof);
    const bool IsMember =
        Last == tok::period || Last == tok::arrow || (InOffsetOf && Last == tok::comma);
    const bool IsTag = Last == tok::kw_struct || Last == tok::kw_union || Last == tok::kw_enum;
    const IdentifierInfo *Word = Next.is(tok::identifier) ? Next.getIdentifierInfo() : nullptr;
    if (Next.is(tok::l_brace) || (Word && !IsMember && !Word->getBuiltinID() &&
                                  !engine_sema_find_name(Word->getNameStart(), IsTag)))
      return true;
    Last = Next.getKind();
  }
  return false;
}

/// The expression, if the tokens are exactly one. The parser is at the end again afterwards.
static Expr *parseAll(Parser &P, SmallVector<Token> Tokens) {
  Sema &S = P.getActions();
  // A builtin is declared at its first use, in the scope that Sema has let go of.
  const llvm::SaveAndRestore FileScope(S.TUScope, S.getCurScope());
  const EnterExpressionEvaluationContext Unused(S, Sema::ExpressionEvaluationContext::Unevaluated);
  const ParenBraceBracketBalancer Nesting(P);
  // The second end is for the parser to look ahead to.
  Tokens.append(2, P.getCurToken());
  enterTokens(S.PP, Tokens, /*Expand=*/false);
  P.ConsumeAnyToken();
  const ExprResult Parsed = P.ParseAssignmentExpression();
  const bool IsWhole = Parsed.isUsable() && P.getCurToken().is(tok::eof);
  while (P.getCurToken().isNot(tok::eof))
    P.ConsumeAnyToken();
  P.ConsumeAnyToken();
  return IsWhole ? S.CheckPlaceholderExpr(Parsed.get()).get() : nullptr;
}

ast_node *engine_sema_macro_expression(const char *Text) {
  Sema &S = currentSema();
  IdentifierInfo *Word = S.PP.getIdentifierInfo(Text);
  const MacroInfo *Macro = S.PP.getMacroInfo(Word);
  if (!Macro || !Macro->isObjectLike() || Macro->tokens_empty())
    return nullptr;
  Token Name;
  Name.startToken();
  Name.setKind(tok::identifier);
  Name.setIdentifierInfo(Word);
  Name.setLocation(Macro->getDefinitionLoc());
  Name.setLength(Word->getLength());

  Parser &P = *static_cast<Parser *>(S.PP.getCodeCompletionHandler());
  const DiagnosticErrorTrap Errors(S.Diags);
  const bool WasSuppressed = S.Diags.getSuppressAllDiagnostics();
  S.Diags.setSuppressAllDiagnostics(true);
  const SmallVector<Token> Tokens = expandQuietly(Name, P.getCurToken());
  Expr *Parsed = Tokens.empty() || mayDeclare(Tokens) ? nullptr : parseAll(P, Tokens);
  S.Diags.setSuppressAllDiagnostics(WasSuppressed);
  return Errors.hasUnrecoverableErrorOccurred() ? nullptr : wrap(Parsed);
}
