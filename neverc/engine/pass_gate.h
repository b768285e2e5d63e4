// How a function says which of the back end's optional passes must leave it alone.
#pragma once

// A string attribute, whose text is the passes' names with commas between them. Being in the IR, it
// reaches every back end that compiles the function, and every cache that is keyed by bitcode.
#define SKIPPED_PASSES_ATTRIBUTE "neverc-skipped-passes"
