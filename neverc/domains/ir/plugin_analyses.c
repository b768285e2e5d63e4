// The results of plugins' own analyses, kept until their function is edited.
#include "domains/ir/analysis_cache.h"
#include "domains/ir/values.h"

static void clear_variant(void *data) {
  NevercVariant *variant = data;
  g_free((void *)variant->Integer.Words);
  g_free((void *)variant->Text.Data);
}

// A copy whose words and text come from `copy`.
static NevercVariant copy_variant(const NevercVariant *from,
                                  void *(*copy)(const void *data, size_t size)) {
  NevercVariant to = {
      .Kind = from->Kind, .Bool = from->Bool, .Real = from->Real, .Handle = from->Handle};
  if (from->Kind == NEVERC_VARIANT_INTEGER)
    to.Integer = (NevercInteger){copy(from->Integer.Words, from->Integer.Count * sizeof(uint64_t)),
                                 from->Integer.Count};
  if (from->Kind == NEVERC_VARIANT_TEXT)
    to.Text = (NevercText){from->Text.Size ? copy(from->Text.Data, from->Text.Size) : copy("", 1),
                           from->Text.Size};
  return to;
}

static NevercStatus check_item(const NevercVariant *item, LLVMValueRef function) {
  if (item->Kind != NEVERC_VARIANT_HANDLE)
    return OK;
  NevercIRValue value = {item->Handle.Object, item->Handle.Seal};
  TRY(check_ir_value(value, "result"));
  if (ir_function_of(unseal_ir_operand(value)) != function)
    return bad_argument("result", "blocks, instructions or arguments of the function",
                        "another value");
  return OK;
}

static void free_result(void *result) {
  g_array_unref(result);
}

NevercStatus ir_analysis_cache(ir_operand_ref function, const char *name, variant_list result) {
  for (size_t i = 0; i < result.count; i++)
    TRY(check_item(&result.items[i], function));
  GArray *kept = g_array_sized_new(false, false, sizeof(NevercVariant), result.count);
  g_array_set_clear_func(kept, clear_variant);
  for (size_t i = 0; i < result.count; i++) {
    NevercVariant item = copy_variant(&result.items[i], g_memdup2);
    // It outlives this callback's handles, so it holds the object itself.
    if (item.Kind == NEVERC_VARIANT_HANDLE)
      item.Handle.Object = (uintptr_t)unseal_any(item.Handle).object;
    g_array_append_val(kept, item);
  }
  ir_facts *facts = ir_facts_of(function);
  if (!facts->results)
    facts->results = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_result);
  g_hash_table_insert(facts->results, g_strdup(name), kept);
  return OK;
}

NevercStatus ir_analysis_get_cached(ir_operand_ref function, const char *name, bool *found,
                                    variant_list *result) {
  const ir_facts *facts = ir_facts_of(function);
  const GArray *kept = facts->results ? g_hash_table_lookup(facts->results, name) : NULL;
  *found = kept != NULL;
  for (guint i = 0; kept && i < kept->len; i++) {
    NevercVariant item = copy_variant(&g_array_index(kept, NevercVariant, i), result_copy);
    if (item.Kind == NEVERC_VARIANT_HANDLE) {
      NevercIRValue resealed = seal_ir_operand((ir_operand_ref)item.Handle.Object);
      item.Handle = NEVERC_ANY(resealed);
    }
    list_add(result, item);
  }
  return OK;
}
