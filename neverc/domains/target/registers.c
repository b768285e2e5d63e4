#include "domains/target/registers.h"

#include "domains/target/names.h"

static const struct {
  register_bank bank;
  const char *class;
} widths[2][8] = {
    {{BANK_GENERAL, "GPR64"},
     {BANK_GENERAL, "GPR32"},
     {BANK_VECTOR, "FPR128"},
     {BANK_VECTOR, "FPR64"},
     {BANK_VECTOR, "FPR32"},
     {BANK_VECTOR, "FPR16"},
     {BANK_VECTOR, "FPR8"}},
    {{BANK_GENERAL, "GR64"},
     {BANK_GENERAL, "GR32"},
     {BANK_GENERAL, "GR16"},
     {BANK_GENERAL, "GR8"},
     {BANK_VECTOR, "VR128"},
     {BANK_VECTOR, "VR256"},
     {BANK_VECTOR, "VR512"}},
};

static bool is_peculiar(const target_tables *tables, unsigned reg) {
  const char *name = engine_target_register_name(tables, reg);
  return engine_target_is_x86(tables) && (g_str_has_suffix(name, "H") || g_str_equal(name, "RIP"));
}

register_width register_width_of(const target_tables *tables, unsigned reg) {
  for (auto each = widths[engine_target_is_x86(tables)]; each->class && !is_peculiar(tables, reg);
       each++) {
    unsigned class = 0;
    if (target_find_class(tables, each->class, &class) == OK &&
        engine_target_class_contains(tables, class, reg))
      return (register_width){each->bank, class};
  }
  return (register_width){};
}

unsigned register_in_width(const target_tables *tables, unsigned reg, register_width width) {
  unsigned count = 0;
  const uint16_t *members = engine_target_class_members(tables, width.register_class, &count);
  for (unsigned i = 0; i < count; i++)
    if (engine_target_registers_overlap(tables, members[i], reg) &&
        !is_peculiar(tables, members[i]))
      return members[i];
  return 0;
}

unsigned register_named(const target_tables *tables, const char *name) {
  unsigned reg = 0;
  return target_find_register(tables, name, &reg) == OK ? reg : 0;
}
