#include "domains/ir/promises.h"

#include "domains/ir/attribute_lists.h"
#include "domains/ir/steps.h"
#include "engine/ir_promises.h"
#include "host/task.h"

#include <llvm-c/Target.h>

enum { KIND_LIMIT = 256 };

// For each attribute, the impacts that spare it; and for each set of impacts, the metadata to drop.
static struct {
  uint8_t survives[KIND_LIMIT];
  uint64_t metadata[IR_IMPACT_ALL + 1];
  unsigned align, noundef, nounwind;
} classes;

static void classify_metadata(LLVMContextRef context, const char *name, unsigned broken_by) {
  unsigned kind = LLVMGetMDKindIDInContext(context, name, strlen(name));
  for (unsigned impact = 0; impact <= IR_IMPACT_ALL; impact++)
    if (!(impact & broken_by))
      classes.metadata[impact] &= ~(UINT64_C(1) << kind);
}

static void classify(LLVMValueRef any) {
  enum {
    NEVER,
    EFFECTS = IR_IMPACT_EFFECTS,
    INTERFERENCE = IR_IMPACT_INTERFERENCE,
    VALUES = IR_IMPACT_VALUES,
    ADDRESSES = IR_IMPACT_ADDRESSES,
  };
  static gsize is_done;
  if (!g_once_init_enter(&is_done))
    return;
  static_assert(IR_FIRST_CUSTOM_KIND < 64);
  for (unsigned impact = 0; impact <= IR_IMPACT_ALL; impact++)
    classes.metadata[impact] = (UINT64_C(1) << IR_FIRST_CUSTOM_KIND) - 1;
  LLVMContextRef context = LLVMGetValueContext(any);
#define ATTRIBUTE(name, broken_by)                                                                 \
  classes.survives[ir_attribute_kind(name)] = (uint8_t)~(broken_by);
#define METADATA(name, broken_by) classify_metadata(context, name, broken_by);
#include "domains/ir/promises.def"
  classes.align = ir_attribute_kind("align");
  classes.noundef = ir_attribute_kind("noundef");
  classes.nounwind = ir_attribute_kind("nounwind");
  g_once_init_leave(&is_done, true);
}

typedef struct unit_state {
  // A set of spared_key.
  GHashTable *spared;
  enum { MSAN_UNKNOWN, MSAN_OFF, MSAN_ON } msan;
} unit_state;

static void release_state(void *state) {
  g_clear_pointer(&((unit_state *)state)->spared, g_hash_table_unref);
}

static unit_state *state(void) {
  static const task_local_type type = {sizeof(unit_state), release_state};
  return task_local(&type);
}

// Addresses leave their highest bits free.
static void *spared_key(LLVMValueRef holder, unsigned promise) {
  return (void *)((uintptr_t)holder ^ ((uintptr_t)promise << 54));
}

void ir_spare_promise(LLVMValueRef holder, unsigned promise) {
  if (!state()->spared)
    state()->spared = g_hash_table_new(NULL, NULL);
  g_hash_table_add(state()->spared, spared_key(holder, promise));
}

bool ir_is_spared(LLVMValueRef holder, unsigned promise) {
  GHashTable *spared = state()->spared;
  return spared && g_hash_table_contains(spared, spared_key(holder, promise));
}

void ir_forget_spared_promises(void) {
  release_state(state());
}

static LLVMModuleRef module_of(LLVMValueRef holder) {
  return LLVMGetGlobalParent(LLVMIsAFunction(holder) ? holder : ir_function_of(holder));
}

static bool uses_memory_sanitizer(LLVMValueRef holder) {
  unit_state *self = state();
  if (self->msan == MSAN_UNKNOWN) {
    self->msan = MSAN_OFF;
    ir_each_function (function, module_of(holder))
      if (ir_has_attribute(function, "sanitize_memory"))
        self->msan = MSAN_ON;
  }
  return self->msan == MSAN_ON;
}

// Three promises have a second job, in which they must stay.
static bool is_part_of_abi(LLVMValueRef holder, LLVMAttributeIndex index, unsigned kind) {
  // It places the copy on the stack.
  if (kind == classes.align)
    return ir_find_attribute(holder, index, "byval") || ir_find_attribute(holder, index, "byref");
  // MemorySanitizer passes no shadow for such a value.
  if (kind == classes.noundef)
    return uses_memory_sanitizer(holder);
  // It is how -fno-unwind-tables is said.
  return kind == classes.nounwind && LLVMIsAFunction(holder) && !LLVMIsDeclaration(holder) &&
         !ir_has_attribute(holder, "uwtable");
}

// Gives the kinds of the attributes at one index that the impact makes false, and counts them.
// String attributes are options, and stay.
static unsigned find_broken(LLVMValueRef holder, LLVMAttributeIndex index, unsigned impact,
                            unsigned broken[KIND_LIMIT]) {
  bool is_function = LLVMIsAFunction(holder);
  unsigned count =
      (is_function ? LLVMGetAttributeCountAtIndex : LLVMGetCallSiteAttributeCount)(holder, index);
  if (!count)
    return 0;
  LLVMAttributeRef *all = g_new(LLVMAttributeRef, count);
  (is_function ? LLVMGetAttributesAtIndex : LLVMGetCallSiteAttributes)(holder, index, all);
  unsigned found = 0;
  for (unsigned i = 0; i < count && !LLVMIsStringAttribute(all[i]); i++) {
    unsigned kind = LLVMGetEnumAttributeKind(all[i]);
    if (impact & IR_IMPACT_ALL & ~classes.survives[kind] && !is_part_of_abi(holder, index, kind) &&
        !ir_is_spared(holder, ir_attribute_promise(kind)))
      broken[found++] = kind;
  }
  g_free((void *)all);
  return found;
}

static int parameter_count(LLVMValueRef holder) {
  return (int)(LLVMIsAFunction(holder) ? LLVMCountParams(holder) : LLVMGetNumArgOperands(holder));
}

static void remove_attribute(LLVMValueRef holder, int index, unsigned kind) {
  (LLVMIsAFunction(holder) ? LLVMRemoveEnumAttributeAtIndex
                           : LLVMRemoveCallSiteEnumAttribute)(holder, index, kind);
}

// LLVM numbers the holder itself -1, its result 0, and its parameters from 1.
static bool drop_attributes_from(LLVMValueRef holder, int first, unsigned impact) {
  classify(holder);
  bool has_dropped = false;
  for (int index = first; index <= parameter_count(holder); index++) {
    unsigned broken[KIND_LIMIT];
    for (unsigned i = find_broken(holder, index, impact, broken); i--; has_dropped = true)
      remove_attribute(holder, index, broken[i]);
  }
  return has_dropped;
}

bool ir_drop_attributes(LLVMValueRef holder, unsigned impact) {
  return drop_attributes_from(holder, -1, impact);
}

void ir_drop_parameter_attributes(LLVMValueRef function, unsigned impact) {
  drop_attributes_from(function, 1, impact);
}

// What a caller promises about its arguments stays, as do the two that nearly everything has.
static bool find_prototype_promises(LLVMValueRef holder, bool drops) {
  classify(holder);
  bool has_found = false;
  for (int index = -1; index <= parameter_count(holder); index++) {
    unsigned impact = index < 0    ? IR_IMPACT_EFFECTS | IR_IMPACT_INTERFERENCE
                      : index == 0 ? IR_IMPACT_VALUES
                                   : IR_IMPACT_EFFECTS;
    unsigned broken[KIND_LIMIT], count = find_broken(holder, index, impact, broken);
    if (index > 0 && ir_find_attribute(holder, index, "returned"))
      broken[count++] = ir_attribute_kind("returned");
    for (unsigned i = 0; i < count; i++) {
      if (broken[i] == classes.noundef || broken[i] == classes.nounwind)
        continue;
      has_found = true;
      if (drops)
        remove_attribute(holder, index, broken[i]);
    }
  }
  return has_found;
}

bool ir_has_prototype_promises(LLVMValueRef holder) {
  return find_prototype_promises(holder, false);
}

void ir_drop_prototype_promises(LLVMValueRef holder) {
  find_prototype_promises(holder, true);
}

static void drop_metadata(LLVMValueRef instruction, unsigned impact) {
  classify(instruction);
  uint64_t kinds = classes.metadata[impact & IR_IMPACT_ALL];
  for (uint64_t rest = state()->spared ? kinds : 0; rest; rest &= rest - 1) {
    unsigned kind = __builtin_ctzll(rest);
    if (engine_ir_metadata(instruction, kind) &&
        ir_is_spared(instruction, ir_metadata_promise(kind)))
      kinds &= ~(UINT64_C(1) << kind);
  }
  engine_ir_drop_metadata(instruction, kinds);
}

bool ir_drop_call_promises(LLVMValueRef call, unsigned impact) {
  drop_metadata(call, impact);
  return ir_drop_attributes(call, impact);
}

// An access keeps what its scalars would have anyway. More was learnt from the old address, and
// lets the back end use vector instructions that fault.
static void lower_alignment(LLVMValueRef access, LLVMTypeRef type) {
  enum { WIDEST_SCALAR = 8 };
  if (LLVMIsAtomic(access) || engine_ir_metadata(access, IR_MD_nontemporal) ||
      ir_is_spared(access, IR_PROMISE_ALIGNMENT))
    return;
  if (LLVMGetTypeKind(type) == LLVMVectorTypeKind)
    type = LLVMGetElementType(type);
  unsigned natural = LLVMABIAlignmentOfType(LLVMGetModuleDataLayout(module_of(access)), type);
  LLVMSetAlignment(access, MIN(LLVMGetAlignment(access), MIN(natural, WIDEST_SCALAR)));
}

// Some intrinsics take a promise as an operand.
static void drop_intrinsic_promise(LLVMValueRef call) {
  LLVMValueRef callee = ir_direct_callee(call);
  const char *name = callee && LLVMGetIntrinsicID(callee) ? ir_name(callee) : "";
  if (g_str_equal(name, "llvm.assume"))
    engine_ir_drop_assumption(call);
  else if (g_str_has_prefix(name, "llvm.ctlz.") || g_str_has_prefix(name, "llvm.cttz.") ||
           g_str_has_prefix(name, "llvm.abs."))
    LLVMSetOperand(call, 1, LLVMConstNull(LLVMTypeOf(LLVMGetOperand(call, 1))));
}

void ir_drop_instruction_promises(LLVMValueRef instruction, unsigned impact) {
  impact &= IR_IMPACT_VALUES | IR_IMPACT_ADDRESSES;
  drop_metadata(instruction, impact);
  bool keeps_flags = ir_is_spared(instruction, IR_PROMISE_FLAGS);
  if (!keeps_flags)
    engine_ir_drop_poison_flags(instruction);
  switch (engine_ir_opcode(instruction)) {
  case IR_Load: lower_alignment(instruction, LLVMTypeOf(instruction)); break;
  case IR_Store: lower_alignment(instruction, LLVMTypeOf(LLVMGetOperand(instruction, 0))); break;
  case IR_Br:
  case IR_Switch: engine_ir_drop_loop_progress(instruction); break;
  case IR_Call:
  case IR_CallBr:
  case IR_Invoke:
    ir_drop_attributes(instruction, impact);
    if (!keeps_flags)
      drop_intrinsic_promise(instruction);
    break;
  default: break;
  }
}
