// Checks that the link has the plugins whose marks its bitcode carries: see ir/lto_marks.h.
#include "engine/lto.h"
#include "host/diagnostics.h"
#include "host/modes.h"
#include "host/plugin.h"

#include <string.h>

void lto_check_mark(const char *symbol, const char *path) {
  static GHashTable *reported;
  const char *id = g_intern_string(symbol + strlen(LTO_MARK_PREFIX));
  if (!reported)
    reported = g_hash_table_new(NULL, NULL);
  const plugin *owner = plugin_find(id);
  // The mark may come from one of the plugin's modes, which the link must then turn on too.
  bool is_missing = !owner || (modes_left_off(owner) && !owner->edits_back_end);
  if (is_missing && g_hash_table_add(reported, (char *)id))
    report_error("'%s' was compiled with -flto and plugin '%s', which makes its edits when the "
                 "link generates the code; name the plugin and its options on the link too",
                 path, id);
}
