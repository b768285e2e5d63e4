#include "job/runtimes.h"

#include "engine/undefined_symbols.h"
#include "job/paths.h"

#include <stdio.h>
#include <string.h>

#define VARIANT_PREFIX "variant."

// The names of libgcc's functions, such as __udivdi3 and __aeabi_dadd.
#define HELPER_NAMES                                                                               \
  "^__(aeabi_(?!mem|read_tp|atexit)|gnu_thumb1_|riscv_(save|restore)_|aarch64_(cas|swp|ld)|"       \
  "(fix|float)[a-z]*[sdtxh][if]$|[a-z]+[sdtxh][ifc][234]$)"

// Of the link that was planned last.
static char *library_flags;
static char *undefined_helper;

typedef struct variant {
  GKeyFile *index;
  char *family, *folder; // NULL if the index is lost.
} variant;

static void variant_clear(variant *self) {
  g_key_file_free(self->index);
  g_free(self->family);
  g_free(self->folder);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(variant, variant_clear)

static char *bundled_path(const char *family, const char *name) {
  g_autofree char *relative = g_build_filename("../lib/neverc/runtimes", family, name, NULL);
  return g_canonicalize_filename(relative, paths_program_folder());
}

static bool target_matches(GKeyFile *index, const char *family, const char *key) {
  g_autofree char *pattern = g_key_file_get_value(index, family, key, NULL);
  return pattern && g_regex_match_simple(pattern, library_flags, 0, 0);
}

// The folder of the family's variant for the target, or NULL.
static char *match_family(GKeyFile *index, const char *family) {
  if (!target_matches(index, family, "target"))
    return NULL;
  g_auto(GStrv) keys = g_key_file_get_keys(index, family, NULL, NULL);
  bool has_variants = false;
  for (char **key = keys; *key; key++) {
    if (!g_str_has_prefix(*key, VARIANT_PREFIX))
      continue;
    has_variants = true;
    if (target_matches(index, family, *key))
      return g_strdup(*key + strlen(VARIANT_PREFIX));
  }
  return has_variants ? NULL : g_strdup(".");
}

static variant find_variant(void) {
  GKeyFile *index = g_key_file_new();
  g_autofree char *path = bundled_path(".", "runtimes.ini");
  g_key_file_load_from_file(index, path, G_KEY_FILE_NONE, NULL);
  g_auto(GStrv) families = g_key_file_get_groups(index, NULL);
  for (char **family = families; *family; family++) {
    char *folder = match_family(index, *family);
    if (folder)
      return (variant){index, g_strdup(*family), folder};
  }
  return (variant){.index = index};
}

static bool folder_has(const char *folder, const char *name) {
  g_autofree char *path = g_build_filename(folder, name, NULL);
  return g_file_test(path, G_FILE_TEST_EXISTS);
}

static bool clang_finds_libgcc(const struct plan *plan) {
  g_auto(GStrv) folders = engine_plan_library_paths(plan);
  for (char **folder = folders; *folder; folder++)
    if (folder_has(*folder, "libgcc.a"))
      return true;
  return false;
}

char *runtimes_bundled_folder(const struct plan *plan) {
  if (engine_plan_failed(plan))
    return NULL;
  g_free(library_flags);
  library_flags = engine_plan_library_flags(plan);
  if (clang_finds_libgcc(plan))
    return NULL;
  g_auto(variant) chosen = find_variant();
  g_autofree char *folder = chosen.family ? bundled_path(chosen.family, chosen.folder) : NULL;
  return folder && folder_has(folder, "libgcc.a") ? g_steal_pointer(&folder) : NULL;
}

// Clang leaves a start-up file that it does not find as a bare name.
static bool is_missing_start_file(const char *word) {
  return g_regex_match_simple("^[Srg]*crt\\w+\\.o$", word, 0, 0) && !folder_has(".", word);
}

struct planned_command runtimes_complete_link(const struct plan *plan,
                                              struct planned_command command) {
  g_autofree char *folder = command.links ? runtimes_bundled_folder(plan) : NULL;
  if (!folder)
    return command;
  g_autoptr(GStrvBuilder) line = g_strv_builder_new();
  for (char **word = command.arguments; *word; word++) {
    bool is_bundled = g_str_has_prefix(*word, "crt") && is_missing_start_file(*word) &&
                      folder_has(folder, *word) && !g_strv_contains((void *)command.outputs, *word);
    g_autofree char *path = is_bundled ? g_build_filename(folder, *word, NULL) : NULL;
    g_strv_builder_add(line, path ?: *word);
  }
  // It comes last, so that the user's folders are searched first.
  g_autofree char *search = g_strconcat("-L", folder, NULL);
  g_strv_builder_add(line, search);
  g_strfreev(command.arguments);
  command.arguments = g_strv_builder_end(line);
  return command;
}

void runtimes_note_undefined(const char *symbol) {
  if (!undefined_helper && g_regex_match_simple(HELPER_NAMES, symbol, 0, 0))
    undefined_helper = g_strdup(symbol);
}

static bool has_argument(const struct engine_job *job, bool (*test)(const char *word)) {
  for (size_t i = 0; i < job->argument_count; i++)
    if (test(job->arguments[i]))
      return true;
  return false;
}

static bool is_missing_compiler_rt(const char *word) {
  return strstr(word, "/libclang_rt.builtins") && !g_file_test(word, G_FILE_TEST_EXISTS);
}

static bool is_missing_program_start(const char *word) {
  return is_missing_start_file(word) && g_ascii_isdigit(strstr(word, "crt")[3]);
}

static bool is_runtime(const char *word) {
  return g_str_equal(word, "-lgcc") || g_str_has_suffix(word, "libgcc.a") ||
         strstr(word, "libclang_rt.builtins");
}

static bool lacks_library(const struct engine_job *job, const char *name) {
  g_autofree char *option = g_strconcat("-l", name, NULL);
  g_autofree char *archive = g_strconcat("lib", name, ".a", NULL);
  g_autofree char *shared = g_strconcat("lib", name, ".so", NULL);
  bool is_wanted = false;
  for (size_t i = 0; i < job->argument_count; i++) {
    const char *word = job->arguments[i];
    is_wanted |= g_str_equal(word, option);
    if (!g_str_has_prefix(word, "-L"))
      continue;
    const char *folder = word[2] || i + 1 == job->argument_count ? word + 2 : job->arguments[i + 1];
    if (folder_has(folder, archive) || folder_has(folder, shared))
      return false;
  }
  return is_wanted;
}

static void advise(const struct engine_job *job, const char *what, const char *key) {
  g_auto(variant) chosen = find_variant();
  if (!chosen.family)
    return;
  g_autofree char *text = g_key_file_get_value(chosen.index, chosen.family, key, NULL)
                              ?: g_key_file_get_value(chosen.index, "other", key, NULL);
  g_autoptr(GString) advice = g_string_new(text);
  g_string_replace(advice, "FOLDER", chosen.folder, 0);
  dprintf(job->console, "neverc: note: the target's %s was not found: %s\n", what, advice->str);
}

void runtimes_explain_failure(const struct engine_job *job) {
  if (!library_flags)
    return;
  if (has_argument(job, is_missing_compiler_rt))
    advise(job, "run-time library, compiler-rt,", "compiler-rt");
  if (lacks_library(job, "gcc"))
    advise(job, "run-time library, libgcc,", "libgcc");
  if (lacks_library(job, "c") || has_argument(job, is_missing_program_start))
    advise(job, "C library", "libc");
  if (undefined_helper && !has_argument(job, is_runtime))
    dprintf(job->console,
            "neverc: note: '%s' is in the compiler's run-time library, which this link leaves "
            "out: add -lgcc\n",
            undefined_helper);
}
