#include "domains/paths/forms.h"

#include "domains/ast/kinds.h"
#include "domains/ast/values.h"
#include "domains/paths/references.h"
#include "host/options.h"

#include <stdlib.h>

struct form_table {
  // To a null-terminated GPtrArray of call_form.
  GHashTable *by_name;
  // Caches the answers of forms_of.
  GHashTable *by_callee;
};

form_table *forms_new(void) {
  form_table table = {
      g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref),
      g_hash_table_new(NULL, NULL)};
  return g_memdup2(&table, sizeof table);
}

void forms_free(form_table *self) {
  g_hash_table_unref(self->by_name);
  g_hash_table_unref(self->by_callee);
  g_free(self);
}

void forms_add(form_table *self, call_form form) {
  GPtrArray *forms = g_hash_table_lookup(self->by_name, form.function);
  if (!forms) {
    forms = g_ptr_array_new_null_terminated(1, g_free, true);
    g_hash_table_insert(self->by_name, (void *)form.function, forms);
  }
  g_ptr_array_add(forms, g_memdup2(&form, sizeof form));
  g_hash_table_remove_all(self->by_callee);
}

bool forms_name(const form_table *self, const char *function) {
  return g_hash_table_contains(self->by_name, function);
}

void forms_visit(const form_table *self, void (*visit)(void *data, const call_form *form),
                 void *data) {
  GHashTableIter each;
  g_hash_table_iter_init(&each, self->by_name);
  for (GPtrArray *forms; g_hash_table_iter_next(&each, NULL, (void **)&forms);)
    for (guint i = 0; i < forms->len; i++)
      visit(data, forms->pdata[i]);
}

const call_form *const *forms_of(form_table *self, const ast_node *callee) {
  static const call_form *const NONE[] = {NULL};
  if (!callee || !node_is(callee, NODE_FunctionDecl))
    return NONE;
  const call_form *const *forms = g_hash_table_lookup(self->by_callee, callee);
  if (!forms) {
    const GPtrArray *named = g_hash_table_lookup(self->by_name, function_plain_name(callee));
    forms = named ? (const call_form *const *)named->pdata : NONE;
    // The unit's own function of that name is not the one that was summarised.
    if (*forms && forms[0]->is_summary && function_definition(callee))
      forms = NONE;
    g_hash_table_insert(self->by_callee, (void *)callee, (void *)forms);
  }
  return forms;
}

const call_form *forms_find(form_table *self, const ast_node *callee, unsigned roles) {
  EACH_FORM (each, self, callee)
    if (roles & (1U << each->role))
      return each;
  return NULL;
}

static bool skip(const char **text, const char *word) {
  *text += strspn(*text, " ");
  bool is_next = g_str_has_prefix(*text, word);
  *text += is_next ? strlen(word) : 0;
  return is_next;
}

static const char *take_name(const char **text) {
  skip(text, "");
  const char *start = *text;
  while (g_ascii_isalnum(**text) || **text == '_' || **text == '$' || (**text & 0x80))
    ++*text;
  return *text > start ? g_intern_string(result_text(start, *text - start)) : NULL;
}

static bool place_letter(call_form *form, const char *letter, const char *name, bool repeats) {
  bool is_x = g_strcmp0(letter, "x") == 0;
  const char **place = is_x ? &form->x : &form->y;
  if ((!is_x && g_strcmp0(letter, "y") != 0) || *place)
    return g_strcmp0(letter, "_") == 0;
  *place = g_intern_string(name);
  *(is_x ? &form->x_repeats : &form->y_repeats) = repeats;
  return true;
}

static bool take_literal(const char **text, call_form *form, size_t index) {
  const char *end = strchr(*text, '"');
  if (!end || form->literal)
    return false;
  form->literal = g_intern_string(result_text(*text, end - *text));
  form->literal_index = index;
  *text = end + 1;
  return true;
}

static bool parse_argument(const char **text, call_form *form, size_t index) {
  if (skip(text, "\""))
    return take_literal(text, form, index);
  const char *name = result_printf("%%%zu*%s", index, skip(text, "&") ? "*" : "");
  const char *letter = take_name(text);
  return place_letter(form, letter, name, skip(text, "..."));
}

static bool parse_arguments(const char **text, call_form *form) {
  if (skip(text, ")"))
    return true;
  size_t index = 0;
  do {
    if (!parse_argument(text, form, index++))
      return false;
  } while (skip(text, ","));
  return skip(text, ")");
}

static bool parse_form(const char *text, call_form *form) {
  form->function = take_name(&text);
  comparison relation;
  if (skip(&text, "") && !comparison_parse(text, &relation) && skip(&text, "=")) {
    if (!place_letter(form, form->function, "%r*", false))
      return false;
    form->function = take_name(&text);
  }
  if (!form->function || (skip(&text, "(") && !parse_arguments(&text, form)))
    return false;
  skip(&text, "");
  size_t length = comparison_parse(text, &form->relation);
  if ((form->is_conditional = length > 0)) {
    char *end;
    form->bound = strtoll(text + length, &end, 0);
    if (end == text + length)
      return false;
    text = end;
  }
  return skip(&text, "") && !*text;
}

static NevercStatus add_parsed(form_table *self, form_role role, const char *text,
                               const char *argument) {
  call_form form = {.role = role};
  bool has_two = role == FORM_COPY || role == FORM_ALIAS || role == FORM_EQUATE;
  if (!parse_form(text, &form) || (has_two ? !form.x != !form.y : form.y != NULL))
    return bad_argument(argument,
                        has_two ? "a function's name, or a call such as 'y = f(x)' or 'f(y, x...)'"
                                : "a function's name, or a call such as 'x = f()' or 'f(_, x)'",
                        "'%s'", text);
  bool is_before = role == FORM_SINK || role == FORM_REQUIRE || role == FORM_FORBID;
  if ((is_before || role == FORM_RELEASE) && g_strcmp0(form.x, "%r*") == 0)
    return bad_argument(argument, "a call with x as an argument", "'%s'", text);
  if (form.is_conditional && role != FORM_ACQUIRE && role != FORM_RELEASE && role != FORM_SANITIZE)
    return bad_argument(argument, "a call without a condition", "'%s'", text);
  if (form.literal && role != FORM_SINK)
    return bad_argument(argument, "a call without a string", "'%s'", text);
  if (self)
    forms_add(self, form);
  return OK;
}

NevercStatus forms_parse(form_table *self, form_role role, const char *const *entries,
                         const char *argument) {
  for (; entries && *entries; entries++) {
    const GPtrArray *values = NULL;
    if (**entries != '-')
      TRY(add_parsed(self, role, *entries, argument));
    else if (self)
      TRY(plugin_option_values(*entries, &values));
    for (guint i = 0; values && i < values->len; i++)
      TRY(add_parsed(self, role, values->pdata[i], *entries));
  }
  return OK;
}

call_operands call_operands_at(const path_event *call, const char *name, bool repeats) {
  call_operands found = {};
  size_t count = call->argument_count;
  if (name && *name == '@') {
    list_add(&found, (call_operand){NULL, name, count});
  } else if (name && g_str_has_prefix(name, "%r*")) {
    if (call->value)
      list_add(&found, (call_operand){call->value, name + strlen("%r*"), count});
  } else {
    char *steps = "";
    size_t first = name ? strtoul(name + 1, &steps, 10) : 0;
    // A struct that is passed by value has its fields without a `*` between.
    steps += *steps == '*';
    bool is_ellipsis = g_str_equal(steps, "...");
    for (size_t i = first; i < count && (i == first || repeats || is_ellipsis || !name); i++)
      if (!is_ellipsis || call->arguments[i]->is_pointer)
        list_add(&found, (call_operand){call->arguments[i], is_ellipsis ? "" : steps, i});
  }
  return found;
}

const char *call_operand_name(call_operand operand, naming style) {
  const char *start = operand.value ? place_name(operand.value, style) : "";
  return start ? unique_text("%s%s", start, operand.steps) : NULL;
}

bool call_has_literal(const path_event *call, const call_form *form) {
  if (!form->literal)
    return true;
  const ast_node *argument = call_argument(call, form->literal_index);
  const ast_node *written = argument ? node_part(argument, AST_UNCAST) : NULL;
  return written && node_is(written, NODE_StringLiteral) &&
         g_str_equal(node_value(written, AST_VALUE).text, form->literal);
}

ast_node *call_argument(const path_event *call, size_t index) {
  ast_values arguments = node_values(call->node, AST_ARGUMENTS);
  return index < arguments.count ? arguments.items[index].node : NULL;
}
