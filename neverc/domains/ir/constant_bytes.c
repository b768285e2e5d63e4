// Constants as the bytes that the target's memory holds, and back.

#include "domains/ir/operands.h"

#include <llvm-c/Target.h>

enum { SIZE_LIMIT = 1 << 28 };

typedef struct image {
  LLVMTargetDataRef layout;
  uint8_t *bytes;
  // In the order of their offsets.
  ir_placed_address_list *addresses;
} image;

// Where a number lies: `width` bits from bit `shift` of an integer of `size` bytes.
typedef struct field {
  uint64_t offset, size, shift, width;
} field;

static bool is_big_endian(const image *self) {
  return LLVMByteOrder(self->layout) == LLVMBigEndian;
}

static bool is_aggregate(LLVMTypeRef type) {
  return ir_is_vector(type) || ir_is_kind(type, LLVMArrayTypeKind) ||
         ir_is_kind(type, LLVMStructTypeKind);
}

static field whole(const image *self, LLVMTypeRef type, uint64_t offset) {
  return (field){offset, LLVMStoreSizeOfType(self->layout, type), 0,
                 LLVMSizeOfTypeInBits(self->layout, type)};
}

// The lanes of a vector have no padding, and need not be whole bytes.
static field element_field(const image *self, LLVMTypeRef type, field outer, uint64_t index) {
  LLVMTypeRef element = ir_element_type(type, index);
  uint64_t width = LLVMSizeOfTypeInBits(self->layout, element);
  if (ir_is_vector(type) && width % 8) {
    uint64_t rank = is_big_endian(self) ? ir_element_count(type) - 1 - index : index;
    return (field){outer.offset, outer.size, rank * width, width};
  }
  uint64_t offset = ir_is_kind(type, LLVMStructTypeKind)
                        ? LLVMOffsetOfElement(self->layout, type, index)
                    : ir_is_vector(type) ? index * width / 8
                                         : index * LLVMABISizeOfType(self->layout, element);
  return whole(self, element, outer.offset + offset);
}

static uint8_t *byte_of_bit(const image *self, field place, uint64_t bit) {
  uint64_t index = (place.shift + bit) / 8;
  return &self->bytes[place.offset + (is_big_endian(self) ? place.size - 1 - index : index)];
}

// LLVM keeps such an array as it lies in the host's memory, which is little-endian.
static bool is_packed_array(const image *self, LLVMTypeRef type) {
  LLVMTypeRef element = ir_is_kind(type, LLVMArrayTypeKind) ? LLVMGetElementType(type) : NULL;
  if (!element || ir_is_vector(element) ||
      !(ir_holds_integers(element) || ir_holds_floats(element)))
    return false;
  uint64_t width = LLVMSizeOfTypeInBits(self->layout, element);
  return width == 8 * LLVMABISizeOfType(self->layout, element) && width <= 64 &&
         (width == 8 || !is_big_endian(self));
}

static void write_constant(const image *self, LLVMValueRef constant, field place) {
  LLVMTypeRef type = LLVMTypeOf(constant);
  if (LLVMIsNull(constant) || LLVMIsUndef(constant))
    return;
  if (LLVMIsAConstantDataArray(constant) && is_packed_array(self, type)) {
    size_t size;
    const char *data = LLVMGetRawDataValues(constant, &size);
    memcpy(self->bytes + place.offset, data, size);
    return;
  }
  if (is_aggregate(type) && LLVMGetAggregateElement(constant, 0)) {
    for (uint64_t i = 0; i < ir_element_count(type); i++)
      write_constant(self, LLVMGetAggregateElement(constant, i),
                     element_field(self, type, place, i));
    return;
  }
  LLVMValueRef number =
      LLVMIsAConstantFP(constant)
          ? LLVMConstBitCast(constant, LLVMIntTypeInContext(LLVMGetTypeContext(type), place.width))
          : constant;
  unsigned width;
  const uint64_t *words = engine_ir_integer(number, &width);
  if (!words)
    list_add(self->addresses, (NevercIRPlacedAddress){place.offset, seal_ir_constant(constant)});
  for (unsigned bit = 0; words && bit < width; bit++)
    *byte_of_bit(self, place, bit) |= (words[bit / 64] >> bit % 64 & 1) << (place.shift + bit) % 8;
}

static NevercStatus check_size(const char *argument, LLVMTypeRef type) {
  if (!ir_has_fixed_size(type) || ir_rough_size(type) > SIZE_LIMIT)
    return bad_argument(argument, "data of a fixed size, at most 256 MiB", "%s",
                        ir_type_text(type));
  return OK;
}

NevercStatus ir_core_get_image(ir_module_ref module, ir_operand_ref constant, NevercBytes *data,
                               ir_placed_address_list *addresses) {
  LLVMTypeRef type = LLVMTypeOf(constant);
  if (LLVMGetTypeContext(type) != LLVMGetModuleContext(module))
    return bad_argument("constant", "one of this module", "%s", ir_describe(constant));
  TRY(check_size("constant", type));
  image self = {LLVMGetModuleDataLayout(module), .addresses = addresses};
  size_t size = LLVMABISizeOfType(self.layout, type);
  self.bytes = result_alloc(size + 1);
  write_constant(&self, constant, whole(&self, type, 0));
  *data = (NevercBytes){self.bytes, size};
  return OK;
}

static LLVMValueRef read_number(const image *self, LLVMTypeRef type, field place) {
  size_t count = place.width / 64 + 1;
  uint64_t *words = g_new0(uint64_t, count);
  for (uint64_t bit = 0; bit < place.width; bit++)
    words[bit / 64] |= (uint64_t)(*byte_of_bit(self, place, bit) >> (place.shift + bit) % 8 & 1)
                       << bit % 64;
  LLVMValueRef number = LLVMConstIntOfArbitraryPrecision(
      LLVMIntTypeInContext(LLVMGetTypeContext(type), place.width), count, words);
  g_free(words);
  return ir_holds_pointers(type) ? LLVMConstIntToPtr(number, type) : LLVMConstBitCast(number, type);
}

// Takes the addresses that it uses off the front of the list.
static LLVMValueRef read_constant(const image *self, LLVMTypeRef type, field place) {
  const NevercIRPlacedAddress *next = self->addresses->count ? self->addresses->items : NULL;
  if (next && next->Offset == place.offset && LLVMTypeOf(unseal_ir_constant(next->Value)) == type) {
    self->addresses->items++;
    self->addresses->count--;
    return unseal_ir_constant(next->Value);
  }
  bool holds_address = next && next->Offset < place.offset + place.size;
  if (!holds_address && is_packed_array(self, type))
    return LLVMConstDataArray(LLVMGetElementType(type), (char *)self->bytes + place.offset,
                              place.size);
  if (!is_aggregate(type))
    return read_number(self, type, place);
  uint64_t count = ir_element_count(type);
  g_autofree LLVMValueRef *elements = g_new(LLVMValueRef, count);
  for (uint64_t i = 0; i < count; i++)
    elements[i] =
        read_constant(self, ir_element_type(type, i), element_field(self, type, place, i));
  return ir_constant_aggregate(type, elements, count);
}

NevercStatus ir_builder_from_image(ir_builder_ref builder, ir_type_ref type, NevercBytes data,
                                   ir_placed_address_list addresses, ir_operand_ref *constant) {
  TRY(ir_check_open(builder));
  TRY(ir_check_memory_type(builder, type));
  TRY(check_size("type", type));
  image self = {LLVMGetModuleDataLayout(builder->module), (uint8_t *)data.Data, &addresses};
  size_t size = LLVMABISizeOfType(self.layout, type);
  if (data.Size != size)
    return bad_argument("data", result_printf("the %zu bytes of %s", size, ir_type_text(type)),
                        "%zu", (size_t)data.Size);
  for (size_t i = 0; i < addresses.count; i++) {
    LLVMValueRef address = unseal_ir_constant(addresses.items[i].Value);
    TRY(ir_take(builder, NULL, "addresses", &address, NULL));
  }
  *constant = ir_track_constant(read_constant(&self, type, whole(&self, type, 0)));
  if (addresses.count)
    return bad_argument("addresses", "each at a member of its type, by rising offset", "%s at %lu",
                        ir_type_text(LLVMTypeOf(unseal_ir_constant(addresses.items->Value))),
                        addresses.items->Offset);
  return OK;
}
