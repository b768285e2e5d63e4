#include "driver/outer_caches.h"

#include "domains/diagnostics/rule_settings.h"
#include "engine/compiler.h"
#include "host/caching.h"
#include "host/outer_cache.h"
#include "host/session.h"
#include "job/arguments.h"
#include "job/inputs.h"
#include "job/invocation.h"
#include "job/report.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const struct job *last_job;
static bool uses_depfile;

bool outer_cache_uses_depfile(void) {
  return uses_depfile;
}

// Caches keep one compile's object. They know nothing of the jobs that a plugin adds.
static bool is_plain_compile(const GPtrArray *jobs) {
  for (size_t i = 0; i < jobs->len; i++) {
    const struct job *job = jobs->pdata[i];
    if (!job->has_product || !(job_is_clangs(job) || job->command.assembles))
      return false;
  }
  return true;
}

void outer_caches_begin(const GPtrArray *jobs) {
  if (jobs->len == 0)
    return;
  last_job = jobs->pdata[jobs->len - 1];
  if (session_has_plugins() && !is_plain_compile(jobs) && outer_cache_find() != OUTER_CACHE_NONE)
    caching_forbid();
  caching_begin();
  const struct job *first = jobs->pdata[0];
  uses_depfile = options_have(first->options, "-dependency-file") && !caching_declined_ccache() &&
                 outer_cache_reads_depfile();
}

static void add_watched(GStrvBuilder *watched, char **paths, bool *is_complete) {
  for (char **path = paths; *path; path++)
    if (g_file_test(*path, G_FILE_TEST_IS_REGULAR))
      g_strv_builder_add(watched, *path);
    else
      *is_complete = false;
}

static bool has_file_from_python_path(char **paths) {
  g_auto(GStrv) folders = g_strsplit(g_getenv("PYTHONPATH") ?: "", ":", -1);
  for (char **folder = folders; *folder; folder++) {
    g_autofree char *prefix = g_canonicalize_filename(*folder, NULL);
    for (char **path = paths; **folder && *path; path++) {
      g_autofree char *absolute = g_canonicalize_filename(*path, NULL);
      if (g_str_has_prefix(absolute, prefix))
        return true;
    }
  }
  return false;
}

// Whether a variable that ccache does not hash has had a say in which files were read.
static bool environment_chose_files(char **of_plugins) {
  return g_getenv("CLANG_NO_DEFAULT_CONFIG") || has_file_from_python_path(of_plugins);
}

char **outer_caches_watched_files(const struct job *job) {
  g_autoptr(GStrvBuilder) watched = g_strv_builder_new();
  bool is_complete = !engine_compiler_read_clock(job->engine.compiler);
  g_auto(GStrv) of_plugins = session_inputs();
  add_watched(watched, of_plugins, &is_complete);
  g_auto(GStrv) settings = rule_settings_files();
  add_watched(watched, settings, &is_complete);
  if (outer_cache_find() != OUTER_CACHE_CCACHE)
    return g_strv_builder_end(watched);
  add_watched(watched, arguments_files_consulted(), &is_complete);
  // Headers that were looked for in vain are left out, as ccache does for any compiler.
  g_auto(GStrv) of_compiler = job_files_consulted(job);
  add_watched(watched, of_compiler, &(bool){});
  if (!is_complete || environment_chose_files(of_plugins))
    g_strv_builder_add(watched, "/dev/null");
  return g_strv_builder_end(watched);
}

static void append_line_marker(GString *text, const char *name) {
  g_string_append(text, "# 1 \"");
  for (const char *c = name; *c; c++) {
    if (strchr("\"\\\n", *c))
      g_string_append_c(text, '\\');
    g_string_append_c(text, *c == '\n' ? 'n' : *c);
  }
  g_string_append(text, "\"\n");
}

static int compare_paths(const void *left, const void *right) {
  return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static void hash_files(GChecksum *checksum, char **paths) {
  for (char **path = paths; *path; path++)
    if (g_file_test(*path, G_FILE_TEST_IS_REGULAR))
      checksum_add_file(checksum, *path);
}

// Caches leave the preprocessor's options out of their keys, and a wrapper's they never see.
static void hash_arguments(GChecksum *checksum) {
  static const char *const OUTPUTS[] = {"-o", "-MF", "-MT", "-MQ", NULL};
  g_autoptr(GArray) options = arguments_parse(invocation.arguments);
  for (size_t i = 0; i < options->len; i++) {
    const struct parsed_option *option = option_at(options, i);
    for (size_t j = 0; j < option->span && !g_strv_contains(OUTPUTS, option->name); j++) {
      const char *value = argument_at(invocation.arguments, option->first + j)->value;
      g_checksum_update(checksum, (const guchar *)value, (gssize)strlen(value) + 1);
    }
  }
}

static bool is_from_configuration(const struct argument *argument) {
  return argument->origin == ORIGIN_CONFIGURATION_FILE || argument->origin == ORIGIN_RESPONSE_FILE;
}

// With no plugin and no argument from a file, the key is what it would be with Clang.
static bool needs_digest(void) {
  for (size_t i = 0; i < invocation.arguments->len; i++)
    if (is_from_configuration(argument_at(invocation.arguments, i)))
      return true;
  return session_has_plugins() || outer_cache_find() == OUTER_CACHE_SCCACHE;
}

// Plugins see what preprocessing drops: comments, columns, macros and skipped lines. So the digest
// is of the files as they were written.
static char *digest_of(const struct job *job) {
  g_autofree char *fingerprint = session_fingerprint();
  g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
  g_checksum_update(checksum, (const guchar *)fingerprint, -1);
  g_auto(GStrv) files = job_files_consulted(job);
  qsort((void *)files, g_strv_length(files), sizeof *files, compare_paths);
  hash_files(checksum, files);
  g_auto(GStrv) settings = rule_settings_files();
  hash_files(checksum, settings);
  if (outer_cache_find() != OUTER_CACHE_NONE)
    hash_arguments(checksum);
  return g_strdup(g_checksum_get_string(checksum));
}

// Caches hash the preprocessed text, which the digest changes, and ccache's direct mode the files
// that line markers name. A name in angle brackets is no file to it.
char *outer_caches_line_markers(const struct job *job) {
  GString *text = g_string_new("");
  g_auto(GStrv) paths = outer_caches_watched_files(job);
  for (char **path = paths; *path; path++)
    append_line_marker(text, *path);
  g_autofree char *digest = needs_digest() ? digest_of(job) : NULL;
  if (digest)
    g_string_append_printf(text, "# 1 \"<plugins %s>\"\n", digest);
  return g_string_free(text, false);
}

// ccache runs the command again, uncached, if -E fails or if a compile succeeds without an object.
static bool turn_ccache_down(void) {
  if (invocation_is_cache_probe())
    return false;
  const char *product = last_job->has_product ? job_planned_output(last_job, 0)->path : "";
  return !g_file_test(product, G_FILE_TEST_IS_REGULAR) || unlink(product) == 0 ||
         print_error(
             STDERR_FILENO,
             "ccache cannot repeat this compile, and would take the old '%s' for its result",
             product);
}

bool outer_caches_finish(bool succeeded) {
  if (caching_declined_ccache())
    return turn_ccache_down();
  // sccache takes a failure of -E for that of the compile.
  if (caching_needs_unique_key() && invocation_is_cache_probe() &&
      outer_cache_find() == OUTER_CACHE_SCCACHE) {
    g_autofree char *unique = g_uuid_string_random();
    printf("# 1 \"<uncached %s>\"\n", unique);
  }
  return succeeded;
}
