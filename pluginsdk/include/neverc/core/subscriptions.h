// The four ways to take part in a phase.
//
// A phase runs its `before` observers, then its interceptors, each wrapping the next. Innermost is
// the provider, or else the built-in work, followed by the editors. The `after` observers come
// last. Within each role the order is plugin order, then the order of registration.
#ifndef NEVERC_CORE_SUBSCRIPTIONS_H
#define NEVERC_CORE_SUBSCRIPTIONS_H

#include "neverc/base.h"

/// The moments at which an observer is called.
NEVERC_FLAGS(NevercWhen){
    NEVERC_WHEN_BEFORE = 1,
    NEVERC_WHEN_AFTER = 2,
    /// Once the phase's result is final: after `after`, and only if nothing failed.
    NEVERC_WHEN_AFTER_COMMIT = 4,
};

/// The rest of an intercepted phase. Call it once at most.
NEVERC_HANDLE(NevercContinuation, Continuation, CALLBACK);

/// A callback at a phase.
typedef NevercStatus (*NevercPhaseCallback)(void *user_data, NevercFrame frame);

/// A callback that reads a phase.
typedef struct NevercObserverDescriptor {
  size_t StructSize;
  NevercPhase Phase;
  /// By default, `before`.
  NEVERC_OPTIONAL NevercWhen When;
  NevercPhaseCallback Callback;
  /// Limits the calls to these kinds or names. The phase's reference says what they name.
  NEVERC_OPTIONAL NevercStringList Only;
  void *UserData;
} NevercObserverDescriptor;

/// A callback that edits a phase's product, or provides it.
typedef struct NevercHandlerDescriptor {
  size_t StructSize;
  NevercPhase Phase;
  NevercPhaseCallback Callback;
  /// Limits the calls to these kinds or names. The phase's reference says what they name.
  NEVERC_OPTIONAL NevercStringList Only;
  void *UserData;
} NevercHandlerDescriptor;

/// A callback that wraps a phase.
typedef struct NevercInterceptorDescriptor {
  size_t StructSize;
  NevercPhase Phase;
  NevercStatus (*Callback)(void *user_data, NevercFrame frame, NevercContinuation proceed);
  /// Limits the calls to these kinds or names. The phase's reference says what they name.
  NEVERC_OPTIONAL NevercStringList Only;
  void *UserData;
} NevercInterceptorDescriptor;

#endif
