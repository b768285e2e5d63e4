#include "job/preamble.h"

#include "engine/compiler.h"
#include "engine/preamble.h"
#include "engine/trials.h"
#include "host/caching.h"
#include "host/interfaces.h"
#include "host/phases.h"
#include "host/receipt.h"
#include "job/invocation.h"
#include "job/options.h"

#include <stdlib.h>
#include <string.h>

// They would show the file that stands in for the start of the source.
static const char *const TELLING_SLOTS[] = {"PREP.*", "SOURCE_LOCATION.FindLocation",
                                            "SOURCE_LOCATION.GetIncludeLocation", NULL};

static const char *const CLASHING_OPTIONS[] = {
    "-include-pch", "-fmodules", "-fmodule-file=", "-analyze", "-verify", "-H", "-v", NULL};

// The pragmas whose effect a precompiled header keeps. One with a `stack` must be undone by the
// end.
enum { NO_STACK, DIAGNOSTICS, VISIBILITY, MACROS, STACK_COUNT };
static const struct {
  const char *start;
  int stack, change;
} KEPT_PRAGMAS[] = {
    {"GCCdiagnosticpush", DIAGNOSTICS, 1},
    {"GCCdiagnosticpop", DIAGNOSTICS, -1},
    {"clangdiagnosticpush", DIAGNOSTICS, 1},
    {"clangdiagnosticpop", DIAGNOSTICS, -1},
    {"GCCvisibilitypush", VISIBILITY, 1},
    {"GCCvisibilitypop", VISIBILITY, -1},
    {"push_macro", MACROS, 1},
    {"pop_macro", MACROS, -1},
    {"GCCdiagnostic", NO_STACK, 0},
    {"clangdiagnostic", NO_STACK, 0},
    {"GCCsystem_header", NO_STACK, 0},
    {"clangsystem_header", NO_STACK, 0},
    {"GCCpoison", NO_STACK, 0},
    {"once", NO_STACK, 0},
    {"pack", NO_STACK, 0},
};

static const char *text_path, *size_text;
static preamble chosen;
static bool differs;
static int depths[STACK_COUNT];

void preamble_begin(void) {
  text_path = environment_take("NEVERC_PREAMBLE");
  size_text = environment_take("NEVERC_PREAMBLE_SIZE");
}

static bool sees_only_finished_unit(const subscription *each) {
  return each->phase == PHASE_SEMA_ANALYZE && each->when == NEVERC_WHEN_AFTER;
}

// A unit is compiled again if it differs, so its plugins must have no effect that would double.
static bool plugins_allow(void) {
  EACH_PHASE (phase)
    EACH_SUBSCRIPTION (each, phase)
      if (!sees_only_finished_unit(each))
        return false;
  return !caching_why_not_replayed() && !(caching_code_traits(NULL) & CODE_USES_FILES);
}

static bool is_telling(const char *table, const char *slot) {
  g_autofree char *name = g_strconcat(table, ".", slot, NULL);
  for (const char *const *each = TELLING_SLOTS; *each; each++)
    if (g_pattern_match_simple(*each, name))
      return true;
  return false;
}

static bool telling_slot_was_called(void) {
  for (const interface *const *table = host_interfaces; *table; table++) {
    g_auto(GStrv) slots = g_strsplit((*table)->slot_names, " ", 0);
    for (size_t i = 0; slots[i]; i++)
      if ((*table)->called[i] && is_telling((*table)->name, slots[i]))
        return true;
  }
  return false;
}

static bool only_checks_c(const struct job *job) {
  return job->kind == JOB_COMPILE && invocation.jobs->len == 1 &&
         options_have(job->options, "-fsyntax-only") &&
         g_strcmp0(options_value(job->options, "-x"), "c") == 0 &&
         !options_have_any(job->options, CLASHING_OPTIONS);
}

static const char *file_beside(const char *suffix) {
  g_autofree char *path = g_strconcat(text_path, suffix, NULL);
  return g_intern_string(path);
}

bool preamble_prepare(const struct job *job) {
  if (!text_path)
    return true;
  char *text = NULL;
  if (only_checks_c(job) && plugins_allow() &&
      (size_text || g_file_get_contents(text_path, &text, NULL, NULL)))
    chosen = (preamble){file_beside(".pch"), text, size_text ? strtoul(size_text, NULL, 10) : 0};
  return chosen.path || size_text;
}

preamble preamble_of_job(void) {
  return chosen;
}

void preamble_on_difference(void) {
  differs = true;
}

void preamble_on_pragma(const char *text, size_t size) {
  g_autoptr(GString) words = g_string_new("");
  for (size_t i = 0; i < size && text[i] != '\n'; i++)
    if (!g_ascii_isspace(text[i]))
      g_string_append_c(words, text[i]);
  for (size_t i = 0; i < G_N_ELEMENTS(KEPT_PRAGMAS); i++)
    if (g_str_has_prefix(words->str, KEPT_PRAGMAS[i].start)) {
      depths[KEPT_PRAGMAS[i].stack] += KEPT_PRAGMAS[i].change;
      differs |= depths[KEPT_PRAGMAS[i].stack] < 0;
      return;
    }
  differs = true;
}

// Listing them from the precompiled file would load all its source locations.
static bool save_user_files(const struct job *job) {
  g_auto(GStrv) files =
      job->engine.compiler ? engine_compiler_user_files(job->engine.compiler) : NULL;
  if (!files || !*files)
    return false;
  g_autoptr(GString) list = g_string_new("");
  for (char **each = files + 1; *each; each++)
    g_string_append_c(g_string_append(list, *each), '\0');
  return g_file_set_contents_full(file_beside(".files"), list->str, (gssize)list->len,
                                  G_FILE_SET_CONTENTS_NONE, 0600, NULL);
}

char **preamble_add_user_files(char **own) {
  if (!chosen.size || !own || !*own)
    return own;
  g_auto(GStrv) taken = own;
  g_autofree char *list = NULL;
  size_t size = 0;
  differs |= !g_file_get_contents(file_beside(".files"), &list, &size, NULL);
  g_autoptr(GHashTable) shared = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GStrvBuilder) all = g_strv_builder_new();
  g_strv_builder_add(all, taken[0]);
  for (size_t at = 0; at < size; at += strlen(list + at) + 1) {
    g_hash_table_add(shared, list + at);
    g_strv_builder_add(all, list + at);
  }
  for (char **each = taken + 1; *each; each++)
    if (!g_hash_table_contains(shared, *each))
      g_strv_builder_add(all, *each);
  return g_strv_builder_end(all);
}

void preamble_finish_job(const struct job *job) {
  if (!chosen.text)
    return;
  for (size_t i = 0; i < STACK_COUNT; i++)
    differs |= depths[i] != 0;
  differs |= !save_user_files(job);
}

void preamble_finish(void) {
  if (!plugins_allow() || (chosen.path && telling_slot_was_called()))
    receipt_note("sharing", "barred");
  else if (chosen.path && !differs)
    receipt_note("sharing", "exact");
  else if (!invocation.jobs)
    receipt_note("sharing", "allowed");
}
