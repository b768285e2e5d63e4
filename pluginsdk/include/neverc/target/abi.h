// How the target's C ABI lays out values and passes them.
#ifndef NEVERC_TARGET_ABI_H
#define NEVERC_TARGET_ABI_H

#include "neverc/ast/handles.h"
#include "neverc/target/target.h"

/// The room that a type takes, in bytes.
typedef struct NevercTargetLayout {
  uint64_t Size;
  uint64_t Alignment;
} NevercTargetLayout;

/// What a call passes for a value.
NEVERC_ENUM(NevercPassingKind){
    /// Nothing: `void`, or an empty struct.
    NEVERC_PASSING_IGNORED = 0,
    /// The value itself.
    NEVERC_PASSING_VALUE = 1,
    /// The address of a copy, or for a result the address to store it at.
    NEVERC_PASSING_ADDRESS = 2,
};

/// Where a parameter or a result travels.
typedef struct NevercTargetPassing {
  NevercPassingKind Kind;
  /// Its registers, lowest part first. General registers go by the names of their full width.
  NevercNameList Registers;
  /// Its distance from the stack pointer just before the call, or -1 if it is not on the stack. On
  /// ARM and RISC-V a value may begin in registers, and this is where the rest of it lies.
  int64_t StackOffset;
} NevercTargetPassing;
NEVERC_LIST(NevercTargetPassingList, NevercTargetPassing);

/// How a function is called.
typedef struct NevercTargetSignature {
  NevercTargetPassing Result;
  /// The declared parameters, without the variable ones.
  NevercTargetPassingList Parameters;
} NevercTargetSignature;

/// Size and alignment of C types, and how a signature is passed.
NEVERC_TABLE(NevercTargetABIAPI, TARGET_ABI, target.TARGET_ABI, 1) {
  NevercTableHeader Header;

  /// The layout of "bool", "char", "short", "int", "long", "long long", "__int128", "float",
  /// "double", "long double", "wchar_t" or "void *". It needs no syntax tree.
  NEVERC_METHOD(scalar_layout)
  NevercStatus (*GetScalarLayout)(NevercTarget target, const char *name,
                                  NevercTargetLayout *layout);
  /// The layout of any complete type of fixed size.
  NEVERC_METHOD(layout)
  NevercStatus (*GetLayout)(NevercTarget target, NevercCType type, NevercTargetLayout *layout);
  /// How a function of this type, with the default calling convention, is called.
  NEVERC_METHOD(signature)
  NevercStatus (*GetSignature)(NevercTarget target, NevercCType type,
                               NevercTargetSignature *signature);
};

#endif
