#include "domains/incremental/keys.h"

#include "domains/incremental/settings.h"
#include "engine/incremental.h"
#include "host/phases.h"
#include "host/plugin.h"
#include "host/session.h"
#include "job/arguments.h"
#include "job/inputs.h"
#include "job/invocation.h"

#include <string.h>
#include <sys/stat.h>

// From cmake/build_id.ld.
extern const char build_id_start[], build_id_end[];

// Every option that is not in these two lists is in the key.
static const char *const NOT_ABOUT_CODE[] = {"-o",
                                             "-dumpdir",
                                             "-dependency-file",
                                             "-MT",
                                             "-MP",
                                             "-sys-header-deps",
                                             "-fcolor-diagnostics",
                                             "-fmessage-length=",
                                             "-serialize-diagnostic-file",
                                             NULL};
// The IR shows all that these do. -I is not among them, since the assembler searches it too.
static const char *const FRONT_END_ONLY[] = {OPTION_INPUT,
                                             "-D",
                                             "-U",
                                             "-include",
                                             "-include-pch",
                                             "-imacros",
                                             "-source-date-epoch",
                                             "-fdebug-compilation-dir=",
                                             "-fcoverage-compilation-dir=",
                                             NULL};

// They report on the work itself, or have it read files that no option names.
static const char *const UNREPEATABLE[] = {"-ftime-report",
                                           "-ftime-report=",
                                           "-ftime-report-json",
                                           "-ftime-trace=",
                                           "-print-stats",
                                           "-stats-file=",
                                           "-opt-record-file",
                                           "-fthinlto-index=",
                                           "-ivfsoverlay",
                                           "-vfsoverlay",
                                           NULL};

static bool is_in_key(const struct parsed_option *option) {
  return !g_strv_contains(NOT_ABOUT_CODE, option->name) &&
         !g_strv_contains(FRONT_END_ONLY, option->name);
}

static char **files_in_key(const struct job *job) {
  g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
  for (size_t i = 0; i < job->options->len; i++)
    if (is_in_key(option_at(job->options, i)))
      job_add_files_of_option(job, option_at(job->options, i), paths);
  return g_strv_builder_end(paths);
}

static const char *because(const char *subject, const char *predicate) {
  g_autofree char *text = g_strdup_printf("'%s' %s", subject, predicate);
  return g_intern_string(text);
}

bool keys_is_stream(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
}

const char *keys_objection(const struct job *job) {
  for (const char *const *name = UNREPEATABLE; *name; name++)
    if (options_have(job->options, *name))
      return because(*name, "needs the work to be done");
  if (engine_incremental_llvm_measures())
    return because("-mllvm", "needs the work to be done");
  g_auto(GStrv) files = files_in_key(job);
  for (char **file = files; *file; file++)
    if (keys_is_stream(*file))
      return because(*file, "is not a regular file");
  return NULL;
}

static void add_bytes(llvm_blake3_hasher *hasher, const void *bytes, size_t size) {
  llvm_blake3_hasher_update(hasher, &size, sizeof size);
  llvm_blake3_hasher_update(hasher, bytes, size);
}

void keys_add_text(llvm_blake3_hasher *hasher, const char *text) {
  add_bytes(hasher, text, strlen(text));
}

static void add_texts(llvm_blake3_hasher *hasher, char *const *texts) {
  size_t count = texts ? g_strv_length((char **)texts) : 0;
  add_bytes(hasher, &count, sizeof count);
  for (size_t i = 0; i < count; i++)
    keys_add_text(hasher, texts[i]);
}

static void add_option(llvm_blake3_hasher *hasher, const struct parsed_option *option) {
  keys_add_text(hasher, option->name);
  add_texts(hasher, option->values);
}

digest keys_of_file(const char *path) {
  g_autofree char *contents = NULL;
  size_t size = 0;
  if (keys_is_stream(path) || !g_file_get_contents(path, &contents, &size, NULL))
    return (digest){};
  llvm_blake3_hasher hasher;
  llvm_blake3_hasher_init(&hasher);
  llvm_blake3_hasher_update(&hasher, contents, size);
  return digest_of(&hasher);
}

// Those that Clang never sees, such as --split-compile.
static char *list_own_options(void) {
  GString *list = g_string_new("");
  g_autoptr(GArray) options = arguments_parse(invocation.arguments);
  g_autoptr(GPtrArray) unknown = options_all_values(options, OPTION_UNKNOWN);
  for (size_t i = 0; i < unknown->len; i++)
    if (!is_incremental_option(unknown->pdata[i]))
      g_string_append_printf(list, "%zu:%s", strlen(unknown->pdata[i]), (char *)unknown->pdata[i]);
  return g_string_free(list, false);
}

static void add_own_options(llvm_blake3_hasher *hasher) {
  static char *list;
  if (g_once_init_enter(&list))
    g_once_init_leave(&list, list_own_options());
  keys_add_text(hasher, list);
}

digest keys_of_options(const struct job *job) {
  llvm_blake3_hasher hasher;
  llvm_blake3_hasher_init(&hasher);
  add_bytes(&hasher, build_id_start, (uintptr_t)build_id_end - (uintptr_t)build_id_start);
  // CodeView records the command line.
  if (options_have(job->options, "-gcodeview"))
    add_texts(&hasher, job->command.arguments);
  for (size_t i = 0; i < job->options->len; i++)
    if (is_in_key(option_at(job->options, i)))
      add_option(&hasher, option_at(job->options, i));
  add_own_options(&hasher);
  g_auto(GStrv) files = files_in_key(job);
  for (char **file = files; *file; file++) {
    digest contents = keys_of_file(*file);
    add_bytes(&hasher, &contents, sizeof contents);
  }
  return digest_of(&hasher);
}

static void add_subscriptions(llvm_blake3_hasher *hasher) {
  EACH_PHASE (phase)
    EACH_SUBSCRIPTION (each, phase) {
      size_t facts[] = {phase, each->plugin->index, each->role, each->when};
      add_bytes(hasher, facts, sizeof facts);
      add_texts(hasher, each->only);
      add_texts(hasher, each->pass_filter);
    }
}

digest keys_of_plugins(const struct job *job) {
  if (!session_has_plugins())
    return (digest){};
  llvm_blake3_hasher hasher;
  llvm_blake3_hasher_init(&hasher);
  g_autofree char *fingerprint = session_fingerprint();
  keys_add_text(&hasher, fingerprint);
  g_auto(GStrv) files = session_inputs();
  add_texts(&hasher, files);
  add_subscriptions(&hasher);
  // Passes can be filtered by the source's path, and bitcode records macros for the link's passes.
  g_autofree char *folder = g_get_current_dir();
  keys_add_text(&hasher, folder);
  for (size_t i = 0; i < job->options->len; i++)
    if (g_strv_contains(FRONT_END_ONLY, option_at(job->options, i)->name))
      add_option(&hasher, option_at(job->options, i));
  return digest_of(&hasher);
}

bool keys_plugin_file_is_new(void) {
  g_auto(GStrv) files = session_inputs();
  struct stat status;
  for (char **file = files; *file; file++)
    if (stat(*file, &status) == 0 &&
        status.st_ctim.tv_sec * G_USEC_PER_SEC + status.st_ctim.tv_nsec / 1000 >
            incremental_settings.start_time)
      return true;
  return false;
}
