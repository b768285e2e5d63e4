// Registering a protocol, and what its calls do on a path.
#include "domains/paths/protocol.h"

#include "domains/ast/kinds.h"
#include "domains/ast/parents.h"
#include "domains/ast/values.h"
#include "domains/ast/walk.h"
#include "domains/paths/declared.h"
#include "domains/paths/library.h"
#include "domains/paths/loops.h"
#include "domains/paths/references.h"
#include "domains/paths/summaries.h"
#include "engine/sema.h"
#include "slots/sema.h"

enum {
  ACQUIRING = 1U << FORM_ACQUIRE | 1U << FORM_LEAVE,
  CHANGING = ACQUIRING | 1U << FORM_RELEASE,
};

void hold_set(execution_path *path, const char *key, path_value *subject, hold changed) {
  path_set(path, (fact){key, subject, unique(&changed, sizeof changed)});
}

bool form_acquires_value(const call_form *form, const ast_node *callee) {
  if (!form->x)
    return type_flag(type_value(node_type(callee), AST_RETURN_TYPE).type, AST_IS_POINTER);
  return g_str_equal(form->x, "%r*") || (!form->is_summary && g_str_has_suffix(form->x, "**"));
}

const char *callee_text(const ast_node *call) {
  return node_text(node_part(node_part(call, AST_BASE), AST_STRIPPED));
}

static bool is_uninvolved(void *data, ast_node *node) {
  const ast_node *used = node_is(node, NODE_DeclRefExpr) ? node_part(node, AST_DECLARATION) : NULL;
  return !used || !g_hash_table_contains(data, first_declaration(used));
}

static bool is_followed_exactly(void *, ast_node *node) {
  const ast_node *used = node_part(node, AST_DECLARATION);
  return !type_flag(node_type(node), AST_IS_FLOATING) &&
         g_strcmp0(node_value(node, AST_OPERATOR).text, "*") != 0 &&
         (!used || node_is(used, NODE_EnumConstantDecl) || variable_is_automatic(used));
}

// The analyser follows local integers and pointers exactly, but forgets what an unknown call can
// reach, and knows nothing of real numbers.
static bool is_forgettable_test(const path_step *step) {
  return step->kind == STEP_BRANCH && step->was_open && step->condition &&
         !node_walk(step->condition, true, is_followed_exactly, NULL);
}

// The code that depends on the test, or null for a loop or a switch.
static ast_node *guarded_by(const path_step *step, unsigned depth) {
  ast_node *guarded = step->node;
  while (node_is(guarded, NODE_Expr) && node_parent(guarded) &&
         !node_is(node_parent(guarded), NODE_CompoundStmt))
    guarded = node_parent(guarded);
  if (node_is_loop(guarded) || node_is(guarded, NODE_SwitchStmt))
    return NULL;
  // A wrapper may guard its call by returning early.
  bool is_wrapper = depth > 0 && g_hash_table_contains(unit_references()->small,
                                                       first_declaration(step->function));
  return is_wrapper ? step->function : guarded;
}

static bool is_inside(const ast_node *node, const ast_node *outer) {
  while (node && node != outer)
    node = node_parent(node);
  return node != NULL;
}

// The same text for `!a`, `a == 0` and `a != 0`, and for `a < b` and `a >= b`.
static const char *plain_test(const ast_node *condition, bool *answer) {
  const ast_node *test = node_part(condition, AST_UNCAST);
  const char *spelling = node_value(test, AST_OPERATOR).text ?: "?";
  if (g_str_equal(spelling, "!")) {
    *answer = !*answer;
    return plain_test(node_part(test, AST_OPERAND), answer);
  }
  comparison relation = COMPARE_EQUAL;
  if (comparison_parse(spelling, &relation) != strlen(spelling))
    return node_text(test);
  const ast_node *left = node_part(test, AST_LEFT), *right = node_part(test, AST_RIGHT);
  if (relation <= COMPARE_UNEQUAL && node_flag(node_part(right, AST_UNCAST), AST_IS_NULL)) {
    *answer ^= relation == COMPARE_EQUAL;
    return plain_test(left, answer);
  }
  comparison plain = MIN(relation, comparison_negated(relation));
  *answer ^= plain != relation;
  return unique_text("%s %s %s", node_text(left), comparison_text(plain), node_text(right));
}

bool path_is_inconsistent(const protocol *self, const execution_path *path) {
  g_autoptr(GArray) steps = path_steps(path);
  g_autoptr(GHashTable) guards = g_hash_table_new(NULL, NULL);
  for (guint i = 0, depth = 0; i < steps->len; i++) {
    const path_step *step = &g_array_index(steps, path_step, i);
    depth += (step->kind == STEP_CALL) - (step->kind == STEP_RETURN);
    ast_node *guarded = is_forgettable_test(step) ? guarded_by(step, depth) : NULL;
    if (!guarded)
      continue;
    bool answer = step->is_true;
    const char *text = plain_test(step->condition, &answer);
    bool is_guard = !node_walk(guarded, true, is_uninvolved, self->involved);
    // Testing again under a lock is meant to see a change.
    const ast_node *earlier = g_hash_table_lookup(guards, unique_text("%d%s", !answer, text));
    if (earlier && (is_guard || !is_inside(guarded, earlier)))
      return true;
    if (is_guard)
      g_hash_table_insert(guards, (void *)unique_text("%d%s", answer, text), guarded);
  }
  return false;
}

static const fact *hold_of(const execution_path *path, call_operand operand) {
  const char *key = call_operand_name(operand, BY_ORIGIN);
  // What is read from the same place after an unknown call may be another value.
  return key ? facts_find(path->facts, key)
                   ?: facts_find(path->facts, call_operand_name(operand, BY_SYMBOL))
             : NULL;
}

static void report_misuse(protocol *self, const execution_path *path, const fact *known,
                          const char *circumstance) {
  const char *message =
      unique_text("'%s' is called %s", function_plain_name(path->event->callee), circumstance);
  source_place place = place_of_node(path->event->node);
  if (!report_is_known(self->rule, place, message) && !path_is_inconsistent(self, path))
    path_report_now(path, self->rule->owner, self->rule, place, message, known->key);
}

static void check_forbidden(protocol *self, const execution_path *path, const fact *known) {
  const hold *held = known ? known->data : NULL;
  if (held && held->status == HOLD_HELD && !held->is_input && !held->is_lost &&
      (!held->is_value || value_may_exist(path, known)))
    report_misuse(self, path, known, unique_text("while %s is held", held->text));
}

static void check_required(protocol *self, const execution_path *path, const fact *known) {
  const hold *held = known ? known->data : NULL;
  if (held && held->status == HOLD_RELEASED && (!held->is_value || value_may_exist(path, known)))
    report_misuse(self, path, known, unique_text("after %s has been released", held->text));
}

static void before_call(protocol *self, execution_path *path) {
  EACH_FORM (form, self->forms, path->event->callee) {
    call_operands operands = call_operands_at(path->event, form->x, form->x_repeats);
    if (form->role == FORM_FORBID && !form->x) {
      EACH_FACT (each, path->facts)
        check_forbidden(self, path, each);
    } else if (form->role == FORM_FORBID || form->role == FORM_REQUIRE) {
      for (size_t i = 0; i < operands.count; i++)
        (form->role == FORM_FORBID ? check_forbidden
                                   : check_required)(self, path, hold_of(path, operands.items[i]));
    }
  }
}

static bool is_result_ignored(const ast_node *call) {
  const ast_node *user = node_parent(call);
  for (; user && (node_is(user, NODE_ParenExpr) || node_is(user, NODE_CastExpr));
       user = node_parent(user))
    call = user;
  const ast_node *owner = user ? node_parent(user) : NULL;
  return user && node_is_statement_of(call, user) && !(owner && node_is(owner, NODE_StmtExpr));
}

// Returns the way on which the call has failed, if it can. One that nobody checks succeeds.
static execution_path *split_failure(execution_path *path, const call_form *form) {
  const path_event *call = path->event;
  if (!form->is_conditional || !call->value || is_result_ignored(call->node))
    return NULL;
  execution_path *failed =
      path_split(path, call->value, form->relation, engine_path_constant(form->bound));
  return failed->state ? failed : NULL;
}

static void release(protocol *self, execution_path *path, const call_form *form) {
  call_operands operands = call_operands_at(path->event, form->x, form->x_repeats);
  split_failure(path, form);
  if (!path->state)
    return;
  bool has_found = false;
  for (size_t i = 0; i < operands.count; i++) {
    const fact *known = hold_of(path, operands.items[i]);
    if (known && ((const hold *)known->data)->is_value)
      value_release(self, path, known);
    else if (self->has_objects && (known || form->x))
      object_release(self, path, operands.items[i]);
    else if (self->has_requirements && (form->x || operands.count == 1))
      value_release_given(path, operands.items[i]);
    has_found |= known != NULL;
  }
  if (self->has_objects && !has_found && !form->x)
    object_release(self, path, operands.count ? operands.items[0] : (call_operand){NULL, "@", 0});
}

static void acquire(execution_path *path, const call_form *form) {
  const path_event *call = path->event;
  bool is_value = form_acquires_value(form, call->callee);
  // Functions without arguments, such as `lock_all()`, share one object.
  const char *name = form->x ?: is_value ? "%r*" : call->argument_count ? "%0*" : "@";
  call_operands operands = call_operands_at(call, name, form->x_repeats);
  bool is_result = g_str_equal(name, "%r*");
  execution_path *failed = is_result ? NULL : split_failure(path, form);
  for (size_t i = 0; i < operands.count; i++) {
    call_operand each = operands.items[i];
    if (path->state && is_value)
      value_acquire(path, form,
                    is_result ? each.value : engine_path_load(path->state, each.value, NULL));
    else if (path->state)
      object_acquire(path, form, each, true);
    if (failed && !is_value)
      object_acquire(failed, form, each, false);
  }
}

// What a callee has acquired now belongs to the call, unless the callee has lost it.
static void take_over(execution_path *path) {
  EACH_FACT (each, path->facts) {
    hold held = *(const hold *)each->data;
    if (held.depth <= path->event->depth)
      continue;
    held.depth = path->event->depth;
    held.site = path->event->node;
    held.holder = NULL;
    held.overwriter = NULL;
    if (held.is_lost)
      path_set(path, (fact){.key = each->key});
    else
      hold_set(path, each->key, each->subject, held);
  }
}

// The analyser tells of the escape of pointers, but not of numbers or of a struct's members.
static void hand_over_values(protocol *self, execution_path *path, call_operands given,
                             bool keeps) {
  EACH_FACT (each, path->facts)
    for (size_t i = 0; each->subject && i < given.count; i++)
      if ((keeps || !given.items[i].value->is_pointer) &&
          engine_path_reaches(path->state, given.items[i].value, each->subject))
        path->facts = value_escape(self, path->facts, each->subject, ESCAPE_INDIRECTLY);
}

// A function that is given the thing itself may release it.
static void hand_to_unknown_function(protocol *self, execution_path *path) {
  const path_event *call = path->event;
  call_operands arguments = call_operands_at(call, NULL, true);
  hand_over_values(self, path, arguments, false);
  bool may_release = !function_definition(call->callee) ||
                     g_hash_table_contains(self->base.followed, first_declaration(call->callee));
  for (size_t i = 0; i < arguments.count && may_release; i++) {
    const fact *known = hold_of(path, arguments.items[i]);
    const hold *held = known ? known->data : NULL;
    if (held && held->count > 0 && !held->form->is_summary)
      path_set(path, (fact){.key = known->key});
  }
}

static void after_call(protocol *self, execution_path *path) {
  const path_event *call = path->event;
  if (call->was_followed) {
    take_over(path);
  } else if (!forms_find(self->forms, call->callee, CHANGING)) {
    objects_note_work(path);
    if (!call->calls_library && !forms_find(self->forms, call->callee, 1U << FORM_REQUIRE))
      hand_to_unknown_function(self, path);
  }
  library_return_argument(path, self->forms);
  EACH_FORM (form, self->forms, call->callee)
    if (form->role == FORM_KEEP)
      hand_over_values(self, path, call_operands_at(call, form->x, false), true);
  EACH_FORM (form, self->forms, call->callee)
    if (form->role == FORM_RELEASE && path->state)
      release(self, path, form);
  EACH_FORM (form, self->forms, call->callee)
    if ((1U << form->role & ACQUIRING) && path->state)
      acquire(path, form);
}

static bool has_cleanup(const path_value *variable) {
  ast_values attributes = variable->kind == VALUE_VARIABLE
                              ? node_values(variable->declaration, AST_ATTRIBUTES)
                              : (ast_values){};
  for (size_t i = 0; i < attributes.count; i++)
    if (node_is(attributes.items[i].node, NODE_CleanupAttr))
      return true;
  return false;
}

static void manage(execution_path *path, path_value *value) {
  if (value->kind == VALUE_LIST)
    for (size_t i = 0; i < value->operand_count; i++)
      manage(path, value->operands[i]);
  EACH_FACT (each, path->facts)
    if (each->subject && engine_path_reaches(path->state, value, each->subject))
      path_set(path, (fact){.key = each->key});
  const char *key = place_name(value, BY_ORIGIN);
  if (key)
    hold_set(path, key, NULL, (hold){.status = HOLD_MANAGED});
}

static void on_event(checker *base, execution_path *path) {
  protocol *self = (protocol *)base;
  const path_event *event = path->event;
  switch (event->kind) {
  case EVENT_ENTER: values_enter(path); break;
  case EVENT_BEFORE_CALL: before_call(self, path); break;
  case EVENT_AFTER_CALL: after_call(self, path); break;
  case EVENT_LOAD: objects_note_work(path); break;
  case EVENT_STORE:
    if (has_cleanup(place_root(event->address)))
      manage(path, event->value);
    objects_note_work(path);
    values_store(self, path);
    break;
  case EVENT_SWEEP: values_sweep(self, path); break;
  case EVENT_RETURN:
    values_return(self, path);
    objects_return(self, path);
    break;
  default: break;
  }
}

static bool wants(checker *base, path_event_kind kind, facts_ref facts, const ast_node *subject) {
  protocol *self = (protocol *)base;
  bool has_values = false, has_idle_objects = false;
  EACH_FACT (each, facts) {
    const hold *held = each->data;
    has_values |= held->is_value;
    has_idle_objects |= !held->is_value && held->count > 0 && !held->has_worked;
  }
  switch (kind) {
  case EVENT_ENTER: return summaries_are_being_made() && self->values;
  case EVENT_BEFORE_CALL: return facts && *forms_of(self->forms, subject);
  case EVENT_AFTER_CALL: return facts || *forms_of(self->forms, subject);
  case EVENT_LOAD: return has_idle_objects;
  case EVENT_STORE: return true;
  case EVENT_SWEEP: return has_values;
  case EVENT_RETURN: return facts || summaries_are_being_made();
  default: return false;
  }
}

static void treat_call(checker *base, const path_event *call, call_treatment *treatment) {
  protocol *self = (protocol *)base;
  values_prepare_call(self, call);
  const call_form *form = forms_find(self->forms, call->callee, CHANGING | 1U << FORM_REQUIRE);
  if (form && !form->is_summary) {
    // Locking a member must not make the analyser forget the rest of its struct.
    bool only_locks = form->role == FORM_ACQUIRE && !form_acquires_value(form, call->callee);
    *treatment = only_locks || forms_find(self->forms, call->callee, 1U << FORM_RELEASE)
                     ? CALL_INERT
                     : CALL_OPAQUE;
  } else if (call->calls_library && *forms_of(self->forms, call->callee)) {
    *treatment = CALL_OPAQUE;
  }
  if (form || call->calls_library || !call->callee)
    return;
  // A function that leaves all as it was matters only for what it does to what is held.
  bool is_restricted = g_hash_table_contains(self->restricted, first_declaration(call->callee));
  EACH_FACT (each, engine_path_facts(call->state)) {
    const hold *held = each->data;
    if (is_restricted && held->status == HOLD_HELD && !held->is_input && !explorer_is_sparing())
      *treatment = CALL_FOLLOWED;
    for (size_t i = 0; each->subject && !held->is_lost && i < call->argument_count; i++)
      if (place_root(call->arguments[i]) == each->subject &&
          (!explorer_is_sparing() || !held->is_input))
        *treatment = CALL_FOLLOWED;
  }
}

static facts_ref on_escape(checker *base, facts_ref facts, path_value *symbol, escape_route route) {
  return value_escape((protocol *)base, facts, symbol, route);
}

// Callees come first, so a function is explored only if it calls one that has an effect.
static void note_effect(protocol *self, const ast_node *declaration) {
  if (!g_hash_table_add(self->base.followed, (void *)declaration))
    return;
  const GPtrArray *users = g_hash_table_lookup(unit_references()->users, declaration);
  for (guint i = 0; users && i < users->len; i++)
    if (node_is(users->pdata[i], NODE_VarDecl))
      note_effect(self, users->pdata[i]);
    else if (!forms_find(self->forms, users->pdata[i], CHANGING))
      g_hash_table_add(self->base.explored, users->pdata[i]);
}

static void after_function(checker *base, const ast_node *function, bool is_complete) {
  protocol *self = (protocol *)base;
  objects_leave_function(self, function, is_complete);
  values_leave_function(self, function, is_complete);
  if (self->has_effect)
    note_effect(self, first_declaration(function));
  self->has_effect = false;
}

static bool is_changing(void *forms, const ast_node *declaration) {
  return forms_find(forms, declaration, CHANGING);
}

// Where a release is also required, as it is to catch a second one, it has an effect anyway.
static bool is_restricting(void *forms, const ast_node *declaration) {
  return forms_find(forms, declaration, 1U << FORM_FORBID | 1U << FORM_REQUIRE) &&
         !is_changing(forms, declaration);
}

static bool is_outside_function(void *self, const ast_node *declaration) {
  return summaries_are_being_made() && ((protocol *)self)->values &&
         function_definition(declaration) && function_is_external(declaration) &&
         !is_changing(((protocol *)self)->forms, declaration);
}

// Releasing a value matters only where it is tracked, unless some call must not come after that.
static void choose_functions(protocol *self) {
  self->base.explored = g_hash_table_new(NULL, NULL);
  self->base.followed = g_hash_table_new(NULL, NULL);
  GHashTableIter each;
  g_hash_table_iter_init(&each, self->involved);
  for (void *declaration; g_hash_table_iter_next(&each, &declaration, NULL);)
    if (forms_find(self->forms, declaration,
                   self->has_objects || self->has_requirements ? CHANGING : ACQUIRING))
      note_effect(self, declaration);
  const GPtrArray *functions = unit_references()->functions;
  for (guint i = 0; i < functions->len; i++)
    if (is_outside_function(self, functions->pdata[i]))
      g_hash_table_add(self->base.explored, first_declaration(functions->pdata[i]));
}

enum { ACQUIRES_OBJECTS = 1, ACQUIRES_VALUES = 2, HAS_REQUIREMENTS = 4 };

// Only the declaration tells what a function acquires that is given by its name alone.
static void note_kind(void *kinds, const call_form *form) {
  *(unsigned *)kinds |= form->role == FORM_REQUIRE ? HAS_REQUIREMENTS : 0;
  const ast_node *declared = engine_sema_find_name(form->function, false);
  if ((1U << form->role & ACQUIRING) &&
      (form->x || (declared && node_is(declared, NODE_FunctionDecl))))
    *(unsigned *)kinds |= form_acquires_value(form, declared) ? ACQUIRES_VALUES : ACQUIRES_OBJECTS;
}

static void check_protocol(const subscription *subscriber, const rule *broken, form_table *forms) {
  unsigned kinds = 0;
  forms_visit(forms, note_kind, &kinds);
  bool has_requirements = kinds & HAS_REQUIREMENTS;
  kinds &= ~HAS_REQUIREMENTS;
  library_add_forms(forms, false);
  protocol self = {.base = {.subscriber = subscriber,
                            .wants = wants,
                            .on_event = on_event,
                            .treat_call = treat_call,
                            .on_escape = on_escape,
                            .after_function = after_function},
                   .rule = broken,
                   .forms = forms,
                   .involved = references_reaching(is_changing, forms),
                   .restricted = references_reaching(is_restricting, forms),
                   .has_objects = kinds != ACQUIRES_VALUES,
                   .has_requirements = has_requirements,
                   .objects = objects_begin(),
                   .values = kinds != ACQUIRES_OBJECTS ? values_begin() : NULL};
  choose_functions(&self);
  explore(&self.base);
  objects_end(&self);
  values_end(&self);
  g_hash_table_unref(self.involved);
  g_hash_table_unref(self.restricted);
}

NevercStatus sema_register_protocol(scope_ref context, const NevercProtocolDescriptor *given) {
  const declared_list lists[] = {{FORM_ACQUIRE, "acquires", given->Acquires, true},
                                 {FORM_RELEASE, "releases", given->Releases, true},
                                 {FORM_REQUIRE, "requires", given->Requires, false},
                                 {FORM_FORBID, "forbids", given->Forbids, false}};
  return declare_checker(context->plugin, given->Rule, given->Help, lists, G_N_ELEMENTS(lists),
                         check_protocol);
}
