// The constant values of expressions.
#pragma once

// For edits, any of which can change a value.
void ast_forget_values(void);
