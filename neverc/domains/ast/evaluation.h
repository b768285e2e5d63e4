// The constant values of expressions.
#pragma once

// Clears the cache of values. Call it after any edit.
void ast_forget_values(void);
