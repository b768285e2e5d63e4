// A target's opcodes and registers, from LLVM's generated tables.
#include "engine/target.h"

#include "driver/strings.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"

#include <mutex>

using namespace llvm;

struct target_tables {
  std::once_flag Made;
  bool IsX86 = false;
  const MCInstrInfo *Opcodes = nullptr;
  const MCRegisterInfo *Registers = nullptr;
  // Chooses between the 32-bit and 64-bit register classes of pointer operands.
  unsigned Mode = 0;
};

static const Target *findTarget(const Triple &Machine) {
  std::string Error;
  return TargetRegistry::lookupTarget(Machine, Error);
}

const target_tables *engine_target_tables_for(const char *Name) {
  static target_tables Known[3];
  const Triple Machine(Name);
  if (!Machine.isX86() && !Machine.isAArch64())
    return nullptr;
  target_tables &Tables = Known[Machine.isX86() ? Machine.isArch64Bit() : 2];
  std::call_once(Tables.Made, [&] {
    const Target *Found = findTarget(Machine);
    const std::unique_ptr<MCSubtargetInfo> Subtarget(Found->createMCSubtargetInfo(Machine, "", ""));
    Tables.IsX86 = Machine.isX86();
    Tables.Opcodes = Found->createMCInstrInfo();
    Tables.Registers = Found->createMCRegInfo(Machine);
    Tables.Mode = Subtarget->getHwMode(MCSubtargetInfo::HwMode_RegInfo);
  });
  return &Tables;
}

bool engine_target_is_x86(const target_tables *Tables) {
  return Tables->IsX86;
}

char *engine_target_data_layout(const char *Name) {
  return neverc::copyString(Triple(Name).computeDataLayout());
}

char **engine_target_enabled_features(const char *Name, const char *CPU, const char *Features) {
  const Triple Machine(Name);
  const std::unique_ptr<MCSubtargetInfo> Subtarget(
      findTarget(Machine)->createMCSubtargetInfo(Machine, CPU, Features));
  return neverc::copyStrings(
      map_to_vector(Subtarget->getEnabledProcessorFeatures(),
                    [](const SubtargetFeatureKV &Each) { return Each.Key; }));
}

unsigned engine_target_opcode_count(const target_tables *Tables) {
  return Tables->Opcodes->getNumOpcodes();
}

const char *engine_target_opcode_name(const target_tables *Tables, unsigned Opcode) {
  return Tables->Opcodes->getName(Opcode).data();
}

target_opcode engine_target_describe_opcode(const target_tables *Tables, unsigned Opcode) {
  // Many x86 pseudo-instructions are marked only by having no encoding form.
  constexpr uint64_t X86FormMask = 127;
  const MCInstrDesc &Desc = Tables->Opcodes->get(Opcode);
  const bool IsPseudo = Desc.isPseudo() || (Tables->IsX86 && !(Desc.TSFlags & X86FormMask));
  return {Desc.getNumOperands(),
          Desc.getNumDefs(),
          Desc.getFlags() | (uint64_t{IsPseudo} << MCID::Pseudo),
          Desc.isVariadic(),
          IsPseudo,
          Desc.implicit_uses().data(),
          Desc.implicit_defs().data(),
          Desc.NumImplicitUses,
          Desc.NumImplicitDefs};
}

static target_operand_kind kindOf(const MCOperandInfo &Info) {
  if (Info.RegClass >= 0 || Info.isGenericType())
    return TARGET_OPERAND_REGISTER;
  if (Info.OperandType == MCOI::OPERAND_PCREL)
    return TARGET_OPERAND_LABEL;
  return Info.OperandType == MCOI::OPERAND_IMMEDIATE ? TARGET_OPERAND_IMMEDIATE
                                                     : TARGET_OPERAND_OTHER;
}

target_operand engine_target_describe_operand(const target_tables *Tables, unsigned Opcode,
                                              unsigned Index) {
  const MCInstrDesc &Desc = Tables->Opcodes->get(Opcode);
  const MCOperandInfo &Info = Desc.operands()[Index];
  return {kindOf(Info), Tables->Opcodes->getOpRegClassID(Info, Tables->Mode),
          Desc.getOperandConstraint(Index, MCOI::TIED_TO),
          Info.OperandType == MCOI::OPERAND_MEMORY};
}

const char *engine_target_opcode_flag_name(unsigned Bit) {
  switch (Bit) {
  case MCID::PreISelOpcode: return "generic";
  case MCID::Variadic: return "variadic";
  case MCID::Pseudo: return "pseudo";
  case MCID::Meta: return "meta";
  case MCID::Return: return "return";
  case MCID::Call: return "call";
  case MCID::Barrier: return "barrier";
  case MCID::Terminator: return "terminator";
  case MCID::Branch: return "branch";
  case MCID::IndirectBranch: return "indirect_branch";
  case MCID::Compare: return "compare";
  case MCID::MayLoad: return "may_load";
  case MCID::MayStore: return "may_store";
  case MCID::UnmodeledSideEffects: return "side_effects";
  case MCID::Commutable: return "commutable";
  case MCID::Trap: return "trap";
  default: return nullptr;
  }
}

unsigned engine_target_register_count(const target_tables *Tables) {
  return Tables->Registers->getNumRegs();
}

const char *engine_target_register_name(const target_tables *Tables, unsigned Reg) {
  return Tables->Registers->getName(Reg);
}

bool engine_target_registers_overlap(const target_tables *Tables, unsigned Left, unsigned Right) {
  return Left && Right && Tables->Registers->regsOverlap(Left, Right);
}

bool engine_target_register_contains(const target_tables *Tables, unsigned Whole, unsigned Part) {
  return Whole && Part && Tables->Registers->isSubRegisterEq(Whole, Part);
}

void engine_target_register_units(const target_tables *Tables, unsigned Reg, target_units *Units) {
  for (const MCRegUnit Each : Tables->Registers->regunits(Reg))
    Units->words[static_cast<unsigned>(Each) / 64] |= uint64_t{1}
                                                      << static_cast<unsigned>(Each) % 64;
}

int engine_target_register_dwarf_number(const target_tables *Tables, unsigned Reg) {
  return std::max(-1, static_cast<int>(Tables->Registers->getDwarfRegNum(Reg, /*isEH=*/false)));
}

unsigned engine_target_class_count(const target_tables *Tables) {
  return Tables->Registers->getNumRegClasses();
}

const char *engine_target_class_name(const target_tables *Tables, unsigned Class) {
  return Tables->Registers->getRegClassName(&Tables->Registers->getRegClass(Class));
}

unsigned engine_target_class_bits(const target_tables *Tables, unsigned Class) {
  return Tables->Registers->getRegClass(Class).getSizeInBits();
}

const uint16_t *engine_target_class_members(const target_tables *Tables, unsigned Class,
                                            unsigned *Count) {
  *Count = Tables->Registers->getRegClass(Class).getNumRegs();
  return Tables->Registers->getRegClass(Class).begin();
}

bool engine_target_class_contains(const target_tables *Tables, unsigned Class, unsigned Reg) {
  return Tables->Registers->getRegClass(Class).contains(Reg);
}
