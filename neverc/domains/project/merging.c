#include "domains/project/merging.h"

#include "domains/diagnostics/sarif_reader.h"
#include "domains/diagnostics/shapes.h"
#include "domains/diagnostics/units.h"
#include "domains/project/fact_files.h"
#include "domains/project/folders.h"
#include "domains/project/hooks.h"
#include "host/diagnostics.h"

static const char MALFORMED[] = "a fact is malformed";

// No order here depends on an address, or on which unit came first.
static GTree *facts;

static NevercText bytes_of(const NevercVariant *value) {
  switch (value->Kind) {
  case NEVERC_VARIANT_BOOL: return (NevercText){(const char *)&value->Bool, sizeof value->Bool};
  case NEVERC_VARIANT_REAL: return (NevercText){(const char *)&value->Real, sizeof value->Real};
  case NEVERC_VARIANT_TEXT: return value->Text;
  case NEVERC_VARIANT_INTEGER:
    return (NevercText){(const char *)value->Integer.Words,
                        value->Integer.Count * sizeof(uint64_t)};
  default: return (NevercText){"", 0};
  }
}

static int compare_numbers(size_t a, size_t b) {
  return (a > b) - (a < b);
}

static int compare_values(const NevercVariant *left, const NevercVariant *right) {
  NevercText a = bytes_of(left);
  NevercText b = bytes_of(right);
  return compare_numbers(left->Kind, right->Kind)
             ?: memcmp(a.Data, b.Data, MIN(a.Size, b.Size)) ?: compare_numbers(a.Size, b.Size);
}

static int compare_places(const fact_place *a, const fact_place *b) {
  if (a->file != b->file)
    return g_strcmp0(a->file ? a->file->name : NULL, b->file ? b->file->name : NULL);
  return compare_numbers(a->line, b->line) ?: compare_numbers(a->column, b->column);
}

static int compare_facts(const void *left, const void *right) {
  const struct project_fact *a = left;
  const struct project_fact *b = right;
  int order = compare_places(&a->at, &b->at) ?: strcmp(a->symbol, b->symbol);
  order = order ?: strcmp(a->kind, b->kind) ?: compare_numbers(a->owner->index, b->owner->index);
  return order ?: compare_values(&a->value, &b->value);
}

// One without controls comes first.
static int compare_controls(const struct pragma_mapping *a, const struct pragma_mapping *b) {
  int order = 0;
  for (; a && b && !order; a = a->earlier, b = b->earlier)
    order = strcmp(a->name, b->name) ?: compare_numbers(b->level, a->level);
  return order ?: compare_numbers(a != NULL, b != NULL);
}

static bool have_same_edits(const GArray *left, const GArray *right) {
  bool same = left && right && left->len == right->len;
  for (guint i = 0; same && i < left->len; i++) {
    const fact_edit *a = &g_array_index(left, fact_edit, i);
    const fact_edit *b = &g_array_index(right, fact_edit, i);
    same = a->file == b->file && a->offset == b->offset && a->length == b->length &&
           g_string_equal(a->text, b->text);
  }
  return same;
}

static void clear_edit(void *data) {
  fact_edit *self = data;
  g_string_free(self->text, true);
  if (self->shape)
    g_free((void *)self->shape->reuses);
  g_free((void *)self->shape);
}

static void clear_fact(struct project_fact *self) {
  g_free((void *)self->value.Text.Data);
  g_free((void *)self->value.Integer.Words);
  g_clear_pointer(&self->edits, g_array_unref);
  while (self->at.controls) {
    g_autofree const struct pragma_mapping *first = self->at.controls;
    self->at.controls = first->earlier;
  }
}

// Units may see one header differently. Only a fix on which they all agree is kept.
static void keep(struct project_fact *self) {
  facts = facts ?: g_tree_new(compare_facts);
  struct project_fact *twin = g_tree_lookup(facts, self);
  if (!twin) {
    struct project_fact *kept = g_memdup2(self, sizeof *self);
    g_tree_insert(facts, kept, kept);
    *self = (struct project_fact){};
    return;
  }
  if (!have_same_edits(twin->edits, self->edits))
    g_clear_pointer(&twin->edits, g_array_unref);
  if (strcmp(self->name, twin->name) < 0)
    twin->name = self->name;
  twin->at.before = MIN(twin->at.before, self->at.before);
  twin->at.after = MIN(twin->at.after, self->at.after);
  if (compare_controls(self->at.controls, twin->at.controls) < 0) {
    const struct pragma_mapping *beaten = twin->at.controls;
    twin->at.controls = self->at.controls;
    self->at.controls = beaten;
  }
}

static uint32_t number_of(const json *object, const char *key) {
  int64_t number = engine_json_integer(engine_json_member(object, key));
  return CLAMP(number, 0, INT32_MAX);
}

static project_file *file_of(const json *object, const GPtrArray *files) {
  uint64_t number = engine_json_integer(engine_json_member(object, "file"));
  return number < files->len ? files->pdata[number] : NULL;
}

// NULL if it is malformed.
static const char *read_symbol(const json *object, const GPtrArray *files) {
  const char *key = facts_read_string(engine_json_member(object, "key"));
  if (!key || !engine_json_member(object, "file"))
    return key;
  const project_file *file = file_of(object, files);
  g_autofree char *id = file ? g_strconcat(file->name, ":", key, NULL) : NULL;
  return g_intern_string(id);
}

static NevercInteger read_integer(const json *list) {
  g_autoptr(GArray) words = g_array_new(false, false, sizeof(int64_t));
  const json *word = NULL;
  EACH_ITEM (word, list)
    g_array_append_vals(words, &(int64_t){engine_json_integer(word)}, 1);
  size_t count = 0;
  const uint64_t *all = g_array_steal(words, &count);
  return (NevercInteger){all, count};
}

static NevercVariant read_value(const json *line, const GPtrArray *files) {
  const json *flag = engine_json_member(line, "flag");
  if (flag)
    return (NevercVariant){NEVERC_VARIANT_BOOL, .Bool = engine_json_is_true(flag)};
  const json *words = engine_json_member(line, "integer");
  if (engine_json_item(words, 0))
    return (NevercVariant){NEVERC_VARIANT_INTEGER, .Integer = read_integer(words)};
  const char *real = engine_json_string(engine_json_member(line, "real"), NULL);
  if (real)
    return (NevercVariant){NEVERC_VARIANT_REAL, .Real = g_ascii_strtod(real, NULL)};
  const char *other = read_symbol(engine_json_member(line, "other"), files);
  GString *text = other ? g_string_new(other) : facts_read_text(engine_json_member(line, "text"));
  if (!text)
    return (NevercVariant){};
  size_t size = text->len;
  return (NevercVariant){NEVERC_VARIANT_TEXT, .Text = {g_string_free(text, false), size}};
}

static bool read_place(const json *object, const GPtrArray *files, fact_place *place) {
  *place = (fact_place){file_of(object, files),      number_of(object, "line"),
                        number_of(object, "column"), number_of(object, "before"),
                        number_of(object, "after"),  NULL};
  const struct pragma_mapping **last = &place->controls;
  const json *control = NULL;
  EACH_ITEM (control, engine_json_member(object, "controls")) {
    struct pragma_mapping *added = g_new0(struct pragma_mapping, 1);
    added->name = facts_read_string(engine_json_member(control, "tag")) ?: "";
    added->level = MIN(number_of(control, "level"), (uint32_t)SEVERITY_FATAL);
    *last = added;
    last = &added->earlier;
  }
  return !object || place->file;
}

static bool read_edits(const json *list, const GPtrArray *files, struct project_fact *self) {
  const json *item = NULL;
  EACH_ITEM (item, list) {
    fact_edit edit = {file_of(item, files), number_of(item, "byteOffset"),
                      number_of(item, "byteLength"), NULL, NULL};
    if (!edit.file || !(edit.text = facts_read_text(engine_json_member(item, "text"))))
      return false;
    edit.shape = shape_read(engine_json_member(item, "properties"), edit.text->len);
    self->edits = self->edits ?: g_array_new(false, false, sizeof edit);
    g_array_set_clear_func(self->edits, clear_edit);
    g_array_append_val(self->edits, edit);
  }
  return true;
}

static const char *read_fact(const json *line, const GPtrArray *files) {
  const json *symbol = engine_json_member(line, "symbol");
  const char *id = facts_read_string(engine_json_member(line, "plugin"));
  struct project_fact self = {.owner = id ? plugin_find(id) : NULL,
                              .kind = facts_read_string(engine_json_member(line, "kind")),
                              .symbol = read_symbol(symbol, files),
                              .name = facts_read_string(engine_json_member(symbol, "name"))
                                          ?: facts_read_string(engine_json_member(symbol, "key")),
                              .value = read_value(line, files)};
  bool is_valid = id && files->len && self.kind && self.symbol &&
                  read_place(engine_json_member(line, "at"), files, &self.at) &&
                  read_edits(engine_json_member(line, "fix"), files, &self);
  if (is_valid && self.owner)
    keep(&self);
  clear_fact(&self);
  return is_valid ? NULL : MALFORMED;
}

// `files` are those of the latest unit, to which its facts refer by number.
static const char *read_line(void *files, const json *line) {
  if (!engine_json_member(line, "files"))
    return read_fact(line, files);
  const char *root = NULL;
  g_ptr_array_set_size(files, 0);
  const char *problem = project_files_read(line, files, &root)
                            ?: project_check_plugins(engine_json_member(line, "plugins"));
  if (!problem)
    units_read(engine_json_member(line, "units"), root);
  return problem;
}

bool merging_add_lines(const GString *lines) {
  g_autoptr(GPtrArray) files = g_ptr_array_new();
  const char *problem = facts_read_lines((NevercText){lines->str, lines->len}, read_line, files);
  return !problem || report_error("the whole project is not checked: %s", problem);
}

static bool add_file(const char *path) {
  g_autoptr(GPtrArray) files = g_ptr_array_new();
  return fact_file_read(path, read_line, files);
}

bool merging_add_path(const char *path) {
  if (!g_file_test(path, G_FILE_TEST_IS_DIR))
    return add_file(path);
  FTS *walk = folder_walk(path);
  size_t count = 0;
  bool is_read = true;
  for (const FTSENT *each; is_read && (each = folder_next_file(walk));) {
    if (each->fts_info == FTS_DNR) {
      is_read = report_error("cannot take facts from '%s': %s", each->fts_path,
                             g_strerror(each->fts_errno));
    } else if (g_str_has_suffix(each->fts_name, FACTS_SUFFIX)) {
      is_read = add_file(each->fts_path);
      count++;
    }
  }
  fts_close(walk);
  return is_read &&
         (count || report_error("'%s' holds no facts; build with --write-facts first", path));
}

static char *index_key(const plugin *owner, const char *kind, const char *symbol) {
  return g_strdup_printf("%zu %p %p", owner->index, (const void *)g_intern_string(kind),
                         (const void *)g_intern_string(symbol));
}

static void index_under(GHashTable *index, struct project_fact *self, const char *symbol) {
  g_autofree char *key = index_key(self->owner, self->kind, symbol);
  GPtrArray *list = g_hash_table_lookup(index, key);
  if (!list)
    g_hash_table_insert(index, g_steal_pointer(&key), list = g_ptr_array_new());
  g_ptr_array_add(list, self);
}

static gboolean index_fact(void *self, void *, void *index) {
  index_under(index, self, NULL);
  index_under(index, self, ((struct project_fact *)self)->symbol);
  return false;
}

const GPtrArray *merging_find(const plugin *owner, const char *kind, const char *symbol) {
  static GHashTable *index;
  if (!index) {
    index = g_hash_table_new(g_str_hash, g_str_equal);
    if (facts)
      g_tree_foreach(facts, index_fact, index);
  }
  g_autofree char *key = index_key(owner, kind, symbol);
  return g_hash_table_lookup(index, key);
}
