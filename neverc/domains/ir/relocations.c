// Constants that are computed from addresses. Code can compute any of them, but data holds only
// what the object format has a relocation for, and LLVM answers the rest with a fatal error.

#include "domains/ir/relocations.h"

#include "domains/ir/operands.h"
#include "engine/host.h"
#include "engine/ir_promises.h"
#include "host/scope.h"

#include <llvm-c/Target.h>

// A key of this size leaves room in 32 bits for the distances within an image.
enum { KEY_LIMIT = 1 << 30 };

static NevercStatus take_address(const ir_builder *builder, const char *argument,
                                 LLVMValueRef *address) {
  TRY(ir_check_open(builder));
  TRY(ir_take_pointer(builder, NULL, argument, *address));
  LLVMValueRef object = engine_ir_base_object(*address);
  if (!LLVMIsAGlobalValue(object) && !LLVMIsABlockAddress(object))
    return bad_argument(argument, "the address of a symbol or a block", "%s",
                        ir_describe(*address));
  if (LLVMIsAGlobalVariable(object) && LLVMIsThreadLocal(object))
    return bad_argument(argument, "a constant address", "that of the thread-local %s",
                        ir_describe(object));
  LLVMTargetDataRef layout = LLVMGetModuleDataLayout(builder->module);
  *address = LLVMConstPtrToInt(*address, LLVMIntPtrTypeInContext(builder->context, layout));
  return OK;
}

static NevercStatus check_key(int64_t key) {
  return key < 0 || key >= KEY_LIMIT ? bad_argument("key", "0 to 2^30 - 1", "%ld", key) : OK;
}

static LLVMValueRef add_key(LLVMValueRef number, int64_t key) {
  return LLVMConstAdd(number, LLVMConstInt(LLVMTypeOf(number), key, false));
}

NevercStatus ir_builder_encoded_address(ir_builder_ref builder, ir_operand_ref address, int64_t key,
                                        ir_operand_ref *constant) {
  TRY(check_key(key));
  TRY(take_address(builder, "address", &address));
  *constant = ir_track_constant(add_key(address, key));
  return OK;
}

NevercStatus ir_builder_relative_address(ir_builder_ref builder, ir_operand_ref address,
                                         ir_operand_ref base, int64_t key,
                                         ir_operand_ref *constant) {
  TRY(check_key(key));
  TRY(take_address(builder, "address", &address));
  ir_track_constant(address);
  TRY(take_address(builder, "base", &base));
  LLVMValueRef distance = add_key(LLVMConstSub(address, base), key);
  *constant = ir_track_constant(
      LLVMConstTruncOrBitCast(distance, LLVMInt32TypeInContext(builder->context)));
  return OK;
}

static bool is_preemptible(LLVMValueRef symbol) {
  return !engine_ir_is_dso_local(symbol) &&
         g_str_equal(engine_object_format(LLVMGetTarget(LLVMGetGlobalParent(symbol))), "elf");
}

NevercStatus ir_core_is_preemptible(ir_operand_ref symbol, bool *preemptible) {
  *preemptible = is_preemptible(symbol);
  return OK;
}

typedef struct placement {
  LLVMValueRef variable;
  bool is_wasm;
} placement;

static NevercStatus refuse(const placement *self, const char *what, LLVMValueRef object,
                           const char *reason) {
  return fail(NEVERC_STATUS_VERIFICATION_FAILED, "'%s' cannot hold %s %s: %s",
              ir_name(self->variable), what, ir_text(object, true), reason);
}

static bool is_expression(LLVMValueRef value, LLVMOpcode opcode) {
  return LLVMIsAConstantExpr(value) && LLVMGetConstOpcode(value) == opcode;
}

// The symbol or block that a pointer, or a pointer as a number, is an offset of.
static LLVMValueRef object_of(LLVMValueRef value) {
  return engine_ir_base_object(is_expression(value, LLVMPtrToInt) ? LLVMGetOperand(value, 0)
                                                                  : value);
}

static bool is_code(LLVMValueRef object) {
  return LLVMIsAFunction(object) || LLVMIsABlockAddress(object);
}

static NevercStatus check_distance(const placement *self, LLVMValueRef to, LLVMValueRef from) {
  const char *what = "the distance to";
  if (self->is_wasm && (is_code(to) || is_code(from)))
    return refuse(self, what, to, "WebAssembly's code has no addresses");
  if (LLVMIsABlockAddress(to) && LLVMIsABlockAddress(from) &&
      LLVMGetBlockAddressFunction(to) == LLVMGetBlockAddressFunction(from))
    return OK;
  if (from != self->variable)
    return refuse(self, what, to,
                  "the base has to be in that variable, or for a block in the same function");
  if (LLVMIsAGlobalValue(to) &&
      (is_preemptible(to) || LLVMGetLinkage(to) == LLVMExternalWeakLinkage))
    return refuse(self, what, to, "it may be in another image, or missing");
  return OK;
}

// `is_offset` says that something is added to the constant.
static NevercStatus check_part(const placement *self, LLVMValueRef part, bool is_offset) {
  if (LLVMIsAGlobalVariable(part) && LLVMIsThreadLocal(part))
    return refuse(self, "the address of", part, "each thread has its own");
  if (LLVMIsAGlobalValue(part) && LLVMGetDLLStorageClass(part) == LLVMDLLImportStorageClass &&
      !LLVMIsAFunction(part))
    return refuse(self, "the address of", part, "it is imported from a DLL");
  if (self->is_wasm && is_offset && is_code(part))
    return refuse(self, "an offset from", part, "WebAssembly's code has no addresses");
  if (is_expression(part, LLVMSub))
    TRY(check_distance(self, object_of(LLVMGetOperand(part, 0)),
                       object_of(LLVMGetOperand(part, 1))));
  is_offset |= is_expression(part, LLVMAdd) || is_expression(part, LLVMGetElementPtr);
  for (unsigned i = 0; ir_is_compound_constant(part) && i < ir_operand_count(part); i++)
    TRY(check_part(self, LLVMGetOperand(part, i), is_offset));
  return OK;
}

NevercStatus ir_check_relocatable(LLVMValueRef variable) {
  // LLVM's own lists are not emitted as data.
  if (LLVMIsDeclaration(variable) || g_str_has_prefix(ir_name(variable), "llvm."))
    return OK;
  const char *format = engine_object_format(LLVMGetTarget(LLVMGetGlobalParent(variable)));
  return check_part(&(placement){variable, g_str_equal(format, "wasm")},
                    LLVMGetInitializer(variable), false);
}

// A symbol that is now exported may be out of reach of the distances to it.
static void add_users(GHashTable *seen, GPtrArray *variables, LLVMValueRef value) {
  ir_each_use (use, value) {
    LLVMValueRef user = LLVMGetUser(use);
    if (ir_is_compound_constant(user) && g_hash_table_add(seen, user))
      add_users(seen, variables, user);
    else if (LLVMIsAGlobalVariable(user) && g_hash_table_add(seen, user))
      g_ptr_array_add(variables, user);
  }
}

NevercStatus ir_check_relocations(const ir_changes *changes) {
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) variables = g_ptr_array_new();
  ir_each_changed (each, changes) {
    if (scope_is_erased(each->value) || !LLVMIsAGlobalValue(each->value))
      continue;
    if (LLVMIsAGlobalVariable(each->value) && g_hash_table_add(seen, each->value))
      g_ptr_array_add(variables, each->value);
    if (each->history & IR_WAS_REDEFINED)
      add_users(seen, variables, each->value);
  }
  for (guint i = 0; i < variables->len; i++)
    TRY(ir_check_relocatable(variables->pdata[i]));
  return OK;
}
