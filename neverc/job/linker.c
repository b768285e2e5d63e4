#include "job/linker.h"

#include "engine/options.h"
#include "job/command.h"
#include "job/job.h"
#include "job/paths.h"

#include <stdio.h>
#include <string.h>

static const char *const PROGRAMS[] = {[LINKER_ELF] = "ld.lld",    [LINKER_MINGW] = "ld.lld",
                                       [LINKER_COFF] = "lld-link", [LINKER_MACHO] = "ld64.lld",
                                       [LINKER_WASM] = "wasm-ld",  NULL};

static const char *base_name(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

const char *linker_built_in(const char *name) {
  if (!g_strv_contains(PROGRAMS, name))
    return NULL;
  g_autofree char *path = g_build_filename(paths_linker_folder(), name, NULL);
  return g_intern_string(path);
}

const char *linker_built_in_for(const char *format) {
  return linker_built_in(PROGRAMS[g_str_equal(format, "macho") ? LINKER_MACHO : LINKER_ELF]);
}

bool linker_is_built_in(const char *program) {
  return g_strcmp0(program, linker_built_in(base_name(program))) == 0;
}

// As LLD tells them apart: by the program's name, and MinGW by its emulation.
enum linker_flavor linker_flavor_of_command(const char *program, const char *const *arguments) {
  static const char *const WINDOWS[] = {"i386pe",    "i386pep",  "thumb2pe", "arm64pe",
                                        "arm64ecpe", "arm64xpe", NULL};
  for (enum linker_flavor flavor = LINKER_COFF; PROGRAMS[flavor]; flavor++)
    if (g_str_has_prefix(base_name(program), PROGRAMS[flavor]))
      return flavor;
  for (const char *const *word = arguments; word[0] && word[1]; word++)
    if (g_str_equal(*word, "-m"))
      return g_strv_contains(WINDOWS, word[1]) ? LINKER_MINGW : LINKER_ELF;
  return LINKER_ELF;
}

enum linker_flavor linker_flavor_of(const struct engine_job *job) {
  return linker_flavor_of_command(job->program, job->arguments);
}

static void clear_option(struct link_option *option) {
  g_free(option->name);
  g_free(option->value);
  g_strfreev(option->words);
}

// ELF's table stands in for two others, and takes the value of an option that it lacks for an
// input.
static void spare_unknown_values(GArray *options) {
  for (size_t i = 1; i < options->len; i++) {
    struct link_option *option = linker_option_at(options, i);
    const struct link_option *previous = option - 1;
    if (g_str_equal(previous->name, OPTION_UNKNOWN) && *previous->words[0] == '-' &&
        g_str_equal(option->name, OPTION_INPUT) &&
        !g_file_test(option->value, G_FILE_TEST_EXISTS)) {
      g_free(option->name);
      option->name = g_strdup(OPTION_UNKNOWN);
    }
  }
}

GArray *linker_options(const struct engine_job *job) {
  GArray *options = g_array_new(false, false, sizeof(struct link_option));
  g_array_set_clear_func(options, (GDestroyNotify)clear_option);
  engine_parse_link_options(job, options);
  if (linker_flavor_of(job) == LINKER_MINGW || linker_flavor_of(job) == LINKER_WASM)
    spare_unknown_values(options);
  return options;
}

const struct link_option *linker_find(const GArray *options, const char *name) {
  for (size_t i = options->len; i-- > 0;)
    if (g_str_equal(linker_option_at(options, i)->name, name))
      return linker_option_at(options, i);
  return NULL;
}

bool linker_flag(const GArray *options, const char *name) {
  g_autofree char *negation = g_strconcat("--no", name + 1, NULL);
  const struct link_option *on = linker_find(options, name);
  const struct link_option *off = linker_find(options, negation);
  return on && (!off || on > off);
}

bool linker_makes_library(const GArray *options) {
  return linker_find(options, "--shared") || linker_find(options, "/dll") ||
         linker_find(options, "-dylib") || linker_find(options, "-bundle");
}

GPtrArray *linker_companion_files(const GArray *options, const char *image) {
  static const char *const NAMES[] = {"--out-implib", "/implib",         "/pdb", "/map", "/lldmap",
                                      "-map",         "-dependency_info"};
  GPtrArray *paths = g_ptr_array_new();
  for (size_t i = 0; i < G_N_ELEMENTS(NAMES); i++) {
    const struct link_option *option = linker_find(options, NAMES[i]);
    if (option && option->value && *option->value)
      g_ptr_array_add(paths, (char *)g_intern_string(option->value));
  }
  if (image && linker_find(options, "/debug") && !linker_find(options, "/pdb")) {
    const char *suffix = strrchr(base_name(image), '.') ?: strchr(image, '\0');
    g_autofree char *database = g_strdup_printf("%.*s.pdb", (int)(suffix - image), image);
    g_ptr_array_add(paths, (char *)g_intern_string(database));
  }
  return paths;
}

const char *linker_report_option(enum linker_report report) {
  static const char *const NAMES[] = {
      [REPORT_MAP] = "--Map",
      [REPORT_EXTRACTIONS] = "--why-extract",
      [REPORT_DISCARDS] = "--print-gc-sections",
      [REPORT_DEPENDENCIES] = "--dependency-file",
      [REPORT_ARCHIVE_STATISTICS] = "--print-archive-stats",
      [REPORT_SYMBOL_ORDER] = "--print-symbol-order",
  };
  return NAMES[report];
}

const char *linker_report_path(const GArray *options, enum linker_report report) {
  if (report == REPORT_MAP && linker_find(options, "--print-map"))
    return "-";
  const char *name = linker_report_option(report);
  const char *path = linker_flag(options, name) ? linker_find(options, name)->value ?: "-" : "";
  return *path ? g_intern_string(path) : NULL;
}

bool linker_report_failure(const struct engine_job *job) {
  g_autoptr(GArray) options = linker_options(job);
  const struct link_option *unknown = linker_find(options, OPTION_UNKNOWN);
  if (unknown && linker_flavor_of(job) == LINKER_ELF)
    dprintf(job->console,
            "neverc: note: the built-in linker is LLD; if '%s' is an option of GNU ld, link with "
            "-fuse-ld=bfd\n",
            unknown->words[0]);
  job_keep_linker_reports(job_current());
  return command_report_failure(job->console, "linker", 1);
}
