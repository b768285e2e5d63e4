#include "domains/diagnostics/reuses.h"

#include "domains/ast/kinds.h"
#include "domains/ast/values.h"
#include "domains/source/location.h"

const char *characters_of_file(raw_range range) {
  source_position at = engine_source_position_of(range.begin);
  return at.text + at.offset;
}

GArray *borrowed_within(raw_range range) {
  GArray *all = g_array_new(false, false, sizeof(borrowed));
  code_pieces inside = code_map_from(range);
  for (const code_piece *piece = inside.items; piece < inside.items + inside.count; piece++) {
    if (piece->end > range.end)
      continue;
    g_array_append_vals(
        all, &(borrowed){.source = {piece->begin, piece->end, false}, .piece = piece}, 1);
    // A member's name is no node, but may be renamed.
    raw_range name =
        node_is(piece->node, NODE_MemberExpr)
            ? engine_source_exact_characters(node_value(piece->node, AST_LOCATION).range)
            : (raw_range){};
    if (name.begin >= range.begin && name.end <= range.end)
      g_array_append_vals(all, &(borrowed){.source = name}, 1);
  }
  return all;
}

GArray *borrowed_recently(void) {
  GArray *all = g_array_new(false, false, sizeof(borrowed));
  const GArray *reads = source_recent_reads();
  for (guint i = 0; i < reads->len; i++) {
    raw_range read = g_array_index(reads, raw_range, i);
    if (read.begin && read.end > read.begin &&
        engine_source_position_of(read.begin).start == engine_source_position_of(read.end).start)
      g_array_append_vals(all, &(borrowed){.source = read, .piece = code_map_exact(read)}, 1);
  }
  return all;
}

static uint32_t length_of(const borrowed *self) {
  return self->source.end - self->source.begin;
}

// Of two with the same text, the one that the plugin has read last is meant.
static int compare_candidates(const void *left, const void *right) {
  const borrowed *a = left;
  const borrowed *b = right;
  if (length_of(a) != length_of(b))
    return length_of(a) < length_of(b) ? 1 : -1;
  size_t a_read = source_last_read(a->source);
  size_t b_read = source_last_read(b->source);
  return (a_read < b_read) - (a_read > b_read);
}

static int compare_places(const void *left, const void *right) {
  return (int)((const borrowed *)left)->first - (int)((const borrowed *)right)->first;
}

// Stands for the word or the character that a text starts with.
static void *lead_of(const char *text) {
  guint hash = (guchar)*text;
  if (g_ascii_isalpha(*text) || *text == '_')
    for (text++; g_ascii_isalnum(*text) || *text == '_'; text++)
      hash = hash * 33 + *text;
  return GUINT_TO_POINTER(hash);
}

typedef struct search {
  const snippet *text;
  size_t size;
  // From a lead to one more than the first token that has it, and from each token to the next.
  GHashTable *leads;
  size_t *next;
  bool *is_taken;
  GArray *found;
} search;

static void try_at(search *self, borrowed candidate, const char *code, size_t first) {
  const text_token *tokens = self->text->tokens;
  size_t stop = (size_t)tokens[first].offset + length_of(&candidate);
  if (self->is_taken[first] || stop > self->size ||
      (candidate.piece && !snippet_starts_code(self->text, first)) ||
      memcmp(self->text->text + tokens[first].offset, code, length_of(&candidate)) != 0)
    return;
  size_t end = first;
  for (; end < self->text->count && tokens[end].offset < stop; end++)
    if (self->is_taken[end] || tokens[end].offset + tokens[end].length > stop)
      return;
  memset(self->is_taken + first, true, end - first);
  candidate.first = first;
  candidate.end = end;
  g_array_append_val(self->found, candidate);
}

GArray *borrowed_find(const snippet *text, GArray *candidates) {
  g_autoptr(GHashTable) leads = g_hash_table_new(NULL, NULL);
  size_t *next = g_new(size_t, text->count);
  bool *is_taken = g_new0(bool, text->count);
  search self = {text, strlen(text->text), leads,
                 next, is_taken,           g_array_new(false, false, sizeof(borrowed))};
  for (size_t i = text->count; i-- > 0;) {
    void *lead = lead_of(text->text + text->tokens[i].offset);
    next[i] = GPOINTER_TO_SIZE(g_hash_table_lookup(leads, lead));
    g_hash_table_insert(leads, lead, GSIZE_TO_POINTER(i + 1));
  }
  g_array_sort(candidates, compare_candidates);
  for (guint i = 0; i < candidates->len; i++) {
    borrowed each = g_array_index(candidates, borrowed, i);
    const char *code = characters_of_file(each.source);
    size_t at = length_of(&each) ? GPOINTER_TO_SIZE(g_hash_table_lookup(leads, lead_of(code))) : 0;
    for (; at; at = next[at - 1])
      try_at(&self, each, code, at - 1);
  }
  g_array_sort(self.found, compare_places);
  g_free(next);
  g_free(is_taken);
  return self.found;
}
