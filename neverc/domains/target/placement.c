#include "domains/target/placement.h"

#include "domains/target/names.h"
#include "domains/target/registers.h"
#include "host/results.h"

#include <llvm-c/Core.h>

enum { SLOT = 8, VECTOR_ARGUMENTS = 8 };

NevercStatus placement_target(const target_tables **tables) {
  TRY(target_current(tables));
  const char *triple = current_target_spec()->triple;
  // The descriptions leave out the variants of an architecture, and the ABIs of other systems.
  const char *name = result_printf("%s-", architecture_of(*tables)->names[0]);
  if (convention_of(*tables) && g_str_has_prefix(triple, name) && !strstr(triple, "windows") &&
      !strstr(triple, "apple") && !g_str_has_suffix(triple, "32"))
    return OK;
  return fail(NEVERC_STATUS_INVALID_STATE,
              "only the 64-bit ELF ABIs of x86 and AArch64 are known, not that of '%s'", triple);
}

static unsigned vector_register(const placer *self, uint64_t size) {

  unsigned width = size <= 1 ? 0 : MIN(g_bit_storage(size - 1), 6);
  g_autofree char *name =
      g_strdup_printf("%s%u", convention_of(self->tables)->vector_prefixes[width], self->vector);
  return register_named(self->tables, name);
}

static bool take(placement *into, unsigned reg) {
  if (into->count == MAX_VALUE_REGISTERS)
    return false;
  into->registers[into->count++] = reg;
  return true;
}

static bool take_general(placer *self, const char *const *general, uint64_t size, placement *into) {
  if (size > SLOT && convention_of(self->tables)->aligns_pairs)
    self->general += self->general % 2;
  for (uint64_t taken = 0; taken < size; taken += SLOT) {
    unsigned next = self->general++;
    if (next >= g_strv_length((char **)general) ||
        !take(into, register_named(self->tables, general[next])))
      return false;
  }
  return true;
}

// Gives each scalar in the type the next register of its bank.
static bool take_registers(placer *self, const char *const *general, LLVMTypeRef type,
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
    return general == convention_of(self->tables)->results &&
           take(into, register_named(self->tables,
                                     convention_of(self->tables)->fp80_results[into->count > 0]));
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
  placer before = *self;
  placement found = {.stack_offset = -1};
  if (take_registers(self, convention_of(self->tables)->arguments, type, &found))
    return found;
  if (convention_of(self->tables)->backfills)
    *self = before;
  return place_on_stack(self, LLVMABISizeOfType(self->layout, type),
                        LLVMABIAlignmentOfType(self->layout, type));
}

placement place_result_address(placer *self) {
  const convention_description *convention = convention_of(self->tables);
  const char *name = convention->result_address ?: convention->arguments[self->general++];
  return (placement){{register_named(self->tables, name)}, 1, -1};
}

placement place_result(const placer *self, LLVMTypeRef type) {
  placer fresh = {self->tables, .layout = self->layout};
  placement found = {.stack_offset = -1};
  take_registers(&fresh, convention_of(self->tables)->results, type, &found);
  return found;
}
