#include "domains/target/placement.h"

#include "domains/target/names.h"
#include "domains/target/registers.h"

#include <llvm-c/Core.h>

NevercStatus placer_begin(placer *self, const target_variant *variant, call_kind kind) {
  *self = (placer){};
  TRY(target_current(&self->tables));
  const calls_description *calls = architecture_of(self->tables)->calls;
  g_autofree char *layout = engine_target_data_layout(variant->triple);
  // The descriptions leave out big-endian variants, and the ABIs of systems without ELF.
  if (calls && g_str_has_prefix(layout, "e-m:e") &&
      calls->describe_convention(variant, kind, &self->rules))
    return OK;
  return fail(NEVERC_STATUS_INVALID_STATE,
              "only the standard little-endian ELF ABIs are known, not that of '%s'",
              variant->triple);
}

// The registers that one value may take, and those that it has.
typedef struct request {
  const char *const *general, *const *vector;
  bool is_result;
  placement found;
} request;

static unsigned count_of(const char *const *names) {
  return names ? g_strv_length((char **)names) : 0;
}

static bool take(request *value, unsigned reg) {
  if (value->found.count == MAX_VALUE_REGISTERS)
    return false;
  value->found.registers[value->found.count++] = reg;
  return true;
}

static bool take_words(placer *self, request *value, uint64_t size, uint64_t alignment) {
  if (!value->general)
    return false;
  if (alignment > self->rules.word && self->rules.aligns_pairs)
    self->general += self->general % 2;
  for (uint64_t taken = 0; taken < size; taken += self->rules.word) {
    unsigned next = self->general++;
    if (next >= count_of(value->general) ||
        !take(value, register_named(self->tables, value->general[next])))
      return false;
  }
  return true;
}

static bool take_vector(const placer *self, request *value, unsigned index, uint64_t size) {
  register_width width = {BANK_VECTOR, 0};
  const char *class = self->rules.vector_classes[size <= 1 ? 0 : MIN(g_bit_storage(size - 1), 6)];
  return index < count_of(value->vector) && class &&
         target_find_class(self->tables, class, &width.register_class) == OK &&
         take(value, register_in_width(self->tables,
                                       register_named(self->tables, value->vector[index]), width));
}

static bool is_aggregate(LLVMTypeRef type) {
  return LLVMGetTypeKind(type) == LLVMStructTypeKind || LLVMGetTypeKind(type) == LLVMArrayTypeKind;
}

static bool is_integral(LLVMTypeRef type) {
  return LLVMGetTypeKind(type) == LLVMIntegerTypeKind ||
         LLVMGetTypeKind(type) == LLVMPointerTypeKind;
}

static uint64_t count_members(LLVMTypeRef type) {
  return LLVMGetTypeKind(type) == LLVMArrayTypeKind ? LLVMGetArrayLength2(type)
                                                    : LLVMCountStructElementTypes(type);
}

static LLVMTypeRef member_of(LLVMTypeRef type, uint64_t index) {
  return LLVMGetTypeKind(type) == LLVMArrayTypeKind ? LLVMGetElementType(type)
                                                    : LLVMStructGetTypeAtIndex(type, index);
}

static bool take_float(placer *self, request *value, LLVMTypeRef type, uint64_t size) {
  const convention_description *rules = &self->rules;
  LLVMTypeKind kind = LLVMGetTypeKind(type);
  bool is_vector = kind == LLVMVectorTypeKind;
  bool is_x87 = kind == LLVMX86_FP80TypeKind || (!is_vector && size > MAX(rules->float_size, 2));
  if (value->is_result && rules->x87_results[0] && is_x87)
    return take(value, register_named(self->tables, rules->x87_results[value->found.count > 0]));
  bool has_register = kind != LLVMX86_FP80TypeKind && (is_vector || size <= rules->float_size ||
                                                       (value->is_result && rules->x87_results[0]));
  if (has_register && take_vector(self, value, self->vector++, size))
    return true;
  return rules->floats_take_words &&
         take_words(self, value, size, LLVMABIAlignmentOfType(self->layout, type));
}

// Gives each scalar in the type the next register of its bank.
static bool take_registers(placer *self, request *value, LLVMTypeRef type) {
  uint64_t size = LLVMABISizeOfType(self->layout, type);
  if (is_integral(type))
    return take_words(self, value, size, LLVMABIAlignmentOfType(self->layout, type));
  if (!is_aggregate(type))
    return take_float(self, value, type, size);
  for (uint64_t i = 0; i < count_members(type); i++)
    if (!take_registers(self, value, member_of(type, i)))
      return false;
  return true;
}

// All scalars of the value are like the given one. Once a value finds no room, no later one does.
static bool take_packed(placer *self, request *value, LLVMTypeRef type, LLVMTypeRef scalar) {
  uint64_t size = LLVMABISizeOfType(self->layout, scalar);
  uint64_t step = MAX(size / sizeof(float), 1);
  uint64_t length = LLVMABISizeOfType(self->layout, type) / size * step;
  for (unsigned first = 0; first + length <= count_of(value->vector); first += step) {
    unsigned run = ((1U << length) - 1) << first;
    if (self->vector & run)
      continue;
    self->vector |= run;
    for (unsigned index = first; index < first + length; index += step)
      take_vector(self, value, index, size);
    return true;
  }
  self->vector = UINT_MAX;
  return false;
}

static bool take_value(placer *self, request *value, LLVMTypeRef type) {
  LLVMTypeRef scalar = type;
  while (is_aggregate(scalar) && count_members(scalar))
    scalar = member_of(scalar, 0);
  if (self->rules.packs_floats && !is_aggregate(scalar) && !is_integral(scalar))
    return take_packed(self, value, type, scalar);
  return take_registers(self, value, type);
}

// Puts on the stack what has found no register.
static placement place_rest(placer *self, placement found, uint64_t size, uint64_t alignment) {
  const convention_description *rules = &self->rules;
  if (rules->splitting == SPLITS_NEVER ||
      (rules->splitting == SPLITS_WHILE_STACK_IS_EMPTY && self->stack))
    found.count = 0;
  alignment = found.count ? 1 : MIN(alignment, rules->stack_alignment ?: alignment);
  alignment = MAX(alignment, rules->word);
  uint64_t offset = (self->stack + alignment - 1) / alignment * alignment;
  self->stack = offset + size - (uint64_t)found.count * rules->word;
  found.stack_offset = (int64_t)offset;
  return found;
}

static request new_argument(const placer *self, bool is_marked) {
  return (request){is_marked || !self->rules.needs_mark ? self->rules.arguments : NULL,
                   self->rules.vector_arguments, .found.stack_offset = -1};
}

static placement place_words(placer *self, uint64_t size, uint64_t alignment, bool is_marked) {
  request value = new_argument(self, is_marked);
  return take_words(self, &value, size, alignment) ? value.found
                                                   : place_rest(self, value.found, size, alignment);
}

static placement place_address(placer *self, bool is_marked) {
  placement found = place_words(self, self->rules.word, self->rules.word, is_marked);
  found.is_address = true;
  return found;
}

static bool is_too_large(const placer *self, LLVMTypeRef type) {
  return self->rules.largest_scalar && !is_aggregate(type) &&
         LLVMABISizeOfType(self->layout, type) > self->rules.largest_scalar;
}

placement place_argument(placer *self, LLVMTypeRef type, bool is_marked) {
  if (is_too_large(self, type))
    return place_address(self, is_marked);
  placer before = *self;
  request value = new_argument(self, is_marked);
  if (take_value(self, &value, type))
    return value.found;
  if (self->rules.backfills)
    *self = before;
  return place_rest(self, value.found, LLVMABISizeOfType(self->layout, type),
                    LLVMABIAlignmentOfType(self->layout, type));
}

placement place_copy(placer *self, uint64_t size, uint64_t alignment) {
  return self->rules.copies_take_registers ? place_words(self, size, alignment, false)
                                           : place_rest(self, (placement){}, size, alignment);
}

placement place_result_address(placer *self, bool is_marked) {
  const char *name = self->rules.result_address;
  return name ? (placement){{register_named(self->tables, name)}, 1, -1, true}
              : place_address(self, is_marked);
}

placement place_result(placer *self, LLVMTypeRef type) {
  if (is_too_large(self, type))
    return place_result_address(self, false);
  placer fresh = {self->tables, self->rules, .layout = self->layout};
  request value = {self->rules.results, self->rules.vector_results, true, {.stack_offset = -1}};
  take_value(&fresh, &value, type);
  return value.found;
}
