#include "domains/diagnostics/finding_options.h"

#include "domains/diagnostics/baseline.h"
#include "domains/diagnostics/fixes.h"
#include "domains/diagnostics/line_filter.h"
#include "domains/diagnostics/sarif.h"
#include "domains/diagnostics/source_root.h"
#include "host/caching.h"
#include "host/diagnostics.h"
#include "host/option.h"
#include "host/session.h"
#include "job/file_identity.h"
#include "job/invocation.h"
#include "job/outputs.h"

#include <stdio.h>
#include <unistd.h>

enum {
  SARIF,
  DIFF,
  APPLY,
  FIXES_FROM,
  BASELINE,
  LINE_FILTER,
  SOURCE_ROOT,
  WRITE_FACTS,
  WRITE_FACTS_TO,
  FACTS_FROM,
  WHOLE_PROJECT,
  NO_WHOLE_PROJECT,
  OPTION_COUNT
};

static const struct {
  const char *spelling, *metavar, *help;
} OPTIONS[] = {
    {"--sarif=", "<file>", "Write all diagnostics and fixes as SARIF"},
    {"--diff-fixes", "", "Print fix-its and source edits as a unified diff"},
    {"--apply-fixes", "", "Make fix-its and source edits in the source files"},
    {"--fixes-from=", "<file>", "Take fixes from a file that --sarif= wrote"},
    {"--baseline=", "<file>", "Hide the findings of a file that --sarif= wrote"},
    {"--line-filter=", "<file>", "Report only on the lines that a JSON file lists"},
    {"--source-root=", "<dir>", "Name files from this folder in SARIF, baselines and facts"},
    {"--write-facts", "", "Write the facts for whole-project checks beside each output"},
    {"--write-facts=", "<file>", "Write them to this file"},
    {"--facts-from=", "<path>", "Check the project with the facts of a file or folder"},
    {"--whole-project", "", "Take the inputs and facts for the whole project"},
    {"--no-whole-project", "", "Leave out the whole-project checks"},
};

// The values of each option, or null.
static GPtrArray *given[OPTION_COUNT];
static struct output *sarif;
static bool is_prepared;
static struct project_options of_project;

static size_t find_option(const char *argument) {
  size_t i = 0;
  while (i < OPTION_COUNT && !(*OPTIONS[i].metavar ? g_str_has_prefix(argument, OPTIONS[i].spelling)
                                                   : g_str_equal(argument, OPTIONS[i].spelling)))
    i++;
  return i;
}

bool is_finding_option(const char *argument) {
  return find_option(argument) < OPTION_COUNT;
}

static void take_project_option(size_t option, const char *value) {
  if (option == FACTS_FROM) {
    of_project.saved = given[FACTS_FROM];
  } else if (option >= WHOLE_PROJECT) {
    of_project.scope = option == WHOLE_PROJECT ? SCOPE_WHOLE : SCOPE_PART;
  } else {
    of_project.output = g_intern_string(value);
    // The file has what a later command needs to make the facts' fixes.
    findings_start();
  }
}

struct project_options project_options(void) {
  return of_project;
}

bool finding_options_take(const char *argument) {
  size_t option = find_option(argument);
  if (option == OPTION_COUNT)
    return false;
  const char *value = argument + strlen(OPTIONS[option].spelling);
  given[option] = given[option] ?: g_ptr_array_new();
  g_ptr_array_add(given[option], g_strdup(value));
  if (option >= WRITE_FACTS)
    take_project_option(option, value);
  if (option >= BASELINE)
    return true;
  findings_start();
  if (option == SARIF)
    caching_note_report();
  else
    caching_forbid();
  if (option == DIFF || (option == SARIF && g_str_equal(value, "-")))
    session_reserve_stdout();
  return true;
}

void finding_options_print_help(void) {
  for (size_t i = 0; i < OPTION_COUNT; i++) {
    g_autofree char *usage = g_strconcat(OPTIONS[i].spelling, OPTIONS[i].metavar, NULL);
    print_help_line(usage, OPTIONS[i].help);
  }
}

static const char *last_value(size_t option) {
  return given[option]->pdata[given[option]->len - 1];
}

// A slip such as --sarif=main.c must not cost the user a file.
static bool holds_other_text(const char *path) {
  FILE *stream = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "re") : NULL;
  if (!stream)
    return false;
  int first = fgetc(stream);
  fclose(stream);
  return first != EOF && first != '{';
}

static bool declare_sarif(void) {
  const char *path = last_value(SARIF);
  if (!*path)
    return report_error("--sarif= needs the name of a file");
  if (!g_str_has_prefix(path, "/dev/") && holds_other_text(path))
    return report_error("--sarif=%s would replace a file that is not SARIF", path);
  struct output *output = output_declare(path, OUTPUT_STAGED);
  sarif = output_check_writable(output, STDERR_FILENO) ? output : NULL;
  return sarif != NULL;
}

// Only a compile with plugins tells caches of files that are not Clang's.
static bool load_filters(size_t option, bool (*load)(const char *path)) {
  for (guint i = 0; given[option] && i < given[option]->len; i++) {
    const char *path = given[option]->pdata[i];
    g_autoptr(file_set) files = file_set_new();
    file_set_add(files, path);
    if (given[SARIF] && file_set_contains(files, last_value(SARIF)))
      return report_error("--sarif= would replace %s%s with what that does not hide",
                          OPTIONS[option].spelling, path);
    if (!load(path))
      return false;
    session_depend_on(path);
    if (!session_has_plugins() || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
      caching_forbid();
  }
  return true;
}

bool finding_options_prepare(bool ready) {
  if ((given[SOURCE_ROOT] && !source_root_set(last_value(SOURCE_ROOT))) ||
      !load_filters(BASELINE, baseline_load) || !load_filters(LINE_FILTER, line_filter_load))
    return false;
  if (of_project.saved && (of_project.output || of_project.scope == SCOPE_PART))
    return report_error("--facts-from= cannot go with --write-facts or --no-whole-project");
  if (given[FIXES_FROM] && !given[DIFF] && !given[APPLY])
    return report_error("--fixes-from= needs --diff-fixes or --apply-fixes");
  for (guint i = 0; given[FIXES_FROM] && i < given[FIXES_FROM]->len; i++)
    if (!sarif_load_fixes(given[FIXES_FROM]->pdata[i]))
      return false;
  is_prepared = (!given[SARIF] || declare_sarif()) && ready;
  return is_prepared;
}

bool finding_options_have_saved_fixes(void) {
  return given[FIXES_FROM] != NULL;
}

bool finding_options_deliver_fixes(void) {
  if (findings_count_lost_fixes())
    report_diagnostic(SEVERITY_REMARK, NULL, 0,
                      "plugins have source edits; see them with --diff-fixes, or make them with "
                      "--apply-fixes",
                      NULL, NULL);
  return !is_prepared || (!given[DIFF] && !given[APPLY]) || session_cancelled() ||
         invocation_is_cache_probe() || fixes_deliver(given[DIFF], given[APPLY]);
}

bool finding_options_write_sarif(bool succeeded) {
  if (!sarif)
    return true;
  g_autofree char *text = sarif_format(findings_in_order(), succeeded);
  return output_write(sarif, text, false, STDERR_FILENO) && output_commit(sarif, STDERR_FILENO);
}
