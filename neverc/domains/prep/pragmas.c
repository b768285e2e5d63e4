// Pragmas.
#include "domains/prep/expansion.h"
#include "domains/prep/token_text.h"
#include "domains/source/unit.h"
#include "slots/prep.h"

NevercStatus prep_check_pragma_name(const char *name) {
  size_t first = strcspn(name, " ");
  const char *second = name[first] ? name + first + 1 : NULL;
  if (prep_is_identifier(name, first) && (!second || prep_is_identifier(second, strlen(second))))
    return OK;
  return bad_argument("name", "one word, or two with a space between", "'%s'", name);
}

static bool is_asked_for(const char *name) {
  EACH_SUBSCRIPTION (each, PHASE_PREP_PRAGMA)
    if (each->only && subscription_wants(each, name))
      return true;
  return false;
}

// Returns how many words make up the name: two only if a plugin has asked for those two.
static size_t read_name(const GArray *line, char **name) {
  const char *first = line->len > 0 ? token_at(line, 0)->word : NULL;
  const char *second = first && line->len > 1 ? token_at(line, 1)->word : NULL;
  g_autofree char *both = second ? g_strjoin(" ", first, second, NULL) : NULL;
  if (both && is_asked_for(both)) {
    *name = g_steal_pointer(&both);
    return 2;
  }
  *name = g_strdup(first ? first : "");
  return first ? 1 : 0;
}

static bool has_word(const GArray *line, size_t index, const char *word) {
  return index < line->len && g_strcmp0(token_at(line, index)->word, word) == 0;
}

// `#pragma once` and `#pragma GCC dependency` need a current file. A plugin's text can come after
// the main file has ended, where they would crash Clang.
static bool needs_missing_file(const GArray *line) {
  return (has_word(line, 0, "once") || has_word(line, 1, "dependency")) &&
         !engine_is_reading_file();
}

void prep_on_pragma(raw_location location, raw_location rest) {
  g_autoptr(GArray) line = engine_lex_line(rest);
  if (needs_missing_file(line)) {
    unit_stop(location, "this pragma is about the current file, but the last file has ended");
    engine_replace_pragma(g_array_set_size(line, 0));
    return;
  }
  if (!phase_active(PHASE_PREP_PRAGMA))
    return;
  g_autofree char *name = NULL;
  size_t words = read_name(line, &name);
  if (!phase_wants(PHASE_PREP_PRAGMA, name))
    return;
  g_auto(expansion)
      self = {.name = name,
              .site = {.first = {.location = location, .starts_line = true}, .end = location},
              .arguments = token_arrays_new()};
  g_ptr_array_add(self.arguments, tokens_copy(token_at(line, words), line->len - words));
  if (expansion_fire(&self, PHASE_PREP_PRAGMA, true) && self.text)
    engine_replace_pragma(self.tokens);
}

static bool handle(const subscription *self, phase_event *event) {
  expansion *use = event->subject;
  if (!expansion_call_as_written(self, event))
    return false;
  // A pragma that gave no text is consumed, except under -E. There it is printed, so that the
  // plugin sees it again when the output is compiled.
  if (!use->text && current_unit()->is_parsed) {
    use->text = g_string_new("");
    use->tokens = token_array_new();
  }
  return true;
}

NevercStatus prep_register_pragma([[maybe_unused]] scope_ref context,
                                  const NevercPragmaDescriptor *pragma) {
  return subscribe_provider(PHASE_PREP_PRAGMA, pragma->Name, handle,
                            (void (*)(void))pragma->Callback, pragma->UserData, NULL);
}
