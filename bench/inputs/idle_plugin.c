// A native plugin that subscribes to nothing.
#include <neverc/plugin.h>

const NevercPluginDescriptor *neverc_plugin_entry(const NevercCoreAPI *core) {
  static const NevercPluginDescriptor plugin = {NEVERC_PLUGIN_HEADER, .Id = "org.neverc.bench.idle",
                                                .Name = "Idle", .Version = "1.0.0"};
  (void)core;
  return &plugin;
}
