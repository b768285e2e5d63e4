#include "domains/split/graph.h"

#include "domains/ir/attribute_lists.h"
#include "domains/ir/linking.h"
#include "domains/ir/values.h"
#include "domains/split/assembly.h"
#include "engine/split.h"

#include <llvm-c/Comdat.h>
#include <llvm-c/Core.h>

const char *const SPLIT_USED_LISTS[] = {"llvm.used", "llvm.compiler.used"};

typedef struct scan {
  split_graph *graph;
  split_node *user;
  // From each constant to the last user in which it was found.
  GHashTable *seen;
  bool has_foreign_block;
} scan;

static void free_node(void *pointer) {
  split_node *node = pointer;
  g_ptr_array_unref(node->references);
  g_free(node->name);
  g_free(node);
}

static void add_nodes(split_graph *self, LLVMValueRef first, LLVMValueRef (*next)(LLVMValueRef)) {
  for (LLVMValueRef value = first; value; value = next(value)) {
    if (g_str_equal(ir_name(value), SPLIT_USED_LISTS[SPLIT_USED]) ||
        g_str_equal(ir_name(value), SPLIT_USED_LISTS[SPLIT_COMPILER_USED]))
      continue;
    split_node *node = g_new(split_node, 1);
    *node = (split_node){.value = value,
                         .position = self->nodes->len,
                         .references = g_ptr_array_new(),
                         .leader = node};
    g_ptr_array_add(self->nodes, node);
    g_hash_table_insert(self->by_value, value, node);
  }
}

static split_node *node_of(const split_graph *self, LLVMValueRef value) {
  return g_hash_table_lookup(self->by_value, value);
}

split_node *split_head_of(split_node *node) {
  while (node->leader != node)
    node = node->leader = node->leader->leader;
  return node;
}

static void tie(split_node *follower, split_node *leader) {
  if (leader && !LLVMIsDeclaration(leader->value))
    split_head_of(follower)->leader = split_head_of(leader);
}

static void add_reference(split_node *user, split_node *used) {
  if (!used || used == user)
    return;
  g_ptr_array_add(user->references, used);
  used->sole_user = ++used->user_count == 1 && ir_is_local(used->value) ? user : NULL;
}

static void scan_operands(scan *self, LLVMValueRef user);

static void scan_value(scan *self, LLVMValueRef value) {
  if (!value || !LLVMIsAConstant(value) || LLVMIsAConstantInt(value) ||
      g_hash_table_lookup(self->seen, value) == self->user)
    return;
  g_hash_table_insert(self->seen, value, self->user);
  if (LLVMIsAGlobalValue(value)) {
    add_reference(self->user, node_of(self->graph, value));
  } else if (LLVMIsABlockAddress(value)) {
    split_node *function = node_of(self->graph, LLVMGetBlockAddressFunction(value));
    self->has_foreign_block |= function != self->user && LLVMIsAFunction(self->user->value);
    self->user->has_block_address = function->has_block_address = true;
    tie(self->user, function);
  } else {
    scan_operands(self, value);
  }
}

static void scan_operands(scan *self, LLVMValueRef user) {
  for (unsigned i = 0, count = ir_operand_count(user); i < count; i++)
    scan_value(self, LLVMGetOperand(user, i));
}

static void scan_assembly(scan *self, LLVMValueRef instruction) {
  g_autofree char *text = assembly_of(instruction);
  self->user->may_draw_warning |= text && *text;
  g_auto(GStrv) words = text ? assembly_words(text) : NULL;
  for (char **word = words; word && *word; word++)
    scan_value(self, ir_find_symbol(LLVMGetGlobalParent(self->user->value), *word));
}

// As LLVM's inliner counts: much is free, and a call is dear.
static size_t weight_of(LLVMValueRef instruction) {
  enum { CALL_WEIGHT = 6 };
  switch (LLVMGetInstructionOpcode(instruction)) {
  case LLVMPHI:
  case LLVMAlloca:
  case LLVMGetElementPtr:
  case LLVMRet:
  case LLVMUnreachable: return 0;
  case LLVMBr: return LLVMIsConditional(instruction);
  case LLVMCall:
  case LLVMInvoke:
    return LLVMIsAIntrinsicInst(instruction) ? 1 : CALL_WEIGHT + LLVMGetNumArgOperands(instruction);
  default: return !LLVMIsACastInst(instruction);
  }
}

static void scan_symbol(scan *self) {
  LLVMValueRef symbol = self->user->value;
  scan_operands(self, symbol);
  if (!LLVMIsAFunction(symbol))
    return;
  if (!LLVMIsDeclaration(symbol))
    self->user->source = split_survey_of(symbol);
  self->user->may_draw_warning = ir_has_attribute(symbol, "warn-stack-size");
  ir_each_block (block, symbol)
    ir_each_instruction (instruction, block) {
      scan_operands(self, instruction);
      scan_assembly(self, instruction);
      self->user->size++;
      self->user->weight += weight_of(instruction);
    }
}

static void tie_what_cannot_part(split_graph *self) {
  g_autoptr(GHashTable) comdats = g_hash_table_new(NULL, NULL);
  EACH_NODE (node, self->nodes) {
    if (LLVMIsDeclaration(node->value))
      continue;
    if (LLVMIsAGlobalAlias(node->value)) {
      EACH_NODE (target, node->references)
        tie(node, target);
      continue;
    }
    tie(node, node_of(self, engine_split_associate(node->value)));
    LLVMComdatRef comdat = LLVMGetComdat(node->value);
    if (comdat && g_hash_table_contains(comdats, comdat))
      tie(node, g_hash_table_lookup(comdats, comdat));
    else if (comdat)
      g_hash_table_insert(comdats, comdat, node);
  }
}

// LLVM inlines a static that has only one call up to a very large size.
static bool gains_from_following(const split_node *node) {
  enum { LAST_CALL_LIMIT = 3000 };
  return !LLVMIsAFunction(node->value) ||
         (LLVMIsAFunction(node->sole_user->value) && node->weight <= LAST_CALL_LIMIT &&
          !ir_has_attribute(node->value, "noinline"));
}

// A static with one user stays with it, and so stays internal. Callees come before their callers.
static void follow_sole_users(split_graph *self) {
  g_autofree size_t *waiting = g_new0(size_t, self->nodes->len);
  EACH_NODE (node, self->nodes)
    if (node->sole_user)
      waiting[node->sole_user->position]++;
  g_autoptr(GPtrArray) ready = g_ptr_array_new();
  EACH_NODE (node, self->nodes)
    if (!waiting[node->position])
      g_ptr_array_add(ready, node);
  EACH_NODE (node, ready) {
    split_node *user = node->sole_user;
    if (!user)
      continue;
    if (gains_from_following(node)) {
      tie(node, user);
      user->weight += node->weight;
    } else {
      node->sole_user = NULL;
    }
    if (--waiting[user->position] == 0)
      g_ptr_array_add(ready, user);
  }
}

static bool has_numbered_name(LLVMValueRef symbol) {
  const char *name = ir_name(symbol);
  return LLVMGetLinkage(symbol) == LLVMPrivateLinkage ? !*name || *name == '.' : !*name;
}

static char *literal_name(const split_node *node) {
  LLVMValueRef contents =
      LLVMIsAGlobalVariable(node->value) ? LLVMGetInitializer(node->value) : NULL;
  if (!contents || !LLVMIsAConstantDataSequential(contents))
    return g_strconcat(".data.", node->sole_user ? ir_name(node->sole_user->value) : "", NULL);
  size_t size = 0;
  const char *bytes = LLVMGetRawDataValues(contents, &size);
  g_autoptr(GBytes) data = g_bytes_new_static(bytes, size);
  return g_strdup_printf(".str.%08x", g_bytes_hash(data));
}

static void name_nodes(split_graph *self, bool keeps_names) {
  g_autoptr(GHashTable) counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  EACH_NODE (node, self->nodes) {
    if (keeps_names ? *ir_name(node->value) : !has_numbered_name(node->value)) {
      node->name = g_strdup(ir_name(node->value));
      continue;
    }
    char *stem = literal_name(node);
    size_t count = GPOINTER_TO_SIZE(g_hash_table_lookup(counts, stem));
    node->name = g_strdup_printf("%s.n%zu", stem, count);
    g_hash_table_replace(counts, stem, GSIZE_TO_POINTER(count + 1));
  }
}

split_graph *split_graph_new(LLVMModuleRef module, bool keeps_names) {
  split_graph *self = g_new(split_graph, 1);
  *self = (split_graph){g_ptr_array_new_with_free_func(free_node), g_hash_table_new(NULL, NULL)};
  add_nodes(self, LLVMGetFirstFunction(module), LLVMGetNextFunction);
  add_nodes(self, LLVMGetFirstGlobal(module), LLVMGetNextGlobal);
  add_nodes(self, LLVMGetFirstGlobalAlias(module), LLVMGetNextGlobalAlias);
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  scan scanning = {.graph = self, .seen = seen};
  EACH_NODE (node, self->nodes) {
    scanning.user = node;
    scan_symbol(&scanning);
  }
  if (scanning.has_foreign_block) {
    split_graph_free(self);
    return NULL;
  }
  tie_what_cannot_part(self);
  follow_sole_users(self);
  EACH_NODE (node, self->nodes) {
    split_head_of(node)->cluster_size += node->size;
    split_head_of(node)->source.records_line |= node->source.records_line;
  }
  name_nodes(self, keeps_names);
  return self;
}

void split_graph_free(split_graph *self) {
  g_ptr_array_unref(self->nodes);
  g_hash_table_unref(self->by_value);
  g_free(self);
}
