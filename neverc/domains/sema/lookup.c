// The slots of SEMA that look up names and make types.
#include "slots/sema.h"

#include "domains/ast/kinds.h"
#include "domains/ast/language.h"
#include "domains/ast/values.h"
#include "engine/sema.h"

#include <inttypes.h>
#include <string.h>

static const uint64_t MAX_ARRAY_BYTES = UINT64_C(1) << 48;

static NevercStatus require_sema(void) {
  TRY(ast_require_c());
  if (!engine_sema_is_alive())
    return fail(NEVERC_STATUS_INVALID_STATE,
                "names can be looked up only from the start of parsing until code generation ends");
  return OK;
}

// What follows the word and its spaces, or null if the text does not start with it.
static const char *after_word(const char *text, const char *word) {
  if (!g_str_has_prefix(text, word) || text[strlen(word)] != ' ')
    return NULL;
  text += strlen(word);
  return text + strspn(text, " ");
}

static ast_node *find_declaration(const char *name) {
  static const char *const TAGS[] = {"struct", "union", "enum"};
  for (size_t i = 0; i < G_N_ELEMENTS(TAGS); i++) {
    const char *tag_name = after_word(name, TAGS[i]);
    if (tag_name) {
      ast_node *tag = engine_sema_find_name(tag_name, true);
      return tag && g_strcmp0(node_value(tag, AST_TAG).text, TAGS[i]) == 0 ? tag : NULL;
    }
  }
  return engine_sema_find_name(name, false);
}

NevercStatus sema_lookup(scope_ref, const char *name, ast_node_ref *declaration) {
  TRY(require_sema());
  *declaration = find_declaration(name);
  return OK;
}

static ast_type *find_plain_type(const char *name) {
  const char *usual = g_str_equal(name, "unsigned") ? "unsigned int"
                      : g_str_equal(name, "_Bool")  ? "bool"
                                                    : name;
  ast_node *declaration = find_declaration(name);
  if (declaration && node_is(declaration, NODE_TypeDecl))
    return node_flag(declaration, AST_IS_INVALID) ? NULL : node_type(declaration);
  return engine_sema_builtin_type(usual);
}

NevercStatus sema_lookup_type(scope_ref, const char *name, c_type_ref *type) {
  TRY(require_sema());
  g_autofree char *words = g_strstrip(g_strdup(name));
  size_t pointers = 0;
  for (size_t length = strlen(words); length > 0 && strchr("* ", words[length - 1]); length--) {
    pointers += words[length - 1] == '*';
    words[length - 1] = '\0';
  }
  const char *after_const = after_word(words, "const");
  const char *rest = after_const ? after_const : words;
  const char *after_volatile = after_word(rest, "volatile");
  *type = find_plain_type(after_volatile ? after_volatile : rest);
  if (!*type || pointers > 64)
    return fail(NEVERC_STATUS_NOT_FOUND, "'%s' names no type here", name);
  *type = engine_sema_qualified_type(*type, after_const, after_volatile);
  while (pointers-- > 0)
    *type = engine_sema_pointer_type(*type);
  return OK;
}

NevercStatus sema_make_pointer_type(c_type_ref type, c_type_ref *pointer) {
  TRY(type_require_usable_anywhere("type", type));
  *pointer = engine_sema_pointer_type(type);
  return OK;
}

NevercStatus sema_make_array_type(c_type_ref type, uint64_t length, c_type_ref *array) {
  TRY(type_require_usable_anywhere("type", type));
  uint64_t size = 0;
  TRY(sema_get_type_size(type, &size));
  if (length > MAX_ARRAY_BYTES / MAX(size, 1))
    return bad_argument("length", "one that gives at most 2**48 bytes", "%" PRIu64, length);
  *array = engine_sema_array_type(type, length);
  return OK;
}

NevercStatus sema_make_function_type(c_type_ref type, c_type_list parameters, bool variadic,
                                     c_type_ref *function) {
  TRY(type_require_usable_anywhere("type", type));
  if (type_flag(type, AST_IS_ARRAY) || type_flag(type, AST_IS_FUNCTION))
    return bad_argument("type", "one that a function can return", "'%s'", type_text(type));
  if (parameters.count > UINT16_MAX)
    return bad_argument("parameters", "at most 65535", "%zu", parameters.count);
  for (size_t i = 0; i < parameters.count; i++) {
    TRY(type_require_usable_anywhere("parameters", parameters.items[i]));
    if (type_flag(parameters.items[i], AST_IS_VOID))
      return bad_argument("parameters", "the types of values", "void");
  }
  *function = engine_sema_function_type(type, parameters.items, parameters.count, variadic);
  return OK;
}

NevercStatus sema_is_compatible_type(c_type_ref type, c_type_ref other, bool *result) {
  *result = type_flag(type, AST_IS_ORDINARY) && type_flag(other, AST_IS_ORDINARY) &&
            engine_sema_types_are_compatible(type, other);
  return OK;
}
