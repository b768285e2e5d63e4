#include "domains/diagnostics/line_filter.h"

#include "domains/diagnostics/findings.h"
#include "domains/diagnostics/sarif_reader.h"
#include "domains/diagnostics/source_root.h"
#include "host/diagnostics.h"
#include "host/receipt.h"

struct lines {
  int64_t first, last;
};

// Arrays of struct lines, by interned path.
static GHashTable *filter;

static const char *read_entry(const json *entry) {
  const char *name = engine_json_string(engine_json_member(entry, "name"), NULL);
  if (!name)
    return "an entry has no name";
  g_autofree char *absolute = g_canonicalize_filename(name, source_root());
  const char *path = source_real_path(absolute);
  GArray *ranges = g_hash_table_lookup(filter, path);
  if (!ranges)
    g_hash_table_insert(filter, (void *)path,
                        ranges = g_array_new(false, false, sizeof(struct lines)));
  const json *listed = engine_json_member(entry, "lines");
  if (!listed)
    g_array_append_vals(ranges, &(struct lines){0, INT64_MAX}, 1);
  const json *pair = NULL;
  EACH_ITEM (pair, listed) {
    struct lines range = {engine_json_integer(engine_json_item(pair, 0)),
                          engine_json_integer(engine_json_item(pair, 1))};
    if (range.first < 1 || range.last < range.first)
      return "a range is not a first and a last line";
    g_array_append_val(ranges, range);
  }
  return NULL;
}

bool line_filter_load(const char *path) {
  filter = filter ?: g_hash_table_new(NULL, NULL);
  return json_read_list(path, "a line filter", read_entry);
}

bool line_filter_is_loaded(void) {
  return filter != NULL;
}

bool line_filter_passes(const diagnostic *report) {
  struct span span = filter ? finding_span_of(&report->place) : (struct span){};
  if (!span.path)
    return true;
  receipt_note("lines", "%s", span.path);
  const GArray *ranges = g_hash_table_lookup(filter, span.path);
  for (guint i = 0; ranges && i < ranges->len; i++) {
    struct lines range = g_array_index(ranges, struct lines, i);
    if (range.first <= MAX(span.line, span.end_line) && span.line <= range.last)
      return true;
  }
  return false;
}
