// Clang's raw lexer and its Format library.
#include "engine/code_text.h"

#include "driver/strings.h"

#include "clang/Basic/OperatorPrecedence.h"
#include "clang/Format/Format.h"
#include "clang/Lex/Lexer.h"

using namespace clang;

static const LangOptions &language() {
  static const LangOptions Language = [] {
    LangOptions Options;
    Options.LineComment = Options.C99 = Options.C11 = Options.C23 = true;
    Options.Digraphs = Options.DollarIdents = true;
    return Options;
  }();
  return Language;
}

lexeme engine_lexeme_at(const char *Start, const char *End) {
  Lexer Raw({}, language(), Start, Start, End);
  Raw.SetCommentRetentionState(true);
  Token Next;
  Raw.LexFromRawLexer(Next);
  const lexeme_kind Kind = Next.is(tok::eof)              ? LEXEME_END
                           : Next.is(tok::raw_identifier) ? LEXEME_WORD
                           : Next.is(tok::comment)        ? LEXEME_COMMENT
                           : Next.isLiteral()             ? LEXEME_LITERAL
                                                          : LEXEME_OTHER;
  return {Kind, Raw.getBufferLocation() - Next.getLength(), Raw.getBufferLocation()};
}

/// Calls `Take` with each token from `From` on, until it returns false.
static void scan(StringRef Text, uint32_t From, llvm::function_ref<bool(const text_token &)> Take) {
  Lexer Reader({}, language(), Text.begin(), Text.begin() + From, Text.end());
  Token Next;
  do
    Reader.LexFromRawLexer(Next);
  while (Next.isNot(tok::eof) &&
         Take({static_cast<token_kind>(Next.getKind()),
               Reader.getCurrentBufferOffset() - Next.getLength(), Next.getLength(),
               static_cast<uint8_t>(getBinOpPrecedence(Next.getKind(), true, true)),
               Next.isAtStartOfLine()}));
}

GArray *engine_scan_text(const char *Text, size_t Size) {
  GArray *Tokens = g_array_new(false, false, sizeof(text_token));
  scan({Text, Size}, 0, [&](const text_token &Next) { return g_array_append_val(Tokens, Next); });
  return Tokens;
}

bool engine_find_semicolon(const char *Text, size_t Size, uint32_t *Offset) {
  bool Found = false;
  scan({Text, Size}, *Offset, [&](const text_token &Next) {
    Found = Next.kind == TOKEN_semi;
    *Offset = Found ? Next.offset : *Offset;
    return false;
  });
  return Found;
}

char *engine_format_text(const char *Path, GString *Text, const GArray *Parts, GArray *Made) {
  const std::string Code(Text->str, Text->len);
  llvm::Expected<format::FormatStyle> Style =
      format::getStyle("file", Path, "none", Code, nullptr, /*AllowUnknownOptions=*/true,
                       [](const llvm::SMDiagnostic &, void *) {});
  if (!Style)
    return neverc::copyString(llvm::toString(Style.takeError()));
  if (Style->DisableFormat)
    return nullptr;
  Style->LineEnding = format::FormatStyle::LE_DeriveLF;
  std::vector<tooling::Range> Ranges;
  for (const text_change &Part :
       ArrayRef(reinterpret_cast<const text_change *>(Parts->data), Parts->len))
    Ranges.emplace_back(Part.offset, Part.length);
  g_string_truncate(Text, 0);
  size_t Done = 0;
  for (const tooling::Replacement &Each : format::reformat(*Style, Code, Ranges, Path)) {
    const StringRef New = Each.getReplacementText();
    const text_change Change{Each.getOffset(), Each.getLength(), static_cast<uint32_t>(New.size())};
    g_array_append_val(Made, Change);
    g_string_append_len(Text, Code.data() + Done, static_cast<gssize>(Change.offset - Done));
    g_string_append_len(Text, New.data(), static_cast<gssize>(New.size()));
    Done = Change.offset + Change.length;
  }
  g_string_append_len(Text, Code.data() + Done, static_cast<gssize>(Code.size() - Done));
  return nullptr;
}
