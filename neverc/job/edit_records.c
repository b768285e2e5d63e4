#include "job/edit_records.h"

#include "host/options.h"

#include <string.h>

enum { DIGEST_LENGTH = 16 };

static bool edits_at(const subscription *each, unsigned steps) {
  return each->role != ROLE_OBSERVER && (steps & (1U << phase_infos[each->phase].step));
}

// A depfile is no part of the code.
bool edits_front_end(const subscription *each) {
  return edits_at(each, 1U << STEP_PREPROCESS | 1U << STEP_PARSE) &&
         !phase_is_in(each->phase, GROUP_DRIVER);
}

// Pragmas are still there in preprocessed C.
bool edits_preprocessing(const subscription *each) {
  return edits_front_end(each) && !phase_infos[each->phase].after_preprocessing &&
         each->phase != PHASE_PREP_PRAGMA;
}

bool edits_assembly(const subscription *each) {
  return edits_at(each, 1U << STEP_PARSE_ASSEMBLY | 1U << STEP_EMIT | 1U << STEP_PRINT);
}

static char *digest_options(const plugin *owner) {
  g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
  options_hash_of_plugin(owner, checksum);
  return g_strndup(g_checksum_get_string(checksum), DIGEST_LENGTH);
}

static bool was_applied_at(phase_id phase, const plugin *owner, subscription_test *was_applied) {
  EACH_SUBSCRIPTION (each, phase)
    if (each->plugin == owner && was_applied(each))
      return true;
  return false;
}

static char *start_of_record(const plugin *owner) {
  return g_strconcat("neverc-applied ", owner->descriptor.Id, " ", NULL);
}

bool edit_record_is_of(const char *record, const plugin *owner) {
  g_autofree char *start = start_of_record(owner);
  return g_str_has_prefix(record, start);
}

char *edit_record_of(const plugin *owner, subscription_test *was_applied) {
  g_autoptr(GString) phases = g_string_new("");
  EACH_PHASE (phase)
    if (was_applied_at(phase, owner, was_applied))
      g_string_append_printf(phases, " %s", phase_infos[phase].name);
  if (phases->len == 0)
    return NULL;
  g_autofree char *start = start_of_record(owner);
  g_autofree char *digest = digest_options(owner);
  return g_strconcat(start, digest, phases->str, NULL);
}

char *edit_records_of_all(subscription_test *was_applied, const char *before, const char *after) {
  GString *text = g_string_new("");
  for (size_t i = 0; i < plugin_count(); i++) {
    g_autofree char *record = edit_record_of(plugin_at(i), was_applied);
    if (record)
      g_string_append_printf(text, "%s%s%s", before, record, after);
  }
  return g_string_free(text, text->len == 0);
}

record_match edit_records_match(const char *text, const subscription *each) {
  g_autofree char *start = start_of_record(each->plugin);
  record_match best = RECORD_ABSENT;
  while ((text = strstr(text, start))) {
    text += strlen(start);
    g_autofree char *line = g_strndup(text, strcspn(text, ">\r\n"));
    g_auto(GStrv) words = g_strsplit(line, " ", -1);
    if (!g_strv_contains((const char *const *)words, phase_infos[each->phase].name))
      continue;
    g_autofree char *digest = digest_options(each->plugin);
    if (g_str_equal(words[0], digest))
      return RECORD_SAME;
    best = RECORD_OTHER_OPTIONS;
  }
  return best;
}
