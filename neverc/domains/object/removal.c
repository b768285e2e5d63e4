// Removing sections, symbols and relocations, and with them whatever is there only for their sake.
#include "domains/object/builder.h"
#include "domains/object/records.h"

void builder_drop_symbol(object_builder *builder, object_symbol *symbol) {
  builder_remove(symbol, &symbol->removed);
  g_ptr_array_add(builder->symbols, symbol);
}

void builder_drop_relocation(object_builder *builder, object_relocation *relocation) {
  if (relocation->symbol)
    BUILDER_SET(relocation->symbol->uses, relocation->symbol->uses - 1);
  BUILDER_SET(relocation->section->has_lost_relocations, true);
  builder_remove(relocation, &relocation->removed);
  g_ptr_array_add(builder->removed_relocations, relocation);
}

// Takes a section out of the file and its group, and queues what cannot stay without it.
static void drop_one_section(object_builder *builder, object_section *section, GPtrArray *queue) {
  builder_remove(section, &section->removed);
  g_ptr_array_add(builder->sections, section);
  EACH_LIVE (object_relocation, relocation, section->relocations)
    builder_drop_relocation(builder, relocation);
  EACH_LIVE (object_symbol, symbol, section->symbols)
    builder_drop_symbol(builder, symbol);
  EACH_LIVE (object_section, dependent, section->dependents)
    if (dependent == section->relocation_table ||
        ((dependent->header.sh_flags & SHF_LINK_ORDER) && !model_is_table(dependent)))
      g_ptr_array_add(queue, dependent);
  if (section->signature)
    BUILDER_SET(section->signature->uses, section->signature->uses - 1);
  object_section *group = section->group;
  if (group && BUILDER_SET(group->member_count, group->member_count - 1) == 0)
    g_ptr_array_add(queue, group);
}

void builder_drop_section(object_builder *builder, object_section *section) {
  g_autoptr(GPtrArray) queue = g_ptr_array_new();
  g_ptr_array_add(queue, section);
  EACH_LIVE (object_section, next, queue)
    drop_one_section(builder, next, queue);
}

static void follow_removed_symbol(object_builder *builder, const object_symbol *symbol) {
  for (const GSList *each = symbol->records; each; each = each->next) {
    object_relocation *relocation = each->data;
    if (!relocation->removed && relocation->symbol == symbol &&
        relocation_describes_target(relocation))
      builder_drop_relocation(builder, relocation);
  }
  // What is left of a group would displace a whole copy of it in another object.
  const object_section *section = symbol->section;
  if (section && section->removed && section->group && section->group->signature == symbol)
    EACH_LIVE (object_section, member, section->group->dependents)
      builder_drop_section(builder, member);
}

static bool refers_to_removed_code(const object_section *section) {
  EACH_LIVE (object_relocation, relocation, section->relocations) {
    const object_section *target = relocation->symbol ? relocation->symbol->section : NULL;
    if (target && target->removed && model_is_code(target))
      return true;
  }
  return false;
}

// Whether it holds only the exception table or the jump tables of code that has gone.
static bool is_abandoned_table(const object_section *section) {
  if (section->removed || (section->header.sh_flags & SHF_GNU_RETAIN))
    return false;
  EACH_LIVE (object_symbol, symbol, section->symbols)
    if (symbol->uses || GELF_ST_BIND(symbol->entry.st_info) != STB_LOCAL)
      return false;
  return g_str_has_prefix(section->name, ".gcc_except_table") ||
         g_str_has_prefix(section->name, ".ARM.extab") ||
         ((g_str_has_prefix(section->name, ".rodata") ||
           g_str_has_prefix(section->name, ".lrodata")) &&
          refers_to_removed_code(section));
}

static void follow_removed_relocation(object_builder *builder, const object_relocation *removed) {
  g_autoptr(GPtrArray) remains = g_ptr_array_new();
  record_list_remains(removed, remains);
  EACH_LIVE (object_relocation, relocation, remains)
    builder_drop_relocation(builder, relocation);
  const object_symbol *symbol = removed->symbol;
  if (symbol && !symbol->uses && symbol->section && is_abandoned_table(symbol->section))
    builder_drop_section(builder, symbol->section);
}

void builder_follow_removals(object_builder *builder) {
  if (model_is_linked(builder->file))
    return;
  // Each step can add to both lists.
  for (size_t symbols = 0, relocations = 0;;) {
    if (symbols < builder->symbols->len) {
      const object_symbol *symbol = builder->symbols->pdata[symbols++];
      if (symbol->removed)
        follow_removed_symbol(builder, symbol);
    } else if (relocations < builder->removed_relocations->len) {
      follow_removed_relocation(builder, builder->removed_relocations->pdata[relocations++]);
    } else {
      return;
    }
  }
}
