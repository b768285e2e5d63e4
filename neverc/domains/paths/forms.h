// What calls of a function do, written as such a call: `x = getenv()`, `read(_, x)`,
// `pthread_mutex_trylock(x) == 0`. Plugins give some, and others are summaries of other files.
#pragma once

#include "domains/paths/explorer.h"
#include "domains/paths/places.h"
#include "host/results.h"

typedef enum form_role {
  FORM_ACQUIRE,
  FORM_RELEASE,
  FORM_REQUIRE,
  FORM_FORBID,
  FORM_SOURCE,
  FORM_SINK,
  FORM_SANITIZE,
  // From x to y.
  FORM_COPY,
  // The result, y, is x itself.
  FORM_ALIAS,
  // The result is 0 if x equals y.
  FORM_EQUATE,
  // The rest come from summaries alone. It neither keeps nor releases x.
  FORM_BORROW,
  // It may keep x, even if that is a pointer to const.
  FORM_KEEP,
  // It leaves x held, which is a mistake unless a caller takes it over.
  FORM_LEAVE,
  // Some caller releases what it leaves held.
  FORM_HAND_OVER,
  // Its other forms are all that it does.
  FORM_KNOWN,
} form_role;

typedef struct call_form {
  form_role role;
  const char *function;
  // Names as in places.h, where `%r*` is the result. Both are null if only the function is given.
  const char *x, *y;
  // Each also stands for all later arguments.
  bool x_repeats, y_repeats;
  // A sink applies only if the argument at that index is written as this string.
  const char *literal;
  size_t literal_index;
  // It applies only if the result compares thus with the bound.
  bool is_conditional;
  comparison relation;
  int64_t bound;
  // In a summary: the call in the end that makes it so, and where that is.
  bool is_summary;
  const char *cause, *file;
  unsigned line, column;
} call_form;

typedef struct form_table form_table;

form_table *forms_new(void);
void forms_free(form_table *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(form_table, forms_free)
// The strings must outlast the table.
void forms_add(form_table *self, call_form form);
// An entry that starts with "-" is one of the running plugin's options, and stands for its values.
// Without a table, it only checks the others. `argument` is for the error.
NevercStatus forms_parse(form_table *self, form_role role, const char *const *entries,
                         const char *argument);
bool forms_name(const form_table *self, const char *function);
void forms_visit(const form_table *self, void (*visit)(void *data, const call_form *form),
                 void *data);

// Null-terminated. The callee may be null.
const call_form *const *forms_of(form_table *self, const ast_node *callee);
// The first with one of the roles, which are bits.
const call_form *forms_find(form_table *self, const ast_node *callee, unsigned roles);

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments make a declaration.
#define EACH_FORM(each, table, callee)                                                             \
  for (const call_form *const *each##_at = forms_of(table, callee), *each; (each = *each##_at);    \
       each##_at++)
// NOLINTEND(bugprone-macro-parentheses)

// What a form's x or y is in one call.
typedef struct call_operand {
  // The argument or result that it is reached from, or null for a global.
  path_value *value;
  // The steps from there, or a global's whole name.
  const char *steps;
  // Of the argument. It is past the last for the result and for a global.
  size_t index;
} call_operand;

typedef RESULT_LIST(call_operand) call_operands;

// A null name gives every argument. One such as `%2*...` gives the pointers from that one on.
call_operands call_operands_at(const path_event *call, const char *name, bool repeats);
// Null if it has none.
const char *call_operand_name(call_operand operand, naming style);
bool call_has_literal(const path_event *call, const call_form *form);
// Null past the last argument.
ast_node *call_argument(const path_event *call, size_t index);
