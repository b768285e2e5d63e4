#include "domains/sema/fragments.h"

#include "domains/ast/kinds.h"
#include "domains/ast/values.h"
#include "host/diagnostics.h"

#include <inttypes.h>
#include <math.h>

static const char OPERANDS[] = "operands";

static NevercStatus integer_literal(NevercInteger integer, const char **literal) {
  uint64_t low = integer.Count ? integer.Words[0] : 0;
  bool negative = integer.Count && (int64_t)integer.Words[integer.Count - 1] < 0;
  bool fits = !negative || (int64_t)low < 0;
  for (size_t i = 1; i < integer.Count; i++)
    fits &= integer.Words[i] == (negative ? UINT64_MAX : 0);
  if (!fits)
    return bad_argument(OPERANDS, "an integer of at most 64 bits", "a larger one");
  // The most negative value of a type cannot be written as a negated literal.
  *literal = negative ? result_printf("(-%" PRIu64 " - 1)", ~low)
                      : result_printf("%" PRIu64 "%s", low, low > INT64_MAX ? "u" : "");
  return OK;
}

static const char *real_literal(double value) {
  char digits[G_ASCII_DTOSTR_BUF_SIZE];
  const char *magnitude = isnan(value) ? "__builtin_nan(\"\")"
                          : isinf(value)
                              ? "__builtin_inf()"
                              : g_ascii_formatd(digits, sizeof digits, "%.17e", fabs(value));
  return result_printf("(%s%s)", signbit(value) ? "-" : "", magnitude);
}

static const char *string_literal(NevercText text) {
  g_autoptr(GString) literal = g_string_new("\"");
  for (size_t i = 0; i < text.Size; i++)
    if (g_ascii_isalnum(text.Data[i]) || text.Data[i] == ' ')
      g_string_append_c(literal, text.Data[i]);
    else
      g_string_append_printf(literal, "\\%03o", (unsigned char)text.Data[i]);
  return result_printf("%s\"", literal->str);
}

static NevercStatus type_operand(ast_type *type, sema_operand *operand) {
  operand->type = type;
  return type_require_usable_anywhere(OPERANDS, type);
}

static bool is_usable_declaration(draft *home, const ast_node *node) {
  if (node_is(node, NODE_VarDecl))
    return (node_flag(node, AST_IS_FILE_SCOPE) && !node_is(node, NODE_ParmVarDecl)) ||
           (home && draft_place(home, node));
  return node_is(node, NODE_FunctionDecl) || node_is(node, NODE_EnumConstantDecl);
}

bool fragment_can_use_code(draft *home, const ast_node *node) {
  if (!home || ast_category_of(node) != AST_STMT || !draft_place(home, node))
    return false;
  node_kind kind = node_kind_of(node);
  if (kind == NODE_InitListExpr || kind == NODE_DesignatedInitExpr || kind == NODE_EmbedExpr)
    return false;
  // Under its conversions, the name of a builtin has a type of its own, and no address.
  return !node_kind_is(kind, NODE_Expr) ||
         type_flag(node_type(node_part(node, AST_STRIPPED)), AST_IS_ORDINARY);
}

static NevercStatus node_operand(draft *home, ast_node *node, sema_operand *operand) {
  if (node_is(node, NODE_TypeDecl))
    return type_operand(node_type(node), operand);
  bool usable = fragment_can_use_code(home, node) || is_usable_declaration(home, node);
  if (!usable || node_flag(node, AST_IS_INVALID))
    return bad_argument(OPERANDS,
                        home ? "a value, type or statement that the edited declaration can use"
                             : "a value or type of file scope",
                        "this %s", node_kind_text(node));
  operand->node = node;
  return OK;
}

static NevercStatus handle_operand(draft *home, any_ref ref, sema_operand *operand) {
  if (ref.kind == KIND_C_TYPE)
    return type_operand(ref.object, operand);
  if (ref.kind >= KIND_AST_NODE && ref.kind <= KIND_AST_ATTR)
    return node_operand(home, ref.object, operand);
  return bad_argument(OPERANDS, "a node, type, number or string", "%s",
                      ref.kind ? handle_kind_infos[ref.kind].description : "nothing");
}

static NevercStatus convert_operand(draft *home, const NevercVariant *value,
                                    sema_operand *operand) {
  switch (value->Kind) {
  case NEVERC_VARIANT_INTEGER: return integer_literal(value->Integer, &operand->literal);
  case NEVERC_VARIANT_BOOL: operand->literal = value->Bool ? "1" : "0"; return OK;
  case NEVERC_VARIANT_REAL: operand->literal = real_literal(value->Real); return OK;
  case NEVERC_VARIANT_TEXT: operand->literal = string_literal(value->Text); return OK;
  case NEVERC_VARIANT_HANDLE: return handle_operand(home, unseal_any(value->Handle), operand);
  default: return handle_operand(home, (any_ref){}, operand);
  }
}

NevercStatus fragment_prepare(draft *home, const char *text, variant_list operands,
                              sema_fragment *fragment) {
  sema_operand *converted = result_alloc(operands.count * sizeof *converted);
  for (size_t i = 0; i < operands.count; i++)
    TRY(convert_operand(home, &operands.items[i], &converted[i]));
  *fragment = (sema_fragment){text, converted, operands.count};
  return OK;
}

NevercStatus site_status(sema_site *site, const char *subject) {
  g_autofree char *error = g_steal_pointer(&site->error);
  return error ? fail(NEVERC_STATUS_VERIFICATION_FAILED, "in '%s': %s", subject, error) : OK;
}

typedef struct deferred_text {
  char *text;
  raw_location location;
  const plugin *author;
} deferred_text;

typedef struct companions {
  GPtrArray *declarations;
  GArray *deferred;
} companions;

static void clear_deferred(void *deferred) {
  g_free(((deferred_text *)deferred)->text);
}

static void release_companions(void *state) {
  const companions *pending = state;
  g_ptr_array_unref(pending->declarations);
  g_array_unref(pending->deferred);
}

static companions *task_companions(void) {
  static const task_local_type type = {sizeof(companions), release_companions};
  companions *pending = task_local(&type);
  if (!pending->declarations) {
    *pending = (companions){g_ptr_array_new(), g_array_new(false, false, sizeof(deferred_text))};
    g_array_set_clear_func(pending->deferred, clear_deferred);
  }
  return pending;
}

static NevercStatus declare_for(const plugin *author, draft *self, sema_fragment fragment,
                                raw_location location, GPtrArray *declarations) {
  sema_site site = {.location = location};
  self->busy = true;
  engine_sema_parse_declarations(&site, fragment, declarations);
  self->busy = false;
  if (!site.error)
    return OK;
  // The parser cannot take back what it has declared, so the plugin must not carry on as if it had.
  g_autofree char *message = g_strconcat("in a plugin's declaration: ", site.error, NULL);
  report_diagnostic(SEVERITY_ERROR, author, 0, message, &(source_place){.location = location},
                    NULL);
  return site_status(&site, fragment.text);
}

NevercStatus companions_declare(draft *self, sema_fragment fragment, raw_location location,
                                GPtrArray *declarations) {
  TRY(declare_for(current_scope->plugin, self, fragment, location, declarations));
  g_ptr_array_extend(task_companions()->declarations, declarations, NULL, NULL);
  return OK;
}

void companions_defer(const char *text, raw_location location) {
  deferred_text deferred = {g_strdup(text), location, current_scope->plugin};
  g_array_append_val(task_companions()->deferred, deferred);
}

bool companions_collect(draft *self, GPtrArray *declarations) {
  companions *pending = task_companions();
  bool valid = true;
  // Compiling one definition can defer another, so the array may grow.
  for (guint i = 0; valid && i < pending->deferred->len; i++) {
    deferred_text next = g_array_index(pending->deferred, deferred_text, i);
    valid = declare_for(next.author, self, (sema_fragment){.text = next.text}, next.location,
                        pending->declarations) == OK;
  }
  g_array_set_size(pending->deferred, 0);
  g_ptr_array_extend(declarations, pending->declarations, NULL, NULL);
  g_ptr_array_set_size(pending->declarations, 0);
  return valid;
}
