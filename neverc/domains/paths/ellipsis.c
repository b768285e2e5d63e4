#include "domains/paths/ellipsis.h"

#include "domains/ast/values.h"
#include "domains/paths/marks.h"
#include "domains/paths/references.h"
#include "domains/paths/summaries.h"

// It holds the arguments of the call at that depth until `va_start` asks for them.
static taint_place waiting_place(unsigned depth) {
  return (taint_place){unique_text("...%u", depth), NULL};
}

// As forms.h names them. Null unless the unit defines the function, and with `...`.
static const char *ellipsis_name(const ast_node *function) {
  const ast_node *definition = function_definition(function);
  return definition && type_flag(node_type(definition), AST_IS_VARIADIC)
             ? unique_text("%%%zu*...", node_values(definition, AST_PARAMETERS).count)
             : NULL;
}

// The builtins have prefixes for C23 and for Windows' convention.
static bool calls_builtin(const path_event *call, const char *name) {
  return call->calls_library && call->argument_count &&
         g_str_has_suffix(function_plain_name(call->callee), name);
}

static const taint *taint_of_list(const execution_path *path, path_value *address) {
  return taint_of_operand(path, (call_operand){address, "", 0});
}

void ellipsis_enter(execution_path *path) {
  const char *name = ellipsis_name(path->event->function);
  if (name && path->event->depth == 0 && summaries_are_being_made())
    marks_set(path, waiting_place(0), UNIQUE(taint, UNIQUE(taint_origin, .input = name), NULL));
}

void ellipsis_before_call(execution_path *path) {
  const path_event *call = path->event;
  const char *name = ellipsis_name(call->callee);
  call_operands given = name ? call_operands_at(call, name, false) : (call_operands){};
  for (size_t i = 0; i < given.count; i++)
    marks_add(path, waiting_place(call->depth + 1), taint_of_operand(path, given.items[i]));
  if (!calls_builtin(call, "va_copy") || call->argument_count != 2)
    return;
  // Where a list is a pointer, the analyser forgets both in this call.
  const taint *copied = taint_of_list(path, call->arguments[1]);
  for (size_t i = 0; i < 2; i++)
    marks_set(path, place_of_value(call->arguments[i], ""), copied);
}

void ellipsis_after_call(execution_path *path) {
  const path_event *call = path->event;
  if (ellipsis_name(call->callee))
    marks_set(path, waiting_place(call->depth + 1), NULL);
  else if (calls_builtin(call, "va_start"))
    marks_set(path, place_of_value(call->arguments[0], ""),
              taint_at(path->facts, waiting_place(call->depth)));
}

void ellipsis_take(execution_path *path) {
  const path_event *next = path->event;
  if (next->value->is_pointer)
    marks_add(path, place_of_value(next->value, ""), taint_of_list(path, next->address));
}
