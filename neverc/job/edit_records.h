// A product that can be compiled further says which plugins have edited it, with a line for each:
//
//   neverc-applied PLUGIN DIGEST-OF-ITS-OPTIONS PHASE...
//
// Preprocessed C holds these in line markers, a precompiled header or module in an extension block,
// IR in metadata, and assembly in comments.
#pragma once

#include "host/phases.h"
#include "host/plugin.h"

typedef bool subscription_test(const subscription *each);

// Whether it changes what the preprocessor gives to the parser.
bool edits_preprocessing(const subscription *each);
// Whether it changes anything between the source and the IR.
bool edits_front_end(const subscription *each);
// Whether it changes what is written as assembly text.
bool edits_assembly(const subscription *each);

// The plugin's line for those of its subscriptions that pass, or NULL if none does.
char *edit_record_of(const plugin *owner, subscription_test *was_applied);
// All plugins' lines, each between `before` and `after`, or NULL if there is none.
char *edit_records_of_all(subscription_test *was_applied, const char *before, const char *after);
bool edit_record_is_of(const char *record, const plugin *owner);

typedef enum record_match { RECORD_ABSENT, RECORD_OTHER_OPTIONS, RECORD_SAME } record_match;

// What the lines that stand anywhere in a text say of a subscription.
record_match edit_records_match(const char *text, const subscription *each);
