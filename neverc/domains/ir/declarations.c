// From a C declaration to its symbol, and back.
#include "domains/ir/linking.h"
#include "domains/ir/values.h"
#include "engine/ir_declarations.h"

static void release_index(void *index) {
  g_clear_pointer((GHashTable **)index, g_hash_table_unref);
}

static const task_local_type index_type = {sizeof(GHashTable *), release_index};

NevercStatus ir_gen_get_value_of(ir_module_ref module, ast_node_ref declaration,
                                 ir_operand_ref *symbol) {
  g_autofree char *name = engine_ir_symbol_name(declaration);
  if (!name)
    return bad_argument("declaration", "a function or a file-scope variable",
                        "another declaration");
  *symbol = ir_find_symbol(module, name);
  return OK;
}

NevercStatus ir_gen_get_declaration(ir_operand_ref symbol, ast_node_ref *declaration) {
  GHashTable **index = (GHashTable **)task_local(&index_type);
  if (!*index) {
    *index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    engine_ir_index_declarations(*index);
  }
  *declaration = g_hash_table_lookup(*index, ir_name(symbol));
  return OK;
}
