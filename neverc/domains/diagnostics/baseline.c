#include "domains/diagnostics/baseline.h"

#include "domains/diagnostics/findings.h"
#include "domains/diagnostics/fingerprints.h"
#include "domains/diagnostics/sarif_reader.h"
#include "domains/diagnostics/source_root.h"
#include "job/job.h"

// Findings that look the same, in one file.
struct key {
  const char *path; // Interned.
  uint64_t identity;
};

// Arrays by struct key: of struct surroundings, and for reports without fingerprints of lines.
static GHashTable *known, *known_by_line;

static guint key_hash(const void *key) {
  return g_direct_hash(((const struct key *)key)->path) ^ ((const struct key *)key)->identity;
}

static gboolean keys_equal(const void *left, const void *right) {
  return memcmp(left, right, sizeof(struct key)) == 0;
}

static void remember(GHashTable *table, struct key key, const void *item, size_t size) {
  GArray *items = g_hash_table_lookup(table, &key);
  if (!items)
    g_hash_table_insert(table, g_memdup2(&key, sizeof key),
                        items = g_array_new(false, false, size));
  g_array_append_vals(items, item, 1);
}

// The plugin counts but not its code, since a code may have become a named rule.
static uint64_t identity_by_line(const char *rule, const char *message, unsigned column) {
  g_autofree char *text = g_strdup_printf("%.*s\n%s", (int)strcspn(rule, ":"), rule, message);
  return hash_number(fingerprint_hash_message(HASH_START, text), column);
}

// A report holds for any checkout. But where the root is only a guess, the compiler may be running
// in another folder of the same one.
static const char *root_for(const char *stored) {
  bool is_related = stored && (g_str_has_prefix(source_root(), stored) ||
                               g_str_has_prefix(stored, source_root()));
  return is_related && source_root_is_guessed() ? stored : source_root();
}

static const char *read_result(const json *result, const char *stored_root) {
  const json *location = engine_json_item(engine_json_member(result, "locations"), 0);
  const json *place = engine_json_member(location, "physicalLocation");
  struct key key = {
      .path = sarif_path(engine_json_member(place, "artifactLocation"), root_for(stored_root))};
  const char *identity = sarif_string(result, "partialFingerprints", SARIF_FINGERPRINT);
  if (identity) {
    struct surroundings where;
    g_autofree char *digits = g_strndup(identity, strcspn(identity, ":"));
    if (!g_ascii_string_to_unsigned(digits, 16, 0, UINT64_MAX, &key.identity, NULL) ||
        !surroundings_parse(sarif_string(location, "properties", "surroundings") ?: "", &where))
      return "a result has a damaged fingerprint";
    remember(known, key, &where, sizeof where);
    return NULL;
  }
  uint32_t line = MAX(engine_json_integer(sarif_member(place, "region", "startLine")), 0);
  key.identity =
      identity_by_line(engine_json_string(engine_json_member(result, "ruleId"), NULL) ?: "",
                       sarif_string(result, "message", "text") ?: "",
                       MAX(engine_json_integer(sarif_member(place, "region", "startColumn")), 0));
  remember(known_by_line, key, &line, sizeof line);
  return NULL;
}

// An item of either table starts with the number that tells it from the others.
static int compare_items(const void *left, const void *right) {
  uint32_t a = *(const uint32_t *)left;
  uint32_t b = *(const uint32_t *)right;
  return (a > b) - (a < b);
}

// Each unit that includes a header reports its findings again.
static void sort_without_repeats(void *, void *array, void *) {
  GArray *items = array;
  g_array_sort(items, compare_items);
  size_t size = g_array_get_element_size(items);
  guint kept = 1;
  for (guint i = 1; i < items->len; i++)
    if (compare_items(items->data + (i * size), items->data + ((kept - 1) * size)) != 0)
      memmove(items->data + (kept++ * size), items->data + (i * size), size);
  g_array_set_size(items, kept);
}

bool baseline_load(const char *path) {
  known = known ?: g_hash_table_new(key_hash, keys_equal);
  known_by_line = known_by_line ?: g_hash_table_new(key_hash, keys_equal);
  if (!sarif_read(path, "a baseline", read_result, NULL))
    return false;
  g_hash_table_foreach(known, sort_without_repeats, NULL);
  g_hash_table_foreach(known_by_line, sort_without_repeats, NULL);
  return true;
}

bool baseline_is_loaded(void) {
  return known != NULL;
}

// How much of two lines' surroundings must agree, from the best evidence to none.
static const struct likeness {
  unsigned before, after;
  bool occurrence;
} LIKENESSES[] = {{3, 3, true},  {3, 3, false}, {2, 2, false}, {1, 1, false},
                  {3, 0, false}, {0, 3, false}, {2, 0, false}, {0, 2, false},
                  {1, 0, false}, {0, 1, false}, {0, 0, true},  {0, 0, false}};

static void *hash_likeness(struct surroundings where, const struct likeness *likeness) {
  uint64_t hash = hash_number(HASH_START, likeness->occurrence ? where.occurrence : 0);
  for (unsigned i = 0; i < likeness->before; i++)
    hash = hash_number(hash, where.before[i]);
  for (unsigned i = 0; i < likeness->after; i++)
    hash = hash_number(hash, where.after[i]);
  return GSIZE_TO_POINTER(hash);
}

// Gives each known finding to one of the twin lines, the most alike first. The text alone decides,
// so the answer does not depend on the findings that are still to come. Returns a flag per twin.
static bool *assign(const GArray *entries, struct source_text *file, const GArray *twins) {
  bool *is_known = g_new0(bool, twins->len);
  g_autofree bool *is_placed = g_new0(bool, entries->len);
  // Free twins that look alike form a list. Its links are indexes from 1.
  g_autofree guint *next = g_new(guint, twins->len);
  for (const struct likeness *each = LIKENESSES; each < LIKENESSES + G_N_ELEMENTS(LIKENESSES);
       each++) {
    g_autoptr(GHashTable) first = g_hash_table_new(NULL, NULL);
    for (guint i = twins->len; i-- > 0;) {
      if (is_known[i])
        continue;
      void *hash = hash_likeness(line_surroundings(file, g_array_index(twins, unsigned, i)), each);
      next[i] = GPOINTER_TO_UINT(g_hash_table_lookup(first, hash));
      g_hash_table_insert(first, hash, GUINT_TO_POINTER(i + 1));
    }
    for (guint i = 0; i < entries->len; i++) {
      void *hash = hash_likeness(g_array_index(entries, struct surroundings, i), each);
      guint twin = is_placed[i] ? 0 : GPOINTER_TO_UINT(g_hash_table_lookup(first, hash));
      if (!twin)
        continue;
      is_placed[i] = is_known[twin - 1] = true;
      g_hash_table_insert(first, hash, GUINT_TO_POINTER(next[twin - 1]));
    }
  }
  return is_known;
}

// What has been worked out for each array of the baseline in this file.
static GHashTable *answers_of(struct source_text *file) {
  GHashTable *answers = g_datalist_get_data(&file->indexes, "baseline");
  if (!answers)
    g_datalist_set_data_full(&file->indexes, "baseline",
                             answers = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                             (GDestroyNotify)g_hash_table_unref);
  return answers;
}

static bool has_fingerprint(const char *path, struct source_point point, struct fingerprint print) {
  GArray *entries = g_hash_table_lookup(known, &(struct key){path, print.identity});
  if (!entries || !point.file)
    return entries != NULL;
  bool *is_known = g_hash_table_lookup(answers_of(point.file), entries);
  if (!is_known)
    g_hash_table_insert(answers_of(point.file), entries,
                        is_known = assign(entries, point.file, line_twins(point.file, point.line)));
  return is_known[print.surroundings.occurrence];
}

// How many lines have the caret's word in the caret's column.
static guint count_lookalikes(struct source_point point) {
  const struct source_text *file = point.file;
  size_t column = point.offset - source_text_line_start(file, point.line);
  const char *word = file->text + point.offset;
  size_t length = MAX(strspn(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"), 1);
  guint count = 0;
  for (unsigned line = 0; line < file->line_starts->len; line++) {
    size_t start = source_text_line_start(file, line) + column;
    count += start + length <= source_text_line_start(file, line + 1) &&
             memcmp(file->text + start, word, length) == 0;
  }
  return count;
}

// Without fingerprints a finding is known at its old line, or at another if nothing else in the
// file could be taken for it.
static bool has_line(struct span span, struct source_point point, uint64_t identity) {
  GArray *lines = g_hash_table_lookup(known_by_line, &(struct key){span.path, identity});
  if (!lines || g_array_binary_search(lines, &span.line, compare_items, NULL))
    return lines != NULL;
  if (!point.file)
    return false;
  guint *count = g_hash_table_lookup(answers_of(point.file), lines);
  if (!count)
    g_hash_table_insert(answers_of(point.file), lines,
                        count = g_memdup2(&(guint){count_lookalikes(point)}, sizeof *count));
  return *count <= lines->len;
}

bool baseline_has(const diagnostic *report) {
  if (!known)
    return false;
  g_autofree char *rule = finding_rule_of(report);
  struct span span = finding_span_of(&report->place);
  struct source_point point = source_point_of(&report->place);
  bool has = has_fingerprint(finding_home(span, job_current()).path, point,
                             fingerprint_of(point, rule, report->message)) ||
             has_line(span, point, identity_by_line(rule, report->message, span.column));
  if (has)
    fingerprint_count(point, rule, report->message);
  return has;
}
