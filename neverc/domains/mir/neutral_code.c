#include "domains/mir/neutral_code.h"

#include "domains/target/names.h"
#include "domains/target/variant.h"
#include "slots/mir.h"

static target_variant variant_of(const mir_subject *subject) {
  return target_variant_of(engine_machine_describe_function(subject->function).source);
}

NevercStatus mir_general_class(const mir_subject *subject, unsigned *class) {
  const char *name = architecture_of(subject->tables)->back_end->general_class;
  return name ? target_find_class(subject->tables, name, class)
              : fail(NEVERC_STATUS_INVALID_STATE, "the target has no general registers");
}

NevercStatus mir_get_nop_size(machine_function_ref, uint32_t *size) {
  const architecture *machine = architecture_of(mir_current()->tables);
  target_variant variant = variant_of(mir_current());
  *size = machine->back_end->nop_size ? machine->back_end->nop_size(&variant)
                                      : machine->instructions->size_unit;
  return OK;
}

NevercStatus mir_clear_register(machine_builder_ref builder, const char *name,
                                machine_instruction_ref *instruction) {
  const mir_subject *subject = mir_current();
  const back_end_description *back_end = architecture_of(subject->tables)->back_end;
  unsigned class = 0, reg = 0;
  TRY(mir_general_class(subject, &class));
  TRY(mir_find_physical(subject, name, &reg));
  if (!engine_target_class_contains(subject->tables, class, reg) ||
      engine_machine_register_is_reserved(subject->function, reg))
    return bad_argument(
        "name", result_printf("a register of %s that is not reserved", back_end->general_class),
        "'%s'", name);
  target_variant variant = variant_of(subject);
  clearing code = back_end->clear_register(&variant, result_take(g_ascii_strdown(name, -1)));
  const char *clobbers[] = {name, code.flags};
  return mir_insert_assembly(builder, result_take(code.text),
                             (string_list){.items = clobbers, .count = code.flags ? 2 : 1},
                             instruction);
}
