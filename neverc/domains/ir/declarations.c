// From a C declaration to its symbol, and back.
#include "domains/ir/linking.h"
#include "domains/ir/task_tables.h"
#include "domains/ir/values.h"
#include "engine/ir_declarations.h"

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
  static const task_local_type index_type = {sizeof(GHashTable *), ir_release_table};
  bool is_new = !*(GHashTable **)task_local(&index_type);
  GHashTable *index = ir_task_table(&index_type);
  if (is_new)
    engine_ir_index_declarations(index);
  *declaration = g_hash_table_lookup(index, ir_name(symbol));
  return OK;
}
