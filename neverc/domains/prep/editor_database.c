// Each entry is one line, with tabs around its file and its unit, so that a compile can merge its
// own without parsing the rest.
#include "domains/prep/editor_database.h"

#include "domains/prep/folders.h"
#include "domains/source/unit.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#define ENTRY_START "{\"file\":"

enum { FIELD_FILE = 1, FIELD_UNIT = 3, FIELD_COUNT = 5 };

static char *quote(const char *text) {
  GString *quoted = g_string_new("\"");
  for (; *text; text++)
    if ((guchar)*text < ' ')
      g_string_append_printf(quoted, "\\u%04x", *text);
    else
      g_string_append_printf(quoted, "%s%c", strchr("\"\\", *text) ? "\\" : "", *text);
  return g_string_free(g_string_append_c(quoted, '"'), false);
}

static char *format_entry(const editor_command *command, const char *file, const char *unit) {
  g_autofree char *here = g_get_current_dir();
  g_autofree char *directory = quote(here);
  GString *line = g_string_new("");
  g_string_printf(line,
                  ENTRY_START "\t%s\t, \"output\":\t%s\t, \"directory\": %s, \"arguments\": [",
                  file, unit, directory);
  for (char **each = command->arguments; *each; each++) {
    g_autofree char *argument = quote(*each);
    g_string_append_printf(line, "%s%s", argument, each[1] ? ", " : "]}");
  }
  return g_string_free(line, false);
}

static bool names_a_file(const char *quoted) {
  g_autofree char *inside = g_strndup(quoted + 1, strlen(quoted) - 2);
  g_autofree char *path = g_strcompress(inside);
  return g_file_test(path, G_FILE_TEST_EXISTS);
}

// An entry's fields, by its file. The unit's earlier entries are left out. Returns false if the
// file is another program's.
static bool read_entries(const char *path, const char *unit, GTree *entries) {
  g_autofree char *text = NULL;
  if (!g_file_get_contents(path, &text, NULL, NULL))
    return true;
  char *rest = NULL;
  for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
    if (g_str_equal(line, "[") || g_str_equal(line, "]"))
      continue;
    g_auto(GStrv) fields = g_strsplit(line + (*line == ','), "\t", -1);
    if (g_strv_length(fields) != FIELD_COUNT || !g_str_equal(*fields, ENTRY_START) ||
        strlen(fields[FIELD_UNIT]) < 2)
      return false;
    if (!g_str_equal(fields[FIELD_UNIT], unit))
      g_tree_replace(entries, g_strdup(fields[FIELD_FILE]), g_strdup(line + (*line == ',')));
  }
  return true;
}

static bool has_living_unit(const char *entry) {
  g_auto(GStrv) fields = entry ? g_strsplit(entry, "\t", -1) : NULL;
  return fields && names_a_file(fields[FIELD_UNIT]);
}

static gboolean print_entry([[maybe_unused]] void *file, void *entry, void *out) {
  g_string_append_printf(out, "%s%s\n", ((GString *)out)->len > 2 ? "," : "", (char *)entry);
  return false;
}

static int compare_files(const void *left, const void *right, [[maybe_unused]] void *unused) {
  return strcmp(left, right);
}

static void merge(const GArray *commands) {
  g_autofree char *path = prep_folder_path(prep_folders.editor_headers, "compile_commands.json");
  g_autofree char *unit = quote(g_array_index(commands, editor_command, 0).file);
  g_autoptr(GTree) entries = g_tree_new_full(compare_files, NULL, g_free, g_free);
  if (!read_entries(path, unit, entries)) {
    unit_stop(0, "--editor-headers= would replace '%s'; give it a folder of its own", path);
    return;
  }
  for (size_t i = 0; i < commands->len; i++) {
    const editor_command *command = &g_array_index(commands, editor_command, i);
    g_autofree char *file = quote(command->file);
    if (i == 0 || !has_living_unit(g_tree_lookup(entries, file)))
      g_tree_replace(entries, g_strdup(file), format_entry(command, file, unit));
  }
  g_autoptr(GString) text = g_string_new("[\n");
  g_tree_foreach(entries, print_entry, text);
  prep_folder_write(path, g_string_append(text, "]\n"));
}

void editor_database_update(const GArray *commands) {
  int folder = open(prep_folders.editor_headers, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder >= 0 && flock(folder, LOCK_EX) == 0)
    merge(commands);
  else
    unit_stop(0, "cannot lock '%s': %s", prep_folders.editor_headers, g_strerror(errno));
  if (folder >= 0)
    close(folder);
}
