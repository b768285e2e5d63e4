// A target's opcodes and registers, from LLVM's generated tables.
#include "engine/target.h"

#include "driver/strings.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"

using namespace llvm;

struct target_tables {
  const architecture *Description;
  const MCInstrInfo *Opcodes;
  const MCRegisterInfo *Registers;
  // Chooses between the 32-bit and 64-bit register classes of pointer operands.
  unsigned Mode;
  uint64_t EncodingFlags;
};

static const Target *findTarget(const Triple &Machine) {
  std::string Error;
  return TargetRegistry::lookupTarget(Machine, Error);
}

const char *engine_target_architecture_name(const char *Name) {
  return Triple::getArchTypeName(Triple(Name).getArch()).data();
}

target_tables *engine_target_tables_new(const char *Name, const architecture *Description,
                                        uint64_t EncodingFlags) {
  const Triple Machine(Name);
  const Target *Found = findTarget(Machine);
  const std::unique_ptr<MCSubtargetInfo> Subtarget(Found->createMCSubtargetInfo(Machine, "", ""));
  return new target_tables{Description, Found->createMCInstrInfo(), Found->createMCRegInfo(Machine),
                           Subtarget->getHwMode(MCSubtargetInfo::HwMode_RegInfo), EncodingFlags};
}

const architecture *engine_target_architecture(const target_tables *Tables) {
  return Tables->Description;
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

  const MCInstrDesc &Desc = Tables->Opcodes->get(Opcode);
  const bool IsPseudo =
      Desc.isPseudo() || (Tables->EncodingFlags && !(Desc.TSFlags & Tables->EncodingFlags));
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
  return {kindOf(Info),
          Tables->Opcodes->getOpRegClassID(Info, Tables->Mode),
          Desc.getOperandConstraint(Index, MCOI::TIED_TO),
          Info.OperandType == MCOI::OPERAND_MEMORY,
          Info.isPredicate(),
          Info.isOptionalDef()};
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
