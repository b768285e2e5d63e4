// What a plugin tells the host about itself.
#ifndef NEVERC_CORE_DESCRIPTOR_H
#define NEVERC_CORE_DESCRIPTOR_H

#include "neverc/base.h"

/// Whether a plugin's callbacks may run at the same time.
NEVERC_ENUM(NevercConcurrency){
    /// One callback at a time in the session.
    NEVERC_CONCURRENCY_SESSION_SERIAL = 0,
    /// One callback at a time in the process.
    NEVERC_CONCURRENCY_PROCESS_SERIAL = 1,
    /// Callbacks of different tasks may run at once.
    NEVERC_CONCURRENCY_THREAD_SAFE = 2,
};

/// Whether a slot that the plugin calls may call the plugin back. A continuation always may.
NEVERC_ENUM(NevercReentrancy){
    NEVERC_REENTRANCY_NONE = 0,
    NEVERC_REENTRANCY_ALLOWED = 1,
};

/// How a plugin relates to another.
NEVERC_ENUM(NevercDependencyKind){
    /// The other plugin must be loaded, and runs first.
    NEVERC_DEPENDENCY_REQUIRED = 0,
    /// If the other plugin is loaded, this one runs before it.
    NEVERC_DEPENDENCY_BEFORE = 1,
    /// If the other plugin is loaded, this one runs after it.
    NEVERC_DEPENDENCY_AFTER = 2,
};

/// A plugin that this one needs, or is ordered against.
typedef struct NevercPluginDependency {
  const char *Id;
  /// Comparisons that its version must all pass, such as ">=1.2.0, <2.0.0". Null accepts any.
  NEVERC_OPTIONAL const char *Version;
  NEVERC_OPTIONAL NevercDependencyKind Kind;
} NevercPluginDependency;
NEVERC_LIST(NevercPluginDependencyList, NevercPluginDependency);

/// An interface table, and the oldest version of it that will do.
typedef struct NevercRequirement {
  const char *Name;
  NEVERC_OPTIONAL uint32_t Version;
} NevercRequirement;
NEVERC_LIST(NevercRequirementList, NevercRequirement);

/// A lifecycle hook.
typedef NevercStatus (*NevercHook)(void *user_data, NevercContext context);

/// A plugin's identity and hooks. The hooks run in the order of their fields. An end hook runs
/// whenever its begin hook succeeded, in reverse plugin order.
typedef struct NevercPluginDescriptor {
  size_t StructSize;
  /// Set it to NEVERC_ABI_VERSION.
  uint32_t AbiVersion;
  /// At most 255 bytes of dot-separated segments made of a-z and 0-9, with - or _ inside.
  const char *Id;
  const char *Name;
  /// A SemVer 2.0.0 version.
  const char *Version;
  NEVERC_OPTIONAL NevercConcurrency Concurrency;
  NEVERC_OPTIONAL NevercReentrancy Reentrancy;
  /// Interfaces that must exist by the time `Register` runs.
  NEVERC_OPTIONAL NevercRequirementList RequiredInterfaces;
  /// Other plugins' interfaces that this one queries if they exist.
  NEVERC_OPTIONAL NevercRequirementList OptionalInterfaces;
  NEVERC_OPTIONAL NevercPluginDependencyList Dependencies;
  void *UserData;
  NEVERC_OPTIONAL NevercHook OnProcessBegin;
  /// The one place to register options and callbacks.
  NEVERC_OPTIONAL NevercHook Register;
  NEVERC_OPTIONAL NevercHook OnSessionBegin;
  NEVERC_OPTIONAL NevercHook OnTaskBegin;
  NEVERC_OPTIONAL NevercHook OnTaskEnd;
  NEVERC_OPTIONAL NevercHook OnSessionEnd;
  /// The end hook of `OnProcessBegin`.
  NEVERC_OPTIONAL NevercHook OnDestroy;
} NevercPluginDescriptor;

/// Starts the initialiser of a plugin descriptor.
#define NEVERC_PLUGIN_HEADER sizeof(NevercPluginDescriptor), NEVERC_ABI_VERSION

#endif
