// What the source, prep and syntax phases of a translation unit share.
#pragma once

#include "engine/preprocessor.h"
#include "host/handles.h"
#include "host/results.h"

void unit_begin(unit_facts facts);
const unit_facts *current_unit(void);
// Fails outside a translation unit.
NevercStatus require_unit(void);

typedef struct unit_subject {
  subject_type type;
  // The kind of frame.input_handle, or 0 if there is none.
  handle_kind kind;
} unit_subject;

phase_event unit_event(phase_id phase, const unit_subject *type, void *subject, const char *label);

// A hash table of the task, with pointers or numbers as keys. Each UNIT_TABLE is another one.
GHashTable *unit_table(const task_local_type *table, GDestroyNotify free_value);
void unit_release_table(void *state);
#define UNIT_TABLE {sizeof(GHashTable *), unit_release_table}

// As phase_run. Preprocessed input has been through the plugins once, so it is only observed.
bool unit_run_phase(phase_event event, bool (*builtin)(phase_event *event));
// The output of -E may also come as plain C. Its records say which edits it has had.
void unit_leave_out_applied(const char *main_text);
// Calls the observers.
bool unit_notify(phase_event event);

// Reports a fatal error at a place in the source, and calls no more plugins for this unit.
PRINTF(2) void unit_stop(raw_location location, const char *format, ...);
// The same after a plugin's failure, to say where it happened and to avoid consequent errors.
void unit_stop_at(raw_location location, const char *name);
PRINTF(2) void unit_error(raw_location location, const char *format, ...);

// Subscribes a typed provider of one name. `data` is the subscription's own.
NevercStatus subscribe_provider(phase_id phase, const char *name,
                                bool (*run)(const subscription *self, phase_event *event),
                                void (*callback)(void), void *user_data, void *data);
// The names that the phase's providers ask for. The caller frees the array.
GPtrArray *provided_names(phase_id phase);

static inline NevercText text_as_result(const GString *text) {
  return (NevercText){result_text(text->str, text->len), text->len};
}

static inline NevercBytes bytes_as_result(const GString *bytes) {
  return (NevercBytes){(const uint8_t *)result_text(bytes->str, bytes->len), bytes->len};
}

static inline GString *text_copy(NevercText text) {
  return g_string_new_len(text.Data, text.Size);
}

void text_free(void *text);
