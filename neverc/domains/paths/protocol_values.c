// Values that a call gives and another must take back, such as memory and files. One that is
// returned, or put where others can reach it, is no longer the function's concern.
#include "domains/paths/protocol.h"

#include "domains/ast/kinds.h"
#include "domains/ast/values.h"
#include "domains/paths/references.h"
#include "domains/paths/summaries.h"

// What the paths of a function have done with a parameter, as bits.
enum { INPUT_KEPT = 1, INPUT_RELEASED = 2, INPUT_LEFT = 4 };

typedef struct value_survey {
  GHashTable *reported_sites;
  // The arguments of the current call that it neither keeps nor releases.
  GPtrArray *borrowed;
  // Of the current function, for its summary: the bits for each parameter's name, and how it has
  // acquired what it returns.
  GHashTable *inputs;
  const call_form *returned;
  bool returns_others;
} value_survey;

value_survey *values_begin(void) {
  value_survey made = {.reported_sites = g_hash_table_new(NULL, NULL),
                       .borrowed = g_ptr_array_new(),
                       .inputs = g_hash_table_new(NULL, NULL)};
  return g_memdup2(&made, sizeof made);
}

void values_end(protocol *self) {
  if (!self->values)
    return;
  g_hash_table_unref(self->values->reported_sites);
  g_ptr_array_unref(self->values->borrowed);
  g_hash_table_unref(self->values->inputs);
  g_free(self->values);
}

static void note_input(protocol *self, const fact *held, unsigned use) {
  GHashTable *inputs = self->values->inputs;
  if (((const hold *)held->data)->is_input)
    g_hash_table_insert(
        inputs, (void *)held->key,
        GUINT_TO_POINTER(use | GPOINTER_TO_UINT(g_hash_table_lookup(inputs, held->key))));
}

void values_enter(execution_path *path) {
  for (size_t i = 0; path->event->depth == 0 && i < path->event->argument_count; i++) {
    path_value *each = path->event->arguments[i];
    if (each->kind == VALUE_SYMBOL && each->is_pointer)
      hold_set(path, place_name(each, BY_ORIGIN), each,
               (hold){.is_value = true, .is_input = true, .text = ""});
  }
}

void value_acquire(execution_path *path, const call_form *form, path_value *value) {
  if (value->kind != VALUE_SYMBOL)
    return;
  const char *key = place_name(value, BY_ORIGIN);
  const char *text = unique_text("the result of '%s'", callee_text(path->event->node));
  hold_set(path, key, value,
           (hold){.is_value = true,
                  .form = form,
                  .site = path->event->node,
                  .depth = path->event->depth,
                  .text = text});
  if (path->event->depth)
    path_add_note(path, unique_text("%s is acquired here", text), key);
  else
    path_add_note(path, "it is acquired here", key);
}

void value_release(protocol *self, execution_path *path, const fact *held) {
  note_input(self, held, INPUT_RELEASED);
  const hold *old = held->data;
  hold_set(path, held->key, held->subject,
           (hold){.status = HOLD_RELEASED, .is_value = true, .form = old->form, .text = old->text});
  path_add_note(path, unique_text("%s is released here", old->text), held->key);
}

void value_release_given(execution_path *path, call_operand given) {
  const ast_node *argument = call_argument(path->event, given.index);
  if (!argument || *given.steps || given.value->kind != VALUE_SYMBOL)
    return;
  const char *key = place_name(given.value, BY_SYMBOL);
  const char *text = unique_text("'%s'", node_text(argument));
  hold_set(path, key, given.value, (hold){.status = HOLD_RELEASED, .is_value = true, .text = text});
  path_add_note(path, unique_text("%s is released here", text), key);
}

static bool gives_result_if(const call_form *form) {
  return form && form->is_conditional && (!form->x || g_str_equal(form->x, "%r*"));
}

bool value_may_exist(const execution_path *path, const fact *held) {
  const call_form *form = ((const hold *)held->data)->form;
  if (gives_result_if(form))
    return engine_path_assume(path->state, held->subject, form->relation,
                              engine_path_constant(form->bound));
  return !held->subject->is_pointer ||
         engine_path_assume(path->state, held->subject, COMPARE_UNEQUAL, engine_path_constant(0));
}

void values_prepare_call(protocol *self, const path_event *call) {
  if (!self->values)
    return;
  g_ptr_array_set_size(self->values->borrowed, 0);
  EACH_FORM (form, self->forms, call->callee) {
    bool borrows =
        form->role == FORM_BORROW || form->role == FORM_REQUIRE || form->role == FORM_RELEASE;
    call_operands operands =
        borrows ? call_operands_at(call, form->x, form->x_repeats) : (call_operands){};
    for (size_t i = 0; i < operands.count; i++)
      if (operands.items[i].value && !*operands.items[i].steps)
        g_ptr_array_add(self->values->borrowed, place_root(operands.items[i].value));
  }
}

facts_ref value_escape(protocol *self, facts_ref facts, path_value *symbol, escape_route route) {
  if (!self->values || route == ESCAPE_TO_LIBRARY ||
      (route == ESCAPE_AS_ARGUMENT && g_ptr_array_find(self->values->borrowed, symbol, NULL)))
    return facts;
  EACH_FACT (each, facts)
    if (each->subject == symbol && ((const hold *)each->data)->status == HOLD_HELD) {
      note_input(self, each, INPUT_KEPT);
      return facts_with(facts, (fact){.key = each->key});
    }
  return facts;
}

static bool is_out_parameter(path_value *address) {
  const path_value *root = place_root(address);
  return root->kind == VALUE_SYMBOL && root->base && root->base->kind == VALUE_VARIABLE &&
         node_is(root->base->declaration, NODE_ParmVarDecl);
}

void values_store(protocol *self, execution_path *path) {
  const path_event *store = path->event;
  // To the analyser nothing escapes into a function's static variable.
  const path_value *root = place_root(store->address);
  if (root->kind == VALUE_VARIABLE && !variable_is_automatic(root->declaration))
    path->facts = value_escape(self, path->facts, place_root(store->value), ESCAPE_INDIRECTLY);
  EACH_FACT (each, path->facts) {
    hold held = *(const hold *)each->data;
    self->has_effect |=
        held.form && store->value == each->subject && is_out_parameter(store->address);
    if (!held.is_value || held.is_input || held.status != HOLD_HELD || held.depth != store->depth)
      continue;
    if (place_root(store->value) == each->subject) {
      held.holder = store->address;
      held.overwriter = NULL;
    } else if (held.holder == store->address && !held.overwriter) {
      held.overwriter = store->node;
    }
    hold_set(path, each->key, each->subject, held);
  }
}

static void report_leak(protocol *self, const execution_path *path, const fact *known) {
  const hold *held = known->data;
  if (g_hash_table_contains(self->values->reported_sites, held->site) ||
      summaries_are_being_made() || path_is_inconsistent(self, path))
    return;
  g_hash_table_add(self->values->reported_sites, (void *)held->site);
  const ast_node *end = held->overwriter ?: path->event->node;
  const char *fate = held->overwriter ? unique_text("is overwritten at line %u", line_of_node(end))
                     : node_is(end, NODE_ReturnStmt)
                         ? unique_text("is still held at the return at line %u", line_of_node(end))
                         : "is still held at the end";
  path_report *draft = report_draft(path, known->key);
  report_add_step(draft, "it is lost here", place_of_node(end));
  report_submit(draft, self->rule->owner, self->rule, place_of_node(held->site),
                unique_text("the result of '%s' %s", callee_text(held->site), fate));
}

// A value dies at its last use. It has leaked only once its function returns, as the program may
// still stop before that, or once its variable is overwritten, as a loop may never end.
void values_sweep(protocol *self, execution_path *path) {
  EACH_FACT (each, path->facts) {
    hold held = *(const hold *)each->data;
    if (!held.is_value || (!held.is_lost && !engine_path_is_dead(each->subject)))
      continue;
    bool is_leaking = held.is_lost || (held.status == HOLD_HELD && value_may_exist(path, each));
    bool is_overwritten = held.overwriter && held.depth == 0;
    if (is_leaking && held.is_input)
      note_input(self, each, INPUT_LEFT);
    else if (is_leaking && is_overwritten)
      report_leak(self, path, each);
    held.is_lost = true;
    if (is_leaking && !held.is_input && !is_overwritten)
      hold_set(path, each->key, each->subject, held);
    else
      path_set(path, (fact){.key = each->key});
  }
}

static bool is_failure(const execution_path *path, const path_value *result) {
  return result->kind == VALUE_CONSTANT ||
         !engine_path_assume(path->state, result, COMPARE_UNEQUAL, engine_path_constant(0));
}

void values_return(protocol *self, execution_path *path) {
  path_value *result = path->event->value;
  if (!self->values || path->event->depth)
    return;
  bool returns_own = false;
  EACH_FACT (each, path->facts) {
    const hold *held = each->data;
    if (!held->is_value || held->status != HOLD_HELD ||
        !(held->is_lost || value_may_exist(path, each)))
      continue;
    bool is_returned =
        !held->is_lost && result && engine_path_reaches(path->state, result, each->subject);
    self->has_effect |= is_returned && !held->is_input;
    if (held->is_input)
      note_input(self, each, is_returned ? INPUT_KEPT : INPUT_LEFT);
    else if (!is_returned)
      report_leak(self, path, each);
    else if ((returns_own = result == each->subject))
      self->values->returned = held->form;
  }
  self->values->returns_others |= result && !returns_own && !is_failure(path, result);
}

void values_leave_function(protocol *self, const ast_node *function, bool is_complete) {
  value_survey *survey = self->values;
  if (!survey)
    return;
  const char *name = unique_text("%s", node_name(function));
  GHashTableIter each;
  g_hash_table_iter_init(&each, survey->inputs);
  for (void *key, *bits; g_hash_table_iter_next(&each, &key, &bits);) {
    unsigned uses = GPOINTER_TO_UINT(bits);
    form_role role = uses == INPUT_LEFT                      ? FORM_BORROW
                     : uses == INPUT_RELEASED && is_complete ? FORM_RELEASE
                                                             : FORM_KEEP;
    if (function_is_external(function) && (is_complete || role == FORM_KEEP))
      summary_add((call_form){.role = role, .function = name, .x = key});
  }
  if (is_complete && function_is_external(function) && survey->returned && !survey->returns_others)
    summary_add((call_form){.role = FORM_ACQUIRE,
                            .function = name,
                            .x = "%r*",
                            .is_conditional = gives_result_if(survey->returned),
                            .relation = survey->returned->relation,
                            .bound = survey->returned->bound});
  g_hash_table_remove_all(survey->inputs);
  survey->returned = NULL;
  survey->returns_others = false;
}
