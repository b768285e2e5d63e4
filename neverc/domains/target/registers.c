#include "domains/target/registers.h"

#include "domains/target/names.h"

static bool is_special(const target_tables *tables, unsigned reg) {
  return name_matches(engine_target_register_name(tables, reg),
                      architecture_of(tables)->registers->special);
}

register_width register_width_of(const target_tables *tables, unsigned reg) {
  if (is_special(tables, reg))
    return (register_width){};
  for (const bank_class *each = architecture_of(tables)->registers->widths; each->name; each++) {
    unsigned class = 0;
    if (target_find_class(tables, each->name, &class) == OK &&
        engine_target_class_contains(tables, class, reg))
      return (register_width){each->bank, class};
  }
  return (register_width){};
}

unsigned register_in_width(const target_tables *tables, unsigned reg, register_width width) {
  unsigned count = 0;
  const uint16_t *members = engine_target_class_members(tables, width.register_class, &count);
  for (unsigned i = 0; i < count; i++)
    if (engine_target_registers_overlap(tables, members[i], reg) && !is_special(tables, members[i]))
      return members[i];
  return 0;
}

unsigned register_named(const target_tables *tables, const char *name) {
  unsigned reg = 0;
  return target_find_register(tables, name, &reg) == OK ? reg : 0;
}
