// A query is a built-in plugin, so that jobs treat it as they do any other.
#include "driver/query.h"

#include "domains/patterns/registration.h"
#include "engine/options.h"
#include "host/caching.h"
#include "host/diagnostics.h"
#include "host/plugin.h"
#include "host/session.h"
#include "job/arguments.h"
#include "slots/ast.h"

#include <errno.h>
#include <stdio.h>

static const char OPTION[] = "--query";

static GPtrArray *patterns;
// Inputs share headers, whose matches are printed once.
static GHashTable *printed;

static NevercStatus print_match(void *, NevercFrame, NevercPatternMatch handle) {
  const pattern_match *match = unseal_pattern_match(handle);
  raw_location start = match->range.begin;
  if (ast_category_of(match->codes->node) == AST_DECL)
    start = node_value(match->codes->node, AST_LOCATION).range.begin;
  source_presumed shown = engine_source_presume(start);
  source_position at = engine_source_position_of(start);
  const char *line = at.text + at.offset;
  while (line > at.text && line[-1] != '\n')
    line--;
  line += line == at.text && g_str_has_prefix(line, "\xEF\xBB\xBF") ? 3 : 0;
  g_autofree char *path = g_canonicalize_filename(shown.file, NULL);
  if (!g_hash_table_add(printed, g_strdup_printf("%s:%u:%u", path, shown.line, shown.column)))
    return OK;
  printf("%s:%u:%u:%.*s\n", shown.file, shown.line, shown.column, (int)strcspn(line, "\r\n"), line);
  if (fflush(stdout) == 0)
    return OK;
  if (errno != EPIPE)
    return fail(NEVERC_STATUS_FAILED, "cannot write to standard output: %s", g_strerror(errno));
  // The reader, such as `head`, has all that it wants.
  session_cancel();
  return OK;
}

static NevercStatus register_patterns(void *, NevercContext) {
  static const pattern_actions PRINT = {.callback = print_match};
  printed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (guint i = 0; i < patterns->len; i++) {
    ((pattern *)patterns->pdata[i])->actions = &PRINT;
    TRY(pattern_subscribe(patterns->pdata[i]));
  }
  return OK;
}

bool is_query_option(const char *argument) {
  return g_str_has_prefix(argument, OPTION) &&
         (argument[strlen(OPTION)] == '\0' || argument[strlen(OPTION)] == '=');
}

// The option is at `index`, with its value joined or after it.
static bool take_pattern(GArray *arguments, guint index) {
  const char *joined = strchr(argument_at(arguments, index)->value, '=');
  if (!joined && index + 1 == arguments->len)
    return report_error("%s needs a pattern", OPTION);
  pattern *parsed;
  if (pattern_parse(joined ? joined + 1 : argument_at(arguments, index + 1)->value, &parsed) != OK)
    return report_error("%s", last_error()->Message);
  patterns = patterns ?: g_ptr_array_new();
  g_ptr_array_add(patterns, parsed);
  g_array_remove_range(arguments, index, joined ? 1 : 2);
  return true;
}

// How many arguments the option at `index` takes up. Another option's value is no query.
static guint span_at(const GArray *arguments, guint index) {
  g_autofree const char **values = arguments_values(arguments);
  struct parsed_option option =
      engine_parse_option(values + index, arguments->len - index, OPTIONS_DRIVER);
  guint span = option.span;
  option_clear(&option);
  return span;
}

static bool add_plugin(GArray *arguments) {
  static const char *const IMPLIED[] = {"-fsyntax-only", "-w"};
  for (size_t i = 0; i < G_N_ELEMENTS(IMPLIED); i++)
    g_array_prepend_vals(arguments, &(struct argument){IMPLIED[i], ORIGIN_COMMAND_LINE, "", 0}, 1);
  caching_note_report();
  session_reserve_stdout();
  NevercPluginDescriptor descriptor = {NEVERC_PLUGIN_HEADER, "neverc.query", "Query", "1.0.0",
                                       .Register = register_patterns};
  return plugin_add(OPTION, OPTION, &descriptor) == OK || report_error("%s", last_error()->Message);
}

bool query_take_options(GArray *arguments) {
  for (guint i = 0, next_option = 0; i < arguments->len; i++)
    while (i < arguments->len && is_query_option(argument_at(arguments, i)->value)) {
      while (next_option < i)
        next_option += span_at(arguments, next_option);
      if (next_option > i)
        break;
      if (!take_pattern(arguments, i))
        return false;
    }
  return !patterns || add_plugin(arguments);
}
