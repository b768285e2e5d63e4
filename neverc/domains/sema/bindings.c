// The slots of SEMA that tell what a binding to another language has to know.
#include "slots/sema.h"

#include "domains/ast/values.h"
#include "engine/sema.h"
#include "engine/sema_bindings.h"

NevercStatus sema_get_field_alignment(ast_node_ref field, uint64_t *bytes) {
  uint64_t width = 0;
  // Only a field that can be laid out has a width.
  TRY(sema_get_field_width(field, &width));
  *bytes = engine_sema_alignment_of_field(field).usual;
  return OK;
}

NevercStatus sema_get_symbol_name(ast_node_ref declaration, const char **name) {
  if (node_value(declaration, AST_LINKAGE).text && !node_flag(declaration, AST_IS_INVALID)) {
    g_autofree char *symbol = engine_sema_symbol_name(declaration);
    *name = result_string(symbol);
  }
  return OK;
}

NevercStatus sema_get_calling_convention(c_type_ref type, const char **convention) {
  if (!type_flag(type, AST_IS_FUNCTION))
    return bad_argument("type", "a function type", "'%s'", type_text(type));
  *convention = engine_sema_calling_convention(type);
  return OK;
}

NevercStatus sema_get_macro_expression(scope_ref, const char *name, ast_node_ref *expression) {
  if (!engine_sema_is_alive() || !engine_sema_is_plain_c() || !engine_sema_has_parsed())
    return fail(NEVERC_STATUS_INVALID_STATE, "a macro has an expression only in C, from the end of "
                                             "'sema.analyze' until code generation ends");
  *expression = engine_sema_macro_expression(name);
  return OK;
}
