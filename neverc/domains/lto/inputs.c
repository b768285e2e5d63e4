// LTO: inputs, their symbols, and where the link stands.
#include "domains/lto/modules.h"
#include "host/symbol_names.h"
#include "slots/lto.h"

NevercStatus lto_get_inputs(scope_ref, lto_input_list *inputs) {
  for (size_t i = 0; lto_current_link && i < lto_current_link->inputs->len; i++)
    list_add(inputs, lto_current_link->inputs->pdata[i]);
  return OK;
}

NevercStatus lto_get_native_inputs(scope_ref, string_list *names) {
  const GPtrArray *inputs = lto_current_link ? lto_current_link->native_inputs : NULL;
  if (!inputs)
    return fail(NEVERC_STATUS_INVALID_STATE,
                "they are known to a whole-program pass of an ELF link, from link.lto_generate on");
  for (size_t i = 0; i < inputs->len; i++)
    list_add(names, inputs->pdata[i]);
  return OK;
}

NevercStatus lto_get_input(scope_ref, lto_input_ref *input) {
  if (lto_current_module)
    *input = lto_current_module->input;
  else if (lto_current_link)
    *input = lto_current_link->resolving;
  return OK;
}

NevercStatus lto_get_mode(scope_ref, NevercName *mode) {
  *mode = lto_current_module ? lto_mode_name(lto_current_module->is_thin) : NULL;
  return OK;
}

NevercStatus lto_get_level(scope_ref, uint32_t *level) {
  if (!lto_current_module && !lto_current_link)
    return fail(NEVERC_STATUS_INVALID_STATE, "link-time optimisation has not begun");
  *level = (lto_current_module ? lto_current_module->settings : lto_current_link->settings).level;
  return OK;
}

NevercStatus lto_get_input_path(lto_input_ref input, NevercPath *path) {
  *path = input->source.path;
  return OK;
}

NevercStatus lto_get_input_source_file(lto_input_ref input, NevercPath *path) {
  *path = input->source.source_file;
  return OK;
}

NevercStatus lto_get_input_mode(lto_input_ref input, NevercName *mode) {
  *mode = lto_mode_name(input->source.is_thin);
  return OK;
}

NevercStatus lto_is_input_cached(lto_input_ref input, bool *cached) {
  *cached = input->is_cached;
  return OK;
}

NevercStatus lto_get_symbols(lto_input_ref input, lto_symbol_list *symbols) {
  for (size_t i = 0; i < input->source.symbol_count; i++)
    if (!g_str_has_prefix(input->source.symbols[i].name, LTO_MARK_PREFIX))
      list_add(symbols, &input->source.symbols[i]);
  return OK;
}

NevercStatus lto_find_symbol(lto_input_ref input, const char *name, lto_symbol_ref *symbol) {
  if (g_once_init_enter(&input->index)) {
    GHashTable *index = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < input->source.symbol_count; i++)
      g_hash_table_insert(index, (char *)input->source.symbols[i].name, &input->source.symbols[i]);
    g_once_init_leave(&input->index, index);
  }
  *symbol = g_hash_table_lookup(input->index, name);
  return OK;
}

NevercStatus lto_get_symbol_name(lto_symbol_ref symbol, const char **name) {
  *name = symbol->name;
  return OK;
}

NevercStatus lto_get_demangled_name(lto_symbol_ref symbol, const char **name) {
  *name = result_take(symbol_demangled(symbol->name));
  return OK;
}

#define SYMBOL_FLAG(field)                                                                         \
  NevercStatus lto_##field(lto_symbol_ref symbol, bool *flag) {                                    \
    *flag = symbol->field;                                                                         \
    return OK;                                                                                     \
  }

SYMBOL_FLAG(is_defined)
SYMBOL_FLAG(is_weak)
SYMBOL_FLAG(is_function)
SYMBOL_FLAG(is_prevailing)
SYMBOL_FLAG(is_exported)
SYMBOL_FLAG(is_preemptible)
SYMBOL_FLAG(is_kept)
SYMBOL_FLAG(is_opaque)

static NevercStatus check_resolving(const lto_symbol *symbol) {
  const lto_input *input = lto_current_link->resolving;
  if (input && (uintptr_t)symbol - (uintptr_t)input->source.symbols <
                   input->source.symbol_count * sizeof *symbol)
    return OK;
  return fail(NEVERC_STATUS_INVALID_STATE,
              "'%s' can be changed only at the link.lto_resolve of its own input", symbol->name);
}

NevercStatus lto_keep(lto_symbol_ref symbol) {
  TRY(check_resolving(symbol));
  symbol->is_kept = true;
  return OK;
}

NevercStatus lto_make_opaque(lto_symbol_ref symbol) {
  TRY(check_resolving(symbol));
  if (!symbol->is_prevailing)
    return bad_argument("symbol", "a prevailing definition", "'%s', which is not", symbol->name);
  symbol->is_kept = symbol->is_opaque = true;
  return OK;
}
