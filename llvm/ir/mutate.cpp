// Reversible changes to IR.

#include "driver/private_field.h"
#include "engine/ir_edits.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ValueSymbolTable.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

// An exact rollback has to restore a few private fields, for which LLVM has no setter. The rollback
// tests pin what they mean.
namespace {

PRIVATE_FIELD(nextUse, Use, Use *, Next);
PRIVATE_FIELD(linkToUse, Use, Use **, Prev);
PRIVATE_FIELD(phiCapacity, PHINode, unsigned, ReservedSpace);
PRIVATE_FIELD(switchCapacity, SwitchInst, unsigned, ReservedSpace);
PRIVATE_FIELD(blockNumber, BasicBlock, unsigned, Number);
PRIVATE_FIELD(lastSuffix, ValueSymbolTable, uint32_t, LastUnique);
using RecordOperands = std::array<Metadata *, 3>;
PRIVATE_FIELD(recordOperands, DebugValueUser, RecordOperands, DebugValues);

DbgVariableRecord *asVariableRecord(LLVMDbgRecordRef Record) {
  return cast<DbgVariableRecord>(unwrap(Record));
}

// The base class is protected, which only this form of cast ignores.
DebugValueUser &asDebugUser(LLVMDbgRecordRef Record) {
  return *(DebugValueUser *)asVariableRecord(Record);
}

// The head bit keeps LLVM from handing the debug records there to what is inserted.
BasicBlock::iterator position(BasicBlock *Block, LLVMValueRef Next) {
  auto Position = Next ? unwrap<Instruction>(Next)->getIterator() : Block->end();
  Position.setHeadBit(true);
  return Position;
}

void dropTrailingRecords(BasicBlock &Block) {
  if (DbgMarker *Trailing = Block.getTrailingDbgRecords()) {
    Trailing->eraseFromParent();
    Block.deleteTrailingDbgRecords();
  }
}

} // namespace

LLVMValueRef engine_ir_create(ir_opcode Opcode, LLVMTypeRef Given, LLVMValueRef *Operands,
                              size_t Count, unsigned Detail) {
  ArrayRef<Value *> Ops(unwrap(Operands), Count);
  Type *T = unwrap(Given);
  const Align One;
  const auto Strongest = AtomicOrdering::SequentiallyConsistent;
  if (Instruction::isBinaryOp(Opcode))
    return wrap(BinaryOperator::Create(Instruction::BinaryOps(Opcode), Ops[0], Ops[1]));
  if (Instruction::isCast(Opcode))
    return wrap(CastInst::Create(Instruction::CastOps(Opcode), Ops[0], T));
  switch (Opcode) {
  case IR_FNeg: return wrap(UnaryOperator::CreateFNeg(Ops[0]));
  case IR_ICmp: return wrap(new ICmpInst(CmpInst::Predicate(Detail), Ops[0], Ops[1]));
  case IR_FCmp: return wrap(new FCmpInst(CmpInst::Predicate(Detail), Ops[0], Ops[1]));
  case IR_Select: return wrap(SelectInst::Create(Ops[0], Ops[1], Ops[2]));
  case IR_ExtractElement: return wrap(ExtractElementInst::Create(Ops[0], Ops[1]));
  case IR_InsertElement: return wrap(InsertElementInst::Create(Ops[0], Ops[1], Ops[2]));
  case IR_ShuffleVector: return wrap(new ShuffleVectorInst(Ops[0], Ops[1], Ops[2]));
  case IR_ExtractValue: return wrap(ExtractValueInst::Create(Ops[0], Detail));
  case IR_InsertValue: return wrap(InsertValueInst::Create(Ops[0], Ops[1], Detail));
  case IR_GetElementPtr: return wrap(GetElementPtrInst::Create(T, Ops[0], Ops.drop_front()));
  case IR_Alloca: return wrap(new AllocaInst(T, 0, Ops[0], One));
  case IR_Load: return wrap(new LoadInst(T, Ops[0], "", false, One));
  case IR_Store: return wrap(new StoreInst(Ops[0], Ops[1], false, One));
  case IR_AtomicRMW:
    return wrap(new AtomicRMWInst(AtomicRMWInst::BinOp(Detail), Ops[0], Ops[1], One, Strongest,
                                  SyncScope::System));
  case IR_AtomicCmpXchg:
    return wrap(new AtomicCmpXchgInst(Ops[0], Ops[1], Ops[2], One, Strongest, Strongest,
                                      SyncScope::System));
  default: llvm_unreachable("LLVM-C builds the others without folding");
  }
}

LLVMValueRef engine_ir_splat(LLVMTypeRef Vector, LLVMValueRef Lane) {
  return wrap(ConstantVector::getSplat(unwrap<VectorType>(Vector)->getElementCount(),
                                       unwrap<Constant>(Lane)));
}

LLVMValueRef engine_ir_clone_function(LLVMValueRef F) {
  ValueToValueMapTy Copies;
  // Fresh numbers for the source atoms would come from a counter that a rollback cannot reset.
  for (const Instruction &I : instructions(unwrap<Function>(F)))
    if (const DILocation *Place = I.getDebugLoc(); Place && Place->getAtomGroup())
      Copies.AtomMap[{Place->getInlinedAt(), Place->getAtomGroup()}] = Place->getAtomGroup();
  return wrap(CloneFunction(unwrap<Function>(F), Copies));
}

LLVMValueRef engine_ir_substitute(LLVMValueRef C, LLVMValueRef From, LLVMValueRef To) {
  ValueToValueMapTy Substitutes;
  Substitutes[unwrap(From)] = unwrap(To);
  return wrap(MapValue(unwrap(C), Substitutes));
}

void engine_ir_destroy(LLVMValueRef V) {
  if (auto *I = dyn_cast<Instruction>(unwrap(V))) {
    if (I->DebugMarker)
      I->DebugMarker->eraseFromParent();
    I->deleteValue();
  } else if (auto *Block = dyn_cast<BasicBlock>(unwrap(V))) {
    dropTrailingRecords(*Block);
    delete Block;
  } else if (auto *F = dyn_cast<Function>(unwrap(V))) {
    for_each(*F, dropTrailingRecords);
    delete F;
  } else {
    delete unwrap<GlobalVariable>(V);
  }
}

void engine_ir_destroy_if_unused(LLVMValueRef C) {
  if (unwrap(C)->use_empty() && !unwrap(C)->isUsedByMetadata())
    unwrap<Constant>(C)->destroyConstant();
}

ir_use_place engine_ir_use_place(LLVMValueRef Holder, unsigned Index) {
  Use &U = unwrap<User>(Holder)->getOperandUse(Index);
  if (!linkToUse(U) || &*U->materialized_use_begin() == &U)
    return {wrap(U.get()), nullptr, 0};
  // The link to a use that is not the first is a field of the one before it.
  ptrdiff_t Offset = reinterpret_cast<char *>(&nextUse(U)) - reinterpret_cast<char *>(&U);
  auto *Previous = reinterpret_cast<Use *>(reinterpret_cast<char *>(linkToUse(U)) - Offset);
  return {wrap(U.get()), wrap(Previous->getUser()), Previous->getOperandNo()};
}

void engine_ir_restore_use(LLVMValueRef Holder, unsigned Index, ir_use_place Place) {
  Use &U = unwrap<User>(Holder)->getOperandUse(Index);
  U.set(unwrap(Place.value));
  if (!Place.previous_user)
    return;
  auto Link = [](Use **From, Use *To) {
    *From = To;
    if (To)
      linkToUse(*To) = From;
  };
  Use &Previous = unwrap<User>(Place.previous_user)->getOperandUse(Place.previous_index);
  Link(linkToUse(U), nextUse(U));
  Link(&nextUse(U), nextUse(Previous));
  Link(&nextUse(Previous), &U);
}

bool engine_ir_is_full(LLVMValueRef Holder) {
  if (auto *Phi = dyn_cast<PHINode>(unwrap(Holder)))
    return Phi->getNumOperands() == phiCapacity(*Phi);
  auto *Switch = dyn_cast<SwitchInst>(unwrap(Holder));
  return Switch && Switch->getNumOperands() == switchCapacity(*Switch);
}

void engine_ir_push_operand(LLVMValueRef Holder) {
  auto *U = unwrap<User>(Holder);
  if (auto *Phi = dyn_cast<PHINode>(U))
    Phi->addIncoming(PoisonValue::get(Phi->getType()), Phi->getParent());
  else if (auto *Switch = dyn_cast<SwitchInst>(U))
    Switch->addCase(ConstantInt::getFalse(U->getContext()), Switch->getParent());
  else if (auto *Variable = dyn_cast<GlobalVariable>(U))
    Variable->setInitializer(PoisonValue::get(Variable->getValueType()));
  U->getOperandUse(U->getNumOperands() - 1).set(nullptr);
}

void engine_ir_pop_operand(LLVMValueRef Holder) {
  auto *U = unwrap<User>(Holder);
  if (auto *Variable = dyn_cast<GlobalVariable>(U))
    Variable->setInitializer(nullptr);
  else
    U->setNumHungOffUseOperands(U->getNumOperands() - 1);
}

LLVMValueRef engine_ir_key(LLVMValueRef Holder, unsigned Index) {
  if (auto *Phi = dyn_cast<PHINode>(unwrap(Holder)))
    return wrap(static_cast<Value *>(Phi->getIncomingBlock(Index)));
  return wrap((unwrap<SwitchInst>(Holder)->case_begin() + (Index - 2))->getCaseValue());
}

void engine_ir_set_key(LLVMValueRef Holder, unsigned Index, LLVMValueRef Key) {
  if (auto *Phi = dyn_cast<PHINode>(unwrap(Holder)))
    Phi->setIncomingBlock(Index, unwrap<BasicBlock>(Key));
  else
    (unwrap<SwitchInst>(Holder)->case_begin() + (Index - 2))->setValue(unwrap<ConstantInt>(Key));
}

ir_list_place engine_ir_detach(LLVMValueRef V) {
  auto Detach = [](auto *Node, unsigned Number = 0) {
    ir_list_place Place{Node->getParent(), nullptr, Number};
    Place.next = wrap(static_cast<Value *>(Node->getNextNode()));
    Node->removeFromParent();
    return Place;
  };
  if (auto *I = dyn_cast<Instruction>(unwrap(V))) {
    DbgMarker *Records = std::exchange(I->DebugMarker, nullptr);
    ir_list_place Place = Detach(I);
    I->DebugMarker = Records;
    return Place;
  }
  if (auto *Block = dyn_cast<BasicBlock>(unwrap(V)))
    return Detach(Block, Block->getNumber() + 1);
  if (auto *F = dyn_cast<Function>(unwrap(V))) {
    auto Next = std::next(F->getIterator());
    ir_list_place Place{F->getParent(), Next == F->getParent()->end() ? nullptr : wrap(&*Next), 0};
    F->removeFromParent();
    return Place;
  }
  ir_list_place Place{LLVMGetGlobalParent(V), LLVMGetNextGlobal(V), 0};
  unwrap<GlobalVariable>(V)->removeFromParent();
  return Place;
}

void engine_ir_attach(LLVMValueRef V, ir_list_place Place) {
  Value *Next = unwrap(Place.next);
  if (auto *I = dyn_cast<Instruction>(unwrap(V))) {
    // A terminator would take the records at the end of the block.
    auto *Block = static_cast<BasicBlock *>(Place.parent);
    DbgMarker *Trailing = I->isTerminator() ? Block->getTrailingDbgRecords() : nullptr;
    if (Trailing)
      Block->deleteTrailingDbgRecords();
    I->insertBefore(*Block, position(Block, Place.next));
    if (Trailing)
      Block->setTrailingDbgRecords(Trailing);
  } else if (auto *Block = dyn_cast<BasicBlock>(unwrap(V))) {
    Block->insertInto(static_cast<Function *>(Place.parent), cast_or_null<BasicBlock>(Next));
    if (Place.number)
      blockNumber(*Block) = Place.number - 1;
  } else if (auto *M = static_cast<Module *>(Place.parent); isa<Function>(unwrap(V))) {
    M->getFunctionList().insert(Next ? cast<Function>(Next)->getIterator() : M->end(),
                                unwrap<Function>(V));
  } else {
    M->insertGlobalVariable(Next ? cast<GlobalVariable>(Next)->getIterator() : M->global_end(),
                            unwrap<GlobalVariable>(V));
  }
}

void engine_ir_move_tail(LLVMValueRef First, LLVMBasicBlockRef To) {
  BasicBlock *From = unwrap<Instruction>(First)->getParent();
  unwrap(To)->splice(unwrap(To)->end(), From, position(From, First), From->end());
}

size_t engine_ir_move_records(ir_record_place From, ir_record_place To, size_t Limit) {
  BasicBlock *Block = unwrap(From.block);
  DbgMarker *Source = Block->getMarker(position(Block, From.instruction));
  if (!Source || Source->empty())
    return 0;
  auto Begin = Source->StoredDbgRecords.begin(), End = Begin;
  size_t Count = 0;
  for (; Count < Limit && End != Source->StoredDbgRecords.end(); Count++)
    ++End;
  unwrap(To.block)
      ->createMarker(position(unwrap(To.block), To.instruction))
      ->absorbDebugValues(make_range(Begin, End), *Source, true);
  if (!From.instruction && Source->empty())
    dropTrailingRecords(*Block);
  return Count;
}

void engine_ir_block_records(LLVMBasicBlockRef Block, GPtrArray *Records) {
  auto Add = [&](DbgMarker *Marker) {
    if (Marker)
      for (DbgRecord &Each : filterDbgVars(Marker->getDbgRecordRange()))
        g_ptr_array_add(Records, wrap(&Each));
  };
  for (Instruction &I : *unwrap(Block))
    Add(I.DebugMarker);
  Add(unwrap(Block)->getTrailingDbgRecords());
}

void engine_ir_value_records(LLVMValueRef V, GPtrArray *Records) {
  SmallVector<DbgVariableRecord *> Users;
  findDbgUsers(unwrap(V), Users);
  for (DbgRecord *Each : Users)
    g_ptr_array_add(Records, wrap(Each));
}

ir_record_operands engine_ir_record_operands(LLVMDbgRecordRef Record) {
  return bit_cast<ir_record_operands>(recordOperands(asDebugUser(Record)));
}

void engine_ir_set_record_operands(LLVMDbgRecordRef Record, ir_record_operands Operands) {
  for (size_t Index = 0; Index < std::size(Operands.items); Index++)
    if (recordOperands(asDebugUser(Record))[Index] != unwrap(Operands.items[Index]))
      asDebugUser(Record).resetDebugValue(Index, unwrap(Operands.items[Index]));
}

void engine_ir_replace_in_record(LLVMDbgRecordRef Record, LLVMValueRef From, LLVMValueRef To) {
  asVariableRecord(Record)->replaceVariableLocationOp(unwrap(From), unwrap(To), true);
}

uint32_t *engine_ir_name_counter(LLVMModuleRef M, LLVMValueRef F) {
  ValueSymbolTable *Names =
      F ? unwrap<Function>(F)->getValueSymbolTable() : &unwrap(M)->getValueSymbolTable();
  return Names ? &lastSuffix(*Names) : nullptr;
}

uintptr_t engine_ir_attributes(LLVMValueRef Holder) {
  auto *F = dyn_cast<Function>(unwrap(Holder));
  return bit_cast<uintptr_t>(F ? F->getAttributes() : unwrap<CallBase>(Holder)->getAttributes());
}

void engine_ir_set_attributes(LLVMValueRef Holder, uintptr_t Attributes) {
  auto *F = dyn_cast<Function>(unwrap(Holder));
  auto List = __builtin_bit_cast(AttributeList, Attributes);
  F ? F->setAttributes(List) : unwrap<CallBase>(Holder)->setAttributes(List);
}

void engine_ir_set_metadata(LLVMValueRef Holder, unsigned Kind, LLVMMetadataRef Given) {
  auto *I = dyn_cast<Instruction>(unwrap(Holder));
  auto *Node = cast_or_null<MDNode>(unwrap(Given));
  I ? I->setMetadata(Kind, Node) : unwrap<GlobalObject>(Holder)->setMetadata(Kind, Node);
}

void engine_ir_clear_flags(LLVMValueRef I) {
  unwrap(I)->clearSubclassOptionalData();
}

bool engine_ir_is_dso_local(LLVMValueRef Global) {
  return unwrap<GlobalValue>(Global)->isDSOLocal();
}

void engine_ir_set_dso_local(LLVMValueRef Global, bool Local) {
  unwrap<GlobalValue>(Global)->setDSOLocal(Local);
}
