// The loaded plugins.
#pragma once

#include "neverc/core/core.h"

#include <glib.h>

typedef struct plugin {
  NevercPluginDescriptor descriptor;
  // As the user wrote it, and resolved.
  char *path, *real_path;
  // Its place in plugin order.
  size_t index;
  void *process_state, *session_state;
  // Whether it edits at a phase that -flto defers to the link, and at one that only LTO has.
  bool edits_back_end, edits_lto;
} plugin;

// In command-line order until plugins_order has run. Null while there is none.
extern GPtrArray *plugins;

static inline size_t plugin_count(void) {
  return plugins ? plugins->len : 0;
}
static inline plugin *plugin_at(size_t index) {
  return plugins->pdata[index];
}
static inline bool plugin_edits_in_lto(const plugin *self) {
  return self->edits_back_end || self->edits_lto;
}
plugin *plugin_find(const char *id);

// Checks a descriptor and adds its plugin. The last error says why not.
NevercStatus plugin_add(const char *path, const char *real_path,
                        const NevercPluginDescriptor *descriptor);
NevercStatus check_canonical_id(const char *id, const char *argument);

// Checks the dependencies and sorts by them, otherwise keeping the command line's order.
bool plugins_order(void);
