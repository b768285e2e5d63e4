// Registering a taint checker, and what its sources, sinks and sanitisers do on a path.
#include "domains/ast/kinds.h"
#include "domains/ast/parents.h"
#include "domains/ast/values.h"
#include "domains/paths/declared.h"
#include "domains/paths/ellipsis.h"
#include "domains/paths/library.h"
#include "domains/paths/loops.h"
#include "domains/paths/marks.h"
#include "domains/paths/references.h"
#include "domains/paths/reports.h"
#include "domains/paths/summaries.h"
#include "slots/sema.h"

typedef struct taint_checker {
  checker base;
  const rule *rule;
  form_table *forms;
  // The first declarations that lead to a sink.
  GHashTable *sinking;
  // The function that is being explored.
  const char *function;
} taint_checker;

static ast_type *pointee_of(const ast_type *type) {
  return type_flag(type, AST_IS_POINTER) ? type_value(type, AST_POINTEE).type : NULL;
}

static bool points_to_bytes(const ast_type *type) {
  const ast_type *pointee = pointee_of(type);
  return type_flag(pointee, AST_IS_VOID) ||
         (type_flag(pointee, AST_IS_INTEGER) && type_value(pointee, AST_SIZE).number == 1);
}

static bool is_writable(const ast_type *pointee) {
  return pointee && !type_values(pointee, AST_QUALIFIERS).items[0].text;
}

// A function that is only named gives its result. If that is no pointer, it may be a status, and
// the function then also gives what it can write to.
static call_operands outputs_of(const path_event *call, const char *name, bool repeats) {
  if (name)
    return call_operands_at(call, name, repeats);
  call_operands found = call_operands_at(call, "%r*", false);
  bool gives_pointer = call->value && call->value->is_pointer;
  for (size_t i = 0; i < call->argument_count && !gives_pointer; i++)
    if (is_writable(pointee_of(node_type(call_argument(call, i)))))
      list_add(&found, (call_operand){call->arguments[i], "", i});
  return found;
}

static void report_flow(taint_checker *self, const execution_path *path, const call_form *sink,
                        const taint_origin *origin, bool is_number) {
  const path_event *call = path->event;
  const char *cause =
      sink->cause ?: unique_text("%s'%s'", is_number ? "unchecked " : "", sink->function);
  source_place place =
      sink->is_summary
          ? (source_place){.file = sink->file, .line = sink->line, .column = sink->column}
          : place_of_node(call->node);
  if (origin->input) {
    call_form form = {
        .role = FORM_SINK, .function = self->function, .x = origin->input, .cause = cause};
    summary_locate(&form, place);
    summary_add(form);
    return;
  }
  is_number = *cause != '\'';
  const char *message = is_number ? unique_text("a number from '%s' reaches %s unchecked",
                                                origin->source, strchr(cause, '\''))
                                  : unique_text("data from '%s' reaches %s", origin->source, cause);
  if (report_is_known(self->rule, place, message))
    return;
  path_report *draft = report_draft(path, origin);
  if (sink->is_summary)
    report_add_step(draft, unique_text("calling '%s'", sink->function), place_of_node(call->node));
  report_submit(draft, self->rule->owner, self->rule, place, message);
}

// The analyser has no bounds for sums and products. A negative number counts as huge.
static uint64_t largest(const execution_path *path, const path_value *number) {
  uint64_t bounds[2] = {0, UINT64_MAX};
  bool is_signed = false;
  engine_path_bounds(path->state, number, bounds, &is_signed);
  uint64_t most = MAX(bounds[0], bounds[1]);
  bool is_sum = g_strcmp0(number->operation, "+") == 0;
  if (number->operand_count != 2 || (!is_sum && g_strcmp0(number->operation, "*") != 0))
    return most;
  uint64_t left = largest(path, number->operands[0]), right = largest(path, number->operands[1]);
  return MAX(left, right) > UINT16_MAX ? most : MIN(most, is_sum ? left + right : left * right);
}

// A null pointer and a known number are harmless, and so is a number whose type alone makes it fit
// the call's first array, or without one, keeps it small.
static bool is_harmless(const execution_path *path, const path_value *value) {
  const path_event *call = path->event;
  uint64_t bounds[2];
  bool is_signed = false;
  if (value->is_pointer)
    return !engine_path_assume(path->state, value, COMPARE_UNEQUAL, engine_path_constant(0));
  if (!engine_path_bounds(path->state, value, bounds, &is_signed))
    return false;
  uint64_t room = call->calls_library ? UINT16_MAX : 0;
  for (size_t i = call->argument_count; i-- > 0;) {
    const ast_type *type = node_type(node_part(call_argument(call, i), AST_UNCAST));
    if (call->arguments[i]->is_pointer)
      room = type_flag(type, AST_IS_ARRAY) && type_flag(type, AST_HAS_SIZE)
                 ? type_value(type, AST_SIZE).number
                 : 0;
  }
  return bounds[0] == bounds[1] || largest(path, value) <= room;
}

static void before_call(taint_checker *self, const execution_path *path) {
  EACH_FORM (form, self->forms, path->event->callee) {
    call_operands operands = form->role == FORM_SINK && call_has_literal(path->event, form)
                                 ? call_operands_at(path->event, form->x, form->x_repeats)
                                 : (call_operands){};
    for (size_t i = 0; i < operands.count; i++) {
      call_operand each = operands.items[i];
      const taint *found = taint_of_operand(path, each);
      if (found && each.value && !*each.steps && is_harmless(path, each.value))
        continue;
      for (; found; found = found->rest)
        report_flow(self, path, form, found->origin, each.value && !each.value->is_pointer);
    }
  }
}

static void sanitize(execution_path *path, const call_form *form) {
  const path_event *call = path->event;
  // One that gives no pointer has cleaned or checked its arguments.
  bool gives_pointer = call->value && call->value->is_pointer;
  call_operands operands = call_operands_at(call,
                                            form->x
                                                ?: gives_pointer ? "%r*"
                                                                 : NULL,
                                            form->x_repeats);
  if (form->is_conditional && call->value) {
    path_split(path, call->value, form->relation, engine_path_constant(form->bound));
    if (!path->state)
      return;
  }
  for (size_t i = 0; i < operands.count; i++) {
    call_operand each = operands.items[i];
    if (each.value && !each.value->is_pointer && !*each.steps)
      marks_clean_number(path, each.value);
    // Writing at an offset leaves what is before it.
    else if (!call->calls_library || !each.value || each.value->kind != VALUE_ELEMENT)
      marks_set(path, place_of_operand(each), NULL);
  }
}

static void note_copy(execution_path *path, const taint *copied) {
  for (; copied; copied = copied->rest)
    if (copied->origin->source)
      path_add_note(path,
                    unique_text("it passes through '%s'", function_plain_name(path->event->callee)),
                    copied->origin);
}

static void copy(execution_path *path, const execution_path *before, const call_form *form) {
  call_operands inputs = call_operands_at(path->event, form->x, form->x_repeats);
  call_operands outputs = outputs_of(path->event, form->y, form->y_repeats);
  for (size_t i = 0; i < inputs.count; i++) {
    call_operand from = inputs.items[i];
    bool is_number =
        from.value && !from.value->is_pointer && from.value->kind != VALUE_COPY && !*from.steps;
    const taint *copied = taint_of_operand(before, from);
    // Digits that a format prints are harmless.
    if (!copied || (is_number && form->x_repeats && path->event->calls_library))
      continue;
    taint_place source = place_of_operand(from);
    bool has_marks = !is_number && taint_within(before->facts, source);
    for (size_t k = 0; k < outputs.count; k++) {
      const path_value *target = outputs.items[k].value;
      if (has_marks && (!target || target->is_pointer))
        marks_copy(path, before->facts, source, place_of_operand(outputs.items[k]));
      else
        marks_add(path, place_of_operand(outputs.items[k]), copied);
    }
    note_copy(path, copied);
  }
}

static void introduce(execution_path *path, const call_form *form) {
  const taint_origin *origin = UNIQUE(
      taint_origin, unique_text("%s", form->cause ?: form->function), path->event->node, NULL);
  call_operands outputs = outputs_of(path->event, form->x, form->x_repeats);
  for (size_t i = 0; i < outputs.count; i++)
    marks_set(path, place_of_operand(outputs.items[i]), UNIQUE(taint, origin, NULL));
  path_add_note(path,
                form->is_summary
                    ? unique_text("'%s' gives data from '%s'", form->function, form->cause)
                    : unique_text("the data comes from '%s'", form->function),
                origin);
}

static bool has_source(const taint *given) {
  for (; given; given = given->rest)
    if (given->origin->source)
      return true;
  return false;
}

// Text that equals other text is as clean as that.
static void equate(execution_path *path, const call_form *form) {
  const path_event *call = path->event;
  for (size_t side = 0; side < 2 && call->argument_count == 2 && call->value && form->x; side++) {
    if (!taint_of_value(path->facts, call->arguments[side]) ||
        has_source(taint_of_value(path->facts, call->arguments[!side])))
      continue;
    path_split(path, call->value, COMPARE_EQUAL, engine_path_constant(0));
    marks_set(path, place_of_value(call->arguments[side], ""), NULL);
    return;
  }
}

// An unknown function that is given text may have copied it: to its result, as `xstrdup` does, or
// if it is like `sprintf`, to its first argument.
static void guess_copy(execution_path *path) {
  const path_event *call = path->event;
  if (call->calls_library || !call->callee || !call->argument_count)
    return;
  // A formatter takes its arguments in a loop, of which a path has only the first rounds.
  bool is_variadic = type_flag(node_type(call->callee), AST_IS_VARIADIC);
  if (call->was_followed && !is_variadic)
    return;
  const ast_type *first = node_type(call_argument(call, 0));
  bool formats = is_variadic && points_to_bytes(first) && is_writable(pointee_of(first));
  path_value *target = formats                                  ? call->arguments[0]
                       : points_to_bytes(node_type(call->node)) ? call->value
                                                                : NULL;
  for (size_t i = formats; target && i < call->argument_count; i++) {
    const taint *copied = points_to_bytes(node_type(call_argument(call, i)))
                              ? taint_of_value(path->facts, call->arguments[i])
                              : NULL;
    marks_add(path, place_of_value(target, ""), copied);
    note_copy(path, copied);
  }
}

static void after_call(taint_checker *self, execution_path *path) {
  const ast_node *callee = path->event->callee;
  const execution_path before = *path;
  if (!*forms_of(self->forms, callee))
    guess_copy(path);
  const call_form *sanitizer = forms_find(self->forms, callee, 1U << FORM_SANITIZE);
  bool gives_clean =
      sanitizer && !sanitizer->is_summary && (!sanitizer->x || g_str_equal(sanitizer->x, "%r*"));
  EACH_FORM (form, self->forms, callee)
    if (form->role == FORM_SANITIZE && path->state)
      sanitize(path, form);
  EACH_FORM (form, self->forms, callee)
    if (form->role == FORM_SOURCE && !gives_clean)
      introduce(path, form);
  EACH_FORM (form, self->forms, callee) {
    if (form->role == FORM_COPY && !gives_clean)
      copy(path, &before, form);
    else if (form->role == FORM_EQUATE && path->state)
      equate(path, form);
  }
  if (path->state && !gives_clean)
    library_return_argument(path, self->forms);
}

static bool is_loop_condition(const ast_node *expression) {
  const ast_node *parent = node_parent(expression);
  for (; parent && node_is(parent, NODE_Expr); parent = node_parent(parent))
    expression = parent;
  return parent && node_is_loop(parent) && node_part(parent, AST_CONDITION) == expression;
}

// A negative input passes a signed test of its upper bound, and is huge as a length. An expression
// is left out, since the analyser cannot tell that `high << 8 | low` is never negative.
static bool may_pass_as_negative(const execution_path *path, const path_value *number) {
  uint64_t bounds[2];
  bool is_signed = false;
  return number->kind == VALUE_SYMBOL && path->state &&
         type_flag(node_type(node_part(path->event->node, AST_LEFT)), AST_IS_SIGNED) &&
         engine_path_bounds(path->state, number, bounds, &is_signed) && is_signed &&
         (int64_t)bounds[0] < 0;
}

// A number is checked once it is known to lie between zero and a clean one. A loop that counts up
// to it is no check.
static void compare(execution_path *path) {
  path_value **sides = path->event->arguments;
  comparison relation = COMPARE_EQUAL;
  comparison_parse(node_value(path->event->node, AST_OPERATOR).text, &relation);
  bool is_checked[2];
  for (size_t side = 0; side < 2; side++)
    is_checked[side] = !sides[side]->is_pointer && taint_of_value(path->facts, sides[side]) &&
                       !has_source(taint_of_value(path->facts, sides[!side]));
  if ((!is_checked[0] && !is_checked[1]) || is_loop_condition(path->event->node))
    return;
  execution_path *ways[] = {path, path_split(path, sides[0], relation, sides[1])};
  for (size_t i = 0; i < 2; i++) {
    comparison holds = i ? comparison_negated(relation) : relation;
    size_t lesser = holds == COMPARE_GREATER || holds == COMPARE_AT_LEAST ||
                    (holds == COMPARE_EQUAL && !is_checked[0]);
    if (holds == COMPARE_UNEQUAL || !is_checked[lesser])
      continue;
    if (holds != COMPARE_EQUAL && may_pass_as_negative(ways[i], sides[lesser]))
      path_split(ways[i], sides[lesser], COMPARE_AT_LEAST, engine_path_constant(0));
    marks_clean_number(ways[i], sides[lesser]);
  }
}

static void summarise_place(taint_checker *self, const char *name, const taint *found) {
  for (; name && found; found = found->rest) {
    const taint_origin *origin = found->origin;
    if (origin->source)
      summary_add((call_form){
          .role = FORM_SOURCE, .function = self->function, .x = name, .cause = origin->source});
    else if (origin->input != name)
      summary_add((call_form){
          .role = FORM_COPY, .function = self->function, .x = origin->input, .y = name});
  }
}

static void summarise_exit(taint_checker *self, const execution_path *path) {
  path_value *result = path->event->value;
  taint_place returned = result ? place_of_value(result, "") : (taint_place){};
  if (result)
    summarise_place(self, "%r*",
                    result->kind == VALUE_EXPRESSION ? taint_of_value(path->facts, result)
                                                     : taint_at(path->facts, returned));
  EACH_FACT (each, path->facts) {
    const taint *found = ((const taint_mark *)each->data)->taint;
    const char *shared = place_as_shared((taint_place){each->key, each->subject});
    if (returned.name && place_is_within(each->key, returned.name))
      summarise_place(self, unique_text("%%r*%s", each->key + strlen(returned.name)), found);
    if (shared && !found)
      summary_add((call_form){.role = FORM_SANITIZE, .function = self->function, .x = shared});
    else if (!each->subject || each->subject->is_pointer)
      summarise_place(self, shared, found);
  }
}

// A struct that is passed by value takes its marks along.
static void enter(execution_path *path) {
  ast_values parameters = node_values(path->event->function, AST_PARAMETERS);
  for (size_t i = 0; i < path->event->argument_count && i < parameters.count; i++)
    if (path->event->arguments[i]->kind == VALUE_COPY)
      marks_copy(path, path->facts, place_of_value(path->event->arguments[i], ""),
                 place_of_value(engine_path_value_of(path->state, parameters.items[i].node), ""));
}

static void on_event(checker *base, execution_path *path) {
  taint_checker *self = (taint_checker *)base;
  switch (path->event->kind) {
  case EVENT_ENTER:
    if (path->event->depth == 0)
      self->function = unique_text("%s", node_name(path->event->function));
    else
      enter(path);
    ellipsis_enter(path);
    break;
  case EVENT_BEFORE_CALL:
    before_call(self, path);
    ellipsis_before_call(path);
    break;
  case EVENT_AFTER_CALL:
    ellipsis_after_call(path);
    after_call(self, path);
    break;
  case EVENT_NEXT_ARGUMENT: ellipsis_take(path); break;
  case EVENT_LOAD: marks_load(path); break;
  case EVENT_STORE: marks_store(path); break;
  case EVENT_COMPARE: compare(path); break;
  case EVENT_SWEEP: marks_sweep(path); break;
  case EVENT_RETURN:
    if (path->event->depth == 0)
      summarise_exit(self, path);
    break;
  default: break;
  }
}

static bool wants(checker *base, path_event_kind kind, facts_ref facts, const ast_node *subject) {
  if (summaries_are_being_made())
    return facts || (kind != EVENT_LOAD && kind != EVENT_SWEEP);
  if (kind == EVENT_AFTER_CALL && *forms_of(((taint_checker *)base)->forms, subject))
    return true;
  return facts && kind != EVENT_RETURN;
}

static void treat_call(checker *base, const path_event *call, call_treatment *treatment) {
  if (*forms_of(((taint_checker *)base)->forms, call->callee)) {
    *treatment = CALL_OPAQUE;
    return;
  }
  if (!function_definition(call->callee))
    return;
  facts_ref facts = engine_path_facts(call->state);
  bool can_sink =
      g_hash_table_contains(((taint_checker *)base)->sinking, first_declaration(call->callee));
  // A global, or memory that is several pointers away, may be tainted.
  if (can_sink && facts && !explorer_is_sparing())
    *treatment = CALL_FOLLOWED;
  for (size_t i = 0; i < call->argument_count && *treatment != CALL_FOLLOWED; i++) {
    const taint *given = taint_of_value(facts, call->arguments[i]);
    if (given && (can_sink || has_source(given) || !explorer_is_sparing()))
      *treatment = CALL_FOLLOWED;
  }
  if (can_sink && *treatment == CALL_FOLLOWED)
    *treatment = CALL_FOLLOWED_WITH_ELLIPSIS;
}

static void after_function(checker *base, const ast_node *, bool is_complete) {
  taint_checker *self = (taint_checker *)base;
  if (is_complete && self->function)
    summary_add((call_form){.role = FORM_KNOWN, .function = self->function});
}

static bool is_source(void *forms, const ast_node *declaration) {
  return forms_find(forms, declaration, 1U << FORM_SOURCE);
}

static bool is_sink(void *forms, const ast_node *declaration) {
  return forms_find(forms, declaration, 1U << FORM_SINK);
}

static gboolean is_outside(void *declaration, void *, void *set) {
  return !g_hash_table_contains(set, declaration);
}

static GHashTable *functions_to_explore(form_table *forms, GHashTable *sinking) {
  if (summaries_are_being_made())
    return external_functions();

  GHashTable *both = references_reaching(is_source, forms);
  g_hash_table_foreach_remove(both, is_outside, sinking);
  return both;
}

static void check_taint(const subscription *subscriber, const rule *broken, form_table *forms) {
  library_add_forms(forms, true);
  g_autoptr(GHashTable) sinking = references_reaching(is_sink, forms);
  taint_checker self = {.base = {.subscriber = subscriber,
                                 .explored = functions_to_explore(forms, sinking),
                                 .followed = references_reaching(is_source, forms),
                                 .wants = wants,
                                 .on_event = on_event,
                                 .treat_call = treat_call,
                                 .after_function = after_function},
                        .rule = broken,
                        .forms = forms,
                        .sinking = sinking};
  explore(&self.base);
}

NevercStatus sema_register_taint(scope_ref context, const NevercTaintDescriptor *given) {
  const declared_list lists[] = {{FORM_SOURCE, "sources", given->Sources, true},
                                 {FORM_SINK, "sinks", given->Sinks, true},
                                 {FORM_SANITIZE, "sanitizers", given->Sanitizers, false},
                                 {FORM_COPY, "copies", given->Copies, false}};
  return declare_checker(context->plugin, given->Rule, given->Help, lists, G_N_ELEMENTS(lists),
                         check_taint);
}
