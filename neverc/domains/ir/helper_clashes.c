// Whether the names that a plugin's code defines can join those of the module and of the program.
#include "domains/ir/linking.h"

#include "domains/ir/task_tables.h"
#include "domains/ir/values.h"
#include "engine/host.h"
#include "engine/ir_linking.h"
#include "engine/lto.h"
#include "host/scope.h"

#include <llvm-c/Comdat.h>

static const char ORIGIN[] = "neverc.helper";

// From a name to the one plugin that refers to it.
static GHashTable *declarers(void) {
  static const task_local_type type = {sizeof(GHashTable *), ir_release_table};
  return ir_task_table(&type);
}

bool ir_is_own_declaration(const char *name) {
  return g_hash_table_lookup(declarers(), name) == current_scope->plugin;
}

void ir_note_reference(LLVMModuleRef module, const char *name) {
  if (!ir_find_symbol(module, name))
    g_hash_table_insert(declarers(), g_strdup(name), (void *)current_scope->plugin);
  else if (!ir_is_own_declaration(name))
    g_hash_table_remove(declarers(), name);
}

static unsigned origin_kind(LLVMValueRef symbol) {
  return LLVMGetMDKindIDInContext(LLVMGetValueContext(symbol), ORIGIN, strlen(ORIGIN));
}

// Which helper the symbol is from, or null.
static LLVMMetadataRef origin_of(LLVMValueRef symbol) {
  return LLVMIsAGlobalObject(symbol) ? engine_ir_metadata(symbol, origin_kind(symbol)) : NULL;
}

void ir_mark_origin(LLVMModuleRef helper, const char *digest) {
  LLVMContextRef context = LLVMGetModuleContext(helper);
  LLVMMetadataRef text = LLVMMDStringInContext2(context, digest, strlen(digest));
  g_autoptr(GPtrArray) symbols = ir_defined_symbols(helper);
  for (guint i = 0; i < symbols->len; i++)
    if (!ir_is_local(symbols->pdata[i]) && LLVMIsAGlobalObject(symbols->pdata[i]))
      LLVMGlobalSetMetadata(symbols->pdata[i], origin_kind(symbols->pdata[i]),
                            LLVMMDNodeInContext2(context, &text, 1));
}

static bool is_same_definition(LLVMValueRef a, LLVMValueRef b, GHashTable *pairs);
static bool is_same_value(LLVMValueRef a, LLVMValueRef b, GHashTable *pairs);

static bool has_same_operands(LLVMValueRef a, LLVMValueRef b, GHashTable *pairs) {
  bool same = ir_operand_count(a) == ir_operand_count(b);
  for (unsigned i = 0; same && i < ir_operand_count(a); i++)
    same = is_same_value(LLVMGetOperand(a, i), LLVMGetOperand(b, i), pairs);
  return same;
}

// `pairs` leads from each part of one definition to the same part of the other.
static bool is_same_value(LLVMValueRef a, LLVMValueRef b, GHashTable *pairs) {
  if (a == b || g_hash_table_contains(pairs, a))
    return a == b || g_hash_table_lookup(pairs, a) == b;
  if (LLVMGetValueKind(a) != LLVMGetValueKind(b) || LLVMTypeOf(a) != LLVMTypeOf(b))
    return false;
  if (!LLVMIsAGlobalValue(a))
    return ir_is_compound_constant(a) && engine_ir_is_same_operation(a, b) &&
           has_same_operands(a, b, pairs);
  if (!ir_is_local(a) && !ir_is_local(b))
    return g_str_equal(ir_name(a), ir_name(b));
  // Each helper has static variables of its own.
  bool has_state = LLVMIsAGlobalVariable(a) && !LLVMIsGlobalConstant(a);
  return !has_state && is_same_definition(a, b, pairs);
}

static GPtrArray *parts_of(LLVMValueRef function) {
  GPtrArray *parts = g_ptr_array_new();
  for (unsigned i = 0; i < LLVMCountParams(function); i++)
    g_ptr_array_add(parts, LLVMGetParam(function, i));
  ir_each_block (block, function) {
    g_ptr_array_add(parts, ir_block_value(block));
    ir_each_instruction (instruction, block)
      g_ptr_array_add(parts, instruction);
  }
  return parts;
}

static bool is_same_part(LLVMValueRef a, LLVMValueRef b, GHashTable *pairs) {
  if (LLVMGetValueKind(a) != LLVMGetValueKind(b))
    return false;
  if (!engine_ir_opcode(a))
    return true;
  bool same = engine_ir_is_same_operation(a, b) && has_same_operands(a, b, pairs);
  for (unsigned i = 0; same && LLVMIsAPHINode(a) && i < LLVMCountIncoming(a); i++)
    same = g_hash_table_lookup(pairs, LLVMGetIncomingBlock(a, i)) == LLVMGetIncomingBlock(b, i);
  return same;
}

static bool is_same_definition(LLVMValueRef a, LLVMValueRef b, GHashTable *pairs) {
  if (LLVMGetValueKind(a) != LLVMGetValueKind(b) || ir_value_type(a) != ir_value_type(b))
    return false;
  g_hash_table_insert(pairs, a, b);
  if (LLVMIsAGlobalVariable(a) && (LLVMIsThreadLocal(a) != LLVMIsThreadLocal(b) ||
                                   LLVMIsGlobalConstant(a) != LLVMIsGlobalConstant(b)))
    return false;
  if (!LLVMIsAFunction(a))
    return has_same_operands(a, b, pairs);
  g_autoptr(GPtrArray) ours = parts_of(a), theirs = parts_of(b);
  bool same = ours->len == theirs->len;
  for (guint i = 0; same && i < ours->len; i++)
    g_hash_table_insert(pairs, ours->pdata[i], theirs->pdata[i]);
  for (guint i = 0; same && i < ours->len; i++)
    same = is_same_part(ours->pdata[i], theirs->pdata[i], pairs);
  return same;
}

static bool is_weak(LLVMValueRef symbol) {
  return LLVMGetLinkage(symbol) == LLVMWeakAnyLinkage;
}

static bool helpers_differ(LLVMValueRef present, LLVMValueRef added) {
  if (!origin_of(present) || origin_of(present) == origin_of(added) || is_weak(present) ||
      is_weak(added))
    return false;
  g_autoptr(GHashTable) pairs = g_hash_table_new(NULL, NULL);
  return !is_same_definition(present, added, pairs);
}

static NevercStatus defined_twice(const char *name) {
  return fail(NEVERC_STATUS_CONFLICT,
              "another helper already defines '%s' differently; rename one of them, or make it "
              "static",
              name);
}

bool ir_is_defined_elsewhere(LLVMValueRef symbol) {
  return LLVMIsDeclaration(symbol) || LLVMGetLinkage(symbol) == LLVMAvailableExternallyLinkage;
}

// Whether the program's definition and the plugin's can both be there.
static bool can_coexist(LLVMValueRef present, LLVMValueRef added, NevercIRSharing sharing) {
  if (ir_is_local(present) || ir_is_defined_elsewhere(present))
    return true;
  switch (sharing) {
  case NEVERC_IR_SHARING_SHARED:
    return is_weak(added) || (LLVMGetLinkage(present) == LLVMWeakODRLinkage &&
                              ir_value_type(present) == ir_value_type(added));
  case NEVERC_IR_SHARING_AS_WRITTEN:
    return LLVMGetLinkage(present) != LLVMExternalLinkage ||
           LLVMGetLinkage(added) != LLVMExternalLinkage;
  default: return false;
  }
}

NevercStatus ir_check_export(LLVMModuleRef module, LLVMValueRef added, NevercIRSharing sharing) {
  const char *name = ir_name(added);
  LLVMValueRef present = ir_find_symbol(module, name);
  if (!present)
    return OK;
  if (!LLVMIsDeclaration(present) && helpers_differ(present, added))
    return defined_twice(name);
  if (!can_coexist(present, added, sharing))
    return fail(NEVERC_STATUS_CONFLICT, "the module already defines '%s'", name);
  if (sharing == NEVERC_IR_SHARING_PRIVATE && ir_is_defined_elsewhere(present) &&
      LLVMGetFirstUse(present) && !ir_is_own_declaration(name))
    return fail(
        NEVERC_STATUS_CONFLICT,
        "the program or another plugin refers to '%s', and a private helper would take that over; "
        "rename it or make it static, or use another `sharing` if it is meant for them",
        name);
  return OK;
}

// A linker keeps one copy of each group, so it sees this symbol twice only if two helpers differ.
static void add_sentinel(LLVMModuleRef module, LLVMModuleRef helper, const char *name,
                         const char *digest) {
  const char *symbol = result_printf("neverc.helpers_must_agree_on.%s", name);
  if (ir_find_symbol(module, symbol))
    return;
  LLVMTypeRef empty = LLVMArrayType2(LLVMInt8TypeInContext(LLVMGetModuleContext(helper)), 0);
  LLVMValueRef sentinel = LLVMAddGlobal(helper, empty, symbol);
  LLVMSetInitializer(sentinel, LLVMConstNull(empty));
  LLVMSetGlobalConstant(sentinel, true);
  LLVMSetVisibility(sentinel, LLVMHiddenVisibility);
  const char *group = result_printf("%s.%s", name, digest);
  LLVMSetComdat(sentinel, LLVMGetOrInsertComdat(helper, group));
  // In COFF a group is named by one of its members.
  if (g_str_equal(engine_object_format(LLVMGetTarget(module)), "coff")) {
    LLVMValueRef leader = LLVMAddGlobal(helper, empty, group);
    LLVMSetInitializer(leader, LLVMConstNull(empty));
    LLVMSetLinkage(leader, LLVMWeakODRLinkage);
    LLVMSetVisibility(leader, LLVMHiddenVisibility);
    LLVMSetComdat(leader, LLVMGetComdat(sentinel));
  }
}

// The linker keeps all groups of the objects that it makes itself, so there a table stands in.
static NevercStatus claim_in_link(const char *name, const char *digest) {
  static GMutex lock;
  static GHashTable *origins;
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
  if (!origins)
    origins = g_hash_table_new(g_str_hash, g_str_equal);
  if (!g_hash_table_contains(origins, name))
    g_hash_table_insert(origins, g_strdup(name), g_strdup(digest));
  return g_str_equal(g_hash_table_lookup(origins, name), digest) ? OK : defined_twice(name);
}

NevercStatus ir_claim_shared_name(LLVMModuleRef module, LLVMValueRef added, const char *digest) {
  LLVMValueRef present = ir_find_symbol(module, ir_name(added));
  // A static symbol has the digest in its name.
  if (is_weak(added) || strstr(ir_name(added), digest) || (present && origin_of(present)))
    return OK;
  if (lto_in_module())
    return claim_in_link(ir_name(added), digest);
  // Mach-O has no groups.
  if (!g_str_equal(engine_object_format(LLVMGetTarget(module)), "macho"))
    add_sentinel(module, LLVMGetGlobalParent(added), ir_name(added), digest);
  return OK;
}
