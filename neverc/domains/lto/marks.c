#include "domains/lto/marks.h"

#include "domains/mir/backend.h"
#include "engine/lto.h"
#include "host/diagnostics.h"
#include "host/modes.h"
#include "host/phases.h"

#include <string.h>

static const char *const BACK_END_PHASES[] = {
    "neverc.ir.pass.pre_codegen", "neverc.codegen.",          "neverc.mir.",
    "neverc.mc.emission.",        "neverc.mc.encode",         "neverc.assembly.parse",
    "neverc.object.pre_write",    "neverc.object.post_write",
};

// Whether the plugin does more than observe at a phase whose name starts so.
static bool plugin_changes(const plugin *candidate, const char *prefix) {
  for (phase_id phase = 0; phase < PHASE_COUNT; phase++) {
    if (!phase_active(phase) || !g_str_has_prefix(phase_infos[phase].name, prefix))
      continue;
    for (size_t i = 0; i < phase_subscriptions[phase]->len; i++) {
      const subscription *each = phase_subscriptions[phase]->pdata[i];
      if (each->plugin == candidate && each->role != ROLE_OBSERVER)
        return true;
    }
  }
  return false;
}

static bool plugin_edits_back_end(const plugin *candidate) {
  for (size_t i = 0; i < G_N_ELEMENTS(BACK_END_PHASES); i++)
    if (plugin_changes(candidate, BACK_END_PHASES[i]))
      return true;
  return replacements_made_by(candidate);
}

bool plugin_edits_in_lto(const plugin *candidate) {
  return plugin_edits_back_end(candidate) || plugin_changes(candidate, "neverc.lto.") ||
         plugin_changes(candidate, "neverc.link.lto_");
}

bool lto_edits_wanted(void) {
  for (size_t i = 0; i < plugin_count(); i++)
    if (plugin_edits_in_lto(plugin_at(i)))
      return true;
  return false;
}

static char *mark_of(const plugin *owner) {
  return g_strconcat(LTO_MARK_PREFIX, owner->descriptor.Id, NULL);
}

void lto_add_marks(LLVMModuleRef module) {
  for (size_t i = 0; i < plugin_count(); i++) {
    g_autofree char *mark = mark_of(plugin_at(i));
    if (plugin_edits_back_end(plugin_at(i)))
      engine_lto_add_mark(module, mark);
  }
}

void lto_remove_marks(LLVMModuleRef module) {
  for (size_t i = 0; i < plugin_count(); i++) {
    g_autofree char *mark = mark_of(plugin_at(i));
    engine_lto_remove_mark(module, mark);
  }
}

void lto_check_mark(const char *symbol, const char *path) {
  static GHashTable *reported;
  const char *id = g_intern_string(symbol + strlen(LTO_MARK_PREFIX));
  if (!reported)
    reported = g_hash_table_new(NULL, NULL);
  const plugin *owner = plugin_find(id);
  // The mark may come from one of the plugin's modes, which the link must then turn on too.
  bool is_missing = !owner || (modes_left_off(owner) && !plugin_edits_back_end(owner));
  if (is_missing && g_hash_table_add(reported, (char *)id))
    report_error("'%s' was compiled with -flto and plugin '%s', which makes its edits when the "
                 "link generates the code; name the plugin and its options on the link too",
                 path, id);
}
