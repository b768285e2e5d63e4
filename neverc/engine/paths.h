// Clang's static analyser: following the paths through a function, with symbolic values.
#pragma once

#include "engine/ast.h"

G_BEGIN_DECLS

typedef enum path_value_kind {
  VALUE_UNKNOWN,
  VALUE_CONSTANT,
  // An input, or the result of a call. `base` is the address that it was read from, if any.
  VALUE_SYMBOL,
  // `operands` joined by `operation`.
  VALUE_EXPRESSION,
  // The address of `declaration`.
  VALUE_VARIABLE,
  VALUE_FUNCTION,
  // The address of the field `declaration` in `base`.
  VALUE_FIELD,
  // The address of an element of `base`, with the index as its operand. Element 0 is `base` itself.
  VALUE_ELEMENT,
  // The address of a literal, or of other memory without a name.
  VALUE_UNNAMED,
  // The struct or array that was at `base`.
  VALUE_COPY,
  // An initialiser list of `operands`.
  VALUE_LIST,
} path_value_kind;

// Values are unique: the same address is the same object, through whatever casts it was reached.
// They last until their function has been explored.
typedef struct path_value {
  path_value_kind kind;
  // Counts up in the order in which the values were met.
  unsigned id;
  struct path_value *base;
  ast_node *declaration;
  const char *operation;
  struct path_value **operands;
  size_t operand_count;
  int64_t constant;
  bool is_pointer;
} path_value;

// What the analyser knows on one path. States never change, and last until the event ends.
typedef struct path_state path_state;

typedef enum path_event_kind {
  EVENT_ENTER,
  EVENT_BEFORE_CALL,
  EVENT_AFTER_CALL,
  EVENT_LOAD,
  EVENT_STORE,
  EVENT_COMPARE,
  // `va_arg` takes `value` from the list at `address`.
  EVENT_NEXT_ARGUMENT,
  EVENT_RETURN,
  // Values that nothing can reach any more are about to be forgotten.
  EVENT_SWEEP,
  // The loop `node` starts another round.
  EVENT_REPEAT,
} path_event_kind;

typedef struct path_event {
  path_event_kind kind;
  const path_state *state;
  // At the end of a function without `return`, this is the function's body.
  ast_node *node;
  ast_node *function;
  // How many calls were followed to get here.
  unsigned depth;
  // Of a call, also one through a pointer. Null if it is not known.
  ast_node *callee;
  // The callee is a builtin, or a system header declares it.
  bool calls_library;
  // After a call: the path has gone through the callee's body.
  bool was_followed;
  // Of a call, or the two sides of a comparison.
  path_value **arguments;
  size_t argument_count;
  // What is returned, loaded or stored.
  path_value *value;
  path_value *address;
  ast_type *type;
  // The address was reached by an index or a cast.
  bool is_element;
  // How often the loop has repeated before.
  unsigned repeats;
} path_event;

typedef enum call_treatment {
  // Through the callee's body, if the analyser can.
  CALL_FOLLOWED,
  // The same, also if the callee has `...`. The analyser does not see where those arguments go.
  CALL_FOLLOWED_WITH_ELLIPSIS,
  // As an unknown function, which may change all that it can reach.
  CALL_OPAQUE,
  // As a function that only returns something unknown.
  CALL_INERT,
} call_treatment;

typedef enum escape_route {
  // As an argument that is no pointer to const.
  ESCAPE_AS_ARGUMENT,
  // As such an argument of a library function that is given no callback.
  ESCAPE_TO_LIBRARY,
  // By being in memory that other code can reach.
  ESCAPE_INDIRECTLY,
} escape_route;

// Provided by the tables, and called by the engine.

// An opaque pointer that travels with a state. Paths join only where theirs are the same.
typedef const struct path_facts *facts_ref;

// Says whether to describe an event at all. `subject` is the callee or the load, or else null.
bool paths_wants(path_event_kind kind, facts_ref facts, const ast_node *subject);
// Calls engine_path_continue or engine_path_stop, or else the path goes on as it was.
void paths_on_event(const path_event *event);
bool paths_is_tracked(facts_ref facts, const path_value *symbol);
call_treatment paths_treat_call(const path_event *call);
facts_ref paths_on_escape(facts_ref facts, path_value *symbol, escape_route route);

// Exploring. Each thread has one analyser at a time.

void engine_paths_begin(void);
void engine_paths_end(void);
// Returns false if it ran out of steps.
bool engine_paths_explore(const ast_node *function, unsigned steps);
// Whether any path so far has gone into the function from a caller.
bool engine_paths_have_followed(const ast_node *function);

// The rest may be called only during an event.

facts_ref engine_path_facts(const path_state *state);
// Adds a way for the path to go on. The notes come back among the steps.
void engine_path_continue(const path_state *state, facts_ref facts, void *const *notes,
                          size_t note_count);
void engine_path_stop(void);

path_value *engine_path_constant(int64_t number);
// The address of a variable or function, or the value of an expression that has just run.
path_value *engine_path_value_of(const path_state *state, const ast_node *node);
// Without a type, it reads what the address is known to hold.
path_value *engine_path_load(const path_state *state, const path_value *address,
                             const ast_type *type);
// At EVENT_LOAD: puts the value where it is about to be read.
const path_state *engine_path_set_loaded(const path_state *state, const path_value *value);
// Gives the variable a new, unknown value.
const path_state *engine_path_forget(const path_state *state, const ast_node *variable);
// Changes the value of the call that has just returned.
const path_state *engine_path_set_result(const path_state *state, const path_value *value);

typedef enum comparison {
  COMPARE_EQUAL,
  COMPARE_UNEQUAL,
  COMPARE_LESS,
  COMPARE_AT_LEAST,
  COMPARE_GREATER,
  COMPARE_AT_MOST,
} comparison;

// The state in which the comparison holds, or null if it cannot.
const path_state *engine_path_assume(const path_state *state, const path_value *left,
                                     comparison relation, const path_value *right);
// Fails for what is no integer of at most 64 bits.
bool engine_path_bounds(const path_state *state, const path_value *value, uint64_t bounds[2],
                        bool *is_signed);
// Whether the symbol is `from`, or can be reached through it.
bool engine_path_reaches(const path_state *state, const path_value *from, const path_value *symbol);
// At EVENT_SWEEP.
bool engine_path_is_dead(const path_value *value);

typedef enum step_kind { STEP_BRANCH, STEP_CALL, STEP_RETURN, STEP_NOTE } step_kind;

typedef struct path_step {
  step_kind kind;
  // The call, or the statement or operator that branches.
  ast_node *node;
  // The function that the step is in, or that it enters or leaves.
  ast_node *function;
  ast_node *condition, *label;
  // Whether the condition held, and whether the path could also have gone another way.
  bool is_true, was_open;
  void *note;
} path_step;

// Appends each path_step that has led to the event, the latest first.
void engine_path_steps(GArray *steps);

G_END_DECLS
