// Taking part in link-time optimisation, and keeping the ThinLTO cache true.
//
// The cache's key already covers the plugins' files, their options and the files that they have
// read or declared. A module that comes from the cache has no task, and fires no phase.
#ifndef NEVERC_LTO_REGISTRAR_H
#define NEVERC_LTO_REGISTRAR_H

#include "neverc/ir/objects.h"
#include "neverc/lto/core.h"

/// A callback for the resolutions of each bitcode input.
typedef struct NevercLTOResolverDescriptor {
  size_t StructSize;
  NevercStatus (*Callback)(void *user_data, NevercFrame frame, NevercLTOInput input);
  void *UserData;
} NevercLTOResolverDescriptor;

/// A callback for the one module that holds all the program's bitcode.
typedef struct NevercLTOWholeProgramPassDescriptor {
  size_t StructSize;
  /// An `lto.*` phase.
  NevercPhase Phase;
  NevercStatus (*Callback)(void *user_data, NevercFrame frame, NevercIRModule module);
  void *UserData;
  /// Limits the calls to the links that write one of these files, or have code of one.
  NEVERC_OPTIONAL NevercStringList Only;
} NevercLTOWholeProgramPassDescriptor;

/// Link-time passes, and what they add to the cache key.
NEVERC_TABLE(NevercLTORegistrarAPI, LTO_REGISTRAR, lto.REGISTRAR, 1) {
  NevercTableHeader Header;

  /// Calls back as an editor of `link.lto_resolve`.
  NEVERC_METHOD(lto_resolver)
  NEVERC_REGISTERS
  NevercStatus (*RegisterResolver)(NevercContext context,
                                   const NevercLTOResolverDescriptor *resolver);
  /// As a module pass, for one that is right only if it sees all the bitcode at once. A link with a
  /// ThinLTO input, or with no bitcode, then fails and says why. See also `native_inputs`.
  NEVERC_METHOD(whole_program_pass)
  NEVERC_REGISTERS
  NevercStatus (*RegisterWholeProgramPass)(NevercContext context,
                                           const NevercLTOWholeProgramPassDescriptor *pass);

  /// Adds something else that the plugin's edits depend on, such as an environment variable. Call
  /// it no later than before `link.lto_generate`.
  NEVERC_METHOD(add_lto_cache_key)
  NevercStatus (*AddCacheKey)(NevercScope scope, NevercText key);
  /// Has this link neither read nor write the cache, for a plugin that must see every module. Call
  /// it no later than before `link.lto_generate`.
  NEVERC_METHOD(bypass_lto_cache)
  NevercStatus (*BypassCache)(NevercScope scope);
};

#endif
