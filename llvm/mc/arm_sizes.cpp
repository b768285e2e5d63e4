// ARM places literal pools and chooses short branches and jump tables by the sizes of instructions.
// While plugins may still add code between them, each counts as longer than it is.
#include "mc/arm_sizes.h"

#include "driver/wrap.h"
#include "engine/emission.h"

#include "llvm/CodeGen/TargetInstrInfo.h"

using namespace llvm;

NEVERC_WRAP(unsigned, InstructionSize,
            "_ZNK4llvm16ARMBaseInstrInfo18getInstSizeInBytesERKNS_12MachineInstrE",
            const TargetInstrInfo *Opcodes, const MachineInstr &I) {
  const unsigned Size = realInstructionSize(Opcodes, I);
  if (neverc::WantsExactSizes || I.isBundle() || !emission_may_grow())
    return Size;
  const StringRef Name = Opcodes->getName(I.getOpcode());
  const bool IsData = Name == "CONSTPOOL_ENTRY" || Name.starts_with("JUMPTABLE_");
  return IsData ? Size : Size * EMISSION_GROWTH_FACTOR;
}
