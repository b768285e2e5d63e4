#include "domains/ir/lto_marks.h"

#include "engine/lto.h"
#include "host/plugin.h"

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
    if (plugin_at(i)->edits_back_end)
      engine_lto_add_mark(module, mark);
  }
}

void lto_remove_marks(LLVMModuleRef module) {
  for (size_t i = 0; i < plugin_count(); i++) {
    g_autofree char *mark = mark_of(plugin_at(i));
    engine_lto_remove_mark(module, mark);
  }
}
