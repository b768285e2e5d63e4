#include "host/options.h"

#include "host/diagnostics.h"
#include "host/option.h"

#include <inttypes.h>

static bool parsed, valid;

void options_reset(void) {
  for (size_t i = 0; i < option_count(); i++)
    g_ptr_array_set_size(option_at(i)->values, 0);
  parsed = valid = true;
}

static char *canonical_bool(const char *text) {
  static const char *const yes[] = {"true", "1", "yes", "on", NULL};
  static const char *const no[] = {"false", "0", "no", "off", NULL};
  if (g_strv_contains(yes, text))
    return g_strdup("true");
  return g_strv_contains(no, text) ? g_strdup("false") : NULL;
}

static char *canonical_number(const char *text, bool is_signed) {
  bool negative = is_signed && text[0] == '-';
  const char *digits = text + negative;
  bool hexadecimal = g_ascii_strncasecmp(digits, "0x", 2) == 0;
  uint64_t limit = is_signed ? (uint64_t)INT64_MAX + negative : UINT64_MAX;
  uint64_t magnitude = 0;
  if (!g_ascii_string_to_unsigned(digits + (hexadecimal ? 2 : 0), hexadecimal ? 16 : 10, 0, limit,
                                  &magnitude, NULL))
    return NULL;
  return g_strdup_printf("%s%" PRIu64, negative && magnitude ? "-" : "", magnitude);
}

static char *canonical_value(const option *self, const char *text) {
  switch (self->value_type) {
  case NEVERC_VALUE_BOOL: return canonical_bool(text);
  case NEVERC_VALUE_INT: return canonical_number(text, true);
  case NEVERC_VALUE_UINT: return canonical_number(text, false);
  case NEVERC_VALUE_ENUM:
    return g_strv_contains((const char *const *)self->enum_names, text) ? g_strdup(text) : NULL;
  case NEVERC_VALUE_PATH: return *text ? g_strdup(text) : NULL;
  default: return g_strdup(text);
  }
}

static void add_value(option *self, const char *text) {
  static const char *const wanted[] = {
      "true or false", "a 64-bit integer", "an unsigned 64-bit integer", "", "one of: ", "a path"};
  char *value = canonical_value(self, text);
  if (value) {
    g_ptr_array_add(self->values, value);
    return;
  }
  g_autofree char *choices = g_strjoinv(", ", self->enum_names);
  valid = report_error("invalid value '%s' for '%s': expected %s%s", text, self->spellings[0],
                       wanted[self->value_type], choices);
}

// Whether the argument spells the option, and then what follows the spelling and any `=`.
static bool spells(const option *self, const char *spelling, const char *argument,
                   const char **joined) {
  size_t length = option_stem_length(spelling);
  if (strncmp(argument, spelling, length) != 0)
    return false;
  const char *rest = argument + length;
  *joined = *rest ? rest + (*rest == '=') : NULL;
  if (!*rest || *rest == '=')
    return true;
  return self->kind == NEVERC_OPTION_JOINED && !spelling[length] && !option_is_reserved(argument);
}

// The longest spelling wins.
static option *match(const char *argument, const char **joined) {
  option *best = NULL;
  size_t best_length = 0;
  for (size_t i = 0; i < option_count(); i++)
    for (char **each = option_at(i)->spellings; *each; each++) {
      const char *value = NULL;
      if (strlen(*each) > best_length && spells(option_at(i), *each, argument, &value)) {
        best = option_at(i);
        best_length = strlen(*each);
        *joined = value;
      }
    }
  return best;
}

static void begin_occurrence(option *self) {
  if (self->values->len && self->multiplicity == NEVERC_MULTIPLICITY_SINGLE)
    valid = report_error("'%s' may be given only once", self->spellings[0]);
  if (self->multiplicity != NEVERC_MULTIPLICITY_APPEND)
    g_ptr_array_set_size(self->values, 0);
}

size_t options_take(const char *const *arguments, size_t count) {
  const char *joined = NULL;
  option *self = match(arguments[0], &joined);
  if (!self)
    return 0;
  begin_occurrence(self);
  if (self->kind == NEVERC_OPTION_FLAG && joined)
    valid = report_error("'%s' takes no value", self->spellings[0]);
  else if (self->kind == NEVERC_OPTION_JOINED && !joined)
    valid = report_error("'%s' needs its value in the same argument: %s=VALUE", arguments[0],
                         arguments[0]);
  else if (self->kind == NEVERC_OPTION_FLAG || joined)
    add_value(self, joined ?: "true");
  else if (self->kind == NEVERC_OPTION_OPTIONAL)
    g_ptr_array_add(self->values, g_strdup(""));
  if (self->kind != NEVERC_OPTION_SEPARATE && self->kind != NEVERC_OPTION_MULTI_ARG)
    return 1;

  size_t wanted = self->argument_count - (joined ? 1 : 0);
  if (wanted >= count) {
    valid = report_error("argument to '%s' is missing (expected %zu value%s)", self->spellings[0],
                         self->argument_count, self->argument_count == 1 ? "" : "s");
    return count;
  }
  for (size_t i = 1; i <= wanted; i++)
    add_value(self, arguments[i]);
  return wanted + 1;
}

// The text with the dashes that make it one of the plugin's options, for g_free. Null if none do.
static char *with_dashes(const plugin *owner, const char *text, const option **found) {
  for (size_t i = 0; i < option_count(); i++)
    for (char **each = option_at(i)->spellings; option_at(i)->owner == owner && *each; each++) {
      g_autofree char *dashes = g_strndup(*each, strspn(*each, "-"));
      g_autofree char *argument = g_strconcat(dashes, text, NULL);
      const char *joined = NULL;
      if (match(argument, &joined) == option_at(i)) {
        *found = option_at(i);
        return g_steal_pointer(&argument);
      }
    }
  return NULL;
}

static void take_in_one_word(const option *self, const char *argument) {
  g_auto(GStrv) words = g_strsplit(
      argument, ",", self->kind == NEVERC_OPTION_MULTI_ARG ? (int)self->argument_count : 1);
  options_take((const char *const *)words, g_strv_length(words));
}

// An ID can have dashes too, so more than one plugin may fit the start of the text.
bool options_take_addressed(const char *text) {
  const plugin *addressee = NULL;
  const char *unknown = NULL;
  for (size_t i = 0; i < plugin_count(); i++) {
    const char *id = plugin_at(i)->descriptor.Id;
    if (!g_str_has_prefix(text, id) || text[strlen(id)] != '-')
      continue;
    const char *rest = text + strlen(id) + strspn(text + strlen(id), "-");
    const option *found = NULL;
    g_autofree char *argument = with_dashes(plugin_at(i), rest, &found);
    if (argument) {
      take_in_one_word(found, argument);
      return true;
    }
    if (!unknown || rest > unknown) {
      addressee = plugin_at(i);
      unknown = rest;
    }
  }
  if (!addressee)
    return false;
  g_autofree char *argument = g_strconcat("--", unknown, NULL);
  const char *meant = options_suggest(argument);
  g_autofree char *hint = meant ? g_strdup_printf("; did you mean '%s'?", meant) : NULL;
  valid = report_error("plugin '%s' has no option '%s'%s", addressee->descriptor.Id, argument,
                       hint ?: "");
  return true;
}

static void check_conflicts_and_needs(const option *self) {
  const char *name = self->spellings[0];
  if (self->required && !self->values->len)
    valid = report_error("plugin '%s' needs the option '%s'", self->owner->descriptor.Id, name);
  for (char **each = self->conflicts; self->values->len && *each; each++)
    if (option_find(*each)->values->len)
      valid = report_error("'%s' cannot be given with '%s'", name, *each);
  for (char **each = self->needs; self->values->len && *each; each++)
    if (!option_find(*each)->values->len)
      valid = report_error("'%s' requires '%s'", name, *each);
}

bool options_finish(void) {
  for (size_t i = 0; valid && i < option_count(); i++)
    check_conflicts_and_needs(option_at(i));
  return valid;
}

void options_hash_of_plugin(const plugin *owner, GChecksum *checksum) {
  for (size_t i = 0; i < option_count(); i++) {
    if (option_at(i)->owner != owner)
      continue;
    const GPtrArray *values = option_at(i)->values;
    g_checksum_update(checksum, (const guchar *)&values->len, sizeof values->len);
    for (size_t j = 0; j < values->len; j++)
      g_checksum_update(checksum, values->pdata[j], (gssize)strlen(values->pdata[j]) + 1);
  }
}

void options_hash(GChecksum *checksum) {
  for (size_t i = 0; i < plugin_count(); i++)
    options_hash_of_plugin(plugin_at(i), checksum);
}

// Null with the last error set.
static const option *find_parsed(const char *spelling) {
  const option *found = parsed ? option_find(spelling) : NULL;
  if (!parsed)
    fail(NEVERC_STATUS_INVALID_STATE, "options have values only once all plugins have registered; "
                                      "read them in on_session_begin or later");
  else if (!found)
    option_unknown(spelling);
  return found;
}

NevercStatus plugin_option_values(const char *spelling, const GPtrArray **values) {
  const option *self = find_parsed(spelling);
  if (!self)
    return last_error()->Status;
  *values = self->values;
  return OK;
}

static NevercInteger integer_value(const option *self, const char *text) {
  for (size_t i = 0; self->enum_names[i]; i++)
    if (strcmp(self->enum_names[i], text) == 0)
      return result_signed(self->enum_numbers[i]);
  if (self->value_type == NEVERC_VALUE_INT)
    return result_signed(g_ascii_strtoll(text, NULL, 10));
  return result_unsigned(g_ascii_strtoull(text, NULL, 10));
}

NevercStatus plugin_option_value(const char *spelling, NevercVariant *value) {
  const option *self = find_parsed(spelling);
  if (!self)
    return last_error()->Status;
  const char *text = self->values->len ? self->values->pdata[self->values->len - 1] : NULL;
  if (!text)
    *value = (NevercVariant){};
  else if (self->value_type == NEVERC_VALUE_BOOL)
    *value = (NevercVariant){NEVERC_VARIANT_BOOL, .Bool = strcmp(text, "true") == 0};
  else if (self->value_type == NEVERC_VALUE_STRING || self->value_type == NEVERC_VALUE_PATH)
    *value = (NevercVariant){NEVERC_VARIANT_TEXT, .Text = {text, strlen(text)}};
  else
    *value = (NevercVariant){NEVERC_VARIANT_INTEGER, .Integer = integer_value(self, text)};
  return OK;
}
