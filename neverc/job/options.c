#include "job/options.h"

void option_clear(struct parsed_option *option) {
  g_free(option->name);
  g_strfreev(option->values);
}

GArray *options_parse(const char *const *arguments, size_t count, enum option_set set) {
  GArray *options = g_array_new(false, false, sizeof(struct parsed_option));
  g_array_set_clear_func(options, (GDestroyNotify)option_clear);
  for (size_t next = 0; next < count;) {
    struct parsed_option option = engine_parse_option(arguments + next, count - next, set);
    option.first = next;
    g_array_append_val(options, option);
    next += option.span;
  }
  return options;
}

bool option_is_named(const struct parsed_option *option, const void *name) {
  return g_str_equal(option->name, name);
}

bool option_is_question(const struct parsed_option *option) {
  static const char *const PREFIXES[] = {"-print-",        "--print-",     "-ccc-print-",
                                         "-help",          "--help",       "--version",
                                         "--autocomplete", "-dumpmachine", "-dumpversion"};
  for (size_t i = 0; i < G_N_ELEMENTS(PREFIXES); i++)
    if (g_str_has_prefix(option->name, PREFIXES[i]))
      return true;
  return false;
}

bool options_have_any(const GArray *options, const char *const *names) {
  for (size_t i = 0; i < options->len; i++)
    if (g_strv_contains(names, option_at(options, i)->name))
      return true;
  return false;
}

bool options_have(const GArray *options, const char *name) {
  return options_have_any(options, (const char *[]){name, NULL});
}

const char *options_value(const GArray *options, const char *name) {
  for (size_t i = options->len; i-- > 0;)
    if (g_str_equal(option_at(options, i)->name, name))
      return option_at(options, i)->values[0];
  return NULL;
}

GPtrArray *options_all_values(const GArray *options, const char *name) {
  GPtrArray *values = g_ptr_array_new_null_terminated(1, NULL, true);
  for (size_t i = 0; i < options->len; i++)
    if (g_str_equal(option_at(options, i)->name, name))
      for (char **value = option_at(options, i)->values; *value; value++)
        g_ptr_array_add(values, *value);
  return values;
}
