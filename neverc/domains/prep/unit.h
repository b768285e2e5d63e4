// What the source, prep and syntax phases of a translation unit share.
#pragma once

#include "engine/preprocessor.h"
#include "host/handles.h"
#include "host/results.h"

const unit_facts *prep_unit(void);
// Fails outside a translation unit.
NevercStatus prep_require_unit(void);

typedef struct prep_subject {
  subject_type type;
  // The kind of frame.input_handle, or 0 if there is none.
  handle_kind kind;
} prep_subject;

phase_event prep_event(phase_id phase, const prep_subject *type, void *subject, const char *label);

// A hash table of the task, with pointers or numbers as keys. Each PREP_TABLE is another one.
GHashTable *prep_table(const task_local_type *table, GDestroyNotify free_value);
void prep_release_table(void *state);
#define PREP_TABLE {sizeof(GHashTable *), prep_release_table}

// As phase_run. Preprocessed input has been through the plugins once, so it is only observed.
bool prep_run(phase_event event, bool (*builtin)(phase_event *event));
// Calls the observers.
bool prep_notify(phase_event event);

// Reports a fatal error at a place in the source, and calls no more plugins for this unit.
PRINTF(2) void prep_stop(raw_location location, const char *format, ...);
// The same after a plugin's failure, to say where it happened and to avoid consequent errors.
void prep_stop_at(raw_location location, const char *name);
PRINTF(2) void prep_error(raw_location location, const char *format, ...);

// Subscribes a typed provider of one name. `data` is the subscription's own.
NevercStatus prep_provide(phase_id phase, const char *name,
                          bool (*run)(const subscription *self, phase_event *event),
                          void (*callback)(void), void *user_data, void *data);
// The names that the phase's providers ask for. The caller frees the array.
GPtrArray *prep_provided_names(phase_id phase);

bool prep_is_identifier(const char *text, size_t length);
NevercStatus prep_check_identifier(const char *name);

static inline NevercText prep_result_text(const GString *text) {
  return (NevercText){result_text(text->str, text->len), text->len};
}

static inline NevercBytes prep_result_bytes(const GString *bytes) {
  return (NevercBytes){(const uint8_t *)result_text(bytes->str, bytes->len), bytes->len};
}

static inline GString *prep_copy_text(NevercText text) {
  return g_string_new_len(text.Data, text.Size);
}

void prep_free_text(void *text);
