// A part depends on its own functions and on their order, never on the size of others. So an
// edit to one function leaves the other parts as they were, unless they hold a copy of it.
#include "domains/split/plan.h"

#include "domains/ir/attribute_lists.h"
#include "domains/ir/linking.h"
#include "domains/ir/values.h"
#include "domains/split/assembly.h"

#include <llvm-c/Comdat.h>
#include <llvm-c/Core.h>
#include <llvm-c/Target.h>
#include <string.h>

enum {
  // Weights: up to which a callee is copied, and up to which it is nearly sure to be inlined.
  COPY_LIMIT = 80,
  SPARE_LIMIT = 20,
  // What is left of the limit for a copy's own callees, in percent.
  COPY_DECAY = 70,
  // A spare is copied until the limit has fallen below this, so that a long chain is not.
  SPARE_FLOOR = 5,
  COPIED_DATA_BYTES = 4096,
};

static split_part *new_part(void) {
  split_part *part = g_new(split_part, 1);
  *part = (split_part){g_ptr_array_new(), g_ptr_array_new(), g_ptr_array_new(), 0, false};
  return part;
}

static void free_part(void *pointer) {
  split_part *part = pointer;
  g_ptr_array_unref(part->defined);
  g_ptr_array_unref(part->copied);
  g_ptr_array_unref(part->declared);
  g_free(part);
}

static split_part *add_part(split_plan *self) {
  g_ptr_array_add(self->parts, new_part());
  return self->parts->pdata[self->parts->len - 1];
}

// Such as a function of glibc's headers, whose body is only for inlining.
static bool is_only_a_copy(const split_node *node) {
  return LLVMGetLinkage(node->value) == LLVMAvailableExternallyLinkage;
}

static bool needs_owner(const split_node *node) {
  return !LLVMIsDeclaration(node->value) && !is_only_a_copy(node);
}

static bool has_comdat(LLVMValueRef symbol) {
  return LLVMIsAGlobalObject(symbol) && LLVMGetComdat(symbol);
}

static bool has_section(LLVMValueRef symbol) {
  return LLVMIsAGlobalObject(symbol) && *(LLVMGetSection(symbol) ?: "");
}

static bool can_be_copied(const split_plan *self, const split_node *node) {
  LLVMValueRef symbol = node->value;
  if (LLVMIsDeclaration(symbol) || LLVMIsAGlobalAlias(symbol) || node->has_block_address ||
      engine_split_is_interposable(symbol))
    return false;
  if (LLVMIsAFunction(symbol))
    return self->inlines && !ir_has_attribute(symbol, "noinline") &&
           !ir_has_attribute(symbol, "presplitcoroutine");
  return LLVMIsGlobalConstant(symbol) &&
         LLVMABISizeOfType(LLVMGetModuleDataLayout(self->module), LLVMGlobalGetValueType(symbol)) <=
             COPIED_DATA_BYTES;
}

// The order within a named section is the programmer's, unless a tool made it for one symbol. A
// constructor's entry in the list joins its comdat.
static void keep_order(split_plan *self, split_node *node) {
  split_part *first = self->parts->pdata[0];
  bool is_list = LLVMGetLinkage(node->value) == LLVMAppendingLinkage;
  if (is_list || (has_section(node->value) && !has_comdat(node->value) &&
                  !engine_split_associate(node->value)))
    split_head_of(node)->owner = first;
  EACH_NODE (entry, node->references)
    if (is_list && has_comdat(entry->value))
      split_head_of(entry)->owner = first;
}

static bool is_in_used_list(const split_plan *self, const split_node *node) {
  return g_hash_table_contains(self->used[SPLIT_USED], node) ||
         g_hash_table_contains(self->used[SPLIT_COMPILER_USED], node);
}

static bool could_be_spare(const split_plan *self, split_node *node) {
  LLVMValueRef symbol = node->value;
  if (!ir_is_local(symbol) || has_comdat(symbol) || !can_be_copied(self, node) ||
      is_in_used_list(self, node))
    return false;
  return LLVMIsAFunction(symbol) ? LLVMGetUnnamedAddress(symbol) == LLVMGlobalUnnamedAddr
                                 : LLVMGetLinkage(symbol) == LLVMPrivateLinkage;
}

static void choose_spares(split_plan *self) {
  EACH_NODE (node, self->graph->nodes)
    if (node->leader == node && !node->owner && node->size && node->weight <= SPARE_LIMIT)
      node->owner = self->spares;
  EACH_NODE (node, self->graph->nodes)
    if (split_head_of(node)->owner == self->spares && !could_be_spare(self, node))
      split_head_of(node)->owner = NULL;
}

static int by_name(const void *left, const void *right) {
  return strcmp((*(split_node *const *)left)->name, (*(split_node *const *)right)->name);
}

// Neighbours in the source call the same functions and use the same types, so parts need fewer
// copies of both.
static int by_source_order(const void *left, const void *right) {
  size_t a = (*(split_node *const *)left)->source.rank;
  size_t b = (*(split_node *const *)right)->source.rank;
  return a != b ? (a > b) - (a < b) : by_name(left, right);
}

// Similar names have similar hashes, so the bits are mixed.
static uint32_t lot_of(const split_node *node) {
  return g_str_hash(node->name) * 0x9e3779b97f4a7c15 >> 32;
}

// Cuts near the middle until the pieces are small enough. The names choose the place, so that it
// seldom moves when functions come and go.
static void deal_range(split_plan *self, split_node **heads, size_t count, size_t part_size) {
  size_t size = 0;
  for (size_t i = 0; i < count; i++)
    size += heads[i]->cluster_size;
  if (size <= part_size) {
    split_part *part = count ? add_part(self) : NULL;
    for (size_t i = 0; i < count; i++)
      heads[i]->owner = part;
    return;
  }
  size_t margin = (count + 2) / 3;
  size_t cut = margin;
  for (size_t i = margin; i <= count - margin; i++)
    cut = lot_of(heads[i]) < lot_of(heads[cut]) ? i : cut;
  deal_range(self, heads, cut, part_size);
  deal_range(self, heads + cut, count - cut, part_size);
}

// Each part describes again the types that it uses, so with debug information they are fewer.
static size_t part_size_for(const split_plan *self, const split_settings *settings) {
  if (!settings->parts_with_types || !LLVMGetNamedMetadataNumOperands(self->module, "llvm.dbg.cu"))
    return settings->part_size;
  size_t total = 0;
  EACH_NODE (node, self->graph->nodes)
    total += node->size;
  size_t part_size = settings->part_size;
  while (2 * part_size * settings->parts_with_types <= total)
    part_size *= 2;
  return part_size;
}

// Those that change with every new line above them are kept from the others.
static void deal_clusters(split_plan *self, const GPtrArray *sorted, size_t part_size) {
  g_autoptr(GPtrArray) heads = g_ptr_array_new();
  g_autoptr(GPtrArray) with_lines = g_ptr_array_new();
  EACH_NODE (node, sorted) {
    if (node->leader != node || node->owner || LLVMIsDeclaration(node->value))
      continue;
    if (!node->cluster_size || is_only_a_copy(node))
      node->owner = self->parts->pdata[0];
    else if (node->cluster_size > part_size / 2)
      node->owner = add_part(self);
    else
      g_ptr_array_add(node->source.records_line ? with_lines : heads, node);
  }
  deal_range(self, (split_node **)heads->pdata, heads->len, part_size);
  deal_range(self, (split_node **)with_lines->pdata, with_lines->len, part_size);
}

static void assign_owners(split_plan *self, const split_settings *settings, bool has_spares) {
  const GPtrArray *nodes = self->graph->nodes;
  split_part *first = add_part(self);
  EACH_NODE (node, nodes)
    if (needs_owner(node))
      keep_order(self, node);
  if (has_spares)
    choose_spares(self);
  g_autoptr(GPtrArray) sorted = g_ptr_array_new();
  g_ptr_array_extend(sorted, self->graph->nodes, NULL, NULL);
  g_ptr_array_sort(sorted, by_source_order);
  deal_clusters(self, sorted, part_size_for(self, settings));
  EACH_NODE (node, nodes)
    node->owner = split_head_of(node)->owner;
  EACH_NODE (node, nodes) {
    node->owner = needs_owner(node) ? node->owner : NULL;
    if (node->owner && node->owner == first)
      g_ptr_array_add(first->defined, node);
  }
  EACH_NODE (node, sorted)
    if (node->owner && node->owner != first)
      g_ptr_array_add(node->owner->defined, node);
}

typedef struct gathering {
  const split_plan *plan;
  split_part *part;
  // From each node of another part to 0 if it is declared, or else to one more than the highest
  // limit with which its references have been followed.
  GHashTable *limits;
} gathering;

static bool is_worth_copying(const gathering *self, const split_node *node, size_t limit) {
  if (is_only_a_copy(node))
    return can_be_copied(self->plan, node);
  if (!LLVMIsAFunction(node->value))
    return limit > 0 && can_be_copied(self->plan, node);
  size_t allowed = ir_has_attribute(node->value, "inlinehint") ? 2 * limit : limit;
  bool is_wanted =
      node->weight <= allowed || (limit >= SPARE_FLOOR && node->owner == self->plan->spares);
  return is_wanted && can_be_copied(self->plan, node);
}

static void gather_references(gathering *self, const split_node *user, size_t limit) {
  EACH_NODE (node, user->references) {
    if (node->owner == self->part)
      continue;
    size_t known = GPOINTER_TO_SIZE(g_hash_table_lookup(self->limits, node));
    size_t own = limit && node->sole_user ? MAX(limit, node->weight) : limit;
    // What a table points to is only declared.
    size_t next = LLVMIsAFunction(node->value) ? MAX(own * COPY_DECAY / 100, 1) : 0;
    bool copies = next >= known && is_worth_copying(self, node, own);
    g_hash_table_insert(self->limits, node, GSIZE_TO_POINTER(copies ? next + 1 : known));
    if (copies)
      gather_references(self, node, next);
  }
}

static void gather(const split_plan *plan, split_part *part) {
  g_autoptr(GHashTable) limits = g_hash_table_new(NULL, NULL);
  gathering self = {plan, part, limits};
  EACH_NODE (node, part->defined) {
    part->size += node->size;
    part->may_draw_warning |= node->may_draw_warning;
    // A machine pass may refer to any symbol.
    node->is_shared |= plan->meets_plugins && ir_is_local(node->value);
    gather_references(&self, node, LLVMIsAFunction(node->value) ? COPY_LIMIT : 0);
  }
  if (part == plan->parts->pdata[0])
    EACH_NODE (node, plan->graph->nodes)
      if (LLVMIsDeclaration(node->value) && is_in_used_list(plan, node))
        g_hash_table_insert(limits, node, NULL);
  GHashTableIter each;
  g_hash_table_iter_init(&each, limits);
  for (void *key, *is_copied; g_hash_table_iter_next(&each, &key, &is_copied);) {
    split_node *node = key;
    node->is_shared = true;
    g_ptr_array_add(is_copied ? part->copied : part->declared, node);
  }
  g_ptr_array_sort(part->copied, by_name);
  g_ptr_array_sort(part->declared, by_name);
}

static GHashTable *read_used_list(const split_plan *self, const char *name) {
  GHashTable *nodes = g_hash_table_new(NULL, NULL);
  LLVMValueRef list = LLVMGetNamedGlobal(self->module, name);
  LLVMValueRef entries = list ? LLVMGetInitializer(list) : NULL;
  for (unsigned i = 0; entries && i < ir_operand_count(entries); i++) {
    LLVMValueRef entry = LLVMGetOperand(entries, i);
    while (ir_is_compound_constant(entry))
      entry = LLVMGetOperand(entry, 0);
    g_hash_table_add(nodes, g_hash_table_lookup(self->graph->by_value, entry));
  }
  return nodes;
}

split_plan *split_plan_new(LLVMModuleRef module, const split_settings *settings,
                           const split_stage *stage) {
  split_graph *graph = split_graph_new(module, stage->call_back != NULL);
  if (!graph)
    return NULL;
  split_plan *self = g_new(split_plan, 1);
  *self = (split_plan){module,
                       graph,
                       g_ptr_array_new_with_free_func(free_part),
                       new_part(),
                       .assembly = assembly_of_module(module),
                       .common_assembly = assembly_for_all_parts(module),
                       .inlines = stage->after_pass != NULL,
                       .makes_objects = !stage->last_pass,
                       .meets_plugins = stage->call_back != NULL};
  for (size_t i = 0; i < G_N_ELEMENTS(self->used); i++)
    self->used[i] = read_used_list(self, SPLIT_USED_LISTS[i]);
  assign_owners(self, settings, self->inlines && self->makes_objects);
  for (size_t i = 0; i < self->parts->len; i++)
    gather(self, self->parts->pdata[i]);
  gather(self, self->spares);
  return self;
}

void split_plan_free(split_plan *self) {
  for (size_t i = 0; i < G_N_ELEMENTS(self->used); i++)
    g_hash_table_unref(self->used[i]);
  g_free(self->assembly);
  g_free(self->common_assembly);
  free_part(self->spares);
  g_ptr_array_unref(self->parts);
  split_graph_free(self->graph);
  g_free(self);
}

// A copy in this part may lead back to a spare, so its copies are followed too.
void split_plan_keep_spares(split_plan *self, GHashTable *names) {
  split_part *spares = self->spares;
  g_autoptr(GHashTable) followed = g_hash_table_new(NULL, NULL);
  EACH_NODE (node, spares->copied)
    g_hash_table_add(followed, node);
  g_autoptr(GPtrArray) reached = g_ptr_array_new();
  g_autoptr(GHashTable) is_reached = g_hash_table_new(NULL, NULL);
  EACH_NODE (node, spares->defined) {
    g_hash_table_add(followed, node);
    node->is_shared = g_hash_table_contains(names, node->name);
    if (node->is_shared && g_hash_table_add(is_reached, node))
      g_ptr_array_add(reached, node);
  }
  EACH_NODE (user, reached)
    EACH_NODE (node, user->references)
      if (g_hash_table_contains(followed, user) && g_hash_table_add(is_reached, node))
        g_ptr_array_add(reached, node);
  GPtrArray *lists[] = {spares->defined, spares->copied, spares->declared};
  for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
    size_t kept = 0;
    EACH_NODE (node, lists[i])
      if (g_hash_table_contains(is_reached, node))
        lists[i]->pdata[kept++] = node;
    g_ptr_array_set_size(lists[i], (int)kept);
  }
}
