// Objects that are acquired and released in place, such as locks.
//
// A function that returns with one held is either wrong or a wrapper. Its callers and the rest of
// the file tell which, so the verdicts wait until all functions have been explored.
#include "domains/paths/protocol.h"

#include "domains/ast/kinds.h"
#include "domains/ast/values.h"
#include "domains/paths/references.h"
#include "domains/paths/summaries.h"

// An explored function leaves through `exit` with something held.
typedef struct held_exit {
  const ast_node *function, *exit;
  const char *key;
  const hold *held;
  path_report *draft;
} held_exit;

// The signs that a result can have.
enum { NEGATIVE = 1, ZERO = 2, POSITIVE = 4, ANY_SIGN = 7 };

typedef struct outcome {
  facts_ref facts;
  unsigned signs;
} outcome;

typedef struct object_survey {
  GArray *exits;
  GHashTable *known_exits;
  // The calls whose hold some path releases, and the exits that such a hold has come through. A
  // function in place of an exit stands for all of its own.
  GHashTable *released_sites, *handed_over;
  // The kinds of object that some function releases for its caller. The second has, for each kind,
  // how many of those the unit does not call, less the plain wrappers that they go with.
  GHashTable *partners, *outside_partners;
  // Each function that is both halves, as its arguments choose, with the kind.
  GHashTable *switches;
  // Of the current function. The outcomes are kept only for its summary.
  GHashTable *released_for_caller;
  bool has_acquired;
  GArray *outcomes;
  // Of call_form: summaries that may yet turn out to be those of wrappers.
  GArray *leavers;
} object_survey;

static GHashTable *new_set(void) {
  return g_hash_table_new(NULL, NULL);
}

object_survey *objects_begin(void) {
  object_survey made = {.exits = g_array_new(false, false, sizeof(held_exit)),
                        .known_exits = new_set(),
                        .released_sites = new_set(),
                        .handed_over = new_set(),
                        .partners = new_set(),
                        .switches = new_set(),
                        .outside_partners = new_set(),
                        .released_for_caller = new_set(),
                        .outcomes = g_array_new(false, false, sizeof(outcome)),
                        .leavers = g_array_new(false, false, sizeof(call_form))};
  return g_memdup2(&made, sizeof made);
}

// The field or global that it is, whichever struct or element that is in.
static const char *kind_of(const char *key) {
  const char *last = strrchr(key, '.') ?: *key == '@' ? key : "";
  return unique_text("%.*s", (int)strcspn(last, "["), last);
}

// Puts the text in place of each index that is not known.
static const char *without_indexes(const char *key, const char *text) {
  const char *start = strstr(key, "[$");
  return start ? unique_text("%.*s%s%s", (int)(start - key), key, text,
                             without_indexes(strchr(start, ']') + 1, text))
               : key;
}

static const char *spelling_of(const path_event *call, call_operand object) {
  const ast_node *argument = call_argument(call, object.index);
  return argument && !*object.steps ? node_text(argument) : NULL;
}

static const char *text_of(const path_event *call, call_operand object) {
  if (!object.value || *object.steps)
    return unique_text("what '%s' acquires", callee_text(call->node));
  const char *text = value_text(object.value);
  if (strchr(text, '?') || !call->depth)
    text = spelling_of(call, object);
  return unique_text("'%s'", text + (*text == '&'));
}

void object_acquire(execution_path *path, const call_form *form, call_operand object,
                    bool succeeds) {
  const path_event *call = path->event;
  const char *key = call_operand_name(object, BY_ORIGIN);
  const hold *old = key ? facts_get(path->facts, key) : NULL;
  if (!key || (old && (old->status == HOLD_MANAGED || (!succeeds && old->count))))
    return;
  hold held = old && old->count > 0 ? *old : (hold){.count = old ? old->count : 0};
  if (held.count <= 0) {
    held.form = form;
    held.site = call->node;
    held.depth = call->depth;
    held.text = text_of(call, object);
    held.spelling = spelling_of(call, object);
    held.exits = form->is_summary ? UNIQUE(exit_trail, NULL, call->callee, NULL) : NULL;
  }
  held.status = succeeds ? HOLD_HELD : HOLD_REFUSED;
  held.count += succeeds;
  hold_set(path, key, NULL, held);
  if (succeeds)
    path_add_note(path, unique_text("%s is acquired here", held.text), key);
}

// The analyser cannot tell that two calls give the same object, or two loops the same indexes.
static bool may_be_same(const fact *known, const char *key, const char *spelling) {
  const hold *held = known->data;
  if (held->is_value || held->count <= 0)
    return false;
  if (!key || (spelling && held->spelling == spelling))
    return true;
  bool is_vague = strchr(key, '$') || strchr(known->key, '$');
  return (is_vague && kind_of(key) == kind_of(known->key)) ||
         (strchr(key, '$') && strchr(known->key, '$') && (!*kind_of(key) || !*kind_of(known->key)));
}

static void release_hold(protocol *self, execution_path *path, const char *key, hold held) {
  if (held.count > 0) {
    g_hash_table_add(self->objects->released_sites, (void *)held.site);
    for (const exit_trail *each = held.exits; each; each = each->earlier)
      g_hash_table_add(self->objects->handed_over, (void *)(each->exit ?: each->function));
    if (held.form->role == FORM_LEAVE)
      summary_add((call_form){.role = FORM_HAND_OVER, .function = held.form->function});
  }
  if (--held.count <= 0)
    held =
        (hold){.status = HOLD_RELEASED, .count = held.count, .form = held.form, .text = held.text};
  hold_set(path, key, NULL, held);
  path_add_note(path, unique_text("%s is released here", held.text), key);
}

void object_release(protocol *self, execution_path *path, call_operand object) {
  const char *key = call_operand_name(object, BY_ORIGIN);
  const hold *known = key ? facts_get(path->facts, key) : NULL;
  if (known) {
    if (known->status == HOLD_HELD || known->status == HOLD_RELEASED)
      release_hold(self, path, key, *known);
    return;
  }
  bool has_found = false;
  EACH_FACT (each, path->facts)
    if (may_be_same(each, key, spelling_of(path->event, object))) {
      release_hold(self, path, each->key, *(const hold *)each->data);
      path_set(path, (fact){.key = each->key});
      has_found = true;
    }
  if (!has_found && key && place_is_shared(without_indexes(key, "")))
    release_hold(self, path, key, (hold){.text = text_of(path->event, object)});
}

void objects_note_work(execution_path *path) {
  const path_event *event = path->event;
  const char *root = event->address ? place_name(place_root(event->address), BY_SYMBOL) : "@";
  if (root && !strchr("@$", *root))
    return;
  EACH_FACT (each, path->facts) {
    hold held = *(const hold *)each->data;
    if (!held.is_value && held.count > 0 && !held.has_worked) {
      held.has_worked = true;
      hold_set(path, each->key, NULL, held);
    }
  }
}

static unsigned signs_of(const execution_path *path) {
  const path_value *result = path->event->value;
  if (!result)
    return ANY_SIGN;
  const path_value *zero = engine_path_constant(0);
  return (engine_path_assume(path->state, result, COMPARE_EQUAL, zero) ? ZERO : 0) |
         (result->is_pointer || !engine_path_assume(path->state, result, COMPARE_LESS, zero)
              ? 0
              : NEGATIVE) |
         (engine_path_assume(path->state, result,
                             result->is_pointer ? COMPARE_UNEQUAL : COMPARE_GREATER, zero)
              ? POSITIVE
              : 0);
}

static void note_held_exit(protocol *self, const execution_path *path, const fact *known) {
  const path_event *event = path->event;
  const hold *held = known->data;
  const char *identity = unique_text("%p %p %p %d %s", (void *)event->node, (void *)held->site,
                                     (void *)held->exits, held->has_worked, held->text);
  if (g_hash_table_contains(self->objects->known_exits, identity) ||
      path_is_inconsistent(self, path))
    return;
  g_hash_table_add(self->objects->known_exits, (void *)identity);
  held_exit found = {event->function, event->node, known->key, held,
                     report_draft(path, known->key)};
  g_array_append_val(self->objects->exits, found);
}

static bool holds_any(facts_ref facts) {
  EACH_FACT (each, facts)
    if (((const hold *)each->data)->count > 0)
      return true;
  return false;
}

void objects_return(protocol *self, execution_path *path) {
  const path_event *event = path->event;
  object_survey *survey = self->objects;
  bool is_balanced = true;
  EACH_FACT (each, path->facts) {
    hold held = *(const hold *)each->data;
    survey->has_acquired |= !held.is_value && held.form;
    if (held.is_value || !held.count)
      continue;
    is_balanced = false;
    self->has_effect |= event->depth == 0;
    if (event->depth == 0 && held.count > 0) {
      // Whoever is given the object itself has to release it.
      if (place_name(event->value, BY_ORIGIN) == each->key)
        g_hash_table_add(survey->handed_over, event->node);
      note_held_exit(self, path, each);
    } else if (event->depth == 0 && !holds_any(path->facts)) {
      g_hash_table_add(survey->released_for_caller, (void *)kind_of(each->key));
    } else if (held.count > 0 && held.depth == event->depth) {
      held.exits = UNIQUE(exit_trail, held.exits, event->function, event->node);
      held.has_worked = false;
      hold_set(path, each->key, NULL, held);
    }
  }
  if (event->depth == 0 && summaries_are_being_made() &&
      (is_balanced || !path_is_inconsistent(self, path)))
    g_array_append_val(survey->outcomes, ((outcome){path->facts, signs_of(path)}));
}

// Fails unless the result tells the exits that hold it from the others.
static bool find_condition(call_form *form, unsigned holding, unsigned others) {
  form->is_conditional = others != 0;
  form->relation = holding == ZERO       ? COMPARE_EQUAL
                   : others == ZERO      ? COMPARE_UNEQUAL
                   : others == NEGATIVE  ? COMPARE_AT_LEAST
                   : holding == POSITIVE ? COMPARE_GREATER
                   : holding == NEGATIVE ? COMPARE_LESS
                                         : COMPARE_AT_MOST;
  return !(holding & others);
}

static void summarise_object(protocol *self, const ast_node *function, const char *key) {
  unsigned holding = 0, others = 0;
  call_form form = {
      .role = FORM_RELEASE, .function = unique_text("%s", node_name(function)), .x = key};
  for (guint i = 0; i < self->objects->outcomes->len; i++) {
    const outcome *each = &g_array_index(self->objects->outcomes, outcome, i);
    bool holds = false;
    EACH_FACT (known, each->facts)
      holds |= ((const hold *)known->data)->count > 0 && without_indexes(known->key, "[$]") == key;
    *(holds ? &holding : &others) |= each->signs;
  }
  form.role = holding ? FORM_LEAVE : FORM_RELEASE;
  if (!holding)
    summary_add(form);
  else if (find_condition(&form, holding, others))
    g_array_append_val(self->objects->leavers, form);
}

static int partner_count(const object_survey *survey, const char *kind) {
  return GPOINTER_TO_INT(g_hash_table_lookup(survey->outside_partners, kind));
}

static void count_partner(object_survey *survey, const char *kind, int change) {
  g_hash_table_insert(survey->outside_partners, (void *)kind,
                      GINT_TO_POINTER(partner_count(survey, kind) + change));
}

static bool is_uncalled(const ast_node *function) {
  return !g_hash_table_contains(unit_references()->users, first_declaration(function));
}

static void note_partner(object_survey *survey, const ast_node *function) {
  GHashTableIter each;
  g_hash_table_iter_init(&each, survey->released_for_caller);
  for (void *kind; g_hash_table_iter_next(&each, &kind, NULL);) {
    if (survey->has_acquired) {
      g_hash_table_add(survey->switches,
                       (void *)unique_text("%p%s", (void *)function, (char *)kind));
      continue;
    }
    g_hash_table_add(survey->partners, kind);
    if (is_uncalled(function))
      count_partner(survey, kind, 1);
  }
  g_hash_table_remove_all(survey->released_for_caller);
  survey->has_acquired = false;
}

void objects_leave_function(protocol *self, const ast_node *function, bool is_complete) {
  note_partner(self->objects, function);
  GArray *outcomes = self->objects->outcomes;
  g_autoptr(GHashTable) met = new_set();
  for (guint i = 0; i < outcomes->len && function_is_external(function); i++)
    EACH_FACT (each, g_array_index(outcomes, outcome, i).facts) {
      const hold *held = each->data;
      if (!held->is_value && held->count && place_is_shared(without_indexes(each->key, "")) &&
          (is_complete || held->count < 0) &&
          g_hash_table_add(met, (void *)without_indexes(each->key, "[$]")))
        summarise_object(self, function, without_indexes(each->key, "[$]"));
    }
  g_array_set_size(outcomes, 0);
}

// It never releases the object. Either it does nothing else, or code elsewhere gets the other half.
static bool looks_like_wrapper(const object_survey *survey, const held_exit *found) {
  const char *kind = kind_of(found->key);
  if (g_hash_table_contains(survey->released_sites, found->held->site))
    return false;
  if (partner_count(survey, kind) > 0 ||
      g_hash_table_contains(survey->switches, unique_text("%p%s", (void *)found->function, kind)))
    return true;
  return !found->held->has_worked &&
         (*found->key == '%' || g_hash_table_contains(survey->partners, kind));
}

static void pair_plain_wrappers(object_survey *survey) {
  g_autoptr(GHashTable) met = new_set();
  for (guint i = 0; i < survey->exits->len; i++) {
    const held_exit *each = &g_array_index(survey->exits, held_exit, i);
    if (!each->held->has_worked && is_uncalled(each->function) &&
        !g_hash_table_contains(survey->released_sites, each->held->site) &&
        g_hash_table_add(met, (void *)each->held->site))
      count_partner(survey, kind_of(each->key), -1);
  }
}

static bool is_handed_over(const protocol *self, const ast_node *function, const ast_node *exit) {
  return g_hash_table_contains(self->objects->handed_over, exit ?: function) ||
         (function_is_external(function) && summaries_say(node_name(function), FORM_HAND_OVER));
}

static bool is_wrong(const protocol *self, const held_exit *found) {
  return !looks_like_wrapper(self->objects, found) &&
         !is_handed_over(self, found->function, found->exit);
}

// A mistake is reported where it is made, and not again in each caller.
static bool comes_from_mistake(const protocol *self, const held_exit *found, GHashTable *wrong) {
  for (const exit_trail *each = found->held->exits; each; each = each->earlier)
    if (each->exit
            ? g_hash_table_contains(wrong, each->exit)
            : found->held->form->role == FORM_LEAVE && !is_handed_over(self, each->function, NULL))
      return true;
  return false;
}

static void report_exit(const protocol *self, const held_exit *found) {
  const char *where = node_is(found->exit, NODE_ReturnStmt)
                          ? "this return"
                          : unique_text("the end of '%s'", node_name(found->function));
  report_submit(found->draft, self->rule->owner, self->rule, place_of_node(found->exit),
                unique_text("%s is still held at %s", found->held->text, where));
}

void objects_end(protocol *self) {
  object_survey *survey = self->objects;
  const held_exit *exits = (const held_exit *)survey->exits->data;
  pair_plain_wrappers(survey);
  g_autoptr(GHashTable) wrong = new_set();
  for (guint i = 0; i < survey->exits->len; i++)
    if (is_wrong(self, &exits[i])) {
      g_hash_table_add(wrong, (void *)exits[i].exit);
      g_hash_table_add(wrong, (void *)unique_text("%s", node_name(exits[i].function)));
    }
  for (guint i = 0; i < survey->exits->len; i++)
    if (is_wrong(self, &exits[i]) && !comes_from_mistake(self, &exits[i], wrong))
      report_exit(self, &exits[i]);
  for (guint i = 0; i < survey->leavers->len; i++) {
    call_form form = g_array_index(survey->leavers, call_form, i);
    bool is_wrapper = !g_hash_table_contains(wrong, form.function) &&
                      !summaries_say(form.function, FORM_HAND_OVER);
    form.role = is_wrapper ? FORM_ACQUIRE : FORM_LEAVE;
    summary_add(form);
  }
  g_array_unref(survey->exits);
  g_array_unref(survey->outcomes);
  g_array_unref(survey->leavers);
  g_hash_table_unref(survey->known_exits);
  g_hash_table_unref(survey->released_sites);
  g_hash_table_unref(survey->handed_over);
  g_hash_table_unref(survey->partners);
  g_hash_table_unref(survey->switches);
  g_hash_table_unref(survey->outside_partners);
  g_hash_table_unref(survey->released_for_caller);
  g_free(survey);
}
