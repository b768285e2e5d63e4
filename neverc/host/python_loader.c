#include "host/caching.h"
#include "host/interfaces.h"
#include "host/loader.h"
#include "host/session.h"

#include <dlfcn.h>
#include <glib.h>

bridge_settings python_settings;
const bridge_api *_Atomic python_bridge;

#ifdef NEVERC_ENABLE_PYTHON_PLUGINS

static NevercStatus open_bridge(void) {
  g_autofree char *path =
      g_build_filename(python_settings.prefix, "lib", "neverc", "python-bridge.so", NULL);
  // Extension modules find libpython's symbols only if they are global.
  void *library = dlopen(path, RTLD_LAZY | RTLD_GLOBAL);
  typeof(neverc_open_bridge) *open = library ? dlsym(library, "neverc_open_bridge") : NULL;
  if (!open)
    return fail(NEVERC_STATUS_FAILED, "the Python bridge does not load: %s", dlerror());
  python_settings.core = core_table();
  python_settings.note_read = session_consult;
  python_settings.note_write = caching_note_write;
  python_settings.note_unseen = caching_note_unseen;
  python_settings.note_print = caching_note_print;
  python_settings.note_code = caching_note_code;
  const bridge_api *opened = NULL;
  TRY(open(&python_settings, &opened));
  python_bridge = opened;
  return OK;
}

#else

static NevercStatus open_bridge(void) {
  return fail(NEVERC_STATUS_FAILED, "this neverc was built without Python plugins; configure it "
                                    "with -DNEVERC_ENABLE_PYTHON_PLUGINS=ON");
}

#endif

NevercStatus find_python_module(const char *name, char **file) {
  if (!python_bridge)
    TRY(open_bridge());
  return python_bridge->find(name, file);
}

NevercStatus load_python_plugin(const char *source, const NevercPluginDescriptor **descriptor) {
  if (!python_bridge)
    TRY(open_bridge());
  return python_bridge->load(source, descriptor);
}
