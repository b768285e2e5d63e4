#include "domains/diagnostics/nolint.h"

#include "domains/diagnostics/findings.h"
#include "domains/diagnostics/source_text.h"
#include "domains/diagnostics/tags.h"
#include "host/diagnostics.h"

typedef enum { SAME_LINE, NEXT_LINE, BEGIN, END, KIND_COUNT } directive_kind;
static const char *const WORDS[] = {"NOLINT", "NOLINTNEXTLINE", "NOLINTBEGIN", "NOLINTEND"};

struct directive {
  directive_kind kind;
  size_t offset;
  // What stands in its parentheses, without blanks. Null if it has none, and so covers every tag.
  char *globs;
  // Of a NOLINTBEGIN: the offset of its NOLINTEND, and the block that it lies in.
  size_t end;
  const struct directive *outer;
};

struct directives {
  GPtrArray *all;
  // Lists of the directives that cover one line, by that line.
  GHashTable *by_line;
  // Each NOLINTBEGIN, in order.
  GPtrArray *blocks;
  // Those that lack their other half, until they have been reported.
  GPtrArray *unmatched;
};

static void directive_free(void *self) {
  g_free(((struct directive *)self)->globs);
  g_free(self);
}

static void directives_free(void *data) {
  struct directives *self = data;
  g_ptr_array_unref(self->all);
  g_hash_table_unref(self->by_line);
  g_ptr_array_unref(self->blocks);
  g_ptr_array_unref(self->unmatched);
  g_free(self);
}

// Moves `*at` past the parentheses, if they open there and close on the same line.
static char *read_globs(const char **at, const char *end) {
  if (*at == end || **at != '(')
    return NULL;
  g_autoptr(GString) globs = g_string_new("");
  for (const char *c = *at + 1; c < end && *c != '\n'; c++) {
    if (*c == ')') {
      *at = c + 1;
      return g_strdup(globs->str);
    }
    if (!g_ascii_isspace(*c))
      g_string_append_c(globs, *c);
  }
  return NULL;
}

// As clang-tidy does, this takes the words wherever they stand, in a comment or not.
static GPtrArray *read_directives(const struct source_text *file) {
  GPtrArray *all = g_ptr_array_new_with_free_func(directive_free);
  const char *end = file->text + file->size;
  for (const char *at = file->text, *word; (word = memmem(at, end - at, "NOLINT", 6));) {
    for (at = word; at < end && g_ascii_isalpha(*at);)
      at++;
    g_autofree char *spelling = g_strndup(word, at - word);
    struct directive found = {.offset = word - file->text};
    while (found.kind < KIND_COUNT && !g_str_equal(spelling, WORDS[found.kind]))
      found.kind++;
    if (found.kind == KIND_COUNT)
      continue;
    found.globs = read_globs(&at, end);
    g_ptr_array_add(all, g_memdup2(&found, sizeof found));
  }
  return all;
}

// A NOLINTEND closes the innermost open block, if both have the same globs.
static void pair_blocks(struct directives *self) {
  struct directive *open = NULL;
  for (guint i = 0; i < self->all->len; i++) {
    struct directive *each = self->all->pdata[i];
    if (each->kind == BEGIN) {
      each->outer = open;
      g_ptr_array_add(self->blocks, open = each);
    } else if (each->kind == END && open && g_strcmp0(open->globs, each->globs) == 0) {
      open->end = each->offset;
      open = (struct directive *)open->outer;
    } else if (each->kind == END) {
      g_ptr_array_add(self->unmatched, each);
    }
  }
  for (const struct directive *each = open; each; each = each->outer)
    g_ptr_array_insert(self->unmatched, 0, (void *)each);
}

static struct directives *directives_of(struct source_text *file) {
  struct directives *self = g_datalist_get_data(&file->indexes, "nolint");
  if (self)
    return self;
  self = g_new(struct directives, 1);
  *self = (struct directives){read_directives(file),
                              g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_slist_free),
                              g_ptr_array_new(), g_ptr_array_new()};
  pair_blocks(self);
  for (guint i = 0; i < self->all->len; i++) {
    struct directive *each = self->all->pdata[i];
    if (each->kind > NEXT_LINE)
      continue;
    void *line =
        GUINT_TO_POINTER(source_text_line_at(file, each->offset) + (each->kind == NEXT_LINE));
    GSList *others = NULL;
    g_hash_table_steal_extended(self->by_line, line, NULL, (void **)&others);
    g_hash_table_insert(self->by_line, line, g_slist_prepend(others, each));
  }
  g_datalist_set_data_full(&file->indexes, "nolint", self, directives_free);
  return self;
}

static bool names(const struct directive *self, const char *tag) {
  if (!self->globs)
    return true;
  g_auto(GStrv) globs = g_strsplit(self->globs, ",", -1);
  // `*` is clang-tidy's only wildcard, and no tag has a `?`.
  for (char **glob = globs; *glob; glob++)
    if (tag_selects(*glob, tag) || (!strchr(*glob, '?') && g_pattern_match_simple(*glob, tag)))
      return true;
  return false;
}

// Blocks nest, so all that hold the offset are around the last one that begins before it.
static bool block_covers(const GPtrArray *blocks, size_t offset, const char *tag) {
  guint before = 0;
  for (guint high = blocks->len; before < high;) {
    guint middle = before + ((high - before) / 2);
    if (((const struct directive *)blocks->pdata[middle])->offset < offset)
      before = middle + 1;
    else
      high = middle;
  }
  for (const struct directive *each = before ? blocks->pdata[before - 1] : NULL; each;
       each = each->outer)
    if (offset < each->end && names(each, tag))
      return true;
  return false;
}

// Those of other tools are not neverc's business, so only ones that name this tag are reported.
static void report_unmatched(const struct source_text *file, GPtrArray *unmatched,
                             const char *tag) {
  for (guint i = 0; i < unmatched->len;) {
    if (!names(unmatched->pdata[i], tag)) {
      i++;
      continue;
    }
    const struct directive *each = g_ptr_array_remove_index(unmatched, i);
    unsigned line = source_text_line_at(file, each->offset);
    source_place place = {.file = file->path ?: "<stdin>",
                          .line = line + 1,
                          .column = each->offset - source_text_line_start(file, line) + 1};
    report_diagnostic(SEVERITY_WARNING, NULL, 0,
                      each->kind == BEGIN ? "'NOLINTBEGIN' has no matching 'NOLINTEND' after it"
                                          : "'NOLINTEND' has no matching 'NOLINTBEGIN' before it",
                      &place, NULL);
  }
}

static bool covers(struct source_point point, const char *tag) {
  if (!point.file)
    return false;
  const struct directives *all = directives_of(point.file);
  for (const GSList *each = g_hash_table_lookup(all->by_line, GUINT_TO_POINTER(point.line)); each;
       each = each->next)
    if (names(each->data, tag))
      return true;
  if (block_covers(all->blocks, point.offset, tag))
    return true;
  report_unmatched(point.file, all->unmatched, tag);
  return false;
}

bool nolint_covers(const source_place *place, const char *tag) {
  raw_location caret = place_location(place);
  if (!caret)
    return covers(source_point_of(place), tag);
  for (raw_location at = caret; at; at = engine_source_immediate_expansion(at)) {
    source_place spelling = {.location = engine_source_related(at, SOURCE_SPELLING)};
    if (covers(source_point_of(&spelling), tag))
      return true;
  }
  return false;
}
