// The header that every native plugin includes. Add the header of each further table that it uses.
#ifndef NEVERC_PLUGIN_H
#define NEVERC_PLUGIN_H

#include "neverc/core/core.h"
#include "neverc/phases.h"

#ifdef __cplusplus
extern "C" {
#endif

/// The one function that a native plugin exports. The descriptor must last as long as the process.
/// To refuse loading, call `core->Fail` and return null.
__attribute__((visibility("default"))) const NevercPluginDescriptor *
neverc_plugin_entry(const NevercCoreAPI *core);

#ifdef __cplusplus
}
#endif

#endif
