#include "job/inputs.h"

#include "engine/compiler.h"

#include <string.h>

// Their values can name a file without the job reading it.
static const char *const NAMING_ONLY[] = {"-MT",
                                          "-D",
                                          "-main-file-name",
                                          "-coverage-data-file=",
                                          "-split-dwarf-file",
                                          "-object-file-name=",
                                          "-serialize-diagnostic-file",
                                          NULL};

// LLVM reads the files of many options behind the compiler's file system, those of -mllvm above
// all. So any file that an option names counts as read.
static void add_named_files(GStrvBuilder *paths, const struct job *job, const char *value) {
  const char *rest = value;
  while (rest) {
    if (g_file_test(rest, G_FILE_TEST_EXISTS) && !g_file_test(rest, G_FILE_TEST_IS_DIR) &&
        !job_find_output(job, rest))
      g_strv_builder_add(paths, rest);
    const char *separator = strpbrk(rest, "=@");
    rest = separator ? separator + 1 : NULL;
  }
}

static void add_files_of_value(GStrvBuilder *paths, const struct job *job, const char *value) {
  add_named_files(paths, job, value);
  g_auto(GStrv) items = g_strsplit(value, ",", -1);
  for (char **item = items; *item && items[1]; item++)
    add_named_files(paths, job, *item);
}

void job_add_files_of_option(const struct job *job, const struct parsed_option *option,
                             GStrvBuilder *paths) {
  if (!g_strv_contains(NAMING_ONLY, option->name))
    for (char **value = option->values; *value; value++)
      add_files_of_value(paths, job, *value);
}

char **job_files_named(const struct job *job) {
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  for (size_t i = 0; i < job->options->len; i++)
    job_add_files_of_option(job, option_at(job->options, i), builder);
  g_auto(GStrv) named = g_strv_builder_end(builder);
  g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
  for (char **path = named; *path; path++)
    if (g_file_test(*path, G_FILE_TEST_IS_REGULAR))
      g_strv_builder_add(paths, *path);
  return g_strv_builder_end(paths);
}

char **job_files_consulted(const struct job *job) {
  g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
  g_auto(GStrv) opened = engine_compiler_files_consulted(job->engine.compiler);
  g_strv_builder_addv(paths, (const char **)opened);
  g_auto(GStrv) named = job_files_named(job);
  g_strv_builder_addv(paths, (const char **)named);
  return g_strv_builder_end(paths);
}
