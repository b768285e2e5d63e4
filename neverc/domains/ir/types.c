// Types: reading them, and parsing their text.

#include "domains/ir/types.h"

#include "domains/architecture/architecture.h"
#include "domains/ir/subject.h"

#include <llvm-c/Target.h>

// LLVM's parser recurses, so nesting must be bounded.
enum { TYPE_TEXT_LIMIT = 4096 };

const char *ir_type_text(LLVMTypeRef type) {
  return result_take(engine_ir_print_type(type));
}

bool ir_is_kind(LLVMTypeRef type, LLVMTypeKind kind) {
  return LLVMGetTypeKind(type) == kind;
}

bool ir_is_vector(LLVMTypeRef type) {
  return ir_is_kind(type, LLVMVectorTypeKind) || ir_is_kind(type, LLVMScalableVectorTypeKind);
}

LLVMTypeRef ir_lane_type(LLVMTypeRef type) {
  return ir_is_vector(type) ? LLVMGetElementType(type) : type;
}

bool ir_same_shape(LLVMTypeRef left, LLVMTypeRef right) {
  if (!ir_is_vector(left))
    return !ir_is_vector(right);
  return ir_is_kind(right, LLVMGetTypeKind(left)) &&
         LLVMGetVectorSize(left) == LLVMGetVectorSize(right);
}

static unsigned float_width(LLVMTypeRef type) {
  switch (LLVMGetTypeKind(type)) {
  case LLVMHalfTypeKind:
  case LLVMBFloatTypeKind: return 16;
  case LLVMFloatTypeKind: return 32;
  case LLVMDoubleTypeKind: return 64;
  case LLVMX86_FP80TypeKind: return 80;
  case LLVMFP128TypeKind:
  case LLVMPPC_FP128TypeKind: return 128;
  default: return 0;
  }
}

static unsigned lane_width(LLVMTypeRef type) {
  type = ir_lane_type(type);
  return ir_is_kind(type, LLVMIntegerTypeKind) ? LLVMGetIntTypeWidth(type) : float_width(type);
}

bool ir_holds_integers(LLVMTypeRef type) {
  return ir_is_kind(ir_lane_type(type), LLVMIntegerTypeKind);
}

bool ir_holds_floats(LLVMTypeRef type) {
  return float_width(ir_lane_type(type)) != 0;
}

bool ir_holds_pointers(LLVMTypeRef type) {
  return ir_is_kind(ir_lane_type(type), LLVMPointerTypeKind);
}

static bool is_sequence(LLVMTypeRef type) {
  return ir_is_vector(type) || ir_is_kind(type, LLVMArrayTypeKind);
}

uint64_t ir_element_count(LLVMTypeRef type) {
  if (ir_is_kind(type, LLVMStructTypeKind))
    return LLVMCountStructElementTypes(type);
  if (ir_is_kind(type, LLVMArrayTypeKind))
    return LLVMGetArrayLength2(type);
  return ir_is_vector(type) ? LLVMGetVectorSize(type) : 0;
}

LLVMTypeRef ir_element_type(LLVMTypeRef type, uint64_t index) {
  return is_sequence(type) ? LLVMGetElementType(type) : LLVMStructGetTypeAtIndex(type, index);
}

static ir_type_list contained_types(LLVMTypeRef type) {
  size_t count = LLVMGetNumContainedTypes(type);
  ir_type_list types = {result_alloc(count * sizeof(LLVMTypeRef)), count, count};
  LLVMGetSubtypes(type, types.items);
  return types;
}

ir_type_list ir_member_types(LLVMTypeRef type) {
  ir_type_list types = contained_types(type);
  if (ir_is_kind(type, LLVMFunctionTypeKind))
    return (ir_type_list){types.items + 1, types.count - 1, types.count - 1};
  return ir_is_kind(type, LLVMStructTypeKind) ? types : (ir_type_list){};
}

// `kinds` has a bit for each LLVMTypeKind.
static bool contains_kind(LLVMTypeRef type, uint32_t kinds) {
  if (kinds >> LLVMGetTypeKind(type) & 1)
    return true;
  ir_type_list parts = contained_types(type);
  for (size_t i = 0; i < parts.count; i++)
    if (contains_kind(parts.items[i], kinds))
      return true;
  return false;
}

enum { UNFIXED_KINDS = 1 << LLVMScalableVectorTypeKind | 1 << LLVMTargetExtTypeKind };

bool ir_has_fixed_size(LLVMTypeRef type) {
  return LLVMTypeIsSized(type) && !contains_kind(type, UNFIXED_KINDS);
}

double ir_rough_size(LLVMTypeRef type) {
  if (is_sequence(type))
    return (double)ir_element_count(type) * MAX(ir_rough_size(LLVMGetElementType(type)), 1.0 / 8);
  if (!ir_is_kind(type, LLVMStructTypeKind))
    return lane_width(type) ? lane_width(type) / 8.0 : sizeof(uint64_t);
  double size = 0;
  for (unsigned i = 0; i < ir_element_count(type); i++)
    size += ir_rough_size(ir_element_type(type, i));
  return size;
}

// The parser would invent an empty structure for any name that it is not given.
static NevercStatus find_named_structs(LLVMModuleRef module, const char *text, GPtrArray *named) {
  for (const char *name = strchr(text, '%'); name; name = strchr(name, '%')) {
    bool is_quoted = *++name == '"';
    name += is_quoted;
    size_t length = is_quoted ? strcspn(name, "\"\\")
                              : strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-$._");
    LLVMTypeRef type = LLVMGetTypeByName2(LLVMGetModuleContext(module), result_text(name, length));
    if (!type)
      return bad_argument("text", "a type", "%%%.*s, which the module lacks", (int)length, name);
    g_ptr_array_add(named, type);
  }
  return OK;
}

// The back ends crash on types that are not theirs. The module's own values may still have them.
static NevercStatus check_target_has(LLVMModuleRef module, LLVMTypeRef type) {
  uint32_t foreign = UNFIXED_KINDS | 1 << LLVMX86_AMXTypeKind | 1 << LLVMPPC_FP128TypeKind;
  const architecture *target = architecture_for_triple(LLVMGetTarget(module));
  if (!target || !target->ir->has_fp80)
    foreign |= 1 << LLVMX86_FP80TypeKind;
  if (contains_kind(type, foreign))
    return bad_argument("text", "a type that every CPU of the target has", "%s",
                        ir_type_text(type));
  return OK;
}

NevercStatus ir_core_get_module_type(ir_module_ref module, const char *text, ir_type_ref *type) {
  if (g_str_equal(text, "void")) {
    *type = LLVMVoidTypeInContext(LLVMGetModuleContext(module));
    return OK;
  }
  if (strlen(text) > TYPE_TEXT_LIMIT)
    return bad_argument("text", "a type of at most 4096 characters", "%zu", strlen(text));
  g_autoptr(GPtrArray) named = g_ptr_array_new();
  TRY(find_named_structs(module, text, named));
  g_autofree char *problem = NULL;
  *type = engine_ir_parse_type(module, text, named, &problem);
  return *type ? check_target_has(module, *type)
               : bad_argument("text", "a type", "'%s' (%s)", text, problem);
}

static NevercStatus release_parsed_types(void *state) {
  g_hash_table_destroy(*(GHashTable **)state);
  return OK;
}

NevercStatus ir_core_parse_type(const char *text, ir_type_ref *type) {
  static const scope_local_type cache_type = {sizeof(GHashTable *), release_parsed_types};
  ir_subject *subject;
  TRY(frame_subject(current_scope, &ir_subject_type, &subject));
  if (!subject->module)
    return fail(NEVERC_STATUS_INVALID_STATE, "there is no module yet");
  GHashTable **parsed = scope_local(&cache_type);
  if (!*parsed)
    *parsed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  if ((*type = g_hash_table_lookup(*parsed, text)))
    return OK;
  TRY(ir_core_get_module_type(subject->module, text, type));
  g_hash_table_insert(*parsed, g_strdup(text), *type);
  return OK;
}

static NevercStatus check_measurable(LLVMTypeRef type) {
  if (!ir_has_fixed_size(type) || ir_rough_size(type) > 0x1p56)
    return bad_argument("type", "a type of a known size", "%s", ir_type_text(type));
  return OK;
}

NevercStatus ir_core_get_size(ir_module_ref module, ir_type_ref type, uint64_t *size) {
  TRY(check_measurable(type));
  *size = LLVMABISizeOfType(LLVMGetModuleDataLayout(module), type);
  return OK;
}

NevercStatus ir_core_get_type_alignment(ir_module_ref module, ir_type_ref type,
                                        uint64_t *alignment) {
  TRY(check_measurable(type));
  *alignment = LLVMABIAlignmentOfType(LLVMGetModuleDataLayout(module), type);
  return OK;
}

NevercStatus ir_core_get_field_offset(ir_module_ref module, ir_type_ref type, uint32_t index,
                                      uint64_t *offset) {
  if (!ir_is_kind(type, LLVMStructTypeKind))
    return bad_argument("type", "a structure", "%s", ir_type_text(type));
  TRY(check_measurable(type));
  TRY(check_index("index", index, ir_element_count(type)));
  *offset = LLVMOffsetOfElement(LLVMGetModuleDataLayout(module), type, index);
  return OK;
}

NevercStatus ir_core_print_type(ir_type_ref type, const char **text) {
  *text = ir_type_text(type);
  return OK;
}

static NevercName kind_name(LLVMTypeRef type) {
  switch (LLVMGetTypeKind(type)) {
  case LLVMVoidTypeKind: return "void";
  case LLVMIntegerTypeKind: return "integer";
  case LLVMPointerTypeKind: return "pointer";
  case LLVMVectorTypeKind:
  case LLVMScalableVectorTypeKind: return "vector";
  case LLVMArrayTypeKind: return "array";
  case LLVMStructTypeKind: return "struct";
  case LLVMFunctionTypeKind: return "function";
  case LLVMLabelTypeKind: return "label";
  case LLVMMetadataTypeKind: return "metadata";
  case LLVMTokenTypeKind: return "token";
  default: return float_width(type) ? "float" : "target";
  }
}

NevercStatus ir_core_get_type_kind(ir_type_ref type, NevercName *kind) {
  *kind = kind_name(type);
  return OK;
}

NevercStatus ir_core_get_width(ir_type_ref type, uint32_t *width) {
  *width = lane_width(type);
  return OK;
}

NevercStatus ir_core_get_element_count(ir_type_ref type, uint64_t *count) {
  *count = ir_element_count(type);
  return OK;
}

NevercStatus ir_core_get_element_type(ir_type_ref type, ir_type_ref *element) {
  *element = is_sequence(type) ? LLVMGetElementType(type) : NULL;
  return OK;
}

NevercStatus ir_core_get_member_types(ir_type_ref type, ir_type_list *members) {
  *members = ir_member_types(type);
  return OK;
}

NevercStatus ir_core_get_result_type(ir_type_ref type, ir_type_ref *result) {
  *result = ir_is_kind(type, LLVMFunctionTypeKind) ? LLVMGetReturnType(type) : NULL;
  return OK;
}

NevercStatus ir_core_is_variadic(ir_type_ref type, bool *variadic) {
  *variadic = ir_is_kind(type, LLVMFunctionTypeKind) && LLVMIsFunctionVarArg(type);
  return OK;
}
