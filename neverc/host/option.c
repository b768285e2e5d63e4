#include "host/option.h"

#include "host/diagnostics.h"
#include "host/options.h"

#include <stdio.h>

enum { MAX_ARGUMENT_COUNT = 1000 };

GPtrArray *registered_options;
bool (*option_is_reserved)(const char *argument);

size_t option_stem_length(const char *spelling) {
  return strlen(spelling) - g_str_has_suffix(spelling, "=");
}

static bool same_stem(const char *left, const char *right) {
  size_t length = option_stem_length(left);
  return length == option_stem_length(right) && strncmp(left, right, length) == 0;
}

option *option_find(const char *spelling) {
  for (size_t i = 0; i < option_count(); i++)
    for (char **each = option_at(i)->spellings; *each; each++)
      if (same_stem(*each, spelling))
        return option_at(i);
  return NULL;
}

static GPtrArray *all_spellings(void) {
  GPtrArray *spellings = g_ptr_array_new();
  for (size_t i = 0; i < option_count(); i++)
    for (char **each = option_at(i)->spellings; *each; each++)
      g_ptr_array_add(spellings, *each);
  return spellings;
}

NevercStatus option_unknown(const char *spelling) {
  g_autoptr(GPtrArray) known = all_spellings();
  return unknown_name("plugin option", spelling, (const char *const *)known->pdata, known->len);
}

const char *options_suggest(const char *argument) {
  g_autoptr(GPtrArray) known = all_spellings();
  g_autofree char *stem = g_strndup(argument, strcspn(argument, "="));
  return closest_name(stem, (const char *const *)known->pdata, known->len);
}

static NevercStatus check_spelling(const char *spelling, NevercOptionKind kind) {
  size_t length = option_stem_length(spelling);
  if (spelling[0] != '-' || strspn(spelling, "-") >= length ||
      strcspn(spelling, "= \t\r\n") < length)
    return bad_argument("spelling", "an option such as '--my-option'", "'%s'", spelling);
  if (spelling[length] && kind != NEVERC_OPTION_JOINED)
    return bad_argument("kind", "'joined' for a spelling that ends in '='", "another for '%s'",
                        spelling);
  const option *other = option_find(spelling);
  if (other)
    return fail(NEVERC_STATUS_CONFLICT,
                "plugin '%s' already has the option '%s'; rename one of them",
                other->owner->descriptor.Id, spelling);
  g_autofree char *with_value = g_strdup_printf("%.*s=", (int)length, spelling);
  if (option_is_reserved(spelling) ||
      (kind != NEVERC_OPTION_FLAG && option_is_reserved(with_value)))
    return fail(NEVERC_STATUS_CONFLICT,
                "the compiler itself takes '%s'; choose another spelling, such as one that starts "
                "with '--' and the plugin's name",
                spelling);
  return OK;
}

static NevercStatus check_shape(const NevercOptionDescriptor *given) {
  if (given->Kind == NEVERC_OPTION_FLAG && given->ValueType != NEVERC_VALUE_BOOL)
    return bad_argument("kind", "'joined', 'separate' or 'multi_arg' for an option with a value",
                        "'flag'");
  if (given->Kind == NEVERC_OPTION_OPTIONAL && given->ValueType != NEVERC_VALUE_STRING &&
      given->ValueType != NEVERC_VALUE_PATH)
    return bad_argument("value_type", "'string' or 'path' for an 'optional' value", "another");
  if (given->Kind == NEVERC_OPTION_MULTI_ARG
          ? given->ArgumentCount < 1 || given->ArgumentCount > MAX_ARGUMENT_COUNT
          : given->ArgumentCount != 0)
    return bad_argument("argument_count", "1 to 1000 for 'multi_arg', and none for other kinds",
                        "%u", given->ArgumentCount);
  if ((given->ValueType == NEVERC_VALUE_ENUM) != (given->EnumValues.Count > 0))
    return bad_argument("enum_values", "values for the type 'enum', and none for other types",
                        "%zu", given->EnumValues.Count);
  return OK;
}

static char **copy_strings(const char *first, NevercStringList rest) {
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  if (first)
    g_strv_builder_add(builder, first);
  for (size_t i = 0; i < rest.Count; i++)
    g_strv_builder_add(builder, rest.Items[i]);
  return g_strv_builder_end(builder);
}

NevercStatus option_register(const plugin *owner, const NevercOptionDescriptor *descriptor) {
  TRY(check_shape(descriptor));
  TRY(check_spelling(descriptor->Spelling, descriptor->Kind));
  for (size_t i = 0; i < descriptor->Aliases.Count; i++)
    TRY(check_spelling(descriptor->Aliases.Items[i], descriptor->Kind));
  NevercEnumValueList choices = descriptor->EnumValues;
  option added = {
      .owner = owner,
      .spellings = copy_strings(descriptor->Spelling, descriptor->Aliases),
      .kind = descriptor->Kind,
      .value_type = descriptor->ValueType,
      .multiplicity = descriptor->Multiplicity,
      .argument_count = MAX(descriptor->ArgumentCount, 1),
      .enum_names = g_new0(char *, choices.Count + 1),
      .enum_numbers = g_new(int64_t, choices.Count),
      .required = descriptor->Required,
      .hidden = descriptor->Hidden,
      .help = g_strdup(descriptor->Help ?: ""),
      .metavar = g_strdup(descriptor->Metavar ?: ""),
      .conflicts = copy_strings(NULL, descriptor->Conflicts),
      .needs = copy_strings(NULL, descriptor->Requires),
      .values = g_ptr_array_new_with_free_func(g_free),
  };
  for (size_t i = 0; i < choices.Count; i++) {
    added.enum_names[i] = g_strdup(choices.Items[i].Name);
    added.enum_numbers[i] = choices.Items[i].Value;
  }
  if (!registered_options)
    registered_options = g_ptr_array_new();
  g_ptr_array_add(registered_options, g_memdup2(&added, sizeof added));
  return OK;
}

static bool check_known(const option *self, char **references) {
  for (char **each = references; *each; each++)
    if (!option_find(*each)) {
      option_unknown(*each);
      return report_error("the option '%s' of plugin '%s' refers to an %s", self->spellings[0],
                          self->owner->descriptor.Id, last_error()->Message);
    }
  return true;
}

bool options_check_references(void) {
  for (size_t i = 0; i < option_count(); i++)
    if (!check_known(option_at(i), option_at(i)->needs) ||
        !check_known(option_at(i), option_at(i)->conflicts))
      return false;
  return true;
}

// The columns are those of Clang's own help.
void print_help_line(const char *usage, const char *help) {
  enum { USAGE_WIDTH = 23 };
  if (strlen(usage) > USAGE_WIDTH && *help)
    printf("  %s\n  %-*s %s\n", usage, USAGE_WIDTH, "", help);
  else
    printf("  %-*s %s\n", USAGE_WIDTH, usage, help);
}

static char *value_name(const option *self) {
  static const char *const types[] = {"bool", "int", "uint", "string", "", "path"};
  g_autofree char *choices = g_strjoinv("|", self->enum_names);
  const char *name = *self->metavar ? self->metavar : *choices ? choices : types[self->value_type];
  return g_strdup_printf(name[0] == '<' ? "%s" : "<%s>", name);
}

static void print_option(const option *self) {
  g_autofree char *spellings = g_strjoinv(", ", self->spellings);
  g_autofree char *value = value_name(self);
  g_autoptr(GString) usage = g_string_new(spellings);
  if (self->kind == NEVERC_OPTION_OPTIONAL)
    g_string_append_printf(usage, "[=%s]", value);
  else
    for (size_t i = 0; self->kind != NEVERC_OPTION_FLAG && i < self->argument_count; i++)
      g_string_append_printf(usage, self->kind == NEVERC_OPTION_JOINED ? "%s" : " %s", value);
  print_help_line(usage->str, self->help);
}

void options_print_help(void) {
  const plugin *heading = NULL;
  for (size_t i = 0; i < option_count(); i++) {
    const option *each = option_at(i);
    if (each->hidden)
      continue;
    if (each->owner != heading) {
      heading = each->owner;
      printf("\n%s (%s %s):\n", heading->descriptor.Name, heading->descriptor.Id,
             heading->descriptor.Version);
    }
    print_option(each);
  }
}
