// What the target machine offers. Names are LLVM's; registers may also be spelt in lower case.
#ifndef NEVERC_TARGET_TARGET_H
#define NEVERC_TARGET_TARGET_H

#include "neverc/base.h"

/// The machine that the current task compiles for.
NEVERC_HANDLE(NevercTarget, Target, CALLBACK);

/// One explicit operand of an opcode.
typedef struct NevercOpcodeOperand {
  /// "register", "immediate" or "label".
  NevercName Kind;
  /// The class that a register must belong to.
  NEVERC_OPTIONAL NevercName RegisterClass;
  /// The index of the operand that must be the same register, or -1.
  int32_t TiedTo;
} NevercOpcodeOperand;
NEVERC_LIST(NevercOpcodeOperandList, NevercOpcodeOperand);

/// What an opcode takes and does.
typedef struct NevercOpcodeInfo {
  NevercName Name;
  /// Such as "call", "branch", "may_load", "may_store", "side_effects" or "pseudo".
  NevercNameList Flags;
  NevercOpcodeOperandList Operands;
  /// How many of the first operands are results.
  uint32_t DefinitionCount;
  /// The registers that it reads and writes without naming them.
  NevercNameList ImplicitUses;
  NevercNameList ImplicitDefinitions;
} NevercOpcodeInfo;

/// A physical register.
typedef struct NevercRegisterInfo {
  NevercName Name;
  /// Its number in debug information, or -1.
  int32_t DwarfNumber;
  /// The registers that are parts of it, such as "EAX" of "RAX".
  NevercNameList Parts;
  NevercNameList Classes;
} NevercRegisterInfo;

/// A set of registers that instructions treat alike.
typedef struct NevercRegisterClassInfo {
  NevercName Name;
  uint32_t Bits;
  NevercNameList Registers;
} NevercRegisterClassInfo;

/// Triple, CPU, features, data layout, and registers and opcodes by name.
NEVERC_TABLE(NevercTargetAPI, TARGET, target.TARGET, 1) {
  NevercTableHeader Header;

  /// The target machine. Outside a task it is the one that the command line names.
  NEVERC_PROPERTY(target)
  NevercStatus (*GetTarget)(NevercScope scope, NevercTarget *target);
  /// Such as "x86_64-pc-linux-gnu".
  NEVERC_PROPERTY(triple)
  NevercStatus (*GetTriple)(NevercTarget target, const char **triple);
  /// "x86_64", "i386", "aarch64", "arm", "riscv32", "riscv64" or "wasm32", however the triple
  /// spells it. Thumb is "arm" with the feature "thumb-mode".
  NEVERC_PROPERTY(architecture)
  NevercStatus (*GetArchitecture)(NevercTarget target, const char **architecture);
  /// The processor whose instructions may be used.
  NEVERC_PROPERTY(cpu)
  NevercStatus (*GetCpu)(NevercTarget target, const char **cpu);
  /// Every feature that is on, those that the CPU or another feature implies too, such as "avx2".
  NEVERC_PROPERTY(features)
  NevercStatus (*GetFeatures)(NevercTarget target, NevercStringList *features);
  /// LLVM's data layout string.
  NEVERC_PROPERTY(data_layout)
  NevercStatus (*GetDataLayout)(NevercTarget target, const char **layout);

  /// The names of all opcodes.
  NEVERC_PROPERTY(opcodes)
  NevercStatus (*GetOpcodes)(NevercTarget target, NevercNameList *opcodes);
  /// Describes an opcode, such as "ADD64rr" or "ADDXri".
  NEVERC_METHOD(opcode)
  NevercStatus (*GetOpcodeInfo)(NevercTarget target, const char *name, NevercOpcodeInfo *info);
  /// The names of all physical registers.
  NEVERC_PROPERTY(registers)
  NevercStatus (*GetRegisters)(NevercTarget target, NevercNameList *registers);
  /// Describes a register, such as "RAX" or "X0".
  NEVERC_METHOD(register)
  NevercStatus (*GetRegisterInfo)(NevercTarget target, const char *name, NevercRegisterInfo *info);
  /// Describes a register class, such as "GR64" or "GPR64".
  NEVERC_METHOD(register_class)
  NevercStatus (*GetRegisterClassInfo)(NevercTarget target, const char *name,
                                       NevercRegisterClassInfo *info);
  /// Whether writing one register changes the other.
  NEVERC_METHOD(registers_overlap)
  NevercStatus (*DoRegistersOverlap)(NevercTarget target, const char *left, const char *right,
                                     bool *overlap);
};

#endif
