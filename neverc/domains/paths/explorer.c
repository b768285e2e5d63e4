#include "domains/paths/explorer.h"

#include "domains/ast/values.h"
#include "domains/ast/walk.h"
#include "domains/paths/function_tables.h"
#include "domains/paths/library.h"
#include "domains/paths/loops.h"
#include "domains/paths/places.h"
#include "domains/paths/references.h"
#include "domains/paths/reports.h"
#include "domains/paths/summaries.h"
#include "engine/sema.h"
#include "host/results.h"
#include "host/scope.h"

// For one function, with all that it calls. If the first number is not enough, it is explored
// again, sparingly. Summaries get less, as one is made of every external function.
enum { FIRST_STEPS = 20000, SPARING_STEPS = 60000, SUMMARY_SHARE = 4 };

static thread_local checker *running;
static thread_local bool is_sparing;
// Of the latest call, which is the one that arguments escape to.
static thread_local const ast_node *latest_callee;
// Of execution_path, during an event.
static thread_local GPtrArray *ways;

static const char *const OPERATORS[] = {"==", "!=", "<", ">=", ">", "<="};

const char *comparison_text(comparison relation) {
  return OPERATORS[relation];
}

size_t comparison_parse(const char *text, comparison *relation) {
  size_t longest = 0;
  for (comparison each = 0; each < G_N_ELEMENTS(OPERATORS); each++)
    if (g_str_has_prefix(text, OPERATORS[each]) && strlen(OPERATORS[each]) > longest) {
      longest = strlen(OPERATORS[each]);
      *relation = each;
    }
  return longest;
}

size_t path_count(void) {
  return ways->len;
}

execution_path *path_at(size_t index) {
  return ways->pdata[index];
}

execution_path *path_fork(const execution_path *path) {
  execution_path *fork = g_memdup2(path, sizeof *path);
  fork->notes = path->notes ? g_ptr_array_copy(path->notes, NULL, NULL) : NULL;
  g_ptr_array_add(ways, fork);
  return fork;
}

static void free_path(void *path) {
  g_clear_pointer(&((execution_path *)path)->notes, g_ptr_array_unref);
  g_free(path);
}

bool path_assume(execution_path *path, const path_value *left, comparison relation,
                 const path_value *right) {
  path->state = engine_path_assume(path->state, left, relation, right);
  return path->state != NULL;
}

execution_path *path_split(execution_path *path, const path_value *left, comparison relation,
                           const path_value *right) {
  execution_path *other = path_fork(path);
  path_assume(path, left, relation, right);
  path_assume(other, left, comparison_negated(relation), right);
  return other;
}

void path_set(execution_path *path, fact changed) {
  path->facts = facts_with(path->facts, changed);
}

void path_add_note(execution_path *path, const char *message, const void *subject) {
  if (!path->notes)
    path->notes = g_ptr_array_new();
  const path_note *note = UNIQUE(path_note, unique_text("%s", message),
                                 path->event->node ?: path->event->function, subject);
  // The analyser would take a repeated step for a loop, and end the path.
  if (!g_ptr_array_find(path->notes, note, NULL))
    g_ptr_array_add(path->notes, (void *)note);
}

bool paths_wants(path_event_kind kind, facts_ref facts, const ast_node *subject) {
  size_t mark = results_mark();
  bool wanted = running->wants(running, kind, facts, subject) ||
                (kind == EVENT_LOAD && load_may_read_function_table(subject));
  results_release(mark);
  return wanted;
}

bool paths_is_tracked(facts_ref facts, const path_value *symbol) {
  EACH_FACT (each, facts)
    if (each->subject == symbol)
      return true;
  return false;
}

static void hand_back(const path_event *event) {
  const execution_path *first = path_at(0);
  if (ways->len == 1 && first->state == event->state && !first->notes &&
      first->facts == engine_path_facts(event->state))
    return;
  bool goes_on = false;
  for (guint i = 0; i < ways->len; i++) {
    const execution_path *each = path_at(i);
    if (each->state)
      engine_path_continue(each->state, each->facts, each->notes ? each->notes->pdata : NULL,
                           each->notes ? each->notes->len : 0);
    goes_on |= each->state != NULL;
  }
  if (!goes_on)
    engine_path_stop();
}

void paths_on_event(const path_event *event) {
  if (scope_halted()) {
    engine_path_stop();
    return;
  }
  size_t mark = results_mark();
  execution_path *path =
      path_fork(&(execution_path){event, event->state, engine_path_facts(event->state), NULL});
  if (event->kind == EVENT_REPEAT)
    loop_forget_counters(path);
  else if (event->kind != EVENT_LOAD ||
           running->wants(running, EVENT_LOAD, path->facts, event->node))
    running->on_event(running, path);
  for (size_t i = 0, count = event->kind == EVENT_LOAD ? ways->len : 0; i < count; i++)
    if (path_at(i)->state)
      load_from_function_table(path_at(i));
  hand_back(event);
  g_ptr_array_set_size(ways, 0);
  results_release(mark);
}

static bool is_among(GHashTable *functions, const ast_node *function) {
  return !functions || g_hash_table_contains(functions, first_declaration(function));
}

call_treatment paths_treat_call(const path_event *call) {
  latest_callee = call->callee;
  bool is_followed = !function_definition(call->callee) ||
                     is_among(running->followed, call->callee) ||
                     (!is_sparing && is_among(unit_references()->small, call->callee));
  call_treatment treatment = is_followed ? CALL_FOLLOWED : CALL_OPAQUE;
  size_t mark = results_mark();
  if (running->treat_call)
    running->treat_call(running, call, &treatment);
  results_release(mark);
  return treatment;
}

facts_ref paths_on_escape(facts_ref facts, path_value *symbol, escape_route route) {
  size_t mark = results_mark();
  if (route == ESCAPE_TO_LIBRARY && library_keeps_arguments(latest_callee))
    route = ESCAPE_AS_ARGUMENT;
  if (running->on_escape)
    facts = running->on_escape(running, facts, symbol, route);
  results_release(mark);
  return facts;
}

static bool is_valid(void *, ast_node *node) {
  return !node_flag(node, AST_IS_INVALID);
}

bool unit_can_be_explored(void) {
  return engine_sema_is_plain_c() &&
         (engine_sema_error_count() == 0 || node_walk(engine_ast_unit(), true, is_valid, NULL));
}

void explorer_begin(void) {
  facts_begin();
  reports_begin();
  ways = g_ptr_array_new_with_free_func(free_path);
}

bool explorer_end(void) {
  g_ptr_array_unref(ways);
  reports_end();
  facts_end();
  return !scope_halted();
}

bool explorer_is_sparing(void) {
  return is_sparing;
}

static bool explore_once(const ast_node *function, bool sparingly) {
  is_sparing = sparingly;
  latest_callee = NULL;
  places_enter(function);
  unsigned steps = sparingly ? SPARING_STEPS : FIRST_STEPS;
  return engine_paths_explore(function, summaries_are_being_made() ? steps / SUMMARY_SHARE : steps);
}

static void explore_function(checker *self, const ast_node *function) {
  size_t mark = results_mark();
  bool is_complete = explore_once(function, false) || explore_once(function, true);
  if (self->after_function)
    self->after_function(self, function, is_complete);
  if (!is_complete)
    report_too_many_paths(self->subscriber->plugin, function);
  facts_leave_function();
  results_release(mark);
}

void explore(checker *self) {
  const GPtrArray *functions = unit_references()->functions;
  running = self;
  bool has_begun = false;
  for (guint i = 0; i < functions->len && !scope_halted(); i++) {
    const ast_node *function = functions->pdata[self->skips_followed ? i : functions->len - 1 - i];
    if (!is_among(self->explored, function))
      continue;
    if (!has_begun)
      engine_paths_begin();
    has_begun = true;
    if (!self->skips_followed || function_is_external(function) ||
        !engine_paths_have_followed(function))
      explore_function(self, function);
  }
  if (has_begun)
    engine_paths_end();
  g_clear_pointer(&self->explored, g_hash_table_unref);
  g_clear_pointer(&self->followed, g_hash_table_unref);
}
