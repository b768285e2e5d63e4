#include "domains/target/placement.h"

#include "domains/target/names.h"
#include "domains/target/registers.h"

#include <llvm-c/Core.h>

enum { SLOT = 8, VECTOR_ARGUMENTS = 8 };

// The general registers of a call's arguments or of its result.
typedef struct sequence {
  const char *names[8];
  unsigned count;
} sequence;

static const sequence x86_arguments = {{"RDI", "RSI", "RDX", "RCX", "R8", "R9"}, 6};
static const sequence x86_results = {{"RAX", "RDX"}, 2};
static const sequence arm_values = {{"X0", "X1", "X2", "X3", "X4", "X5", "X6", "X7"}, 8};

NevercStatus placement_target(const target_tables **tables) {
  TRY(target_current(tables));
  const char *triple = target_route()->triple;
  if ((g_str_has_prefix(triple, "x86_64-") || g_str_has_prefix(triple, "aarch64-")) &&
      !strstr(triple, "windows") && !strstr(triple, "apple") && !g_str_has_suffix(triple, "32"))
    return OK;
  return fail(NEVERC_STATUS_INVALID_STATE,
              "only the 64-bit ELF ABIs of x86 and AArch64 are known, not that of '%s'", triple);
}

static unsigned vector_register(const placer *self, uint64_t size) {
  static const char *const prefixes[2][7] = {{"B", "H", "S", "D", "Q", "Q", "Q"},
                                             {"XMM", "XMM", "XMM", "XMM", "XMM", "YMM", "ZMM"}};
  unsigned width = size <= 1 ? 0 : MIN(g_bit_storage(size - 1), 6);
  g_autofree char *name =
      g_strdup_printf("%s%u", prefixes[engine_target_is_x86(self->tables)][width], self->vector);
  return register_named(self->tables, name);
}

static bool take(placement *into, unsigned reg) {
  if (into->count == MAX_VALUE_REGISTERS)
    return false;
  into->registers[into->count++] = reg;
  return true;
}

static bool take_general(placer *self, const sequence *general, uint64_t size, placement *into) {
  if (size > SLOT && !engine_target_is_x86(self->tables))
    self->general += self->general % 2;
  for (uint64_t taken = 0; taken < size; taken += SLOT) {
    unsigned next = self->general++;
    if (next >= general->count || !take(into, register_named(self->tables, general->names[next])))
      return false;
  }
  return true;
}

// Gives each scalar in the type the next register of its bank.
static bool take_registers(placer *self, const sequence *general, LLVMTypeRef type,
                           placement *into) {
  bool fits = true;
  switch (LLVMGetTypeKind(type)) {
  case LLVMStructTypeKind:
    for (unsigned i = 0; fits && i < LLVMCountStructElementTypes(type); i++)
      fits = take_registers(self, general, LLVMStructGetTypeAtIndex(type, i), into);
    return fits;
  case LLVMArrayTypeKind:
    for (uint64_t i = 0; fits && i < LLVMGetArrayLength2(type); i++)
      fits = take_registers(self, general, LLVMGetElementType(type), into);
    return fits;
  case LLVMIntegerTypeKind:
  case LLVMPointerTypeKind:
    return take_general(self, general, LLVMABISizeOfType(self->layout, type), into);
  case LLVMX86_FP80TypeKind:
    return general == &x86_results &&
           take(into, register_named(self->tables, into->count ? "ST1" : "ST0"));
  default:
    fits = self->vector < VECTOR_ARGUMENTS &&
           take(into, vector_register(self, LLVMABISizeOfType(self->layout, type)));
    self->vector++;
    return fits;
  }
}

placement place_on_stack(placer *self, uint64_t size, uint64_t alignment) {
  alignment = MAX(alignment, SLOT);
  uint64_t offset = (self->stack + alignment - 1) / alignment * alignment;
  self->stack = offset + size;
  return (placement){.stack_offset = (int64_t)offset};
}

placement place_argument(placer *self, LLVMTypeRef type) {
  bool is_x86 = engine_target_is_x86(self->tables);
  placer before = *self;
  placement found = {.stack_offset = -1};
  if (take_registers(self, is_x86 ? &x86_arguments : &arm_values, type, &found))
    return found;
  // On AArch64 a value that does not fit uses up its bank; on x86 a later one may have the rest.
  if (is_x86)
    *self = before;
  return place_on_stack(self, LLVMABISizeOfType(self->layout, type),
                        LLVMABIAlignmentOfType(self->layout, type));
}

placement place_result_address(placer *self) {
  bool is_x86 = engine_target_is_x86(self->tables);
  const char *name = is_x86 ? x86_arguments.names[self->general++] : "X8";
  return (placement){{register_named(self->tables, name)}, 1, -1};
}

placement place_result(const placer *self, LLVMTypeRef type) {
  placer fresh = {self->tables, .layout = self->layout};
  placement found = {.stack_offset = -1};
  take_registers(&fresh, engine_target_is_x86(self->tables) ? &x86_results : &arm_values, type,
                 &found);
  return found;
}
