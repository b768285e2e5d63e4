// Instructions that allocate, address and access memory.

#include "domains/ir/operands.h"

#include <llvm-c/Target.h>

static LLVMTargetDataRef data_layout(void) {
  return LLVMGetModuleDataLayout(ir_journal_get()->subject->module);
}

static LLVMValueRef aligned_for(LLVMTypeRef type, LLVMValueRef instruction) {
  LLVMSetAlignment(instruction, LLVMABIAlignmentOfType(data_layout(), type));
  return instruction;
}

static LLVMValueRef create_alloca(LLVMTypeRef type, LLVMValueRef count) {
  return aligned_for(type, engine_ir_create(IR_Alloca, type, &count, 1, 0));
}

LLVMValueRef ir_new_alloca(LLVMValueRef function, LLVMTypeRef type) {
  ir_position entry = ir_position_for_phi(LLVMGetEntryBasicBlock(function));
  LLVMTypeRef count_type = LLVMInt32TypeInContext(LLVMGetTypeContext(type));
  return ir_insert(&entry, create_alloca(type, LLVMConstInt(count_type, 1, false)));
}

LLVMValueRef ir_new_load(LLVMTypeRef type, LLVMValueRef address) {
  return aligned_for(type, engine_ir_create(IR_Load, type, &address, 1, 0));
}

LLVMValueRef ir_new_store(LLVMValueRef value, LLVMValueRef address) {
  return aligned_for(LLVMTypeOf(value),
                     engine_ir_create(IR_Store, NULL, (LLVMValueRef[]){value, address}, 2, 0));
}

NevercStatus ir_builder_alloca(ir_builder_ref builder, ir_type_ref type, ir_operand_ref count,
                               ir_operand_ref *result) {
  LLVMValueRef function;
  TRY(count ? ir_check_insertion(builder, &function) : ir_check_position(builder, &function));
  TRY(ir_check_memory_type(builder, type));
  if (count)
    TRY(ir_take_index(builder, function, "count", &count));
  unsigned fixed_count;
  if (LLVMIsAConstantInt(count))
    TRY(ir_constant_index("count", count, 0x1p31 / MAX(ir_rough_size(type), 1), &fixed_count));
  *result = count ? ir_emit(builder, create_alloca(type, count)) : ir_new_alloca(function, type);
  return OK;
}

static const char *ordering_name(unsigned ordering) {
  enum { CONSUME = 3 };
  return ordering == CONSUME ? NULL : engine_ir_ordering_name(ordering);
}

// `refused` has a bit for each LLVMAtomicOrdering that the instruction cannot have.
static NevercStatus parse_ordering(const char *name, unsigned refused, unsigned *ordering) {
  TRY(ir_find_name("ordering", name ? name : "seq_cst", ordering_name, LLVMAtomicOrderingUnordered,
                   LLVMAtomicOrderingSequentiallyConsistent + 1, ordering));
  if (refused >> *ordering & 1)
    return bad_argument("ordering", "one that this instruction can have", "'%s'", name);
  return OK;
}

// Atomic accesses are of whole, naturally aligned machine words.
static NevercStatus check_atomic_type(const char *argument, LLVMTypeRef type) {
  bool is_scalar = !ir_is_vector(type) &&
                   (ir_holds_integers(type) || ir_holds_floats(type) || ir_holds_pointers(type));
  uint64_t bits = is_scalar ? LLVMSizeOfTypeInBits(data_layout(), type) : 0;
  if (bits < 8 || bits > 128 || bits & (bits - 1))
    return bad_argument(argument, "a number or pointer of 1, 2, 4, 8 or 16 bytes", "%s",
                        ir_type_text(type));
  return OK;
}

static LLVMValueRef emit_atomic(const ir_builder *builder, LLVMValueRef instruction,
                                LLVMTypeRef type, unsigned ordering) {
  LLVMSetAlignment(instruction, LLVMStoreSizeOfType(data_layout(), type));
  if (LLVMIsAAtomicCmpXchgInst(instruction))
    LLVMSetCmpXchgSuccessOrdering(instruction, ordering);
  else
    LLVMSetOrdering(instruction, ordering);
  return ir_emit(builder, instruction);
}

// `value` is null for a load.
static NevercStatus build_access(const ir_builder *builder, LLVMTypeRef type, LLVMValueRef value,
                                 LLVMValueRef address, NevercIRFlags flags, const char *ordering,
                                 LLVMValueRef *result) {
  const char *argument = value ? "value" : "type";
  TRY(ir_check_value_type(builder, argument, type));
  unsigned order = LLVMAtomicOrderingNotAtomic;
  if (ordering) {
    unsigned opposite = value ? LLVMAtomicOrderingAcquire : LLVMAtomicOrderingRelease;
    TRY(parse_ordering(ordering, 1 << opposite | 1 << LLVMAtomicOrderingAcquireRelease, &order));
    TRY(check_atomic_type(argument, type));
  }
  LLVMValueRef access = value ? ir_new_store(value, address) : ir_new_load(type, address);
  TRY(ir_give_flags(access, flags));
  *result = ordering ? emit_atomic(builder, access, type, order) : ir_emit(builder, access);
  return OK;
}

static NevercStatus take_address(ir_builder *builder, LLVMValueRef address,
                                 LLVMValueRef *function) {
  TRY(ir_check_insertion(builder, function));
  return ir_take_pointer(builder, *function, "address", address);
}

NevercStatus ir_builder_load(ir_builder_ref builder, ir_type_ref type, ir_operand_ref address,
                             NevercIRFlags flags, const char *ordering, ir_operand_ref *result) {
  LLVMValueRef function;
  TRY(take_address(builder, address, &function));
  return build_access(builder, type, NULL, address, flags, ordering, result);
}

// What a variable, an alloca or a getelementptr says that it points to, or null.
static LLVMTypeRef pointee_type(LLVMValueRef address) {
  if (LLVMIsAGlobalVariable(address) || LLVMIsAAllocaInst(address))
    return ir_value_type(address);
  if (!LLVMIsAGetElementPtrInst(address))
    return NULL;
  LLVMTypeRef type = ir_value_type(address);
  for (unsigned i = 2; i < ir_operand_count(address); i++) {
    bool is_field = ir_is_kind(type, LLVMStructTypeKind);
    type =
        ir_element_type(type, is_field ? LLVMConstIntGetZExtValue(LLVMGetOperand(address, i)) : 0);
  }
  return type;
}

static NevercStatus take_stored(const ir_builder *builder, LLVMValueRef function,
                                LLVMValueRef address, ir_operand_ref *value) {
  return ir_take(builder, function, "value", value,
                 ir_is_literal(*value) ? pointee_type(address) : NULL);
}

NevercStatus ir_builder_store(ir_builder_ref builder, ir_operand_ref value, ir_operand_ref address,
                              NevercIRFlags flags, const char *ordering, ir_operand_ref *result) {
  LLVMValueRef function;
  TRY(take_address(builder, address, &function));
  TRY(take_stored(builder, function, address, &value));
  return build_access(builder, LLVMTypeOf(value), value, address, flags, ordering, result);
}

// Checks an index into `*type`, and steps into that.
static NevercStatus take_inner_index(const ir_builder *builder, LLVMValueRef function,
                                     LLVMTypeRef *type, ir_operand_ref *index) {
  unsigned field = 0;
  TRY(ir_take_index(builder, function, "indices", index));
  if (ir_is_kind(*type, LLVMStructTypeKind)) {
    TRY(ir_constant_index("indices", *index, ir_element_count(*type), &field));
    *index = LLVMConstInt(LLVMInt32TypeInContext(builder->context), field, false);
  } else if (!ir_is_kind(*type, LLVMArrayTypeKind)) {
    return bad_argument("indices", "no more than the type has levels", "one into %s",
                        ir_type_text(*type));
  }
  *type = ir_element_type(*type, field);
  return OK;
}

NevercStatus ir_builder_gep(ir_builder_ref builder, ir_type_ref type, ir_operand_ref address,
                            ir_operand_list indices, ir_operand_ref *result) {
  LLVMValueRef function;
  TRY(take_address(builder, address, &function));
  TRY(ir_check_memory_type(builder, type));
  ir_value_list operands = {};
  list_add(&operands, address);
  LLVMTypeRef inner = type;
  for (size_t i = 0; i < indices.count; i++) {
    TRY(i ? take_inner_index(builder, function, &inner, &indices.items[i])
          : ir_take_index(builder, function, "indices", &indices.items[i]));
    list_add(&operands, indices.items[i]);
  }
  *result =
      ir_emit(builder, engine_ir_create(IR_GetElementPtr, type, operands.items, operands.count, 0));
  return OK;
}

NevercStatus ir_builder_atomic_rmw(ir_builder_ref builder, const char *operation,
                                   ir_operand_ref address, ir_operand_ref value,
                                   const char *ordering, ir_operand_ref *result) {
  LLVMValueRef function;
  unsigned number, order;
  TRY(ir_find_name("operation", operation, engine_ir_operation_name, 0, engine_ir_operation_count(),
                   &number));
  TRY(parse_ordering(ordering, 1 << LLVMAtomicOrderingUnordered, &order));
  TRY(take_address(builder, address, &function));
  TRY(take_stored(builder, function, address, &value));
  LLVMTypeRef type = LLVMTypeOf(value);
  TRY(check_atomic_type("value", type));
  bool of_floats = operation[0] == 'f';
  if (!g_str_equal(operation, "xchg") && !(of_floats ? ir_holds_floats : ir_holds_integers)(type))
    return ir_wrong_type("value", of_floats ? "a floating-point number" : "an integer", value);
  LLVMValueRef operands[] = {address, value};
  *result =
      emit_atomic(builder, engine_ir_create(IR_AtomicRMW, NULL, operands, 2, number), type, order);
  return OK;
}

// A failed exchange only reads, so it keeps no releasing half.
static LLVMAtomicOrdering failure_ordering(LLVMAtomicOrdering success) {
  if (success == LLVMAtomicOrderingAcquireRelease)
    return LLVMAtomicOrderingAcquire;
  return success == LLVMAtomicOrderingRelease ? LLVMAtomicOrderingMonotonic : success;
}

NevercStatus ir_builder_cmpxchg(ir_builder_ref builder, ir_operand_ref address,
                                ir_operand_ref expected, ir_operand_ref desired,
                                const char *ordering, ir_operand_ref *result) {
  LLVMValueRef function, operands[] = {address, expected, desired};
  unsigned order;
  TRY(parse_ordering(ordering, 1 << LLVMAtomicOrderingUnordered, &order));
  TRY(take_address(builder, address, &function));
  bool are_literals = ir_is_literal(expected) && ir_is_literal(desired);
  TRY(ir_take_pair(builder, function, (const char *[]){"expected", "desired"}, operands + 1,
                   are_literals ? pointee_type(address) : NULL));
  LLVMTypeRef type = LLVMTypeOf(operands[1]);
  TRY(check_atomic_type("expected", type));
  if (ir_holds_floats(type))
    return ir_wrong_type("expected", "an integer or a pointer", operands[1]);
  LLVMValueRef exchange = engine_ir_create(IR_AtomicCmpXchg, NULL, operands, 3, 0);
  LLVMSetCmpXchgFailureOrdering(exchange, failure_ordering(order));
  *result = emit_atomic(builder, exchange, type, order);
  return OK;
}

NevercStatus ir_builder_fence(ir_builder_ref builder, const char *ordering,
                              ir_operand_ref *result) {
  LLVMValueRef function;
  unsigned order;
  TRY(parse_ordering(ordering, 1 << LLVMAtomicOrderingUnordered | 1 << LLVMAtomicOrderingMonotonic,
                     &order));
  TRY(ir_check_insertion(builder, &function));
  *result = ir_emit(builder, LLVMBuildFence(ir_factory(), order, false, ""));
  return OK;
}
