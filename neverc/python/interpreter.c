// Starting the interpreter, loading plugins into it, and ending their work.
#include "python/audit.h"
#include "python/bridge.h"
#include "python/internal.h"

#include <dlfcn.h>
#include <libgen.h>

#define STANDARD_LIBRARY                                                                           \
  "lib/python" Py_STRINGIFY(PY_MAJOR_VERSION) "." Py_STRINGIFY(PY_MINOR_VERSION)

extern type_info type_NevercPluginDescriptor;
extern const struct _frozen frozen_modules[];

const NevercCoreAPI *core;

static PyStatus set_path(PyConfig *config, wchar_t **field, const char *folder, const char *name) {
  char path[2 * PATH_MAX];
  (void)snprintf(path, sizeof path, "%s%s", folder, name);
  return PyConfig_SetBytesString(config, field, path);
}

static PyStatus add_search_path(PyConfig *config, const char *folder, const char *name) {
  wchar_t *path = NULL;
  PyStatus status = set_path(config, &path, folder, name);
  if (!PyStatus_Exception(status))
    status = PyWideStringList_Append(&config->module_search_paths, path);
  PyMem_RawFree(path);
  return status;
}

#define CONFIGURE(step)                                                                            \
  do {                                                                                             \
    PyStatus status = (step);                                                                      \
    if (PyStatus_Exception(status))                                                                \
      return status;                                                                               \
  } while (0)

// The standard library comes first, so that nothing on PYTHONPATH can stand in for a part of it.
static PyStatus set_paths(PyConfig *config, const char *home, const char *prefix) {
  CONFIGURE(set_path(config, &config->home, home, ""));
  CONFIGURE(set_path(config, &config->executable, home, "/bin/python3"));
  config->module_search_paths_set = true;
  CONFIGURE(add_search_path(config, home, "/" STANDARD_LIBRARY));
  CONFIGURE(add_search_path(config, home, "/" STANDARD_LIBRARY "/lib-dynload"));
  char *rest = strdupa(getenv("PYTHONPATH") ?: "");
  for (const char *folder; (folder = strtok_r(rest, ":", &rest));)
    CONFIGURE(add_search_path(config, folder, ""));
  return add_search_path(config, prefix, "/pluginsdk/python");
}

static void *allocate_arena([[maybe_unused]] void *context, size_t size) {
  return malloc(size);
}

static void free_arena([[maybe_unused]] void *context, void *arena, [[maybe_unused]] size_t size) {
  free(arena);
}

static PyStatus start_interpreter(const char *home, const char *prefix) {
  // The compiler's heap is on huge pages; Python's own mappings would fault page by page.
  PyObject_SetArenaAllocator(&(PyObjectArenaAllocator){NULL, allocate_arena, free_arena});
  PyImport_FrozenModules = frozen_modules;
  PyPreConfig early;
  PyPreConfig_InitIsolatedConfig(&early);
  early.utf8_mode = true;
  CONFIGURE(Py_PreInitialize(&early));

  PyConfig config;
  PyConfig_InitIsolatedConfig(&config);
  config.site_import = false;
  config.write_bytecode = !*(getenv("PYTHONDONTWRITEBYTECODE") ?: "");
  // A plugin that loops over a set of strings must compile the same way every time.
  config.use_hash_seed = true;
  config.hash_seed = 0;
  CONFIGURE(set_paths(&config, home, prefix));
  PyStatus started = Py_InitializeFromConfig(&config);
  PyConfig_Clear(&config);
  return started;
}

static NevercStatus find(const char *name, char **file) {
  python_entry entry;
  enter_python(&entry);
  PyObject *found = sdk_call("_loader", "find", "(s)", name);
  *file = found ? strdup(PyBytes_AS_STRING(found)) : NULL;
  NevercStatus status = found ? NEVERC_STATUS_OK : fail_with_exception();
  Py_XDECREF(found);
  leave_python(&entry);
  return status;
}

static NevercStatus load(const char *source, const NevercPluginDescriptor **descriptor) {
  python_entry entry;
  enter_python(&entry);
  PyObject *fields = sdk_call("_loader", "load", "(N)", PyUnicode_DecodeFSDefault(source));
  NevercPluginDescriptor *loaded = PyMem_RawCalloc(1, sizeof *loaded);
  *descriptor = loaded;
  bool converted = fields && record_from_python(&type_NevercPluginDescriptor, fields, loaded);
  NevercStatus status = converted ? NEVERC_STATUS_OK : fail_with_exception();
  Py_XDECREF(fields);
  leave_python(&entry);
  return status;
}

static NevercStatus finish(void) {
  python_entry entry;
  enter_python(&entry);
  release_callbacks();
  PyObject *result = sdk_call("_loader", "finish", "()");
  NevercStatus status = result ? NEVERC_STATUS_OK : fail_with_exception();
  Py_XDECREF(result);
  leave_python(&entry);
  return status;
}

static bool check_sdk(void) {
  OWNED PyObject *package = PyImport_ImportModule("neverc_plugin");
  OWNED PyObject *digest = package ? sdk_attribute("_digest", "DIGEST") : NULL;
  if (!digest || PyUnicode_CompareWithASCIIString(digest, abi_digest) == 0)
    return digest != NULL;
  OWNED PyObject *file = PyModule_GetFilenameObject(package);
  PyErr_Format(PyExc_ImportError,
               "%S is the SDK of another version of neverc; take it off PYTHONPATH, or install the "
               "one that came with this compiler",
               file);
  return false;
}

// Without a usable SDK there is nothing to format a traceback with.
static NevercStatus fail_without_sdk(void) {
  OWNED PyObject *exception = PyErr_GetRaisedException();
  OWNED PyObject *message = PyUnicode_FromFormat("the Python SDK does not load: %S", exception);
  OWNED PyObject *bytes = message ? PyUnicode_EncodeFSDefault(message) : NULL;
  return core->Fail(NEVERC_STATUS_FAILED, bytes ? PyBytes_AS_STRING(bytes) : "no Python SDK");
}

static NevercStatus start_sdk(const bridge_settings *settings) {
  // `_loader.start` turns it on again.
  PyGC_Disable();
  OWNED PyObject *native = create_native_module();
  if (!native || !check_sdk())
    return fail_without_sdk();
  OWNED PyObject *started = sdk_call("_loader", "start", "(yii)", settings->environment,
                                     settings->stdout_reserved, settings->debug);
  return started && audit_start(settings) ? NEVERC_STATUS_OK : fail_with_exception();
}

NevercStatus neverc_open_bridge(const bridge_settings *settings, const bridge_api **api) {
  core = settings->core;
  for (size_t i = 0; table_infos[i].name; i++)
    NEVERC_TRY(core->QueryInterface(table_infos[i].name, table_infos[i].version,
                                    table_infos[i].size, &tables[i]));

  // The runtime is wherever the loader found its library.
  Dl_info library;
  char home[PATH_MAX];
  if (!dladdr(&Py_Version, &library) || !realpath(library.dli_fname, home))
    return core->Fail(NEVERC_STATUS_FAILED, "the Python runtime cannot be found");
  if (!prepare_threads())
    return core->Fail(NEVERC_STATUS_FAILED, "cannot start a thread for Python");
  PyStatus started = start_interpreter(dirname(dirname(home)), settings->prefix);
  if (PyStatus_Exception(started))
    return core->Fail(NEVERC_STATUS_FAILED, started.err_msg ?: "Python does not start");

  NevercStatus status = start_sdk(settings);
  PyEval_SaveThread();
  static const bridge_api opened = {find, load, interrupt_python, wait_outside_python, finish};
  *api = &opened;
  return status;
}
