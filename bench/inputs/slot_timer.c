// The C route of the survey. The compiler loads it as a plugin, and survey_plugin.py calls it.
#include <neverc/plugin.h>

static const NevercCoreAPI *core;

// Calls the slot at that offset of a table. It takes a handle, `word` unless null, and a result.
NevercStatus call_slot(const char *name, size_t offset, NevercHandle receiver, const char *word,
                       size_t count) {
  const void *table;
  NEVERC_TRY(core->QueryInterface(name, 1, offset + sizeof(void *), &table));
  void (*slot)(void) = *(void (*const *)(void))((const char *)table + offset);
  max_align_t result[32];
  size_t mark;
  NEVERC_TRY(core->MarkResults(&mark));
  while (count--) {
    NEVERC_TRY(
        word ? ((NevercStatus (*)(NevercHandle, const char *, void *))slot)(receiver, word, result)
             : ((NevercStatus (*)(NevercHandle, void *))slot)(receiver, result));
    NEVERC_TRY(core->ReleaseResults(mark));
  }
  return NEVERC_STATUS_OK;
}

const NevercPluginDescriptor *neverc_plugin_entry(const NevercCoreAPI *host) {
  static const NevercPluginDescriptor plugin = {
      NEVERC_PLUGIN_HEADER, .Id = "org.neverc.bench.timer", .Name = "Timer", .Version = "1.0.0"};
  core = host;
  return &plugin;
}
