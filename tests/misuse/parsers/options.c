// The input is a command line, with a line break after each argument.
#include "host/options.h"
#include "engine/host.h"
#include "host/diagnostics.h"
#include "host/option.h"
#include "target.h"

GPtrArray *plugins;
static bool was_reported;

bool report_error(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_free(g_strdup_vprintf(format, arguments));
  va_end(arguments);
  was_reported = true;
  return false;
}

unsigned engine_edit_distance(const char *left, const char *right, unsigned limit) {
  return g_ascii_strcasecmp(left, right) == 0 ? 0 : limit + 1;
}

static bool is_reserved(const char *argument) {
  return g_str_has_prefix(argument, "-jr");
}

static void register_options(void) {
  static const plugin owner = {.descriptor.Id = "test.options"};
  static const NevercEnumValue choices[] = {{"a", 1}, {"b", -1}};
  static const char *const flag[] = {"-f"};
  static const char *const alias[] = {"--eh="};
  const NevercOptionDescriptor options[] = {
      {.Spelling = "-f"},
      {.Spelling = "-j", NEVERC_OPTION_JOINED, NEVERC_VALUE_INT, NEVERC_MULTIPLICITY_APPEND},
      {.Spelling = "-jb=", NEVERC_OPTION_JOINED, NEVERC_VALUE_BOOL, .Conflicts = {flag, 1}},
      {.Spelling = "-u", NEVERC_OPTION_SEPARATE, NEVERC_VALUE_UINT, NEVERC_MULTIPLICITY_LAST_WINS},
      {.Spelling = "-p", NEVERC_OPTION_SEPARATE, NEVERC_VALUE_PATH, .Requires = {flag, 1}},
      {.Spelling = "-m", NEVERC_OPTION_MULTI_ARG, NEVERC_VALUE_STRING, .ArgumentCount = 3},
      {.Spelling = "-e=",
       NEVERC_OPTION_JOINED,
       NEVERC_VALUE_ENUM,
       .EnumValues = {choices, 2},
       .Aliases = {alias, 1}},
  };
  option_is_reserved = is_reserved;
  for (size_t i = 0; i < G_N_ELEMENTS(options); i++)
    REQUIRE(option_register(&owner, &options[i]) == OK);
}

static void check_values(const option *self) {
  size_t mark = results_mark();
  NevercVariant value;
  REQUIRE(plugin_option_value(self->spellings[0], &value) == OK);
  REQUIRE((value.Kind == NEVERC_VARIANT_NONE) == (self->values->len == 0));
  if (!was_reported && self->multiplicity != NEVERC_MULTIPLICITY_APPEND)
    REQUIRE(self->values->len == 0 || self->values->len == self->argument_count);
  results_release(mark);
}

static void try_text(const char *text) {
  if (!option_count())
    register_options();
  g_auto(GStrv) arguments = g_strsplit(text, "\n", -1);
  was_reported = false;
  options_reset();
  for (size_t at = 0, count = g_strv_length(arguments); at < count;) {
    size_t taken = options_take((const char *const *)arguments + at, count - at);
    REQUIRE(taken <= count - at);
    if (!taken)
      options_suggest(arguments[at]);
    at += MAX(taken, 1);
  }
  bool is_valid = options_finish();
  REQUIRE(is_valid == !was_reported);
  for (size_t i = 0; i < option_count(); i++)
    check_values(option_at(i));
}
