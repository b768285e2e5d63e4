#include "domains/prep/token_text.h"

#include "domains/prep/tokens.h"
#include "domains/source/unit.h"
#include "slots/prep.h"

enum { MAX_TEXT_MIB = 64 };

GString *tokens_join(const pp_token *tokens, size_t count) {
  GString *text = g_string_new("");
  for (size_t i = 0; i < count; i++) {
    if (i > 0 && (tokens[i].follows_space || tokens[i].starts_line ||
                  engine_tokens_would_merge(&tokens[i - MIN(i, 2)], &tokens[i - 1], &tokens[i])))
      g_string_append_c(text, ' ');
    if (!tokens[i].is_annotation && tokens[i].kind != TOKEN_comment)
      engine_spell_token(&tokens[i], text);
  }
  return text;
}

int token_nesting(token_kind kind) {
  switch (kind) {
  case TOKEN_l_paren:
  case TOKEN_l_square:
  case TOKEN_l_brace: return 1;
  case TOKEN_r_paren:
  case TOKEN_r_square:
  case TOKEN_r_brace: return -1;
  default: return 0;
  }
}

void tokens_split(const GArray *tokens, GPtrArray *parts) {
  size_t start = 0;
  int depth = 0;
  for (size_t i = 0; i < tokens->len; i++) {
    depth += token_nesting(token_at(tokens, i)->kind);
    if (depth == 0 && token_at(tokens, i)->kind == TOKEN_comma) {
      g_ptr_array_add(parts, tokens_copy(token_at(tokens, start), i - start));
      start = i + 1;
    }
  }
  if (tokens->len > 0)
    g_ptr_array_add(parts, tokens_copy(token_at(tokens, start), tokens->len - start));
}

NevercText *token_arrays_text(const GPtrArray *arrays) {
  NevercText *texts = result_alloc(arrays->len * sizeof *texts);
  for (size_t i = 0; i < arrays->len; i++) {
    const GArray *tokens = arrays->pdata[i];
    g_autoptr(GString) text = tokens_join(token_at(tokens, 0), tokens->len);
    texts[i] = text_as_result(text);
  }
  return texts;
}

NevercStatus token_text_check_size(NevercText text) {
  if (text.Size <= (size_t)MAX_TEXT_MIB << 20)
    return OK;
  return fail(NEVERC_STATUS_INVALID_ARGUMENT, "the text is longer than %d MiB", MAX_TEXT_MIB);
}

static NevercStatus lex(NevercText text, GArray *tokens) {
  TRY(require_unit());
  TRY(token_text_check_size(text));
  engine_lex_text(text.Data, text.Size, 0, 0, tokens);
  return OK;
}

NevercStatus prep_tokenize([[maybe_unused]] scope_ref frame, NevercText text, token_list *tokens) {
  g_autoptr(GArray) lexed = token_array_new();
  TRY(lex(text, lexed));
  tokens_list(lexed, tokens);
  return OK;
}

NevercStatus prep_split_arguments([[maybe_unused]] scope_ref frame, NevercText text,
                                  argument_text_list *parts) {
  g_autoptr(GArray) tokens = token_array_new();
  TRY(lex(text, tokens));
  g_autoptr(GPtrArray) split = token_arrays_new();
  tokens_split(tokens, split);
  *parts = (argument_text_list){.items = token_arrays_text(split), .count = split->len};
  return OK;
}

static bool are_narrow_strings(const GArray *tokens) {
  for (size_t i = 0; i < tokens->len; i++) {
    token_kind kind = token_at(tokens, i)->kind;
    if (kind != TOKEN_string_literal && kind != TOKEN_utf8_string_literal)
      return false;
  }
  return tokens->len > 0;
}

NevercStatus prep_get_string_value([[maybe_unused]] scope_ref frame, NevercText text,
                                   NevercBytes *value) {
  g_autoptr(GArray) tokens = token_array_new();
  TRY(lex(text, tokens));
  g_autoptr(GString) bytes = g_string_new("");
  if (are_narrow_strings(tokens) && engine_evaluate_strings(tokens, bytes))
    *value = bytes_as_result(bytes);
  return OK;
}

NevercStatus prep_make_string_literal([[maybe_unused]] scope_ref scope, NevercText value,
                                      const char **literal) {
  g_autoptr(GString) text = g_string_new("\"");
  for (size_t i = 0; i < value.Size; i++) {
    char byte = value.Data[i];
    // Two question marks could start a trigraph.
    if (byte == '"' || byte == '\\' || (byte == '?' && i > 0 && value.Data[i - 1] == '?'))
      g_string_append_c(text, '\\');
    if (g_ascii_isprint(byte))
      g_string_append_c(text, byte);
    else
      g_string_append_printf(text, "\\%03o", (guchar)byte);
  }
  *literal = result_string(g_string_append_c(text, '"')->str);
  return OK;
}

bool prep_is_identifier(const char *text, size_t length) {
  for (size_t i = 0; i < length; i++)
    if (!g_ascii_isalnum(text[i]) && text[i] != '_' && text[i] != '$' && (guchar)text[i] < 0x80)
      return false;
  return length > 0 && !g_ascii_isdigit(text[0]);
}

NevercStatus prep_check_identifier(const char *name) {
  return prep_is_identifier(name, strlen(name))
             ? OK
             : bad_argument("name", "an identifier", "'%s'", name);
}
