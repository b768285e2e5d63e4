#include "domains/prep/counted_uses.h"

#include "domains/source/unit.h"
#include "engine/generated_code.h"

// Room for the uses that are written before the next build.
enum { SPARE_KEYS = 64 };

typedef struct opened_file {
  GString *prelude;
  bool has_restarted;
  // How many counted uses came before the count started again.
  unsigned earlier;
} opened_file;

unsigned counted_uses_add(GArray *counted, const logged_use *use) {
  unsigned first_key = engine_counter_value() + use_log_uses()->len + SPARE_KEYS;
  counted_use self = {use, first_key + use->counter + counted->len};
  g_array_append_val(counted, self);
  return self.key;
}

static GString *count_up_to(unsigned key) {
  GString *text = g_string_new("#if 0");
  for (unsigned i = 0; i < key; i++)
    g_string_append(text, " + __COUNTER__");
  return g_string_append(text, "\n#endif\n");
}

// `at` is where the file has the use, or includes it.
static void add_low_key(opened_file *file, raw_location at, const counted_use *each,
                        unsigned index) {
  const logged_start *start = use_log_start(at);
  if (!start || at < start->location)
    return;
  file->earlier = file->has_restarted ? file->earlier : index;
  file->has_restarted = true;
  g_string_append_printf(file->prelude, "#define __neverc_%s_%u __neverc_%s_%u\n", each->use->name,
                         each->use->counter - start->counter + index - file->earlier,
                         each->use->name, each->key);
}

GHashTable *counted_uses_preludes(const GArray *counted) {
  GHashTable *preludes = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, text_free);
  g_autoptr(GHashTable) files = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
  for (unsigned i = 0; i < counted->len; i++) {
    const counted_use *each = &g_array_index(counted, counted_use, i);
    for (raw_location at = engine_source_related(each->use->location, SOURCE_EXPANSION); at;
         at = engine_source_presume(at).included_from) {
      char *path = (char *)engine_source_position_of(at).path ?: "";
      opened_file *file = g_hash_table_lookup(files, path);
      if (!file) {
        bool is_main = engine_source_has(at, SOURCE_IN_MAIN_FILE);
        file = g_new0(opened_file, 1);
        file->prelude = count_up_to(each->key - (is_main ? each->use->counter : 0));
        g_hash_table_insert(files, path, file);
        g_hash_table_insert(preludes, path, file->prelude);
      }
      add_low_key(file, at, each, i);
    }
  }
  return preludes;
}
