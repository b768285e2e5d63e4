#include "domains/diagnostics/rule_settings.h"

#include "domains/diagnostics/findings.h"
#include "domains/diagnostics/source_text.h"
#include "domains/diagnostics/tags.h"
#include "domains/source/virtual_files.h"
#include "host/diagnostics.h"
#include "host/receipt.h"
#include "host/task.h"

#define FILE_NAME ".neverc-rules"
#define RULES "rules"
#define SETTINGS "settings"

struct folder {
  char *file;
  // Null if there is no file, or it cannot be read, as `problem` then says.
  GKeyFile *keys;
  GError *problem;
  bool is_checked;
  // Null at the top, and where the file has `inherit = false`.
  struct folder *parent;
};

static void folder_free(void *data) {
  struct folder *self = data;
  g_free(self->file);
  g_clear_pointer(&self->keys, g_key_file_unref);
  g_clear_error(&self->problem);
  g_free(self);
}

static void release(void *by_path) {
  g_clear_pointer((GHashTable **)by_path, g_hash_table_unref);
}

static const task_local_type FOLDERS = {sizeof(GHashTable *), release};

static GKeyFile *read_keys(const char *path, GError **problem) {
  g_autofree char *bytes = NULL;
  size_t size = 0;
  if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
      !g_file_get_contents(path, &bytes, &size, problem))
    return NULL;
  NevercText text = source_without_bom((NevercText){bytes, size});
  g_autoptr(GKeyFile) keys = g_key_file_new();
  return g_key_file_load_from_data(keys, text.Data, text.Size, G_KEY_FILE_NONE, problem)
             ? g_steal_pointer(&keys)
             : NULL;
}

// Without a comment that follows it. The caller owns it.
static char *value_of(const struct folder *self, const char *group, const char *key) {
  char *value = self->keys ? g_key_file_get_value(self->keys, group, key, NULL) : NULL;
  if (!value)
    return NULL;
  value[strcspn(value, "#")] = '\0';
  return g_strchomp(value);
}

static struct folder *folder_of(const char *real_path) {
  GHashTable **by_path = task_local(&FOLDERS);
  *by_path = *by_path ?: g_hash_table_new_full(g_str_hash, g_str_equal, g_free, folder_free);
  g_autofree char *path = g_path_get_dirname(real_path);
  struct folder *self = g_hash_table_lookup(*by_path, path);
  if (self)
    return self;
  self = g_new0(struct folder, 1);
  self->file = g_build_filename(path, FILE_NAME, NULL);
  receipt_note_file(self->file);
  self->keys = read_keys(self->file, &self->problem);
  g_autofree char *inherit = value_of(self, SETTINGS, "inherit");
  if (!g_str_equal(path, "/") && g_strcmp0(inherit, "false") != 0)
    self->parent = folder_of(path);
  g_hash_table_insert(*by_path, g_steal_pointer(&path), self);
  return self;
}

static bool parse_level(const char *value, severity *level) {
  static const char *const NAMES[] = {[SEVERITY_IGNORED] = "off",
                                      [SEVERITY_REMARK] = "remark",
                                      [SEVERITY_WARNING] = "warning",
                                      [SEVERITY_ERROR] = "error"};
  for (severity each = 0; value && each < G_N_ELEMENTS(NAMES); each++)
    if (g_strcmp0(value, NAMES[each]) == 0) {
      *level = each;
      return true;
    }
  return false;
}

// One file may serve plugins that are not all loaded.
static void check_tag(const struct folder *self, const char *name) {
  const plugin *owner = tag_owner(name);
  const char *colon = strchr(name, ':');
  if (owner && colon && g_ascii_isdigit(colon[1]) && !rule_with_tag(name))
    report_warning("%s: '%s' is no named rule; set a code with -W or NOLINT", self->file, name);
  else if (!tag_is_known(name) && tag_suggest(name) && (owner || colon || !strchr(name, '.')))
    report_warning("%s: unknown rule '%s'; did you mean '%s'?", self->file, name,
                   tag_suggest(name));
  else if (owner && !tag_is_known(name))
    report_warning("%s: unknown rule '%s'", self->file, name);
}

static void check_key(const struct folder *self, const char *group, const char *key) {
  g_autofree char *value = value_of(self, group, key);
  if (g_str_equal(group, RULES) && parse_level(value, &(severity){}))
    check_tag(self, key);
  else if (g_str_equal(group, RULES))
    report_error("%s: '%s' must be off, remark, warning or error, not '%s'", self->file, key,
                 value);
  else if (!g_str_equal(group, SETTINGS) || !g_str_equal(key, "inherit"))
    report_error("%s: unknown setting '%s' in [%s]; tags go in [" RULES
                 "], and 'inherit' in [" SETTINGS "]",
                 self->file, key, group);
  else if (!g_strv_contains((const char *[]){"true", "false", NULL}, value))
    report_error("%s: 'inherit' must be true or false, not '%s'", self->file, value);
}

static void check_once(struct folder *self) {
  if (self->is_checked)
    return;
  self->is_checked = true;
  if (self->problem)
    report_error("%s: %s", self->file, self->problem->message);
  g_auto(GStrv) groups = self->keys ? g_key_file_get_groups(self->keys, NULL) : NULL;
  for (char **group = groups; group && *group; group++) {
    g_auto(GStrv) keys = g_key_file_get_keys(self->keys, *group, NULL, NULL);
    for (char **key = keys; *key; key++)
      check_key(self, *group, *key);
  }
}

bool rule_settings_find(const rule *which, const source_place *place, severity *level) {
  const struct source_text *file = current_task ? source_point_of(place).file : NULL;
  raw_location caret = place_location(place);
  if (!file || !file->path || !g_path_is_absolute(file->path) ||
      (caret && engine_source_has(caret, SOURCE_IN_SYSTEM_HEADER)))
    return false;
  for (struct folder *each = folder_of(file->path); each; each = each->parent) {
    check_once(each);
    g_autofree char *value =
        value_of(each, RULES, which->tag) ?: value_of(each, RULES, which->owner->descriptor.Id);
    if (parse_level(value, level))
      return true;
  }
  return false;
}

char **rule_settings_files(void) {
  g_autoptr(GStrvBuilder) files = g_strv_builder_new();
  g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
  g_auto(GStrv) sources = rule_count() && current_task ? engine_source_user_files() : NULL;
  for (char **source = sources; source && *source; source++) {
    const char *path = source_real_path(*source);
    for (struct folder *each = g_path_is_absolute(path) ? folder_of(path) : NULL;
         each && g_hash_table_add(listed, each); each = each->parent)
      g_strv_builder_add(files, each->file);
  }
  return g_strv_builder_end(files);
}
