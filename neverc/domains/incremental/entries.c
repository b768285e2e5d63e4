#include "domains/incremental/entries.h"

#include "domains/incremental/keys.h"

#include <stdio.h>
#include <string.h>

// The product, and two lists of paths with bytes.
#define ENTRY_TYPE "(aya(ayay)a(ayay))"
#define LIST_TYPE G_VARIANT_TYPE("a(ayay)")
enum { PRODUCT, OUTPUTS, READ_FILES };

static void add_to_list(GVariantBuilder *list, const char *path, const void *bytes, size_t size) {
  g_variant_builder_add(list, "(^ay@ay)", path,
                        g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, bytes, size, 1));
}

static void add_read_file(void *path, void *contents, void *list) {
  add_to_list(list, path, contents, sizeof(digest));
}

GBytes *entry_make(const struct job *job, GBytes *product, const effects *seen) {
  g_auto(GVariantBuilder) outputs = G_VARIANT_BUILDER_INIT(LIST_TYPE);
  for (size_t i = 0; i < job->planned_outputs->len; i++) {
    if (!(seen->written_outputs >> i & 1))
      continue;
    const struct output *output = job->outputs->pdata[i];
    g_autofree char *contents = NULL;
    size_t size = 0;
    if (!g_file_get_contents(output->staged_path, &contents, &size, NULL))
      return NULL;
    add_to_list(&outputs, output->path, contents, size);
  }
  g_auto(GVariantBuilder) read_files = G_VARIANT_BUILDER_INIT(LIST_TYPE);
  if (seen->read_files)
    g_hash_table_foreach(seen->read_files, add_read_file, &read_files);
  GVariant *fields[] = {[PRODUCT] =
                            g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, product, true),
                        [OUTPUTS] = g_variant_builder_end(&outputs),
                        [READ_FILES] = g_variant_builder_end(&read_files)};
  g_autoptr(GVariant) entry = g_variant_ref_sink(g_variant_new_tuple(fields, G_N_ELEMENTS(fields)));
  return g_variant_get_data_as_bytes(entry);
}

// A cache around this job has to see the file being read.
static bool is_current(const struct job *job, const char *path, GVariant *before) {
  digest now = keys_of_file(path);
  return !job->engine.records_files && g_variant_get_size(before) == sizeof now &&
         memcmp(g_variant_get_data(before), &now, sizeof now) == 0;
}

// As LLVM does, it writes into the file that is there.
static bool restore_output(const struct job *job, const char *path, GVariant *contents) {
  FILE *file = fopen(job_staged_path(&job->engine, path), "we");
  if (!file)
    return false;
  size_t size = g_variant_get_size(contents);
  bool is_written = fwrite(g_variant_get_data(contents), 1, size, file) == size;
  return fclose(file) == 0 && is_written;
}

static bool for_all(const struct job *job, GVariant *entry, size_t field,
                    bool (*step)(const struct job *job, const char *path, GVariant *bytes)) {
  g_autoptr(GVariant) list = g_variant_get_child_value(entry, field);
  for (size_t i = 0; i < g_variant_n_children(list); i++) {
    const char *path = NULL;
    g_autoptr(GVariant) bytes = NULL;
    g_variant_get_child(list, i, "(^&ay@ay)", &path, &bytes);
    if (!step(job, path, bytes))
      return false;
  }
  return true;
}

GBytes *entry_restore(const struct job *job, GBytes *entry) {
  g_autoptr(GVariant) fields = g_variant_new_from_bytes(G_VARIANT_TYPE(ENTRY_TYPE), entry, false);
  if (!for_all(job, fields, READ_FILES, is_current) ||
      !for_all(job, fields, OUTPUTS, restore_output))
    return NULL;
  g_autoptr(GVariant) product = g_variant_get_child_value(fields, PRODUCT);
  return g_variant_get_data_as_bytes(product);
}
