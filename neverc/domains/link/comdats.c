// COMDAT groups. LLD reports nothing of them, but takes the first copy that it loads.
#include "domains/link/inputs.h"
#include "domains/link/requests.h"
#include "domains/link/results.h"
#include "slots/link.h"

static NevercStatus add_signatures(link_input *input, GPtrArray *signatures) {
  TRY(link_require_unambiguous(input));
  GBytes *bytes = link_input_bytes(input);
  if (g_str_equal(link_input_kind(input), "bitcode")) {
    g_autofree char **names =
        engine_bitcode_comdats(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    for (char **name = names; *name; name++)
      g_ptr_array_add(signatures, *name);
  }
  if (!g_str_equal(link_input_kind(input), "object"))
    return OK;
  // An archive aligns its members to two bytes only, and a copy is aligned for anything.
  g_autoptr(GBytes) copy = g_bytes_new(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
  g_autoptr(object_file) file = NULL;
  TRY(model_read(copy, &file));
  EACH_LIVE (object_section, section, file->sections)
    if (section->signature && (section->data[0] & GRP_COMDAT))
      g_ptr_array_add(signatures, g_strdup(model_symbol_name(section->signature)));
  return OK;
}

NevercStatus link_phase_get_comdats(link_ref link, comdat_copy_list *copies) {
  TRY(link_require_facts(link, FACTS_LOADS, PHASE_LINK_SELECT_COMDAT));
  g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
  for (size_t i = 0; i < link->loaded->len; i++) {
    link_input *input = link->loaded->pdata[i];
    g_autoptr(GPtrArray) signatures = g_ptr_array_new_with_free_func(g_free);
    if (!input->is_from_lto)
      TRY(add_signatures(input, signatures));
    for (size_t j = 0; j < signatures->len; j++) {
      const char *signature = result_string(signatures->pdata[j]);
      list_add(copies, (NevercComdatCopy){signature, seal_link_input(input),
                                          g_hash_table_add(seen, (char *)signature)});
    }
  }
  return OK;
}

// Whether the input may have one of the wanted groups. Any library or archive may, since it is not
// yet known which members will be loaded.
static NevercStatus may_have_same_group(link_input *input, GHashTable *wanted, bool *may_have) {
  *may_have = g_strv_contains((const char *[]){"library", "archive", "other", NULL},
                              link_input_kind(input));
  g_autoptr(GPtrArray) signatures = g_ptr_array_new_with_free_func(g_free);
  TRY(add_signatures(input, signatures));
  for (size_t i = 0; i < signatures->len; i++)
    *may_have |= g_hash_table_contains(wanted, signatures->pdata[i]);
  return OK;
}

// Inside --start-lib or under --format, an object would no longer be read as one.
static bool opens_region(const link_argument *argument) {
  return argument->option &&
         g_strv_contains((const char *[]){"--start-lib", "--format", NULL}, argument->option->name);
}

NevercStatus link_phase_prefer(link_ref link, link_input_ref input) {
  TRY(link_require_steering(link));
  TRY(link_require_listed(input, "input"));
  g_autoptr(GPtrArray) signatures = g_ptr_array_new_with_free_func(g_free);
  TRY(add_signatures(input, signatures));
  if (signatures->len == 0)
    return bad_argument("input", "an object or bitcode with a COMDAT group", "'%s'", input->name);
  g_autoptr(GHashTable) wanted = g_hash_table_new(g_str_hash, g_str_equal);
  for (size_t i = 0; i < signatures->len; i++)
    g_hash_table_add(wanted, signatures->pdata[i]);

  size_t from = link_position(link, input);
  for (size_t to = 0; to < from; to++) {
    const link_argument *other = &g_array_index(link->line, link_argument, to);
    bool stop = opens_region(other);
    if (other->input && other->input->is_listed)
      TRY(may_have_same_group(other->input, wanted, &stop));
    if (stop) {
      g_array_remove_index(link->line, from);
      g_array_insert_vals(link->line, to, &(link_argument){.input = input}, 1);
      break;
    }
  }
  return OK;
}
