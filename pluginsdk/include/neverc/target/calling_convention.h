// Calling conventions for functions whose every call is in view.
//
// Choose them in a module pass, outside any transaction. `ir.pass.pre_codegen` suits best, as no
// later pass changes a signature. The choice is kept in the IR, and checked again by the back end.
#ifndef NEVERC_TARGET_CALLING_CONVENTION_H
#define NEVERC_TARGET_CALLING_CONVENTION_H

#include "neverc/ir/objects.h"

/// Choose a convention; assign argument registers for internal functions.
NEVERC_TABLE(NevercCallingConventionAPI, CALLING_CONVENTION, target.CALLING_CONVENTION, 1) {
  NevercTableHeader Header;

  /// Why the way in which the function is called cannot be changed, or none if it can.
  NEVERC_PROPERTY(convention_obstacle)
  NevercStatus (*GetObstacle)(NevercIRFunction function, NEVERC_OPTIONAL const char **reason);
  /// "c", "fast", "preserve_most", "preserve_all", "preserve_none" or "other".
  NEVERC_PROPERTY(convention)
  NevercStatus (*GetConvention)(NevercIRFunction function, NevercName *convention);
  /// Changes the convention of the function and of its calls.
  NEVERC_METHOD(set_convention)
  NEVERC_EDITS
  NevercStatus (*SetConvention)(NevercIRFunction function, const char *convention);
  /// The register of each parameter, or "" where it is on the stack or takes several. The
  /// convention must be "c" or "fast".
  NEVERC_PROPERTY(argument_registers)
  NevercStatus (*GetArgumentRegisters)(NevercIRFunction function, NevercNameList *registers);
  /// Passes the first parameters in these registers, which calls must be free to overwrite. ""
  /// leaves a parameter where the ABI puts it. It replaces any earlier assignment.
  NEVERC_METHOD(assign_argument_registers)
  NEVERC_EDITS
  NevercStatus (*AssignArgumentRegisters)(NevercIRFunction function, NevercStringList registers);
  /// The general registers that its integer and pointer parameters may be given. Those that
  /// arguments take least often come first.
  NEVERC_PROPERTY(assignable_registers)
  NevercStatus (*GetAssignableRegisters)(NevercIRFunction function, NevercNameList *registers);
};

#endif
