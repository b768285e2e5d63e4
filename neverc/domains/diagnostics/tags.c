#include "domains/diagnostics/tags.h"

#include "host/errors.h"
#include "host/modes.h"
#include "host/rules.h"

bool tag_selects(const char *name, const char *tag) {
  size_t length = strlen(name);
  return strncmp(name, tag, length) == 0 && (tag[length] == '\0' || tag[length] == ':');
}

const plugin *tag_owner(const char *name) {
  for (size_t i = 0; i < plugin_count(); i++)
    if (tag_selects(plugin_at(i)->descriptor.Id, name))
      return plugin_at(i);
  return NULL;
}

// Codes are not declared, so any number may be one.
static bool is_code(const char *text) {
  return *text != '0' && g_ascii_string_to_unsigned(text, 10, 1, UINT32_MAX, NULL, NULL);
}

bool tag_is_known(const char *name) {
  const plugin *owner = tag_owner(name);
  const char *colon = strchr(name, ':');
  // A mode that is off has not registered its rules.
  return owner && (!colon || is_code(colon + 1) || rule_with_tag(name) ||
                   (modes_left_off(owner) && !tag_suggest(name)));
}

const char *tag_suggest(const char *name) {
  g_autoptr(GPtrArray) known = g_ptr_array_new();
  for (size_t i = 0; i < rule_count(); i++) {
    if (g_str_equal(name, rule_at(i)->name))
      return rule_at(i)->tag;
    g_ptr_array_add(known, (void *)rule_at(i)->tag);
  }
  for (size_t i = 0; i < plugin_count() && !strchr(name, ':'); i++)
    g_ptr_array_add(known, (void *)plugin_at(i)->descriptor.Id);
  return closest_name(name, (const char *const *)known->pdata, known->len);
}
