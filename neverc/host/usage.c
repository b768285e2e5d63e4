#include "host/usage.h"

#include "host/checks.h"
#include "host/interfaces.h"

#include <stdio.h>

static atomic_bool powers_used[PHASE_COUNT][ROLE_HOOK];

void usage_note_power(phase_id phase, role used) {
  note_call(&powers_used[phase][used]);
}

void usage_note_change(void) {
  if (current_scope->role == ROLE_EDITOR)
    usage_note_power(current_scope->event->phase, ROLE_EDITOR);
}

static thread_local bool edit_is_idle;

void usage_begin_edit(void) {
  edit_is_idle = false;
}

void usage_compare_edit(const void *old, size_t old_size, const void *data, size_t size) {
  edit_is_idle = size == old_size && (!size || memcmp(old, data, size) == 0);
}

void usage_end_edit(void) {
  if (!edit_is_idle)
    usage_note_change();
}

void usage_log(void) {
  const char *path = g_getenv("NEVERC_SLOT_LOG");
  FILE *log = path ? fopen(path, "ae") : NULL;
  if (!log)
    return;
  // Whole lines, so that compilers running side by side can share the file.
  (void)setvbuf(log, NULL, _IOLBF, 0);
  for (const interface *const *each = host_interfaces; *each; each++) {
    g_auto(GStrv) slots = g_strsplit((*each)->slot_names, " ", 0);
    for (size_t i = 0; slots[i]; i++)
      if ((*each)->called[i])
        (void)fprintf(log, "%s.%s\n", (*each)->name, slots[i]);
  }
  for (phase_id phase = 0; phase < PHASE_COUNT; phase++)
    for (role used = 0; used < ROLE_HOOK; used++)
      if (powers_used[phase][used])
        (void)fprintf(log, "%s %s\n", phase_infos[phase].name, role_powers[used]);
  (void)fclose(log);
}
