#include "domains/paths/callbacks.h"

#include "domains/ast/kinds.h"
#include "domains/ast/values.h"
#include "domains/paths/references.h"
#include "domains/paths/reports.h"
#include "domains/paths/summaries.h"
#include "host/plugin.h"
#include "slots/sema.h"

// Marks a key whose escape the plugin has yet to be told of. The analyser gives no way to split or
// report at the moment itself.
#define ESCAPED_KEY "escaped %010u"

enum { ABOUT_KEYS = NEVERC_PATH_DEAD | NEVERC_PATH_ESCAPE };

typedef struct path_callback {
  NevercPathCallbackDescriptor given;
  char **only;
} path_callback;

typedef struct callback_checker {
  checker base;
  phase_event *event;
  const GArray *callbacks;
} callback_checker;

static thread_local NevercPathEvents running_event;
static thread_local path_value *running_subject;

NevercPathEvents callback_event(void) {
  return running_event;
}

path_value *callback_subject(void) {
  return running_subject;
}

static const path_callback *callback_at(const callback_checker *self, guint index) {
  return &g_array_index(self->callbacks, path_callback, index);
}

static NevercPathEvents public_event(path_event_kind kind) {
  static const NevercPathEvents EVENTS[] = {[EVENT_ENTER] = NEVERC_PATH_ENTER,
                                            [EVENT_BEFORE_CALL] = NEVERC_PATH_BEFORE_CALL,
                                            [EVENT_AFTER_CALL] = NEVERC_PATH_AFTER_CALL,
                                            [EVENT_LOAD] = NEVERC_PATH_LOAD,
                                            [EVENT_STORE] = NEVERC_PATH_STORE,
                                            [EVENT_RETURN] = NEVERC_PATH_RETURN,
                                            [EVENT_SWEEP] = NEVERC_PATH_DEAD,
                                            [EVENT_REPEAT] = 0};
  return EVENTS[kind];
}

static bool is_named(const path_callback *callback, const ast_node *declaration) {
  return !callback->only || (declaration && g_strv_contains((const char *const *)callback->only,
                                                            function_plain_name(declaration)));
}

static bool is_listened_to(const callback_checker *self, NevercPathEvents event, facts_ref facts,
                           const ast_node *callee) {
  bool is_call = event & (NEVERC_PATH_BEFORE_CALL | NEVERC_PATH_AFTER_CALL);
  for (guint i = 0; i < self->callbacks->len; i++) {
    const path_callback *each = callback_at(self, i);
    if ((each->given.Events & event) &&
        (facts || !(each->given.WithState || (event & ABOUT_KEYS))) &&
        (!is_call || is_named(each, callee)))
      return true;
  }
  return false;
}

// The keys are sorted, so these come first.
static bool has_escapes(facts_ref facts) {
  return facts && g_str_has_prefix(facts->items[0].key, "escaped");
}

static bool wants(checker *base, path_event_kind kind, facts_ref facts, const ast_node *subject) {
  return has_escapes(facts) ||
         is_listened_to((callback_checker *)base, public_event(kind), facts, subject);
}

// What `Only` is matched with.
static const ast_node *named_by(const path_event *event) {
  if (event->kind == EVENT_BEFORE_CALL || event->kind == EVENT_AFTER_CALL)
    return event->callee;
  const path_value *address = event->address;
  while (address && address->kind == VALUE_ELEMENT)
    address = address->base;
  return address ? address->declaration : event->function;
}

static void call_plugin(callback_checker *self, const path_callback *callback,
                        execution_path *path) {
  scope call;
  if (!scope_open(&call, self->base.subscriber, self->event))
    return;
  if (path->event->node)
    call.given = NEVERC_ANY(seal_ast_node(path->event->node));
  scope_close(&call, callback->given.Callback(callback->given.UserData, seal_scope(&call),
                                              seal_execution_path(path)));
}

// Each callback gets each way that those before it have made. With a key, only ways that have it.
static void deliver(callback_checker *self, NevercPathEvents event, const fact *key) {
  running_event = event;
  running_subject = key ? key->subject : NULL;
  for (guint i = 0; i < self->callbacks->len; i++) {
    const path_callback *each = callback_at(self, i);
    if (!(each->given.Events & event) || (!key && !is_named(each, named_by(path_at(0)->event))))
      continue;
    for (size_t k = 0, count = path_count(); k < count; k++) {
      execution_path *way = path_at(k);
      if (way->state &&
          (key ? facts_find(way->facts, key->key) != NULL : way->facts || !each->given.WithState))
        call_plugin(self, each, way);
    }
  }
}

static void remove_everywhere(const char *key) {
  for (size_t i = 0; i < path_count(); i++)
    path_set(path_at(i), (fact){.key = key});
}

static void deliver_last(callback_checker *self, NevercPathEvents event, path_value *value) {
  const fact key = {.key = unique_text(VALUE_KEY, value->id), .subject = value};
  deliver(self, event, &key);
  remove_everywhere(key.key);
}

static void on_event(checker *base, execution_path *path) {
  callback_checker *self = (callback_checker *)base;
  EACH_FACT (each, path->facts)
    if (g_str_has_prefix(each->key, "escaped")) {
      remove_everywhere(each->key);
      deliver_last(self, NEVERC_PATH_ESCAPE, each->subject);
    }
  if (path->event->kind != EVENT_SWEEP) {
    deliver(self, public_event(path->event->kind), NULL);
  } else if (is_listened_to(self, NEVERC_PATH_DEAD, path->facts, NULL)) {
    EACH_FACT (each, path->facts)
      if (each->subject && engine_path_is_dead(each->subject))
        deliver_last(self, NEVERC_PATH_DEAD, each->subject);
  }
}

static facts_ref on_escape(checker *base, facts_ref facts, path_value *symbol, escape_route route) {
  if (route == ESCAPE_TO_LIBRARY || !facts_find(facts, unique_text(VALUE_KEY, symbol->id)) ||
      !is_listened_to((callback_checker *)base, NEVERC_PATH_ESCAPE, facts, NULL))
    return facts;
  return facts_with(facts, (fact){unique_text(ESCAPED_KEY, symbol->id), symbol, symbol});
}

// The analyser follows all calls, as long as that is affordable.
static void treat_call(checker *, const path_event *call, call_treatment *treatment) {
  facts_ref facts = engine_path_facts(call->state);
  if (!explorer_is_sparing())
    *treatment = CALL_FOLLOWED;
  for (size_t i = 0; i < call->argument_count; i++)
    if (paths_is_tracked(facts, call->arguments[i]))
      *treatment = CALL_FOLLOWED;
}

static bool can_start(const path_callback *callback) {
  return !callback->given.WithState && (callback->given.Events & ~ABOUT_KEYS);
}

static bool is_watched(void *data, const ast_node *declaration) {
  const callback_checker *self = data;
  for (guint i = 0; i < self->callbacks->len; i++)
    if (can_start(callback_at(self, i)) && is_named(callback_at(self, i), declaration))
      return true;
  return false;
}

static bool run_callbacks(const subscription *subscriber, phase_event *event) {
  if (!unit_can_be_explored() || summaries_are_being_made())
    return true;
  callback_checker self = {.base = {.subscriber = subscriber,
                                    .skips_followed = true,
                                    .wants = wants,
                                    .on_event = on_event,
                                    .treat_call = treat_call,
                                    .on_escape = on_escape},
                           .event = event,
                           .callbacks = subscriber->data};
  explorer_begin();
  self.base.explored = references_reaching(is_watched, &self);
  self.base.followed = g_hash_table_ref(self.base.explored);
  explore(&self.base);
  return explorer_end();
}

NevercStatus sema_register_path_callback(scope_ref context,
                                         const NevercPathCallbackDescriptor *given) {
  // From each plugin to its path_callback array.
  static GHashTable *of_plugins;
  if (!given->Events)
    return bad_argument("events", "at least one event", "none");
  if (given->Only.Count && (given->Events & ABOUT_KEYS))
    return bad_argument("only",
                        "none for 'dead' and 'escape', which are about the keys of the state",
                        "'%s'", given->Only.Items[0]);
  of_plugins = of_plugins ?: g_hash_table_new(NULL, NULL);
  GArray *callbacks = g_hash_table_lookup(of_plugins, context->plugin);
  if (!callbacks) {
    callbacks = g_array_new(false, false, sizeof(path_callback));
    g_hash_table_insert(of_plugins, context->plugin, callbacks);
    subscription model = {
        .role = ROLE_OBSERVER, .when = NEVERC_WHEN_AFTER, .run = run_callbacks, .data = callbacks};
    TRY(reports_register_rule(context->plugin));
    TRY(subscribe(PHASE_SEMA_ANALYZE, model, (NevercStringList){}));
  }
  g_array_append_val(callbacks, ((path_callback){*given, strings_copy(given->Only)}));
  return OK;
}
