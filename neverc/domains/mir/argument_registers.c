// Carries out the plugins' assignments of argument registers, straight after instruction selection.
#include "domains/mir/backend.h"
#include "domains/target/conventions.h"
#include "domains/target/names.h"
#include "domains/target/registers.h"
#include "host/diagnostics.h"

typedef struct mapping {
  const target_tables *tables;
  const GArray *moves;
} mapping;

static unsigned moved(void *data, unsigned reg) {
  const mapping *self = data;
  for (unsigned i = 0; i < self->moves->len; i++) {
    argument_move move = g_array_index(self->moves, argument_move, i);
    if (engine_target_registers_overlap(self->tables, reg, move.from))
      return register_in_width(self->tables, move.to, register_width_of(self->tables, reg));
  }
  return reg;
}

static void rename_operand(machine_operand *operand, machine_value value, unsigned reg) {
  value.reg = reg;
  engine_machine_write(operand, &value);
}

static void forget_written(GArray *moves, const target_tables *tables, const machine_value *value) {
  for (unsigned i = moves->len; i-- > 0;)
    if (value->kind == MACHINE_REGISTER_MASK ||
        (value->is_def && mir_is_physical(value) &&
         engine_target_registers_overlap(tables, value->reg,
                                         g_array_index(moves, argument_move, i).from)))
      g_array_remove_index(moves, i);
}

// The entry block begins by copying the arguments out of their registers. Debug instructions name
// those too, until something else is written there.
static void move_parameters(const mir_subject *subject, GArray *moves) {
  g_autoptr(GArray) intact = g_array_copy(moves);
  mapping map = {subject->tables, intact};
  engine_machine_rename_arguments(subject->function, moved, &map);
  machine_block *entry = engine_machine_next_block(subject->function, NULL);
  for (machine_instruction *at = NULL; intact->len && (at = engine_machine_following(entry, at));) {
    for (mir_operands each = {.instruction = at}; mir_next_operand(&each);)
      if (mir_is_physical(&each.value) && !each.value.is_def)
        rename_operand(each.operand, each.value, moved(&map, each.value.reg));
    for (mir_operands each = {.instruction = at}; mir_next_operand(&each);)
      forget_written(intact, subject->tables, &each.value);
  }
}

static machine_instruction *copy_before(const mir_subject *subject, machine_instruction *before,
                                        unsigned to, unsigned from) {
  unsigned opcode = 0;
  target_find_opcode(subject->tables, "COPY", &opcode);
  machine_value operands[] = {{MACHINE_REGISTER, to, .is_def = true},
                              {MACHINE_REGISTER, .reg = from}};
  machine_instruction *copy =
      engine_machine_make_instruction(subject->function, opcode, operands, 2);
  engine_machine_adopt_location(copy, engine_machine_block_of(before), before);
  engine_machine_attach(copy, engine_machine_block_of(before), before);
  return copy;
}

// All arguments are read before any is written, since they may trade places.
static void move_arguments(mir_subject *subject, machine_instruction *call, const GArray *moves) {
  mapping map = {subject->tables, moves};
  machine_instruction *first_write = call;
  for (mir_operands each = {.instruction = call}; mir_next_operand(&each);) {
    unsigned from = each.value.reg;
    unsigned to = mir_is_physical(&each.value) && !each.value.is_def ? moved(&map, from) : from;
    if (to == from)
      continue;
    unsigned class = register_width_of(subject->tables, from).register_class;
    unsigned held = engine_machine_create_register(subject->function, class);
    copy_before(subject, first_write, held, from);
    first_write = copy_before(subject, first_write, to, held);
    rename_operand(each.operand, each.value, to);
  }
  engine_machine_forget_call_site(subject->function, call);
  subject->edited = true;
}

static void move_if_call(mir_subject *subject, machine_instruction *instruction) {
  for (mir_operands each = {.instruction = instruction}; mir_next_operand(&each);) {
    const GArray *moves = g_hash_table_lookup(subject->owner->argument_moves, each.value.global);
    if (!moves)
      continue;
    if (engine_machine_describe_instruction(instruction).is_call)
      move_arguments(subject, instruction, moves);
    else
      report_error("'%s' makes an indirect call to a function with assigned argument registers",
                   mir_function_name(subject->function));
    return;
  }
}

void move_argument_registers(const backend_hook *hook, mir_subject *subject) {
  if (!hook->owner->argument_moves)
    return;
  machine_function *function = subject->function;
  GArray *own = g_hash_table_lookup(hook->owner->argument_moves,
                                    engine_machine_describe_function(function).source);
  subject->edited = own != NULL;
  if (own)
    move_parameters(subject, own);
  for (machine_block *block = NULL; (block = engine_machine_next_block(function, block));)
    for (machine_instruction *each = NULL; (each = engine_machine_next(block, each));)
      move_if_call(subject, each);
}
