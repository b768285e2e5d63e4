// The keywords that qualify an instruction, and its alignment.

#include "domains/ir/operands.h"
#include "domains/ir/promises.h"

enum {
  WRAP_FLAGS = NEVERC_IR_FLAG_NUW | NEVERC_IR_FLAG_NSW,
  GEP_FLAGS = NEVERC_IR_FLAG_INBOUNDS | NEVERC_IR_FLAG_NUSW | NEVERC_IR_FLAG_NUW,
  TAIL_FLAGS = NEVERC_IR_FLAG_TAIL | NEVERC_IR_FLAG_MUSTTAIL | NEVERC_IR_FLAG_NOTAIL,
  // The fast-math flags are LLVM's, multiplied by the first; so are the tail kinds, in order.
  FAST_MATH_FLAGS = LLVMFastMathAll * NEVERC_IR_FLAG_REASSOC,
};

// The flags that LLVM-C reads and writes one by one.
static const struct {
  NevercIRFlags flag;
  LLVMBool (*get)(LLVMValueRef instruction);
  void (*set)(LLVMValueRef instruction, LLVMBool is_set);
} SIMPLE_FLAGS[] = {
    {NEVERC_IR_FLAG_NUW, LLVMGetNUW, LLVMSetNUW},
    {NEVERC_IR_FLAG_NSW, LLVMGetNSW, LLVMSetNSW},
    {NEVERC_IR_FLAG_EXACT, LLVMGetExact, LLVMSetExact},
    {NEVERC_IR_FLAG_DISJOINT, LLVMGetIsDisjoint, LLVMSetIsDisjoint},
    {NEVERC_IR_FLAG_NNEG, LLVMGetNNeg, LLVMSetNNeg},
    {NEVERC_IR_FLAG_SAMESIGN, LLVMGetICmpSameSign, LLVMSetICmpSameSign},
    {NEVERC_IR_FLAG_VOLATILE, LLVMGetVolatile, LLVMSetVolatile},
    {NEVERC_IR_FLAG_WEAK, LLVMGetWeak, LLVMSetWeak},
};

static NevercIRFlags flags_of_opcode(ir_opcode opcode) {
  switch (opcode) {
  case IR_Add:
  case IR_Sub:
  case IR_Mul:
  case IR_Shl:
  case IR_Trunc: return WRAP_FLAGS;
  case IR_UDiv:
  case IR_SDiv:
  case IR_LShr:
  case IR_AShr: return NEVERC_IR_FLAG_EXACT;
  case IR_Or: return NEVERC_IR_FLAG_DISJOINT;
  case IR_ZExt:
  case IR_UIToFP: return NEVERC_IR_FLAG_NNEG;
  case IR_ICmp: return NEVERC_IR_FLAG_SAMESIGN;
  case IR_GetElementPtr: return GEP_FLAGS;
  case IR_Load:
  case IR_Store:
  case IR_AtomicRMW: return NEVERC_IR_FLAG_VOLATILE;
  case IR_AtomicCmpXchg: return NEVERC_IR_FLAG_VOLATILE | NEVERC_IR_FLAG_WEAK;
  case IR_Call: return TAIL_FLAGS;
  default: return 0;
  }
}

static NevercIRFlags possible_flags(LLVMValueRef instruction) {
  return flags_of_opcode(engine_ir_opcode(instruction)) |
         (LLVMCanValueUseFastMathFlags(instruction) ? FAST_MATH_FLAGS : 0);
}

static NevercIRFlags read_gep_flags(LLVMValueRef instruction) {
  LLVMGEPNoWrapFlags given = LLVMGEPGetNoWrapFlags(instruction);
  NevercIRFlags flags = given & LLVMGEPFlagNUW ? NEVERC_IR_FLAG_NUW : 0;
  if (given & LLVMGEPFlagInBounds)
    return flags | NEVERC_IR_FLAG_INBOUNDS;
  return given & LLVMGEPFlagNUSW ? flags | NEVERC_IR_FLAG_NUSW : flags;
}

static NevercIRFlags read_flags(LLVMValueRef instruction) {
  NevercIRFlags possible = possible_flags(instruction), flags = 0;
  if (possible == GEP_FLAGS)
    return read_gep_flags(instruction);
  for (size_t i = 0; i < G_N_ELEMENTS(SIMPLE_FLAGS); i++)
    if (possible & SIMPLE_FLAGS[i].flag && SIMPLE_FLAGS[i].get(instruction))
      flags |= SIMPLE_FLAGS[i].flag;
  if (possible & FAST_MATH_FLAGS)
    flags |= LLVMGetFastMathFlags(instruction) * NEVERC_IR_FLAG_REASSOC;
  if (possible & TAIL_FLAGS && LLVMGetTailCallKind(instruction))
    flags |= NEVERC_IR_FLAG_TAIL << (LLVMGetTailCallKind(instruction) - 1);
  return flags;
}

static void write_flags(LLVMValueRef instruction, NevercIRFlags flags) {
  NevercIRFlags possible = possible_flags(instruction);
  engine_ir_clear_flags(instruction);
  if (possible == GEP_FLAGS) {
    LLVMGEPSetNoWrapFlags(instruction, (flags & NEVERC_IR_FLAG_INBOUNDS ? LLVMGEPFlagInBounds : 0) |
                                           (flags & NEVERC_IR_FLAG_NUSW ? LLVMGEPFlagNUSW : 0) |
                                           (flags & NEVERC_IR_FLAG_NUW ? LLVMGEPFlagNUW : 0));
    return;
  }
  for (size_t i = 0; i < G_N_ELEMENTS(SIMPLE_FLAGS); i++)
    if (possible & SIMPLE_FLAGS[i].flag)
      SIMPLE_FLAGS[i].set(instruction, (flags & SIMPLE_FLAGS[i].flag) != 0);
  if (possible & FAST_MATH_FLAGS)
    LLVMSetFastMathFlags(instruction, flags / NEVERC_IR_FLAG_REASSOC);
  if (possible & TAIL_FLAGS)
    LLVMSetTailCallKind(instruction, __builtin_ffs((flags & TAIL_FLAGS) / NEVERC_IR_FLAG_TAIL));
}

static NevercStatus check_flags(LLVMValueRef instruction, NevercIRFlags flags) {
  const char *opcode = engine_ir_opcode_name(engine_ir_opcode(instruction));
  if (flags & ~possible_flags(instruction))
    return bad_argument("flags", result_printf("those that this '%s' can have", opcode), "others");
  if (__builtin_popcount(flags & TAIL_FLAGS) > 1)
    return bad_argument("flags", "one of tail, musttail and notail", "several");
  return OK;
}

NevercStatus ir_give_flags(LLVMValueRef instruction, NevercIRFlags flags) {
  if (!flags)
    return OK;
  NevercStatus status = check_flags(instruction, flags);
  if (status == OK)
    write_flags(instruction, flags);
  else
    engine_ir_destroy(instruction);
  return status;
}

NevercStatus ir_core_get_flags(ir_operand_ref instruction, NevercIRFlags *flags) {
  *flags = read_flags(instruction);
  return OK;
}

static void restore_flags(const ir_edit *edit) {
  write_flags(edit->value, edit->word);
}

NevercStatus ir_builder_set_flags(ir_builder_ref builder, ir_operand_ref instruction,
                                  NevercIRFlags flags) {
  TRY(ir_check_may_edit(builder, "instruction", instruction));
  TRY(check_flags(instruction, flags));
  unsigned bits = IR_CHANGED_INSTRUCTIONS | (flags & NEVERC_IR_FLAG_MUSTTAIL ? IR_CHECK_FULLY : 0);
  ir_log(restore_flags, instruction, bits)->word = read_flags(instruction);
  ir_log_promise(instruction, IR_PROMISE_FLAGS);
  write_flags(instruction, flags);
  return OK;
}

static void restore_alignment(const ir_edit *edit) {
  LLVMSetAlignment(edit->value, edit->word);
}

NevercStatus ir_builder_set_alignment(ir_builder_ref builder, ir_operand_ref value,
                                      uint32_t alignment) {
  enum { ALIGNMENT_LIMIT = 1 << 21 };
  TRY(ir_check_may_edit(builder, "value", value));
  if (!ir_has_alignment(value))
    return bad_argument("value", "one that has an alignment", "%s", ir_describe(value));
  if (__builtin_popcount(alignment) != 1 || alignment > ALIGNMENT_LIMIT)
    return bad_argument("alignment", "a power of two, at most 2 MiB", "%u", alignment);
  ir_log(restore_alignment, value, ir_change_of(value))->word = LLVMGetAlignment(value);
  ir_log_promise(value, IR_PROMISE_ALIGNMENT);
  if (alignment < LLVMGetAlignment(value) &&
      (LLVMIsAAllocaInst(value) || LLVMIsAGlobalVariable(value)))
    ir_log_redefinition(value);
  LLVMSetAlignment(value, alignment);
  return OK;
}
