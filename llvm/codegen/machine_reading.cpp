// Reading machine functions.
#include "codegen/machine.h"
#include "mc/arm_sizes.h"

#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/ModuleSlotTracker.h"
#include "llvm/MC/MCSymbol.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

machine_function_facts engine_machine_describe_function(machine_function *F) {
  const MachineFunctionProperties &State = unwrap(F)->getProperties();
  const MachineFrameInfo &Frame = unwrap(F)->getFrameInfo();
  return {wrap(&unwrap(F)->getFunction()),
          State.hasIsSSA(),
          !State.hasNoVRegs(),
          State.hasLegalized() && !State.hasSelected(),
          State.hasFailedISel(),
          registersOf(F).getNumVirtRegs(),
          Frame.isCalleeSavedInfoValid(),
          Frame.hasVarSizedObjects(),
          Frame.hasCalls(),
          Frame.getStackSize() + Frame.getUnsafeStackSize(),
          Frame.getStackSize(),
          Frame.getMaxAlign().value(),
          Frame.getObjectIndexBegin(),
          Frame.getObjectIndexEnd(),
          !Frame.isMaxCallFrameSizeComputed() || Frame.getMaxCallFrameSize() > 0};
}

machine_stack_object engine_machine_describe_stack_object(machine_function *F, int Index) {
  const MachineFrameInfo &Frame = unwrap(F)->getFrameInfo();
  return {static_cast<uint64_t>(Frame.getObjectSize(Index)), Frame.getObjectAlign(Index).value(),
          Frame.getObjectOffset(Index), Frame.isSpillSlotObjectIndex(Index),
          Frame.isDeadObjectIndex(Index)};
}

unsigned engine_machine_saved_register(machine_function *F, unsigned Index) {
  const std::vector<CalleeSavedInfo> &Saved = unwrap(F)->getFrameInfo().getCalleeSavedInfo();
  return Index < Saved.size() ? Saved[Index].getReg().id() : 0;
}

bool engine_machine_register_exists(machine_function *F, unsigned Reg) {
  return Reg < registersOf(F).getTargetRegisterInfo()->getNumSupportedRegs(*unwrap(F));
}

bool engine_machine_register_is_reserved(machine_function *F, unsigned Reg) {
  return registersOf(F).isReserved(Reg);
}

bool engine_machine_register_is_constant(machine_function *F, unsigned Reg) {
  return registersOf(F).getTargetRegisterInfo()->isConstantPhysReg(Reg);
}

bool engine_machine_register_is_callee_saved(machine_function *F, unsigned Reg) {
  for (const MCPhysReg *Saved = registersOf(F).getCalleeSavedRegs(); *Saved; ++Saved)
    if (registersOf(F).getTargetRegisterInfo()->regsOverlap(*Saved, Reg))
      return true;
  return false;
}

int engine_machine_register_class(machine_function *F, unsigned Reg) {
  const TargetRegisterClass *Class = registersOf(F).getRegClassOrNull(Reg);
  return Class ? static_cast<int>(Class->getID()) : -1;
}

void engine_machine_register_operands(machine_function *F, unsigned Reg, GPtrArray *Operands) {
  for (MachineOperand &Operand : registersOf(F).reg_nodbg_operands(Reg))
    if (!Operand.getParent()->isDebugInstr() && !Operand.getParent()->isInsideBundle())
      g_ptr_array_add(Operands, &Operand);
}

char *engine_machine_print_function(machine_function *F) {
  return printed([&](raw_ostream &Out) { unwrap(F)->print(Out); });
}

machine_block *engine_machine_next_block(machine_function *F, machine_block *B) {
  const auto Next = B ? std::next(unwrap(B)->getIterator()) : unwrap(F)->begin();
  return Next == unwrap(F)->end() ? nullptr : wrap(&*Next);
}

unsigned engine_machine_block_number(machine_block *B) {
  return unwrap(B)->getNumber();
}

machine_block *engine_machine_predecessor(machine_block *B, unsigned Index) {
  return wrap(itemAt(unwrap(B)->predecessors(), Index));
}

machine_block *engine_machine_successor(machine_block *B, unsigned Index) {
  return wrap(itemAt(unwrap(B)->successors(), Index));
}

unsigned engine_machine_live_in(machine_block *B, unsigned Index) {
  const auto &LiveIns = unwrap(B)->getLiveIns();
  return Index < LiveIns.size() ? LiveIns[Index].PhysReg.id() : 0;
}

char *engine_machine_print_block(machine_block *B) {
  return printed([&](raw_ostream &Out) { unwrap(B)->print(Out); });
}

machine_instruction *engine_machine_following(machine_block *B, machine_instruction *I) {
  const auto Next = I ? std::next(positionIn(B, I)) : unwrap(B)->begin();
  return Next == unwrap(B)->end() ? nullptr : wrap(&*Next);
}

machine_instruction *engine_machine_next(machine_block *B, machine_instruction *I) {
  do
    I = engine_machine_following(B, I);
  while (I && unwrap(I)->isDebugInstr());
  return I;
}

machine_instruction *engine_machine_previous(machine_block *B, machine_instruction *I) {
  for (auto At = positionIn(B, I); At != unwrap(B)->begin();)
    if (!(--At)->isDebugInstr())
      return wrap(&*At);
  return nullptr;
}

machine_instruction *engine_machine_next_in_bundle(machine_instruction *I) {
  return unwrap(I)->isBundledWithSucc() ? wrap(unwrap(I)->getNextNode()) : nullptr;
}

machine_block *engine_machine_block_of(machine_instruction *I) {
  return wrap(unwrap(I)->getParent());
}

unsigned engine_machine_opcode(machine_instruction *I) {
  return unwrap(I)->getOpcode();
}

machine_instruction_facts engine_machine_describe_instruction(machine_instruction *Instruction) {
  const MachineInstr &I = *unwrap(Instruction);
  return {I.getNumOperands(),
          I.getNumExplicitOperands(),
          I.isCall(),
          I.isReturn(),
          I.isTerminator(),
          I.isMetaInstruction(),
          I.isLabel(),
          I.isPHI(),
          I.isBundled(),
          I.isInlineAsm(),
          I.getFlag(MachineInstr::FrameSetup),
          I.getFlag(MachineInstr::FrameDestroy),
          I.hasUnmodeledSideEffects() || I.mayLoadOrStore(),
          I.mayStore(),
          I.isCFIInstruction(),
          I.getPreInstrSymbol() != nullptr};
}

unsigned engine_machine_instruction_size(machine_function *F, machine_instruction *I) {
  const SaveAndRestore Exact(neverc::WantsExactSizes, true);
  return unwrap(F)->getSubtarget().getInstrInfo()->getInstSizeInBytes(*unwrap(I));
}

void engine_machine_locate(machine_instruction *I, source_place *Place) {
  const DILocation *Location = unwrap(I)->getDebugLoc();
  if (!Location)
    return;
  Place->file = Location->getFilename().data();
  Place->line = Location->getLine();
  Place->column = Location->getColumn();
}

struct machine_printer {
  ModuleSlotTracker Slots;
  const TargetInstrInfo *Opcodes;
};

machine_printer *engine_machine_printer_new(machine_function *F) {
  return new machine_printer{ModuleSlotTracker(unwrap(F)->getFunction().getParent(),
                                               /*ShouldInitializeAllMetadata=*/false),
                             unwrap(F)->getSubtarget().getInstrInfo()};
}

void engine_machine_printer_free(machine_printer *Printer) {
  delete Printer;
}

char *engine_machine_print_instruction(machine_printer *Printer, machine_instruction *I) {
  return printed([&](raw_ostream &Out) {
    unwrap(I)->print(Out, Printer->Slots, /*IsStandalone=*/true, /*SkipOpers=*/false,
                     /*SkipDebugLoc=*/true, /*AddNewLine=*/false, Printer->Opcodes);
  });
}

machine_operand *engine_machine_operand_at(machine_instruction *I, unsigned Index) {
  return Index < unwrap(I)->getNumOperands() ? wrap(&unwrap(I)->getOperand(Index)) : nullptr;
}

machine_instruction *engine_machine_operand_owner(machine_operand *O) {
  return wrap(unwrap(O)->getParent());
}

static machine_kind kindOf(const MachineOperand &O) {
  switch (O.getType()) {
  case MachineOperand::MO_Register: return MACHINE_REGISTER;
  case MachineOperand::MO_Immediate: return MACHINE_IMMEDIATE;
  case MachineOperand::MO_CImmediate:
    return O.getCImm()->getBitWidth() <= 64 ? MACHINE_IMMEDIATE : MACHINE_OTHER;
  case MachineOperand::MO_GlobalAddress:
  case MachineOperand::MO_ExternalSymbol: return MACHINE_SYMBOL;
  case MachineOperand::MO_MachineBasicBlock: return MACHINE_BLOCK;
  case MachineOperand::MO_FrameIndex: return MACHINE_STACK_SLOT;
  case MachineOperand::MO_ConstantPoolIndex: return MACHINE_CONSTANT_POOL;
  case MachineOperand::MO_JumpTableIndex: return MACHINE_JUMP_TABLE;
  case MachineOperand::MO_RegisterMask: return MACHINE_REGISTER_MASK;
  default: return MACHINE_OTHER;
  }
}

machine_value engine_machine_read(machine_operand *Operand) {
  const MachineOperand &O = *unwrap(Operand);
  machine_value V{};
  V.kind = kindOf(O);
  V.target_flags = O.getTargetFlags();
  switch (V.kind) {
  case MACHINE_REGISTER:
    V.reg = O.getReg();
    V.subregister = O.getSubReg();
    V.is_def = O.isDef();
    V.is_implicit = O.isImplicit();
    V.is_kill = O.isKill();
    V.is_dead = O.isDead();
    V.is_undef = O.isUndef();
    V.is_renamable = O.getReg().isPhysical() && O.isRenamable();
    break;
  case MACHINE_IMMEDIATE: V.number = O.isImm() ? O.getImm() : O.getCImm()->getSExtValue(); break;
  case MACHINE_SYMBOL:
    V.offset = O.getOffset();
    V.global = O.isGlobal() ? wrap(O.getGlobal()) : nullptr;
    V.symbol = O.isGlobal() ? nullptr : O.getSymbolName();
    break;
  case MACHINE_BLOCK: V.block = wrap(O.getMBB()); break;
  case MACHINE_CONSTANT_POOL: V.offset = O.getOffset(); [[fallthrough]];
  case MACHINE_STACK_SLOT:
  case MACHINE_JUMP_TABLE: V.number = O.getIndex(); break;
  case MACHINE_REGISTER_MASK: V.preserved = O.getRegMask(); break;
  case MACHINE_OTHER:
    // The fast selector names library functions this way.
    if (O.isMCSymbol() && !O.getMCSymbol()->isTemporary())
      V.symbol = O.getMCSymbol()->getName().data();
    break;
  }
  return V;
}

char *engine_machine_print_operand(machine_function *F, machine_operand *O) {
  return printed(
      [&](raw_ostream &Out) { unwrap(O)->print(Out, registersOf(F).getTargetRegisterInfo()); });
}
