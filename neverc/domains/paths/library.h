// What the C library's functions do with their arguments.
#pragma once

#include "domains/paths/forms.h"

// Adds the functions that return one of their arguments, and optionally how data moves through
// functions.
void library_add_forms(form_table *forms, bool with_data);
// After a call: makes the result the argument that the function is known to return.
void library_return_argument(execution_path *path, form_table *forms);
// Whether it keeps a pointer that it is given. The callee may be null.
bool library_keeps_arguments(const ast_node *callee);
