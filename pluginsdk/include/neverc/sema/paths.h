// Path checkers: Clang's static analyser follows each path through a function, with symbols for the
// values that it does not know, and goes into the functions that it calls.
//
// Protocols and taint name functions by calls in which `x` marks the value that matters and `_` the
// others: "x = getenv()", "read(_, x)", "asprintf(&x)", "execl(x...)", "trylock(x) == 0". A name
// alone leaves the choice to the function's type. An entry that starts with "-" is one of the
// plugin's options, and stands for its values. A sink can ask for one argument to be written as a
// string: `execl(_, _, "-c", x)`.
#ifndef NEVERC_SEMA_PATHS_H
#define NEVERC_SEMA_PATHS_H

#include "neverc/ast/handles.h"

/// One path through the code, at the event that a path callback is called for.
NEVERC_LOCATED_HANDLE(NevercExecutionPath, ExecutionPath, CALLBACK);
/// What the analyser knows a value as. Two are equal if it knows that they are the same value,
/// through whichever variables and casts they came. To keep one, put it in the path's state.
NEVERC_HANDLE(NevercSymbolicValue, SymbolicValue, CALLBACK);
NEVERC_LIST(NevercSymbolicValueList, NevercSymbolicValue);

/// What happens on a path.
NEVERC_FLAGS(NevercPathEvents){
    /// A function starts.
    NEVERC_PATH_ENTER = 1,
    NEVERC_PATH_BEFORE_CALL = 2,
    NEVERC_PATH_AFTER_CALL = 4,
    /// A value is about to be read from an address.
    NEVERC_PATH_LOAD = 8,
    /// A value is about to be written to an address.
    NEVERC_PATH_STORE = 16,
    /// A function returns, or comes to its end.
    NEVERC_PATH_RETURN = 32,
    /// The code will not use a key of the state again. Afterwards the key is removed.
    NEVERC_PATH_DEAD = 64,
    /// A key of the state is a pointer that unknown code may now keep. Afterwards it is removed.
    NEVERC_PATH_ESCAPE = 128,
};

/// A callback for events on paths. All those of one plugin share the state of a path.
typedef struct NevercPathCallbackDescriptor {
  size_t StructSize;
  NevercPathEvents Events;
  NevercStatus (*Callback)(void *user_data, NevercFrame frame, NevercExecutionPath path);
  /// Names of functions, or for loads and stores those of variables and fields.
  NEVERC_OPTIONAL NevercStringList Only;
  /// Leaves out the paths on which the plugin has no state. A function is explored only if it can
  /// lead to a callback without this.
  NEVERC_OPTIONAL bool WithState;
  void *UserData;
} NevercPathCallbackDescriptor;

/// Calls that acquire something, and others that must release it.
typedef struct NevercProtocolDescriptor {
  size_t StructSize;
  /// The rule to report under. It is registered, with the help, unless the plugin has it.
  const char *Rule;
  /// A result or an `&x` is a value, as memory is, and a leak is reported where it was acquired.
  /// Any other `x` is an object, as a lock is, and is reported at the return that leaves it held.
  /// A condition says when the call has succeeded.
  NevercStringList Acquires;
  NevercStringList Releases;
  /// Calls that must not come after the release.
  NEVERC_OPTIONAL NevercStringList Requires;
  /// Calls that must not come while `x` is held, or without an `x`, while anything is.
  NEVERC_OPTIONAL NevercStringList Forbids;
  NEVERC_OPTIONAL const char *Help;
} NevercProtocolDescriptor;

/// Data that must not get from some calls to others.
typedef struct NevercTaintDescriptor {
  size_t StructSize;
  /// The rule to report under. It is registered, with the help, unless the plugin has it.
  const char *Rule;
  NevercStringList Sources;
  /// A number is tainted until the code has compared it with an upper bound.
  NevercStringList Sinks;
  /// After these `x` is clean. A condition says when.
  NEVERC_OPTIONAL NevercStringList Sanitizers;
  /// Calls that copy `x` to `y`, besides those of the C library.
  NEVERC_OPTIONAL NevercStringList Copies;
  NEVERC_OPTIONAL const char *Help;
} NevercTaintDescriptor;

#endif
