// A native plugin that adds one argument.
#ifndef ADDED
#define ADDED "-g"
#endif

#include <neverc/driver/driver.h>
#include <neverc/plugin.h>

static const NevercCoreAPI *core;

static NevercStatus edit(void *data, NevercFrame frame) {
  const NevercDriverAPI *driver;
  NEVERC_TRY(NEVERC_QUERY(core, DRIVER, &driver));
  const char *added = ADDED;
  return driver->AddArguments(frame, (NevercStringList){&added, 1});
}

static NevercStatus subscribe(void *data, NevercContext context) {
  NevercHandlerDescriptor editor = {sizeof editor, NEVERC_PHASE_DRIVER_RAW_ARGUMENTS, edit};
  return core->RegisterEditor(context, &editor);
}

const NevercPluginDescriptor *neverc_plugin_entry(const NevercCoreAPI *api) {
  static const NevercPluginDescriptor plugin = {.StructSize = sizeof plugin,
                                                .AbiVersion = NEVERC_ABI_VERSION,
                                                .Id = "test.native",
                                                .Name = "Native",
                                                .Version = "1.0.0",
                                                .Register = subscribe};
  core = api;
  return &plugin;
}
