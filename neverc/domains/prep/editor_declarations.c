// Ahead of the unit no typedef exists yet, so types are canonical and their tags are declared
// first. What needs more than a tag becomes a macro, whose type is only looked up where it is used.
#include "domains/prep/editor_declarations.h"

#include "domains/ast/kinds.h"
#include "domains/ast/values.h"
#include "domains/prep/editor_macros.h"
#include "domains/prep/use_log.h"
#include "domains/source/unit.h"

typedef struct printer {
  // Macros come last, so that they do not change the declarations.
  GString *declarations, *macros;
  GHashTable *declared_tags, *defined_tags, *names;
} printer;

static void define_tag(printer *self, const ast_node *tag);
static const char *stand_in(printer *self, const ast_type *type, const char *name);

static ast_type *type_part(const ast_type *type, ast_property property) {
  return type_value(type, property).type;
}

static const char *text_of(const ast_node *node, ast_property property) {
  ast_values values = node_values(node, property);
  const char *text = values.count ? values.items->text : NULL;
  return text && *text ? text : NULL;
}

static bool is_generated(const ast_node *node) {
  return use_log_is_apart(node_value(node, AST_LOCATION).range.begin);
}

static ast_node *tag_of(const ast_type *type) {
  return type_value(type_part(type, AST_CANONICAL), AST_TYPE_DECLARATION).node;
}

static const char *declarator(const ast_type *type, const char *name) {
  ast_values text = {};
  engine_ast_read_declarator(type_part(type, AST_CANONICAL), name ?: "", &text);
  // The tags behind va_list cannot be written.
  GString *written = g_string_new(text.items->text);
  g_string_replace(written, "struct __va_list_tag", "__typeof__(**(__builtin_va_list *)0)", 0);
  g_string_replace(written, "struct __va_list", "__builtin_va_list", 0);
  return result_take(g_string_free(written, false));
}

static const char *integer_text(const ast_node *node) {
  ast_values values = node_values(node, AST_CONSTANT);
  if (values.count == 0 || values.items->kind != AST_VALUE_INTEGER)
    return NULL;
  int64_t low = 0;
  memcpy(&low, values.items->text, sizeof low);
  return result_printf("%" G_GINT64_FORMAT, low);
}

// `enum e`, or `enum e : short`.
static const char *tag_head(const ast_node *tag) {
  const char *head = result_printf("%s %s", text_of(tag, AST_TAG), text_of(tag, AST_NAME) ?: "");
  const char *code = node_is(tag, NODE_EnumDecl) ? text_of(tag, AST_CODE) : "";
  const char *colon = strstr(code, " : ");
  if (!colon || colon > code + strcspn(code, "{"))
    return head;
  return result_printf("%s : %s", head, declarator(node_value(tag, AST_UNDERLYING_TYPE).type, ""));
}

static bool declare_tag(printer *self, const ast_node *tag, bool needs_size) {
  const char *name = text_of(tag, AST_NAME);
  if (node_flag(tag, AST_IS_IMPLICIT))
    return true;
  if (name && g_hash_table_add(self->declared_tags, (void *)tag))
    g_string_append_printf(self->declarations, "%s;\n", tag_head(tag));
  if (name && !needs_size)
    return true;
  if (!is_generated(tag) || !(name || text_of(tag, AST_TYPEDEF_NAME)))
    return false;
  define_tag(self, tag);
  return true;
}

// Declares what the type needs. Returns whether it can then be written.
static bool prepare(printer *self, const ast_type *written, bool needs_size) {
  const ast_type *type = type_part(written, AST_CANONICAL);
  if (tag_of(type))
    return declare_tag(self, tag_of(type), needs_size);
  if (type_part(type, AST_POINTEE))
    return prepare(self, type_part(type, AST_POINTEE), false);
  if (type_part(type, AST_ELEMENT))
    return !type_flag(type, AST_IS_VARIABLY_MODIFIED) &&
           prepare(self, type_part(type, AST_ELEMENT), true);
  if (!type_flag(type, AST_IS_FUNCTION))
    return true;
  bool is_ready = prepare(self, type_part(type, AST_RETURN_TYPE), false);
  ast_values parameters = type_values(type, AST_PARAMETER_TYPES);
  for (size_t i = 0; i < parameters.count; i++)
    is_ready &= prepare(self, parameters.items[i].type, false);
  return is_ready;
}

static const char *tag_body(printer *self, const ast_node *tag) {
  bool is_enum = node_is(tag, NODE_EnumDecl);
  ast_values members = node_values(tag, is_enum ? AST_ENUMERATORS : AST_FIELDS);
  GString *body = g_string_new("{");
  for (size_t i = 0; i < members.count; i++) {
    const ast_node *member = members.items[i].node;
    const char *name = text_of(member, AST_NAME) ?: "";
    if (is_enum) {
      g_string_append_printf(body, " %s = %s,", name, integer_text(member) ?: "0");
      continue;
    }
    g_string_append_printf(body, " %s", stand_in(self, node_type(member), name));
    if (node_flag(member, AST_IS_BIT_FIELD))
      g_string_append_printf(body, " : %u", (unsigned)node_value(member, AST_BIT_WIDTH).number);
    g_string_append_c(body, ';');
  }
  return result_take(g_string_free(g_string_append(body, " }"), false));
}

// Declares the name with this type, or with one that allows as much of the same code as possible.
static const char *stand_in(printer *self, const ast_type *type, const char *name) {
  if (prepare(self, type, true))
    return declarator(type, name);
  const ast_node *tag = tag_of(type);
  if (tag && node_is(tag, NODE_EnumDecl)) {
    if (is_generated(tag))
      define_tag(self, tag);
    return declarator(node_value(tag, AST_UNDERLYING_TYPE).type, name);
  }
  if (tag)
    return result_printf("%s %s %s", text_of(tag, AST_TAG), tag_body(self, tag), name);
  const ast_type *element = type_part(type, AST_ELEMENT), *pointee = type_part(type, AST_POINTEE);
  if (element && type_flag(element, AST_IS_RECORD) && prepare(self, element, false))
    return declarator(element, result_printf("*%s", name));
  if (type_flag(type, AST_IS_ARRAY))
    return stand_in(self, element,
                    result_printf("%s[%zu]", name, (size_t)type_value(type, AST_LENGTH).number));
  if (element)
    return stand_in(self, element, name);
  editor_macros_print_ignored(self->macros, "-Wincompatible-pointer-types");
  if (pointee)
    return stand_in(self, pointee, result_printf("(*%s)", name));
  return stand_in(self, type_part(type, AST_RETURN_TYPE), result_printf("%s()", name));
}

static void define_tag(printer *self, const ast_node *tag) {
  if (!g_hash_table_add(self->defined_tags, (void *)tag))
    return;
  const char *alias = text_of(tag, AST_TYPEDEF_NAME);
  const char *body = tag_body(self, tag);
  g_string_append_printf(self->declarations, "%s%s %s %s;\n", alias ? "typedef " : "",
                         tag_head(tag), body, alias ?: "");
}

static void print_typedef(printer *self, const ast_node *node, const char *name) {
  const ast_type *type = node_value(node, AST_UNDERLYING_TYPE).type;
  const ast_node *tag = tag_of(type);
  if (!prepare(self, type, false))
    g_string_append_printf(self->macros, "#define %s __typeof__(%s)\n", name, declarator(type, ""));
  else if (!tag || g_strcmp0(text_of(tag, AST_TYPEDEF_NAME), name) != 0)
    g_string_append_printf(self->declarations, "typedef %s;\n", declarator(type, name));
}

static void print_function(printer *self, const ast_node *function, const char *name) {
  const ast_type *type = node_type(function);
  ast_values parameters = node_values(function, AST_PARAMETERS);
  g_autoptr(GString) call = g_string_new(name);
  g_string_append(call, parameters.count ? "(" : "(void");
  for (size_t i = 0; i < parameters.count; i++) {
    const ast_node *parameter = parameters.items[i].node;
    g_string_append_printf(call, "%s%s", i > 0 ? ", " : "",
                           declarator(node_type(parameter), text_of(parameter, AST_NAME)));
  }
  g_string_append(call, type_flag(type, AST_IS_VARIADIC) ? ", ...)" : ")");
  bool is_static = g_strcmp0(text_of(function, AST_LINKAGE), "internal") == 0;
  g_string_append_printf(self->declarations, "%s%s%s;\n",
                         node_flag(function, AST_IS_NORETURN) ? "__attribute__((noreturn)) " : "",
                         is_static ? "static " : "",
                         declarator(type_part(type, AST_RETURN_TYPE), call->str));
}

static void print_variable(printer *self, const ast_node *variable, const char *name) {
  const ast_type *type = node_type(variable);
  bool is_constant = type_values(type, AST_QUALIFIERS).count > 0 && !tag_of(type) &&
                     type_flag(type, AST_IS_INTEGER) && integer_text(variable);
  if (is_constant)
    g_string_append_printf(self->declarations, "static %s%s = %s;\n",
                           node_flag(variable, AST_IS_CONSTEXPR) ? "constexpr " : "",
                           declarator(type, name), integer_text(variable));
  else
    g_string_append_printf(self->declarations, "extern %s;\n", declarator(type, name));
}

static bool user_declares(const ast_node *node) {
  ast_values all = node_values(node, AST_REDECLARATIONS);
  for (size_t i = 0; i < all.count; i++)
    if (!is_generated(all.items[i].node) && !node_flag(all.items[i].node, AST_IS_IMPLICIT))
      return true;
  return false;
}

static void print_object(printer *self, const ast_node *node, const char *name) {
  const ast_type *type = node_type(node);
  bool is_function = node_is(node, NODE_FunctionDecl);
  if (user_declares(node)) {
    editor_macros_print_ignored(self->macros, "-Wundefined-internal");
  } else if (prepare(self, type, false)) {
    (is_function ? print_function : print_variable)(self, node, name);
  } else if (strstr(declarator(type, ""), "(unnamed") ||
             type_flag(type, AST_IS_VARIABLY_MODIFIED)) {
    const char *declaration = stand_in(self, type, name);
    g_string_append_printf(self->declarations, "extern %s;\n", declaration);
  } else {
    g_string_append_printf(self->macros, "#define %s (*(__typeof__(%s) *)&__neverc_unknown)\n",
                           name, declarator(type, ""));
  }
}

static void print_generated(printer *self, const ast_node *node) {
  const char *name = text_of(node, AST_NAME);
  if (node_is(node, NODE_TagDecl)) {
    if (node_flag(node, AST_IS_DEFINITION) && (name || node_is(node, NODE_EnumDecl)))
      define_tag(self, node);
  } else if (!name || !g_hash_table_add(self->names, g_strdup(name))) {
    return;
  } else if (node_is(node, NODE_TypedefNameDecl)) {
    print_typedef(self, node, name);
  } else if (node_is(node, NODE_FunctionDecl) || node_is(node, NODE_VarDecl)) {
    print_object(self, node, name);
  }
}

// It would be reported as unused, since the editor does not see the text that uses it.
static void excuse_if_only_used_apart(printer *self, const ast_node *node) {
  const char *name = text_of(node, AST_NAME);
  logged_word word = use_log_word(name ?: "");
  const char *linkage = text_of(node, AST_LINKAGE);
  if (word.is_used_apart && word.count == 1 && linkage && !g_str_equal(linkage, "external"))
    editor_macros_print_quiet(self->macros, name, "", "-Wunused");
}

// A pragma can also stand inside a function.
static void visit(printer *self, const ast_node *top) {
  g_autoptr(GPtrArray) pending = g_ptr_array_new();
  g_ptr_array_add(pending, (void *)top);
  while (pending->len > 0) {
    const ast_node *node = g_ptr_array_steal_index(pending, pending->len - 1);
    bool is_declaration = node && ast_category_of(node) == AST_DECL;
    if (!node || node_is(node, NODE_Expr) || node_flag(node, AST_IS_INVALID))
      continue;
    size_t mark = results_mark();
    if (is_declaration && !is_generated(node))
      excuse_if_only_used_apart(self, node);
    else if (is_declaration && !node_is(node, NODE_FieldDecl) && !node_flag(node, AST_IS_IMPLICIT))
      print_generated(self, node);
    if (!is_generated(node) || node_is(node, NODE_DeclStmt) || node_is(node, NODE_RecordDecl))
      engine_ast_append_children(node, pending);
    results_release(mark);
  }
}

void editor_declarations_print(GString *out) {
  g_autoptr(GString) macros = g_string_new("");
  g_autoptr(GHashTable) declared = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) defined = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  printer self = {out, macros, declared, defined, names};
  // Clang prints _Bool as `bool` once <stdbool.h> has been read.
  g_string_append(out, "#pragma push_macro(\"bool\")\n#undef bool\n#define bool _Bool\n");
  for (const ast_node *each = NULL; (each = engine_ast_next_top_level(each));)
    visit(&self, each);
  g_string_append_printf(out, "#pragma pop_macro(\"bool\")\n%s", macros->str);
}
