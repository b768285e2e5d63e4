#include "domains/split/parts.h"

#include "domains/ir/appendices.h"
#include "domains/ir/linking.h"
#include "domains/object/merge.h"
#include "domains/split/assembly.h"
#include "domains/split/lines.h"

#include <llvm-c/Comdat.h>
#include <llvm-c/Core.h>
#include <string.h>

// Each part is a compile unit to a debugger, which looks for a static in the current one, and then
// in any file. So a part describes the statics that it uses, too.
static bool borrows_description(const split_plan *plan, const split_node *node) {
  return plan->makes_objects && LLVMIsAGlobalVariable(node->value) &&
         LLVMGetLinkage(node->value) == LLVMInternalLinkage;
}

static void add_members(const split_plan *plan, GArray *members, const GPtrArray *nodes,
                        split_role role) {
  EACH_NODE (node, nodes) {
    bool is_described = role != SPLIT_DEFINED && borrows_description(plan, node);
    g_array_append_vals(members, &(split_member){node->value, node->name, role, is_described, NULL},
                        1);
  }
}

// What other parts use must outlast this one's optimiser, and be found by name.
static void share(const split_member *member) {
  LLVMLinkage linkage = LLVMGetLinkage(member->clone);
  if (ir_is_local(member->symbol)) {
    if (member->role == SPLIT_DEFINED)
      LLVMSetLinkage(member->clone, LLVMExternalLinkage);
    LLVMSetVisibility(member->clone, LLVMHiddenVisibility);
  } else if (linkage == LLVMLinkOnceAnyLinkage || linkage == LLVMLinkOnceODRLinkage) {
    LLVMSetLinkage(member->clone,
                   linkage == LLVMLinkOnceAnyLinkage ? LLVMWeakAnyLinkage : LLVMWeakODRLinkage);
  }
}

// LLVM infers these from the arguments in all parts, such as line numbers. Only the definition
// gains from them.
static void drop_parameter_ranges(LLVMValueRef function) {
  unsigned range = LLVMGetEnumAttributeKindForName("range", strlen("range"));
  for (unsigned index = 1; index <= LLVMCountParams(function); index++)
    LLVMRemoveEnumAttributeAtIndex(function, index, range);
}

// A description would lose its address if the part's last use of the variable were optimised away.
static void put_used_lists(const split_plan *plan, LLVMModuleRef module, const GArray *members) {
  for (size_t list = 0; list < G_N_ELEMENTS(plan->used); list++) {
    g_autoptr(GPtrArray) symbols = g_ptr_array_new();
    for (size_t i = 0; i < members->len; i++) {
      const split_member *member = &g_array_index(members, split_member, i);
      const split_node *node = g_hash_table_lookup(plan->graph->by_value, member->symbol);
      bool is_own = member->role == SPLIT_DEFINED || LLVMIsDeclaration(member->symbol);
      if (is_own ? g_hash_table_contains(plan->used[list], node)
                 : member->is_described && list == SPLIT_COMPILER_USED)
        g_ptr_array_add(symbols, member->clone);
    }
    ir_put_list(module, SPLIT_USED_LISTS[list], symbols);
  }
}

GBytes *split_part_bitcode(const split_plan *plan, const split_part *part, GArray *lines) {
  g_autoptr(GArray) list = g_array_new(false, false, sizeof(split_member));
  add_members(plan, list, part->defined, SPLIT_DEFINED);
  add_members(plan, list, part->copied, SPLIT_COPIED);
  add_members(plan, list, part->declared, SPLIT_DECLARED);
  split_member *members = (split_member *)list->data;
  // By a plugin or a diagnostic, which need its true places in the source.
  bool is_seen_again = plan->meets_plugins || !plan->makes_objects;
  LLVMModuleRef module = engine_split_extract(plan->module, members, list->len,
                                              part == plan->parts->pdata[0], is_seen_again);
  for (size_t i = 0; i < list->len; i++)
    if (i >= part->defined->len || ((split_node *)part->defined->pdata[i])->is_shared)
      share(&members[i]);
  for (size_t i = part->defined->len; i < list->len; i++)
    if (LLVMIsAFunction(members[i].clone) && ir_is_local(members[i].symbol))
      drop_parameter_ranges(members[i].clone);
  put_used_lists(plan, module, list);
  // A module that the parts are joined into still has its own.
  const char *assembly = part == plan->parts->pdata[0] ? plan->assembly : plan->common_assembly;
  if (plan->makes_objects)
    LLVMSetModuleInlineAsm2(module, assembly, strlen(assembly));
  bool hides_lines = !is_seen_again && LLVMGetNamedMetadataNumOperands(module, "llvm.dbg.cu") == 1;
  GBytes *bitcode = hides_lines ? lines_hide(module, lines) : engine_split_bitcode(module);
  LLVMDisposeModule(module);
  return bitcode;
}

typedef struct former_symbol {
  char *name;
  LLVMLinkage linkage;
} former_symbol;

void split_join_modules(split_unit *unit, const split_plan *plan, const GPtrArray *bitcode) {
  const GPtrArray *nodes = plan->graph->nodes;
  g_autofree former_symbol *former = g_new(former_symbol, nodes->len);
  EACH_NODE (node, nodes) {
    size_t length = 0;
    const char *name = LLVMGetValueName2(node->value, &length);
    former[node->position] = (former_symbol){g_strndup(name, length), LLVMGetLinkage(node->value)};
  }
  engine_split_join(unit, bitcode);
  EACH_NODE (node, nodes) {
    g_autofree char *name = former[node->position].name;
    LLVMValueRef symbol = ir_find_symbol(unit->module, node->name);
    if (!symbol)
      continue;
    if (node->owner && node->is_shared)
      LLVMSetLinkage(symbol, former[node->position].linkage);
    LLVMSetValueName2(symbol, name, name ? strlen(name) : 0);
    engine_split_move_to_end(symbol);
  }
}

// LLVM marks a name that the assembler is to take as it is.
static const char *symbol_name(const char *name) {
  return name + (*name == '\1');
}

void split_note_undefined(const object_file *object, GHashTable *names) {
  EACH_LIVE (object_symbol, symbol, object->symbols)
    if (symbol->entry.st_shndx == SHN_UNDEF && symbol->uses) {
      g_hash_table_add(names, g_strdup(symbol->name));
      g_hash_table_add(names, g_strconcat("\1", symbol->name, NULL));
    }
}

// A symbol that the back end derives from a shared static would be global, and clash with another
// unit's. Its helpers are in comdats. A machine pass may define what it likes.
static bool has_only_known_globals(const split_plan *plan, const GPtrArray *objects) {
  g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
  EACH_NODE (node, plan->graph->nodes)
    g_hash_table_add(known, (char *)symbol_name(node->name));
  g_auto(GStrv) words = assembly_words(plan->assembly);
  for (char **word = words; *word; word++)
    g_hash_table_add(known, *word);
  for (size_t i = 0; i < objects->len; i++)
    EACH_LIVE (object_symbol, symbol, ((const object_file *)objects->pdata[i])->symbols)
      if (GELF_ST_BIND(symbol->entry.st_info) != STB_LOCAL && symbol->section &&
          !symbol->section->group && !g_hash_table_contains(known, symbol->name))
        return false;
  return true;
}

GBytes *split_merge_objects(const split_plan *plan, const GPtrArray *objects) {
  if (!plan->meets_plugins && !has_only_known_globals(plan, objects))
    return NULL;
  g_autoptr(GHashTable) locals = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
  EACH_NODE (node, plan->graph->nodes) {
    if (!ir_is_local(node->value))
      continue;
    // Linkers leave such labels out of the image. A comdat is known by its symbol's name.
    bool is_label = LLVMGetLinkage(node->value) == LLVMPrivateLinkage &&
                    !(LLVMIsAGlobalObject(node->value) && LLVMGetComdat(node->value));
    const char *name = symbol_name(node->name);
    g_hash_table_insert(locals, (char *)name, g_strconcat(is_label ? ".L" : "", name, NULL));
  }
  return merge_objects(objects, locals);
}
