// Changing machine functions, and what LLVM has worked out about them.
#include "codegen/machine.h"

#include "llvm/CodeGen/LiveIntervals.h"
#include "llvm/CodeGen/LiveRegUnits.h"
#include "llvm/CodeGen/LiveStacks.h"
#include "llvm/CodeGen/MachineDominators.h"
#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/MachineInstrBuilder.h"
#include "llvm/CodeGen/MachineLoopInfo.h"
#include "llvm/CodeGen/MachineTraceMetrics.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/IR/Constants.h"
#include "llvm/MC/MCContext.h"

using namespace llvm;

static MachineOperand operandFor(machine_function *F, const machine_value &V) {
  switch (V.kind) {
  case MACHINE_REGISTER:
    return MachineOperand::CreateReg(V.reg, V.is_def, V.is_implicit, V.is_kill, V.is_dead,
                                     V.is_undef, /*isEarlyClobber=*/false, V.subregister);
  case MACHINE_STACK_SLOT: return MachineOperand::CreateFI(static_cast<int>(V.number));
  case MACHINE_CONSTANT_POOL:
    return MachineOperand::CreateCPI(V.number, static_cast<int>(V.offset), V.target_flags);
  case MACHINE_SYMBOL: {
    if (V.global)
      return MachineOperand::CreateGA(unwrap<GlobalValue>(V.global), V.offset, V.target_flags);
    MachineOperand Symbol =
        MachineOperand::CreateES(unwrap(F)->createExternalSymbolName(V.symbol), V.target_flags);
    Symbol.setOffset(V.offset);
    return Symbol;
  }
  default: return MachineOperand::CreateImm(V.number);
  }
}

machine_operand *engine_machine_make_operand(machine_function *F, const machine_value *Value) {
  void *Room = unwrap(F)->allocateOperandArray(MachineFunction::OperandCapacity::get(1));
  return wrap(new (Room) MachineOperand(operandFor(F, *Value)));
}

void engine_machine_write(machine_operand *Operand, const machine_value *V) {
  MachineOperand &O = *unwrap(Operand);
  if (O.isReg()) {
    O.setReg(V->reg);
    O.setSubReg(V->subregister);
    O.setIsUndef(V->is_undef);
    O.isDef() ? O.setIsDead(V->is_dead) : O.setIsKill(V->is_kill);
    if (O.getReg().isPhysical())
      O.setIsRenamable(V->is_renamable);
  } else if (O.isImm()) {
    O.setImm(V->number);
  } else if (O.isCImm()) {
    O.setCImm(ConstantInt::get(O.getCImm()->getIntegerType(), V->number, /*IsSigned=*/true,
                               /*ImplicitTrunc=*/true));
  } else if (V->global) {
    O.ChangeToGA(unwrap<GlobalValue>(V->global), V->offset, V->target_flags);
  } else {
    O.ChangeToES(V->symbol, V->target_flags);
    O.setOffset(V->offset);
  }
}

static MachineInstrBuilder build(machine_function *F, unsigned Opcode) {
  return BuildMI(*unwrap(F), DebugLoc(), unwrap(F)->getSubtarget().getInstrInfo()->get(Opcode));
}

// It covers the whole slot and is volatile, since the real access is not known.
static MachineMemOperand *slotAccess(MachineFunction &F, const MachineInstr &I, int Slot) {
  auto Flags = MachineMemOperand::MOVolatile;
  Flags |= I.mayLoad() ? MachineMemOperand::MOLoad : MachineMemOperand::MONone;
  Flags |= I.mayStore() ? MachineMemOperand::MOStore : MachineMemOperand::MONone;
  return F.getMachineMemOperand(MachinePointerInfo::getFixedStack(F, Slot), Flags,
                                F.getFrameInfo().getObjectSize(Slot), Align(1));
}

machine_instruction *engine_machine_make_instruction(machine_function *F, unsigned Opcode,
                                                     const machine_value *Operands, size_t Count) {
  const MachineInstrBuilder Builder = build(F, Opcode);
  for (const machine_value &Value : ArrayRef(Operands, Count)) {
    Builder.add(operandFor(F, Value));
    if (Value.kind == MACHINE_STACK_SLOT && Builder->mayLoadOrStore())
      Builder.addMemOperand(slotAccess(*unwrap(F), *Builder, static_cast<int>(Value.number)));
  }
  return wrap(Builder.getInstr());
}

machine_instruction *engine_machine_make_assembly(machine_function *F, const char *Text,
                                                  const unsigned *Clobbers, size_t Count) {
  const MachineInstrBuilder Builder = build(F, TargetOpcode::INLINEASM);
  Builder.addExternalSymbol(unwrap(F)->createExternalSymbolName(Text));
  Builder.addImm(InlineAsm::Extra_HasSideEffects | InlineAsm::Extra_MayLoad |
                 InlineAsm::Extra_MayStore);
  for (const unsigned Reg : ArrayRef(Clobbers, Count))
    Builder.addImm(InlineAsm::Flag(InlineAsm::Kind::Clobber, 1))
        .addReg(Reg, RegState::ImplicitDefine | RegState::EarlyClobber);
  return wrap(Builder.getInstr());
}

void engine_machine_add_implicit_definition(machine_function *F, machine_instruction *I,
                                            unsigned Reg) {
  MachineInstrBuilder(*unwrap(F), unwrap(I)).addReg(Reg, RegState::ImplicitDefine);
}

void engine_machine_adopt_location(machine_instruction *I, machine_block *B,
                                   machine_instruction *Before) {
  unwrap(I)->setDebugLoc(unwrap(B)->findDebugLoc(positionIn(B, Before)));
}

void engine_machine_attach(machine_instruction *I, machine_block *B, machine_instruction *Before) {
  unwrap(B)->insert(positionIn(B, Before), unwrap(I));
}

void engine_machine_detach(machine_instruction *I) {
  unwrap(I)->removeFromParent();
}

void engine_machine_delete(machine_pass *P, machine_function *F, machine_instruction *I) {
  if (auto *Indexes = unwrap(P)->getAnalysisIfAvailable<SlotIndexesWrapperPass>())
    Indexes->getSI().removeMachineInstrFromMaps(*unwrap(I));
  unwrap(F)->deleteMachineInstr(unwrap(I));
}

void engine_machine_set_live_in(machine_block *B, unsigned Reg, bool IsLive) {
  IsLive ? unwrap(B)->addLiveIn(Reg) : unwrap(B)->removeLiveIn(Reg);
}

void engine_machine_rename_arguments(machine_function *F, unsigned (*Rename)(void *, unsigned),
                                     void *Data) {
  // LLVM has no other way to change this list.
  for (const auto &LiveIn : registersOf(F).liveins())
    const_cast<MCRegister &>(LiveIn.first) = Rename(Data, LiveIn.first);
  std::vector<MachineBasicBlock::RegisterMaskPair> LiveIns;
  unwrap(F)->front().clearLiveIns(LiveIns);
  for (const auto &LiveIn : LiveIns)
    unwrap(F)->front().addLiveIn(Rename(Data, LiveIn.PhysReg));
}

void engine_machine_forget_call_site(machine_function *F, machine_instruction *Call) {
  if (unwrap(Call)->shouldUpdateAdditionalCallInfo())
    unwrap(F)->eraseAdditionalCallInfo(unwrap(Call));
}

static void forgetAddresses(MachineInstr &I, function_ref<bool(MachineMemOperand *)> Keeps) {
  // This pseudo-instruction finds its variable through its memory operand.
  if (I.memoperands_empty() || I.getOpcode() == TargetOpcode::LOAD_STACK_GUARD)
    return;
  constexpr auto Promises = MachineMemOperand::MOInvariant | MachineMemOperand::MODereferenceable;
  SmallVector<MachineMemOperand *, 2> Accesses;
  for (MachineMemOperand *Old : I.memoperands())
    Accesses.push_back(Keeps(Old) ? Old
                                  : I.getMF()->getMachineMemOperand(
                                        MachinePointerInfo(Old->getAddrSpace()),
                                        Old->getFlags() & ~Promises, Old->getMemoryType(),
                                        Old->isAtomic() ? Old->getAlign() : Align(1), AAMDNodes(),
                                        /*Ranges=*/nullptr, Old->getSyncScopeID(),
                                        Old->getSuccessOrdering(), Old->getFailureOrdering()));
  I.setMemRefs(*I.getMF(), Accesses);
}

void engine_machine_forget_address(machine_instruction *I) {
  forgetAddresses(*unwrap(I), [](auto *) { return false; });
}

static bool isSpillOrConstant(const MachineFrameInfo &Frame, const MachineMemOperand &Access) {
  const PseudoSourceValue *Source = Access.getPseudoValue();
  if (const auto *Slot = dyn_cast_if_present<FixedStackPseudoSourceValue>(Source))
    return Frame.isSpillSlotObjectIndex(Slot->getFrameIndex());
  return Source && Source->isConstant(&Frame);
}

void engine_machine_drop_assumptions(machine_function *F) {
  MachineFrameInfo &Frame = unwrap(F)->getFrameInfo();
  // Arguments on the stack are read again, not spilled, while they count as immutable.
  for (int Argument = Frame.getObjectIndexBegin(); Argument < 0; ++Argument)
    Frame.setIsImmutableObjectIndex(Argument, false);
  for (MachineBasicBlock &Block : *unwrap(F))
    for (MachineInstr &I : Block.instrs()) {
      I.clearFlags(MachineInstr::NoUWrap | MachineInstr::NoSWrap | MachineInstr::NoUSWrap |
                   MachineInstr::IsExact | MachineInstr::Disjoint | MachineInstr::NonNeg |
                   MachineInstr::SameSign | MachineInstr::InBounds);
      forgetAddresses(I, [&](auto *Access) { return isSpillOrConstant(Frame, *Access); });
    }
}

void engine_machine_reserve_stack(machine_function *F, bool ForCall) {
  unwrap(F)->getFunction().addFnAttr(Attribute::NoRedZone);
  if (ForCall)
    unwrap(F)->getFrameInfo().setAdjustsStack(true);
}

void engine_machine_label_range(machine_instruction *First, machine_instruction *Last,
                                const char *Begin, const char *End) {
  MachineFunction &F = *unwrap(First)->getMF();
  unwrap(First)->setPreInstrSymbol(F, F.getContext().createNamedTempSymbol(Begin));
  unwrap(Last)->setPostInstrSymbol(F, F.getContext().createNamedTempSymbol(End));
}

static const TargetRegisterClass *classOf(machine_function *F, unsigned Class) {
  return registersOf(F).getTargetRegisterInfo()->getRegClass(Class);
}

unsigned engine_machine_create_register(machine_function *F, unsigned Class) {
  return classOf(F, Class)->isAllocatable()
             ? registersOf(F).createVirtualRegister(classOf(F, Class)).id()
             : 0;
}

unsigned engine_machine_clone_register(machine_function *F, unsigned Reg) {
  return registersOf(F).cloneVirtualRegister(Reg);
}

int engine_machine_common_class(machine_function *F, unsigned Left, unsigned Right) {
  const TargetRegisterClass *Common = registersOf(F).getTargetRegisterInfo()->getCommonSubClass(
      classOf(F, Left), classOf(F, Right));
  return Common ? static_cast<int>(Common->getID()) : -1;
}

void engine_machine_set_register_class(machine_function *F, unsigned Reg, unsigned Class) {
  registersOf(F).setRegClass(Reg, classOf(F, Class));
}

int engine_machine_create_stack_object(machine_function *F, uint64_t Size, uint64_t Alignment) {
  return unwrap(F)->getFrameInfo().CreateStackObject(Size, Align(Alignment), /*isSpillSlot=*/false);
}

void engine_machine_remove_stack_object(machine_function *F, int Index) {
  unwrap(F)->getFrameInfo().RemoveStackObject(Index);
}

char *engine_machine_verify(machine_pass *P, machine_function *F) {
  std::string Report;
  raw_string_ostream Out(Report);
  const bool Valid = unwrap(F)->verify(unwrap(P), nullptr, &Out, /*AbortOnError=*/false);
  return Valid ? nullptr : g_strdup(Report.c_str());
}

// Spill slots are shared where their intervals allow, so one that new code touches is kept whole.
static void keepSpillSlots(const MachineInstr &I, SlotIndexes &Indexes, LiveStacks &Spills) {
  for (const MachineOperand &O : I.operands()) {
    if (!O.isFI() || O.getIndex() < 0 || !Spills.hasInterval(O.getIndex()))
      continue;
    LiveInterval &Slot = Spills.getInterval(O.getIndex());
    Slot.clear();
    Slot.addSegment({Indexes.getZeroIndex(), Indexes.getLastIndex(),
                     Slot.getNextValue(Indexes.getZeroIndex(), Spills.getVNInfoAllocator())});
  }
}

// The intervals of spill slots refer to the existing indexes, so those must stay.
static void indexNewInstructions(const Pass &P, MachineFunction &F, SlotIndexes &Indexes) {
  auto *Spills = P.getAnalysisIfAvailable<LiveStacksWrapperLegacy>();
  unsigned Added = 0;
  for (MachineBasicBlock &Block : F)
    for (MachineInstr &I : Block) {
      if (I.isDebugOrPseudoInstr() || Indexes.hasIndex(I))
        continue;
      Indexes.insertMachineInstrInMaps(I);
      // Making room for a long run of new instructions would otherwise take quadratic time.
      if (++Added % 1024 == 0)
        Indexes.packIndexes();
      if (Spills)
        keepSpillSlots(I, Indexes, Spills->getLS());
    }
}

void engine_machine_refresh_analyses(machine_pass *P, machine_function *F) {
  if (auto *Indexes = unwrap(P)->getAnalysisIfAvailable<SlotIndexesWrapperPass>())
    indexNewInstructions(*unwrap(P), *unwrap(F), Indexes->getSI());
  if (auto *Intervals = unwrap(P)->getAnalysisIfAvailable<LiveIntervalsWrapperPass>())
    Intervals->getLIS().reanalyze(*unwrap(F));
  if (auto *Traces = unwrap(P)->getAnalysisIfAvailable<MachineTraceMetricsWrapperPass>())
    for (const MachineBasicBlock &Block : *unwrap(F))
      Traces->getMTM().invalidate(&Block);
}

static target_units unitsOf(const LiveRegUnits &Live) {
  target_units Units{};
  llvm::copy(Live.getBitVector().getData(), Units.words);
  return Units;
}

target_units engine_machine_live_out(machine_block *B) {
  LiveRegUnits Live(*unwrap(B)->getParent()->getSubtarget().getRegisterInfo());
  Live.addLiveOuts(*unwrap(B));
  return unitsOf(Live);
}

void engine_machine_step_backward(machine_instruction *I, target_units *Units) {
  LiveRegUnits Live(*unwrap(I)->getMF()->getSubtarget().getRegisterInfo());
  BitVector After = Live.getBitVector();
  std::array<uint32_t, sizeof(target_units) / sizeof(uint32_t)> Mask;
  std::memcpy(Mask.data(), Units, sizeof(target_units));
  After.setBitsInMask(Mask.data(), Mask.size());
  Live.addUnits(After);
  Live.stepBackward(*unwrap(I));
  *Units = unitsOf(Live);
}

struct machine_flow {
  explicit machine_flow(MachineFunction &F) : Dominators(F), Loops(Dominators) {}
  MachineDominatorTree Dominators;
  MachineLoopInfo Loops;
};

namespace llvm {
DEFINE_SIMPLE_CONVERSION_FUNCTIONS(MachineLoop, machine_loop *)
} // namespace llvm

machine_flow *engine_machine_flow_new(machine_function *F) {
  return new machine_flow(*unwrap(F));
}

void engine_machine_flow_free(machine_flow *Flow) {
  delete Flow;
}

machine_block *engine_machine_immediate_dominator(machine_flow *Flow, machine_block *B) {
  const MachineDomTreeNode *Node = Flow->Dominators.getNode(unwrap(B));
  return Node && Node->getIDom() ? wrap(Node->getIDom()->getBlock()) : nullptr;
}

bool engine_machine_dominates(machine_flow *Flow, machine_block *B, machine_block *Other) {
  return Flow->Dominators.dominates(unwrap(B), unwrap(Other));
}

machine_loop *engine_machine_loop_of(machine_flow *Flow, machine_block *B) {
  return wrap(Flow->Loops.getLoopFor(unwrap(B)));
}

machine_loop *engine_machine_loop_parent(machine_loop *Loop) {
  return wrap(unwrap(Loop)->getParentLoop());
}

machine_block *engine_machine_loop_block(machine_loop *Loop, unsigned Index) {
  return wrap(itemAt(unwrap(Loop)->getBlocks(), Index));
}
