// The slots of SEMA that a path callback calls.
#include "slots/sema.h"

#include "domains/ast/kinds.h"
#include "domains/paths/callbacks.h"
#include "domains/paths/places.h"
#include "domains/paths/reports.h"

// A value of the plugin's state. It has no padding, so that it can be made unique.
typedef struct stored {
  uint32_t kind, handle_kind;
  // A bool, an integer or the bits of a real.
  uint64_t bits;
  // A text, or a handle's object.
  const void *object;
} stored;

static NevercStatus require_going(const execution_path *path) {
  return path->state ? OK : fail(NEVERC_STATUS_INVALID_STATE, "this path has ended");
}

static NevercStatus as_int64(const char *argument, NevercInteger number, int64_t *value) {
  *value = number.Count ? (int64_t)number.Words[0] : 0;
  for (size_t i = 1; i < number.Count; i++)
    if (number.Words[i] != (*value < 0 ? UINT64_MAX : 0))
      return bad_argument(argument, "an integer that fits 64 bits with its sign", "a larger one");
  return OK;
}

static NevercStatus key_of(NevercVariant given, const char *argument, fact *key) {
  if (given.Kind == NEVERC_VARIANT_TEXT) {
    *key = (fact){.key = unique_text(NAME_KEY, result_text(given.Text.Data, given.Text.Size))};
    return OK;
  }
  if (given.Kind != NEVERC_VARIANT_HANDLE || unseal_any(given.Handle).kind != KIND_SYMBOLIC_VALUE)
    return bad_argument(argument, "a symbolic value or a string", "something else");
  path_value *value = unseal_any(given.Handle).object;
  *key = (fact){.key = unique_text(VALUE_KEY, value->id), .subject = value};
  return OK;
}

static NevercStatus store_handle(NevercHandle handle, stored *made) {
  any_ref ref = unseal_any(handle);
  if (ref.kind != KIND_SYMBOLIC_VALUE && handle_kind_infos[ref.kind].lifetime > LIFETIME_TASK)
    return bad_argument("value", "a symbolic value, or an object that lasts as a node does", "%s",
                        handle_kind_infos[ref.kind].description);
  made->handle_kind = ref.kind;
  made->object = ref.object;
  return OK;
}

NevercStatus sema_set_path_state(execution_path_ref path, NevercVariant key, NevercVariant value) {
  fact changed = {};
  TRY(require_going(path));
  TRY(key_of(key, "key", &changed));
  stored made = {.kind = value.Kind};
  switch (value.Kind) {
  case NEVERC_VARIANT_BOOL: made.bits = value.Bool; break;
  case NEVERC_VARIANT_INTEGER: TRY(as_int64("value", value.Integer, (int64_t *)&made.bits)); break;
  case NEVERC_VARIANT_REAL: memcpy(&made.bits, &value.Real, sizeof made.bits); break;
  case NEVERC_VARIANT_TEXT:
    made.bits = value.Text.Size;
    made.object = unique(result_text(value.Text.Data, value.Text.Size), value.Text.Size + 1);
    break;
  case NEVERC_VARIANT_HANDLE: TRY(store_handle(value.Handle, &made)); break;
  default: break;
  }
  changed.data = value.Kind == NEVERC_VARIANT_NONE ? NULL : unique(&made, sizeof made);
  // All that the analyser cannot follow is one value, which stands for nothing in particular.
  if (!changed.subject || changed.subject->kind != VALUE_UNKNOWN)
    path_set(path, changed);
  return OK;
}

NevercStatus sema_get_path_state(execution_path_ref path, NevercVariant key, NevercVariant *value) {
  fact wanted = {};
  TRY(key_of(key, "key", &wanted));
  const stored *found = facts_get(path->facts, wanted.key);
  value->Kind = found ? found->kind : NEVERC_VARIANT_NONE;
  switch (value->Kind) {
  case NEVERC_VARIANT_BOOL: value->Bool = found->bits; break;
  case NEVERC_VARIANT_INTEGER: value->Integer = result_signed((int64_t)found->bits); break;
  case NEVERC_VARIANT_REAL: memcpy(&value->Real, &found->bits, sizeof value->Real); break;
  case NEVERC_VARIANT_TEXT: value->Text = (NevercText){found->object, found->bits}; break;
  case NEVERC_VARIANT_HANDLE:
    value->Handle = seal_any((any_ref){found->handle_kind, (void *)found->object});
    break;
  default: break;
  }
  return OK;
}

NevercStatus sema_get_path_keys(execution_path_ref path, variant_list *keys) {
  EACH_FACT (each, path->facts) {
    const char *name = strchr(each->key, ' ') + 1;
    if (!each->subject)
      list_add(keys, (NevercVariant){NEVERC_VARIANT_TEXT, .Text = {name, strlen(name)}});
    else if (each->key == unique_text(VALUE_KEY, each->subject->id))
      list_add(keys, (NevercVariant){NEVERC_VARIANT_HANDLE,
                                     .Handle = NEVERC_ANY(seal_symbolic_value(each->subject))});
  }
  return OK;
}

void execution_path_locate(execution_path_ref path, source_place *place) {
  *place = place_of_node(path->event->node ?: path->event->function);
}

NevercStatus sema_get_path_event(execution_path_ref, NevercName *name) {
  static const char *const NAMES[] = {"enter", "before_call", "after_call", "load",
                                      "store", "return",      "dead",       "escape"};
  *name = NAMES[g_bit_nth_lsf(callback_event(), -1)];
  return OK;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
#define EVENT_SLOT(slot, type, answer)                                                             \
  NevercStatus sema_##slot(execution_path_ref path, type *result) {                                \
    const path_event *event = path->event;                                                         \
    *result = answer;                                                                              \
    return OK;                                                                                     \
  }
// NOLINTEND(bugprone-macro-parentheses)

EVENT_SLOT(get_path_node, ast_node_ref, event->node ?: event->function)
EVENT_SLOT(get_path_function, ast_node_ref, event->function)
EVENT_SLOT(get_path_depth, uint32_t, event->depth)
EVENT_SLOT(get_path_callee, ast_node_ref, event->callee)
EVENT_SLOT(get_path_value, symbolic_value_ref, callback_subject() ?: event->value)
EVENT_SLOT(get_path_address, symbolic_value_ref, event->address)

NevercStatus sema_get_path_arguments(execution_path_ref path, symbolic_value_list *arguments) {
  for (size_t i = 0; i < path->event->argument_count; i++)
    list_add(arguments, path->event->arguments[i]);
  return OK;
}

NevercStatus sema_get_value_of_node(execution_path_ref path, ast_node_ref node,
                                    symbolic_value_ref *value) {
  TRY(require_going(path));
  if (!node_is(node, NODE_Expr) && !node_is(node, NODE_VarDecl))
    return bad_argument("node", "an expression or a variable", "a %s", node_kind_text(node));
  *value = engine_path_value_of(path->state, node);
  if (node_is(node, NODE_VarDecl))
    *value = engine_path_load(path->state, *value, NULL);
  return OK;
}

NevercStatus sema_load_value(execution_path_ref path, symbolic_value_ref address, c_type_ref type,
                             symbolic_value_ref *value) {
  TRY(require_going(path));
  *value = engine_path_load(path->state, address, type);
  return OK;
}

typedef struct test {
  comparison relation;
  path_value *other;
} test;

static NevercStatus read_test(const execution_path *path, const char *relation, NevercVariant other,
                              test *made) {
  TRY(require_going(path));
  if (!*relation || comparison_parse(relation, &made->relation) != strlen(relation))
    return bad_argument("relation", "==, !=, <, <=, > or >=", "'%s'", relation);
  if (other.Kind == NEVERC_VARIANT_HANDLE && unseal_any(other.Handle).kind == KIND_SYMBOLIC_VALUE) {
    made->other = unseal_any(other.Handle).object;
    return OK;
  }
  if (other.Kind != NEVERC_VARIANT_INTEGER)
    return bad_argument("other", "a symbolic value or an integer", "something else");
  int64_t number = 0;
  TRY(as_int64("other", other.Integer, &number));
  made->other = engine_path_constant(number);
  return OK;
}

NevercStatus sema_can_value_be(execution_path_ref path, symbolic_value_ref value,
                               const char *relation, NevercVariant other, bool *result) {
  test asked = {};
  TRY(read_test(path, relation, other, &asked));
  *result = engine_path_assume(path->state, value, asked.relation, asked.other) != NULL;
  return OK;
}

NevercStatus sema_must_value_be(execution_path_ref path, symbolic_value_ref value,
                                const char *relation, NevercVariant other, bool *result) {
  test asked = {};
  TRY(read_test(path, relation, other, &asked));
  *result =
      !engine_path_assume(path->state, value, comparison_negated(asked.relation), asked.other);
  return OK;
}

NevercStatus sema_get_value_bounds(execution_path_ref path, symbolic_value_ref value,
                                   NevercInteger *least, NevercInteger *most) {
  TRY(require_going(path));
  uint64_t bounds[2];
  bool is_signed = false;
  if (engine_path_bounds(path->state, value, bounds, &is_signed)) {
    *least = is_signed ? result_signed((int64_t)bounds[0]) : result_unsigned(bounds[0]);
    *most = is_signed ? result_signed((int64_t)bounds[1]) : result_unsigned(bounds[1]);
  }
  return OK;
}

NevercStatus sema_assume_on_path(execution_path_ref path, symbolic_value_ref value,
                                 const char *relation, NevercVariant other, bool *goes_on) {
  test asked = {};
  TRY(read_test(path, relation, other, &asked));
  *goes_on = path_assume(path, value, asked.relation, asked.other);
  return OK;
}

NevercStatus sema_split_path(execution_path_ref path, symbolic_value_ref value,
                             const char *relation, NevercVariant other, execution_path_ref *if_true,
                             execution_path_ref *if_false) {
  test asked = {};
  TRY(read_test(path, relation, other, &asked));
  execution_path *fork = path_split(path, value, asked.relation, asked.other);
  *if_true = path->state ? path : NULL;
  *if_false = fork->state ? fork : NULL;
  return OK;
}

NevercStatus sema_fork_path(execution_path_ref path, execution_path_ref *fork) {
  TRY(require_going(path));
  *fork = path_fork(path);
  return OK;
}

NevercStatus sema_stop_path(execution_path_ref path) {
  path->state = NULL;
  return OK;
}

static NevercStatus subject_of(NevercVariant about, fact *key) {
  return about.Kind == NEVERC_VARIANT_NONE ? OK : key_of(about, "about", key);
}

NevercStatus sema_add_path_note(execution_path_ref path, const char *message, NevercVariant about) {
  fact subject = {};
  TRY(subject_of(about, &subject));
  path_add_note(path, message, subject.key);
  return OK;
}

NevercStatus sema_report_on_path(execution_path_ref path, const char *message, const char *name,
                                 any_ref at, NevercVariant about) {
  const rule *broken = NULL;
  fact subject = {};
  source_place place = {};
  if (name)
    TRY(rule_look_up(current_scope->plugin, name, &broken));
  TRY(subject_of(about, &subject));
  TRY(handle_locate(at, "at", &place));
  if (!at.kind)
    execution_path_locate(path, &place);
  // The handle's strings may be in result memory.
  place.file = place.file ? unique_text("%s", place.file) : NULL;
  path_report_now(path, current_scope->plugin, broken, place, message, subject.key);
  return OK;
}

NevercStatus sema_get_value_kind(symbolic_value_ref value, NevercName *kind) {
  static const char *const NAMES[] = {"unknown",  "constant", "symbol", "expression",
                                      "variable", "function", "field",  "element",
                                      "unnamed",  "copy",     "list"};
  *kind = NAMES[value->kind];
  return OK;
}

NevercStatus sema_get_value_declaration(symbolic_value_ref value, ast_node_ref *declaration) {
  *declaration = value->declaration;
  return OK;
}

NevercStatus sema_get_value_base(symbolic_value_ref value, symbolic_value_ref *base) {
  *base = value->base;
  return OK;
}

NevercStatus sema_get_value_operands(symbolic_value_ref value, symbolic_value_list *operands) {
  for (size_t i = 0; i < value->operand_count; i++)
    list_add(operands, value->operands[i]);
  return OK;
}

NevercStatus sema_print_value(symbolic_value_ref value, const char **text) {
  *text = value_text(value);
  return OK;
}

NevercStatus sema_print_path(execution_path_ref path, const char **text) {
  NevercName event = NULL;
  sema_get_path_event(path, &event);
  *text = result_printf("%s at line %u", event,
                        line_of_node(path->event->node ?: path->event->function));
  return OK;
}
