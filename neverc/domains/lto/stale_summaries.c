#include "domains/lto/stale_summaries.h"

#include "domains/ir/linking.h"
#include "domains/ir/values.h"
#include "engine/ir_edits.h"

typedef struct promises {
  uintptr_t attributes;
  bool has_named_address;
} promises;

GHashTable *lto_save_promises(LLVMModuleRef module) {
  GHashTable *saved = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  g_autoptr(GPtrArray) symbols = ir_defined_symbols(module);
  for (guint i = 0; i < symbols->len; i++) {
    LLVMValueRef symbol = symbols->pdata[i];
    promises own = {LLVMIsAFunction(symbol) ? engine_ir_attributes(symbol) : 0,
                    LLVMGetUnnamedAddress(symbol) == LLVMNoUnnamedAddr};
    g_hash_table_insert(saved, symbol, g_memdup2(&own, sizeof own));
  }
  return saved;
}

// The link defines nothing in between, so a definition cannot have the address of a deleted one.
void lto_restore_promises(LLVMModuleRef module, GHashTable *saved) {
  g_autoptr(GPtrArray) symbols = ir_defined_symbols(module);
  for (guint i = 0; i < symbols->len; i++) {
    LLVMValueRef symbol = symbols->pdata[i];
    const promises *own = g_hash_table_lookup(saved, symbol);
    if (own && LLVMIsAFunction(symbol))
      engine_ir_set_attributes(symbol, own->attributes);
    if (own && own->has_named_address)
      LLVMSetUnnamedAddress(symbol, LLVMNoUnnamedAddr);
  }
  g_hash_table_unref(saved);
}
