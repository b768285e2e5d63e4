// Each source file has a folder of headers, so a name can mean something else in each. A header
// that is given with -include cannot tell which file it is read for, so the editor gets a command
// for each.
#include "domains/prep/editor_headers.h"

#include "domains/prep/counted_uses.h"
#include "domains/prep/editor_database.h"
#include "domains/prep/editor_declarations.h"
#include "domains/prep/editor_macros.h"
#include "domains/prep/folders.h"
#include "domains/prep/saved_code.h"
#include "domains/prep/use_log.h"
#include "domains/source/unit.h"
#include "domains/source/virtual_files.h"
#include "engine/generated_code.h"
#include "engine/sema.h"
#include "job/arguments.h"
#include "job/invocation.h"
#include "job/job.h"
#include "job/paths.h"

#define HEADER_NAME "neverc_editor.h"
#define PROLOGUE                                                                                   \
  "// Written by neverc for editors. Each compile replaces it.\n"                                  \
  "#pragma clang system_header\n"

static void write_in(const char *folder, const char *name, const GString *text) {
  g_autofree char *path = prep_folder_path(folder, name);
  prep_folder_write(path, text);
}

static void write_declarations(const char *folder, GArray *counted) {
  g_autoptr(GString) text = g_string_new(PROLOGUE "#ifdef NEVERC_EDITOR\n");
  editor_macros_print_helpers(text);
  if (engine_sema_is_plain_c())
    editor_declarations_print(g_string_append_c(text, '\n'));
  editor_macros_print(text, counted);
  write_in(folder, HEADER_NAME, g_string_append(text, "#endif\n"));
}

// A virtual header that includes its own name means the real one.
static void write_virtual_header(const char *folder, const pp_file *file) {
  g_autoptr(GString) text = engine_read_file(file);
  NevercText body = source_without_bom((NevercText){text->str, text->len});
  g_autofree char *name = g_regex_escape_string(virtual_name(file), -1);
  g_autofree char *pattern = g_strdup_printf("#\\s*include\\K(?=\\s*[<\"]%s[>\"])", name);
  g_autoptr(GRegex) own_name = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  int at = 0;
  if (g_regex_match_full(own_name, body.Data, (gssize)body.Size, 0, 0, &match, NULL) &&
      g_match_info_fetch_pos(match, 0, &at, NULL)) {
    g_string_erase(text, 0, body.Data - text->str);
    g_string_prepend(g_string_insert(text, at, "_next"), PROLOGUE);
  }
  write_in(folder, virtual_name(file), text);
}

// The compile's own arguments, without those of neverc and of plugins.
static void add_compiler_arguments(GStrvBuilder *command) {
  static const char *const OF_ONE_INPUT[] = {OPTION_INPUT, "--", "-o", "-x", NULL};
  g_autoptr(GArray) options = arguments_parse(invocation.compiler_arguments);
  for (size_t i = 0; i < options->len; i++) {
    const struct parsed_option *option = option_at(options, i);
    bool is_implied = argument_at(invocation.compiler_arguments, option->first)->position == 0;
    // --query implies it.
    if (is_implied && option_is_named(option, "-w"))
      continue;
    for (size_t j = 0; j < option->span && !g_strv_contains(OF_ONE_INPUT, option->name); j++)
      g_strv_builder_add(command,
                         argument_at(invocation.compiler_arguments, option->first + j)->value);
  }
}

static char *digest_of(const char *text) {
  char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
  digest[12] = '\0';
  return digest;
}

static void add_prelude(GStrvBuilder *command, const char *folder, const char *source,
                        GString *prelude) {
  g_autofree char *digest = digest_of(source);
  g_autofree char *path = g_strdup_printf("%s/neverc_counter-%s.h", folder, digest);
  prep_folder_write(path, g_string_prepend(prelude, PROLOGUE));
  g_strv_builder_add_many(command, "-include", path, NULL);
}

static editor_command command_for(const char *folder, const char *source, bool is_header,
                                  GHashTable *preludes) {
  g_autoptr(GStrvBuilder) command = g_strv_builder_new();
  g_autofree char *header = prep_folder_path(folder, HEADER_NAME);
  g_strv_builder_add_many(command, paths_program(), "-DNEVERC_EDITOR", "-I", folder, "-include",
                          header, NULL);
  if (g_hash_table_contains(preludes, source))
    add_prelude(command, folder, source, g_hash_table_lookup(preludes, source));
  add_compiler_arguments(command);
  g_autofree char *injected = prep_folder_path(folder, VIRTUAL_INJECTED_NAME);
  if (virtual_file_at(VIRTUAL_FOLDER VIRTUAL_INJECTED_NAME))
    g_strv_builder_add_many(command, "-include", injected, NULL);
  const char *given = options_value(job_current()->options, "-x");
  g_autofree char *language =
      g_strconcat(given, is_header && !g_str_has_suffix(given, "-header") ? "-header" : "", NULL);
  char *file = g_canonicalize_filename(source, NULL);
  // The tags of plugins' findings are unknown there.
  g_strv_builder_add_many(command, "-Wno-unknown-warning-option", "-x", language, file, NULL);
  return (editor_command){file, g_strv_builder_end(command)};
}

static void clear_command(void *command) {
  g_free(((editor_command *)command)->file);
  g_strfreev(((editor_command *)command)->arguments);
}

static void write_commands(const char *folder, const char *source, const GArray *counted) {
  g_autoptr(GHashTable) preludes = counted_uses_preludes(counted);
  g_autoptr(GArray) commands = g_array_new(false, false, sizeof(editor_command));
  g_array_set_clear_func(commands, clear_command);
  g_autoptr(GPtrArray) paths = g_ptr_array_new();
  g_ptr_array_add(paths, (void *)source);
  engine_user_headers(paths);
  for (size_t i = 0; i < paths->len; i++) {
    if (path_is_virtual(paths->pdata[i]) || saved_code_wrote(paths->pdata[i]))
      continue;
    editor_command command = command_for(folder, paths->pdata[i], i > 0, preludes);
    g_array_append_val(commands, command);
  }
  if (!current_task->halted)
    editor_database_update(commands);
}

static char *folder_of(const char *source) {
  g_autofree char *root = g_canonicalize_filename(prep_folders.editor_headers, NULL);
  g_autofree char *absolute = g_canonicalize_filename(source, NULL);
  g_autofree char *digest = digest_of(absolute);
  g_autofree char *name = g_path_get_basename(source);
  return g_strdup_printf("%s/%s-%s", root, name, digest);
}

void editor_headers_write(void) {
  const pp_file *source = use_log_is_kept() && !current_task->halted ? engine_main_file() : NULL;
  if (!source || !g_file_test(engine_file_path(source), G_FILE_TEST_IS_REGULAR))
    return;
  g_autofree char *folder = folder_of(engine_file_path(source));
  g_autoptr(GArray) counted = g_array_new(false, false, sizeof(counted_use));
  write_declarations(folder, counted);
  g_autoptr(GPtrArray) virtual_files = virtual_files_with_text();
  for (size_t i = 0; i < virtual_files->len; i++)
    write_virtual_header(folder, virtual_files->pdata[i]);
  write_commands(folder, engine_file_path(source), counted);
}
