// Lexing for C, and changing the token stream.
#include "ast/locations.h"
#include "frontend/preprocessing.h"

#include "clang/Lex/LiteralSupport.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Lex/TokenConcatenation.h"

using namespace clang;
using namespace neverc;

static_assert(sizeof(Token) <= sizeof(pp_token::clang_token));
static_assert(int(tok::NUM_TOKENS) == int(TOKEN_KIND_COUNT));

static SourceManager &sources() {
  return currentPreprocessor()->getSourceManager();
}

pp_token neverc::wrap(const Token &T) {
  const IdentifierInfo *Word = T.isAnnotation() ? nullptr : T.getIdentifierInfo();
  pp_token Result{token_kind(T.getKind()),
                  wrap(T.getLocation()),
                  T.isAtStartOfLine(),
                  T.hasLeadingSpace(),
                  T.isExpandDisabled(),
                  T.isAnnotation(),
                  Word ? Word->getNameStart() : nullptr,
                  {}};
  std::memcpy(Result.clang_token, &T, sizeof T);
  return Result;
}

Token neverc::asToken(const pp_token &T) {
  Token Result;
  std::memcpy(&Result, T.clang_token, sizeof Result);
  Result.setLocation(asLocation(T.location));
  Result.setFlagValue(Token::StartOfLine, T.starts_line);
  Result.setFlagValue(Token::LeadingSpace, T.follows_space);
  Result.setFlagValue(Token::DisableExpand, T.is_painted);
  Result.clearFlag(Token::IsReinjected);
  return Result;
}

GArray *neverc::wrapTokens(ArrayRef<Token> Tokens) {
  GArray *Result = g_array_set_size(token_array_new(), Tokens.size());
  llvm::transform(Tokens, token_at(Result, 0), [](const Token &T) { return wrap(T); });
  return Result;
}

const char *engine_token_kind_name(token_kind Kind) {
  return tok::getTokenName(tok::TokenKind(Kind));
}

void engine_spell_token(const pp_token *T, GString *Text) {
  SmallString<64> Buffer;
  const StringRef Spelling = currentPreprocessor()->getSpelling(asToken(*T), Buffer);
  g_string_append_len(Text, Spelling.data(), Spelling.size());
}

unsigned engine_token_length(const pp_token *T) {
  return asToken(*T).getLength();
}

bool engine_tokens_would_merge(const pp_token *Earlier, const pp_token *Last,
                               const pp_token *Next) {
  return TokenConcatenation(*currentPreprocessor())
      .AvoidConcat(asToken(*Earlier), asToken(*Last), asToken(*Next));
}

bool engine_evaluate_strings(const GArray *Tokens, GString *Value) {
  const Preprocessor &PP = *currentPreprocessor();
  // Some mistakes show only in the diagnostics.
  DiagnosticOptions Options;
  DiagnosticsEngine Mistakes(PP.getDiagnostics().getDiagnosticIDs(), Options,
                             new IgnoringDiagConsumer);
  Mistakes.setSourceManager(&sources());
  const StringLiteralParser Literal(
      llvm::to_vector(llvm::map_range(ArrayRef(token_at(Tokens, 0), Tokens->len), asToken)),
      sources(), PP.getLangOpts(), PP.getTargetInfo(), &Mistakes);
  if (Literal.hadError || Mistakes.hasErrorOccurred())
    return false;
  const StringRef Bytes = Literal.GetString();
  g_string_append_len(Value, Bytes.data(), Bytes.size());
  return true;
}

/// The text is at `Start` in some buffer. The tokens are located as if it were at `Base`.
static void lexRaw(SourceLocation Start, StringRef Text, SourceLocation Base, bool OneLine,
                   GArray *Tokens) {
  const Preprocessor &PP = *currentPreprocessor();
  Lexer Raw(Start, PP.getLangOpts(), Text.begin(), Text.begin(), Text.end());
  Raw.setParsingPreprocessorDirective(OneLine);
  Token T;
  for (Raw.LexFromRawLexer(T); !T.isOneOf(tok::eod, tok::eof); Raw.LexFromRawLexer(T)) {
    if (T.is(tok::raw_identifier))
      PP.LookUpIdentifierInfo(T);
    pp_token Lexed = wrap(T);
    Lexed.location += wrap(Base) - wrap(Start);
    g_array_append_val(Tokens, Lexed);
  }
}

raw_location engine_lex_text(const char *Text, size_t Size, raw_location Begin, raw_location End,
                             GArray *Tokens) {
  Token Scratch;
  Scratch.startToken();
  currentPreprocessor()->CreateString({Size ? Text : "", Size}, Scratch);
  const SourceLocation Start = Scratch.getLocation();
  const SourceLocation Base =
      Begin ? sources().createExpansionLoc(Start, asLocation(Begin), asLocation(End), Size) : Start;
  lexRaw(Start, {sources().getCharacterData(Start), Size}, Base, /*OneLine=*/false, Tokens);
  return wrap(Base);
}

GArray *engine_lex_line(raw_location Raw) {
  const SourceLocation Start = asLocation(Raw);
  const auto [File, Offset] = sources().getDecomposedLoc(Start);
  GArray *Tokens = token_array_new();
  lexRaw(Start, sources().getBufferData(File).substr(Offset), Start, /*OneLine=*/true, Tokens);
  return Tokens;
}

raw_location engine_argument_location(const pp_token *Written, raw_location Place) {
  return wrap(sources().createMacroArgExpansionLoc(asLocation(Written->location), asLocation(Place),
                                                   engine_token_length(Written)));
}

raw_location engine_leave_expansion(raw_location *Raw) {
  const SourceLocation Location = asLocation(*Raw);
  if (Location.isFileID())
    return 0;
  *Raw = wrap(sources().getImmediateExpansionRange(Location).getBegin());
  return wrap(Location) - sources().getFileOffset(Location);
}

bool engine_spelled_in_system_header(raw_location Location) {
  return sources().isInSystemHeader(sources().getSpellingLoc(asLocation(Location)));
}

void engine_push_tokens(const pp_token *Tokens, size_t Count, bool ExpandMacros) {
  if (!Count)
    return;
  auto Stream = std::make_unique<Token[]>(Count);
  std::transform(Tokens, Tokens + Count, Stream.get(), asToken);
  currentPreprocessor()->EnterTokenStream(std::move(Stream), Count, !ExpandMacros,
                                          /*IsReinject=*/false);
}

void engine_advance_token(pp_token *Current) {
  Preprocessor &PP = *currentPreprocessor();
  Token T = asToken(*Current);
  // A parser that may backtrack would otherwise read the forgotten token again.
  if (PP.isBacktrackEnabled() && PP.IsPreviousCachedToken(T))
    PP.ReplacePreviousCachedToken({});
  PP.Lex(T);
  *Current = wrap(T);
}
