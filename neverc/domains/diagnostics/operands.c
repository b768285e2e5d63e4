#include "domains/diagnostics/operands.h"

#include "domains/ast/kinds.h"
#include "domains/ast/ranges.h"
#include "domains/ast/values.h"
#include "domains/diagnostics/reuses.h"
#include "domains/source/location.h"

static size_t last_read_of(const ast_node *node) {
  size_t as_written = source_last_read(engine_source_exact_characters(node_range(node)));
  size_t stripped =
      source_last_read(engine_source_exact_characters(node_range(node_part(node, AST_STRIPPED))));
  return MAX(as_written, stripped);
}

// Whether the plugin has read the node, and has not read both its operands since. In that case
// `a + b * 2` was put together from `a` and `b`.
static bool is_read_whole(const borrowed *self) {
  size_t read = source_last_read(self->source);
  const ast_node *node = self->piece ? self->piece->node : NULL;
  if (!read || !node || !node_is(node, NODE_BinaryOperator))
    return read > 0;
  return last_read_of(node_part(node, AST_LEFT)) < read ||
         last_read_of(node_part(node, AST_RIGHT)) < read;
}

static GArray *read_candidates(raw_range replaced) {
  GArray *all = borrowed_within(replaced);
  g_autoptr(GArray) recent = borrowed_recently();
  g_array_append_vals(all, recent->data, recent->len);
  for (guint i = all->len; i-- > 0;)
    if (!is_read_whole(&g_array_index(all, borrowed, i)))
      g_array_remove_index_fast(all, i);
  return all;
}

// Writing `-` or `/` and then the operand `-x` or `*p` has made other tokens.
static void separate_operators(GString *text, const borrowed *operand, raw_range replaced) {
  const char *code = characters_of_file(operand->source);
  if (!piece_is_expression(operand->piece) || !strchr("+-*", *code))
    return;
  g_autofree char *joined =
      g_strdup_printf("%c%.*s", *code == '*' ? '/' : *code,
                      (int)(operand->source.end - operand->source.begin), code);
  g_autofree char *apart = g_strdup_printf("%c %s", *joined, joined + 1);
  if (!g_strstr_len(characters_of_file(replaced), replaced.end - replaced.begin, joined))
    g_string_replace(text, joined, apart, 0);
}

static bool is_expression_statement(const code_piece *piece) {
  return piece->outer && piece->outer->node == piece->node;
}

// The new text of one operand. It may take in the token after it, by raising `end`.
static GString *fit_operand(const snippet *code, const borrowed *operand, size_t *end) {
  GString *text = g_string_new_len(characters_of_file(operand->source),
                                   operand->source.end - operand->source.begin);
  const code_piece *piece = operand->piece;
  if (!piece || piece->role == CODE_OTHER)
    return text;
  // A plugin need not know which statements' texts have their `;`.
  if (piece->role == CODE_STATEMENT && snippet_kind(code, operand->end) == TOKEN_semi &&
      code->tokens[operand->end].offset == *end)
    ++*end;
  else if (is_expression_statement(piece) && snippet_ends_without_semicolon(code, operand->end))
    g_string_append_c(text, ';');
  binding need = snippet_need(code, operand->first, operand->end);
  if (piece->role != CODE_STATEMENT || need >= BINDS_BODY)
    text_enclose(text, need);
  return text;
}

void operands_fit(GString *text, raw_range replaced) {
  g_autoptr(GArray) candidates = read_candidates(replaced);
  if (candidates->len == 0)
    return;
  for (guint i = 0; i < candidates->len; i++)
    separate_operators(text, &g_array_index(candidates, borrowed, i), replaced);
  g_autoptr(GString) given = g_string_new_len(text->str, (gssize)text->len);
  g_auto(snippet) code = snippet_scan(given->str, given->len);
  g_autoptr(GArray) found = borrowed_find(&code, candidates);
  size_t done = 0;
  g_string_truncate(text, 0);
  for (guint i = 0; i < found->len; i++) {
    const borrowed *each = &g_array_index(found, borrowed, i);
    size_t begin = code.tokens[each->first].offset;
    if (begin < done)
      continue;
    g_string_append_len(text, given->str + done, (gssize)(begin - done));
    done = begin + (each->source.end - each->source.begin);
    g_autoptr(GString) fitted = fit_operand(&code, each, &done);
    g_string_append_len(text, fitted->str, (gssize)fitted->len);
  }
  g_string_append_len(text, given->str + done, (gssize)(given->len - done));
}
