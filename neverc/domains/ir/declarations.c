// From the source to the IR, and back.
#include "domains/ir/declarations.h"

#include "domains/ast/language.h"
#include "domains/ir/linking.h"
#include "domains/ir/task_tables.h"
#include "domains/ir/values.h"
#include "engine/ir_declarations.h"
#include "host/symbol_names.h"

NevercStatus ir_gen_get_value_of(ir_module_ref module, ast_node_ref declaration,
                                 ir_operand_ref *symbol) {
  g_autofree char *name = engine_ir_symbol_name(declaration);
  if (!name)
    return bad_argument("declaration", "a function or a file-scope variable",
                        "another declaration");
  *symbol = ir_find_symbol(module, name);
  return OK;
}

ast_node *ir_find_declaration(const char *symbol) {
  if (ast_is_foreign())
    return engine_ir_emitted_declaration(symbol);
  static const task_local_type index_type = {sizeof(GHashTable *), ir_release_table};
  bool is_new = !*(GHashTable **)task_local(&index_type);
  GHashTable *index = ir_task_table(&index_type);
  if (is_new)
    engine_ir_index_declarations(index);
  return g_hash_table_lookup(index, symbol);
}

NevercStatus ir_gen_get_declaration(ir_operand_ref symbol, ast_node_ref *declaration) {
  TRY(ast_require_c());
  *declaration = ir_find_declaration(ir_name(symbol));
  return OK;
}

NevercStatus ir_gen_get_demangled_name(ir_operand_ref symbol, const char **name) {
  *name = result_take(symbol_demangled(ir_name(symbol)));
  return OK;
}

NevercStatus ir_gen_get_qualified_name(ir_operand_ref symbol, const char **name) {
  *name = result_take(symbol_qualified(ir_name(symbol)));
  return OK;
}

NevercStatus ir_gen_get_source_path(ir_operand_ref value, NevercPath *path) {
  NevercIRLocation location;
  TRY(ir_core_get_location(value, &location));
  if (!location.File)
    return OK;
  if (LLVMValueIsBasicBlock(value))
    for (value = LLVMGetFirstInstruction(ir_block(value)); !LLVMGetDebugLocLine(value);)
      value = LLVMGetNextInstruction(value);
  unsigned length = 0;
  const char *recorded = LLVMGetDebugLocDirectory(value, &length);
  // `-ffile-prefix-map` can make the recorded folder relative.
  g_autofree char *folder =
      g_canonicalize_filename(result_text(length ? recorded : "", length), NULL);
  *path = g_path_is_absolute(location.File)
              ? location.File
              : result_take(g_build_filename(folder, location.File, NULL));
  return OK;
}
