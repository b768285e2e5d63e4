#include "domains/paths/places.h"

#include "domains/ast/kinds.h"
#include "domains/ast/values.h"
#include "domains/paths/references.h"
#include "host/task.h"
#include "job/job.h"
#include "slots/ast.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct names {
  const ast_node *function;
  // For each naming, by the value's id.
  GPtrArray *known[2];
} names;

static void release_names(void *state) {
  for (size_t i = 0; i < 2; i++)
    g_clear_pointer(&((names *)state)->known[i], g_ptr_array_unref);
}

static names *current_names(void) {
  static const task_local_type type = {sizeof(names), release_names};
  return task_local(&type);
}

void places_enter(const ast_node *function) {
  release_names(current_names());
  *current_names() = (names){function, {g_ptr_array_new(), g_ptr_array_new()}};
}

static const char *variable_name(const path_value *variable) {
  const ast_node *declaration = variable->declaration;
  ast_values parameters = node_values(current_names()->function, AST_PARAMETERS);
  for (size_t i = 0; i < parameters.count; i++)
    if (parameters.items[i].node == declaration)
      return unique_text("%%%zu", i);
  const char *name = node_name(declaration) ?: "";
  if (variable_is_automatic(declaration))
    return unique_text("%s#%u", name, variable->id);
  if (g_strcmp0(node_value(declaration, AST_LINKAGE).text, "external") == 0)
    return unique_text("@%s", name);
  // Statics of other files and functions may have the same name.
  g_autofree char *file = realpath(current_task->name, NULL);
  raw_location at =
      node_value(node_part(declaration, AST_FIRST_DECLARATION), AST_LOCATION).range.begin;
  return unique_text("@%s#%x:%u", name, g_str_hash(file ?: ""), engine_source_presume(at).line);
}

static const char *element_name(const path_value *element, naming style) {
  const char *array = place_name(element->base, style);
  const path_value *index = element->operands[0];
  if (style == BY_SYMBOL)
    return array;
  return index->kind == VALUE_CONSTANT ? unique_text("%s[%" PRId64 "]", array, index->constant)
                                       : unique_text("%s[$%u]", array, index->id);
}

static const char *make_name(const path_value *value, naming style) {
  switch (value->kind) {
  case VALUE_VARIABLE: return variable_name(value);
  case VALUE_ELEMENT: return element_name(value, style);
  case VALUE_COPY: return place_name(value->base, style);
  case VALUE_FIELD: {
    const char *field = node_name(value->declaration);
    const char *record = place_name(value->base, style);
    return field ? unique_text("%s.%s", record, field) : record;
  }
  default:
    return value->base && style == BY_ORIGIN ? unique_text("%s*", place_name(value->base, style))
                                             : unique_text("$%u", value->id);
  }
}

const char *place_name(const path_value *value, naming style) {
  if (!value || value->kind == VALUE_UNKNOWN || value->kind == VALUE_CONSTANT)
    return NULL;
  GPtrArray *known = current_names()->known[style];
  if (known->len <= value->id)
    g_ptr_array_set_size(known, (int)value->id + 1);
  if (!known->pdata[value->id]) {
    const char *name = make_name(value, style);
    known->pdata[value->id] = (void *)name;
  }
  return known->pdata[value->id];
}

bool place_is_within(const char *name, const char *outer) {
  size_t length = strlen(outer);
  return strncmp(name, outer, length) == 0 && strchr(".[*", name[length]);
}

bool place_is_shared(const char *name) {
  return name && (*name == '@' || (*name == '%' && strchr(name, '*'))) && !strchr(name, '$');
}

path_value *place_root(path_value *value) {
  while (value->kind == VALUE_FIELD || value->kind == VALUE_ELEMENT || value->kind == VALUE_COPY)
    value = value->base;
  return value;
}

const char *object_text(const path_value *address) {
  const path_value *base = address->base;
  switch (address->kind) {
  case VALUE_VARIABLE: return unique_text("%s", node_name(address->declaration) ?: "?");
  case VALUE_ELEMENT:
    return unique_text("%s[%s]", base->kind == VALUE_SYMBOL ? value_text(base) : object_text(base),
                       value_text(address->operands[0]));
  case VALUE_FIELD: {
    const char *field = node_name(address->declaration) ?: "?";
    return base->kind == VALUE_SYMBOL ? unique_text("%s->%s", value_text(base), field)
                                      : unique_text("%s.%s", object_text(base), field);
  }
  default: return unique_text("*%s", value_text(address));
  }
}

const char *value_text(const path_value *value) {
  switch (value->kind) {
  case VALUE_CONSTANT: return unique_text("%" PRId64, value->constant);
  case VALUE_FUNCTION: return unique_text("%s", node_name(value->declaration));
  case VALUE_VARIABLE:
  case VALUE_FIELD:
  case VALUE_ELEMENT: return unique_text("&%s", object_text(value));
  case VALUE_EXPRESSION:
    return value->operand_count == 2
               ? unique_text("(%s %s %s)", value_text(value->operands[0]), value->operation,
                             value_text(value->operands[1]))
               : unique_text("%s%s", value->operation, value_text(value->operands[0]));
  default: return value->base ? object_text(value->base) : unique_text("?");
  }
}

const char *node_text(const ast_node *node) {
  NevercText text = {};
  ast_get_text((ast_node *)node, &text);
  g_autoptr(GString) line = g_string_new(NULL);
  for (size_t i = 0; i < text.Size; i++)
    if (!g_ascii_isspace(text.Data[i]))
      g_string_append_c(line, text.Data[i]);
    else if (line->len && line->str[line->len - 1] != ' ')
      g_string_append_c(line, ' ');
  return unique_text("%s", line->str);
}
