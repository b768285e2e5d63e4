#include "domains/project/hooks.h"

#include "domains/diagnostics/findings.h"
#include "domains/diagnostics/sarif_reader.h"
#include "domains/project/fact_files.h"
#include "host/session.h"
#include "slots/core.h"

typedef struct project_hook {
  plugin *owner;
  NevercProjectDescriptor descriptor;
} project_hook;

static GSList *hooks;

NevercStatus diagnostics_register_project_hook(scope_ref context,
                                               const NevercProjectDescriptor *descriptor) {
  hooks = g_slist_append(
      hooks, g_memdup2(&(project_hook){context->plugin, *descriptor}, sizeof(project_hook)));
  return OK;
}

const plugin *project_first_plugin(void) {
  return hooks ? ((project_hook *)hooks->data)->owner : NULL;
}

bool project_has_hook(const plugin *owner) {
  for (const GSList *each = hooks; each; each = each->next)
    if (((project_hook *)each->data)->owner == owner)
      return true;
  return false;
}

bool project_is_being_checked(void) {
  return !current_scope->event && current_scope->hook == HOOK_PROJECT;
}

bool project_call_hooks(void) {
  for (const GSList *each = hooks; each && !scope_halted(); each = each->next) {
    const project_hook *self = each->data;
    scope_call_as_hook(self->owner, HOOK_PROJECT, self->descriptor.Callback,
                       self->descriptor.UserData);
  }
  return !scope_halted();
}

static char *folder_of(const plugin *owner) {
  return g_strndup(owner->real_path, strrchr(owner->real_path, '/') + 1 - owner->real_path);
}

// The Python files that have been loaded from the plugin's folder, under their names in it.
static void write_modules(json_writer *out, const plugin *owner) {
  g_autofree char *folder = folder_of(owner);
  g_auto(GStrv) paths = session_dependencies();
  engine_json_begin_array(out, "modules");
  for (char **each = paths; *each; each++) {
    const char *path = source_real_path(*each);
    if (!g_str_has_prefix(path, folder) || !g_str_has_suffix(path, ".py") ||
        g_str_equal(path, owner->real_path) || !facts_checksum_of(path))
      continue;
    engine_json_begin_object(out, NULL);
    facts_write_string(out, "path", path + strlen(folder));
    engine_json_write_string(out, "sha256", facts_checksum_of(path));
    engine_json_end(out, 1);
  }
  engine_json_end(out, 1);
}

void project_write_plugins(json_writer *out) {
  engine_json_begin_object(out, "plugins");
  for (size_t i = 0; i < plugin_count(); i++) {
    const plugin *each = plugin_at(i);
    if (!project_has_hook(each))
      continue;
    engine_json_begin_object(out, each->descriptor.Id);
    engine_json_write_string(out, "sha256", facts_checksum_of(each->real_path) ?: "");
    write_modules(out, each);
    engine_json_end(out, 1);
  }
  engine_json_end(out, 1);
}

static bool has_other_text(const char *path, const json *entry) {
  const char *checksum = facts_checksum_of(path);
  return checksum && checksum != facts_read_string(engine_json_member(entry, "sha256"));
}

static bool has_changed(const plugin *owner, const json *entry) {
  g_autofree char *folder = folder_of(owner);
  const json *module = NULL;
  EACH_ITEM (module, engine_json_member(entry, "modules")) {
    g_autofree char *path =
        g_strconcat(folder, facts_read_string(engine_json_member(module, "path")), NULL);
    if (has_other_text(path, module))
      return true;
  }
  return has_other_text(owner->real_path, entry);
}

const char *project_check_plugins(const json *listed) {
  for (const GSList *each = hooks; each; each = each->next) {
    const plugin *owner = ((project_hook *)each->data)->owner;
    const json *entry = engine_json_member(listed, owner->descriptor.Id);
    if (entry && !has_changed(owner, entry))
      continue;
    g_autofree char *problem =
        g_strdup_printf("it was written %s plugin '%s'; compile its source again",
                        entry ? "by other code of" : "without", owner->descriptor.Id);
    return g_intern_string(problem);
  }
  return NULL;
}
