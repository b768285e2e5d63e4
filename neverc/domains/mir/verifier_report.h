// Reading the text in which LLVM's machine verifier reports errors.
#pragma once

// The first error in the report that the report `known`, which may be null, does not have as well.
// Null only if the report could be read and has no other. To be freed.
char *verifier_first_new_error(const char *report, const char *known);
