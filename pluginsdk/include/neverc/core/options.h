// Command-line options that a plugin adds.
#ifndef NEVERC_CORE_OPTIONS_H
#define NEVERC_CORE_OPTIONS_H

#include "neverc/base.h"

/// Where an option's values stand.
NEVERC_ENUM(NevercOptionKind){
    /// `--x`, with no value.
    NEVERC_OPTION_FLAG = 0,
    /// The spelling, usually `--x=`, with the value in the same argument.
    NEVERC_OPTION_JOINED = 1,
    /// `--x 1`, also `--x=1`.
    NEVERC_OPTION_SEPARATE = 2,
    /// `--x 1 2`, with a fixed number of values.
    NEVERC_OPTION_MULTI_ARG = 3,
    /// `--x=text`, or `--x` alone, whose value is "". It takes a string or a path.
    NEVERC_OPTION_OPTIONAL = 4,
};

/// What an option's values must look like.
NEVERC_ENUM(NevercValueType){
    NEVERC_VALUE_BOOL = 0,   NEVERC_VALUE_INT = 1,  NEVERC_VALUE_UINT = 2,
    NEVERC_VALUE_STRING = 3, NEVERC_VALUE_ENUM = 4, NEVERC_VALUE_PATH = 5,
};

/// What it means to give an option again.
NEVERC_ENUM(NevercMultiplicity){
    /// An error.
    NEVERC_MULTIPLICITY_SINGLE = 0,
    NEVERC_MULTIPLICITY_LAST_WINS = 1,
    NEVERC_MULTIPLICITY_APPEND = 2,
};

/// One choice of an `enum` option.
typedef struct NevercEnumValue {
  const char *Name;
  int64_t Value;
} NevercEnumValue;
NEVERC_LIST(NevercEnumValueList, NevercEnumValue);

/// A command-line option.
typedef struct NevercOptionDescriptor {
  size_t StructSize;
  /// The option as users type it, dashes included.
  const char *Spelling;
  NEVERC_OPTIONAL NevercOptionKind Kind;
  NEVERC_OPTIONAL NevercValueType ValueType;
  NEVERC_OPTIONAL NevercMultiplicity Multiplicity;
  /// For `multi_arg` only.
  NEVERC_OPTIONAL uint32_t ArgumentCount;
  /// For `enum` only. Python takes a dictionary.
  NEVERC_OPTIONAL NevercEnumValueList EnumValues;
  NEVERC_OPTIONAL bool Required;
  /// Leaves it out of `--help`.
  NEVERC_OPTIONAL bool Hidden;
  NEVERC_OPTIONAL const char *Help;
  /// What `--help` calls the value.
  NEVERC_OPTIONAL const char *Metavar;
  NEVERC_OPTIONAL NevercStringList Aliases;
  /// Plugin options that may not be given with this one.
  NEVERC_OPTIONAL NevercStringList Conflicts;
  /// Plugin options that must be given with this one.
  NEVERC_OPTIONAL NevercStringList Requires;
} NevercOptionDescriptor;

/// Callbacks that are registered only if the user asks for them.
typedef struct NevercModeDescriptor {
  size_t StructSize;
  /// The mode is on if one of these options is given, with any value but false.
  NevercStringList Options;
  /// Registers the callbacks, as the `Register` hook would. It can read options, but not add any.
  NevercStatus (*Register)(void *user_data, NevercContext context);
  void *UserData;
} NevercModeDescriptor;

#endif
