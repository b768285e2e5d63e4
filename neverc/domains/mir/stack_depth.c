// LLVM's frame size leaves out the red zone, realignment, pushed arguments, assembly, and the
// return addresses that the outliner saves. So the stack pointer is followed through the blocks.
#include "domains/mir/stack_depth.h"

#include "domains/ir/attribute_lists.h"

enum {
  // A block that is entered ever deeper lies in a loop that takes stack on each round.
  MAX_VISITS = 16,
};

typedef struct block_entry {
  int64_t depth;
  unsigned visits;
} block_entry;

static int64_t entry_depth(const stack_walk *self) {
  return architecture_of(self->subject->tables)->stack->return_address_size;
}

static void note_obstacle(stack_walk *self, const char *obstacle) {
  self->obstacle = self->obstacle ?: obstacle;
}

bool stack_walk_step(stack_walk *self, const mc_code *code) {
  stack_use use = self->nothing;
  stack_use_add(&use, code);
  self->depth += use.depth;
  self->deepest = MAX(self->deepest, self->depth - use.scratch_offset);
  return !use.depth_is_unknown;
}

void stack_walk_call(stack_walk *self, const char *callee, bool is_tail_call) {
  // A tail call hands its return address on. Before another call, the outliner may have moved the
  // prologue's instructions out of sight.
  int64_t depth =
      is_tail_call ? self->depth - entry_depth(self) : MAX(self->depth, self->frame_depth);
  self->has_calls |= !is_tail_call;
  list_add(&self->calls, (NevercStackCall){callee, MAX(depth, 0)});
}

// Prologues and epilogues also probe, realign and restore, with an outcome that the frame tells.
static void step_compiled(stack_walk *self, machine_instruction *instruction,
                          machine_instruction_facts facts) {
  int64_t before = self->depth, deepest = self->deepest;
  mc_code code = mir_as_code(self->subject, instruction);
  bool is_known = stack_walk_step(self, &code);
  if (facts.in_prologue && self->facts.frame_is_final && (!is_known || self->depth > before)) {
    self->depth = self->frame_depth;
    self->deepest = deepest;
  } else if (!is_known && !facts.in_epilogue && !self->is_realigned) {
    note_obstacle(self, "moves the stack pointer by an unknown amount");
  }
}

static void step(stack_walk *self, machine_instruction *instruction) {
  const target_tables *tables = self->subject->tables;
  const stack_description *stack = architecture_of(tables)->stack;
  machine_instruction_facts facts = engine_machine_describe_instruction(instruction);
  unsigned opcode = engine_machine_opcode(instruction);
  const char *callee = NULL;
  if (facts.is_assembly) {
    if (!stack_walk_assembly(self, instruction))
      note_obstacle(self, "has assembly whose use of the stack is unknown");
  } else if (opcode_matches(tables, opcode, stack->helper_calls)) {
    note_obstacle(self, result_printf("calls a run-time helper for %s",
                                      mir_opcode_name(self->subject, instruction)));
  } else if (facts.in_prologue && opcode_matches(tables, opcode, stack->scalable_steps)) {
    note_obstacle(self, "has a frame that depends on the vector length");
  } else if (facts.is_call) {
    mir_get_callee(instruction, &callee);
    stack_walk_call(self, callee, facts.is_return);
  } else if (!facts.is_return && !facts.is_meta) {
    step_compiled(self, instruction, facts);
  }
}

static void walk_block(stack_walk *self, machine_block *block, int64_t depth) {
  self->depth = depth;
  for (machine_instruction *each = NULL; (each = engine_machine_next(block, each));)
    for (machine_instruction *part = engine_machine_next_in_bundle(each) ?: each; part;
         part = engine_machine_next_in_bundle(part))
      step(self, part);
}

// Returns a table from each block that can be reached to its block_entry.
static GHashTable *find_entry_depths(stack_walk *self) {
  GHashTable *entries = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  machine_block *block = engine_machine_next_block(self->subject->function, NULL);
  block_entry first = {entry_depth(self), 1};
  g_hash_table_insert(entries, block, g_memdup2(&first, sizeof first));
  for (GQueue pending = G_QUEUE_INIT; block; block = g_queue_pop_head(&pending)) {
    walk_block(self, block, ((block_entry *)g_hash_table_lookup(entries, block))->depth);
    machine_block *next = NULL;
    for (unsigned i = 0; (next = engine_machine_successor(block, i)); i++) {
      const block_entry *known = g_hash_table_lookup(entries, next);
      if (known && known->depth >= self->depth)
        continue;
      block_entry entry = {self->depth, known ? known->visits + 1 : 1};
      if (entry.visits > MAX_VISITS) {
        note_obstacle(self, "takes stack in a loop");
        continue;
      }
      g_hash_table_insert(entries, next, g_memdup2(&entry, sizeof entry));
      g_queue_push_tail(&pending, next);
    }
  }
  return entries;
}

static void measure_frame(stack_walk *self) {
  machine_function *function = self->subject->function;
  int64_t alignment = (int64_t)self->facts.frame_alignment;
  int64_t usual = architecture_of(self->subject->tables)->stack->alignment;
  self->is_realigned = alignment > usual || ir_has_attribute(self->facts.source, "stackrealign") ||
                       ir_has_attribute(self->facts.source, "alignstack");
  self->frame_depth = entry_depth(self) + (int64_t)self->facts.stack_pointer_depth;
  if (self->is_realigned) {
    // Where registers are pushed before the realignment, their room is taken again after it.
    unsigned pushed = 1;
    while (engine_machine_saved_register(function, pushed - 1))
      pushed++;
    self->frame_depth += MAX(alignment, usual) + pushed * entry_depth(self);
  }
  self->deepest = self->frame_depth;
  for (int i = self->facts.first_stack_object; i < self->facts.stack_object_limit; i++) {
    machine_stack_object object = engine_machine_describe_stack_object(function, i);
    if (!object.is_dead)
      self->deepest = MAX(self->deepest, -object.offset);
  }
}

static stack_walk walk_function(const mir_subject *subject) {
  stack_walk self = {subject, engine_machine_describe_function(subject->function),
                     .nothing = stack_use_new(subject->tables)};
  if (self.facts.frame_is_dynamic)
    self.obstacle = "grows its frame";
  measure_frame(&self);
  g_autoptr(GHashTable) entries = find_entry_depths(&self);
  // Now that the depths are settled, each call is listed once.
  self.calls.count = 0;
  for (machine_block *block = NULL;
       (block = engine_machine_next_block(subject->function, block));) {
    const block_entry *entry = g_hash_table_lookup(entries, block);
    walk_block(&self, block, entry ? entry->depth : self.frame_depth);
  }
  return self;
}

// LLVM lays out no frame for a naked or an outlined function.
bool mir_is_past_frame_layout(const machine_function_facts *facts) {
  phase_id phase = current_scope->event->phase;
  return facts->frame_is_final || phase == PHASE_MIR_PASS_POST_PROLOG_EPILOG ||
         phase == PHASE_MIR_PASS_PREEMIT || phase == PHASE_MIR_PASS_FINAL ||
         phase == PHASE_CODEGEN_MIR_TO_MC;
}

void mir_measure_bare_frame(const mir_subject *subject, NevercStackFrame *frame) {
  stack_walk walk = walk_function(subject);
  frame->IsFinal = true;
  frame->Size = walk.deepest - entry_depth(&walk);
  frame->IsDynamic = walk.obstacle != NULL;
  frame->HasCalls = walk.has_calls;
}

NevercStatus mir_get_stack_usage(machine_function_ref function, NevercStackUsage *usage) {
  machine_function_facts facts = engine_machine_describe_function(function);
  if (!mir_is_past_frame_layout(&facts))
    return fail(NEVERC_STATUS_INVALID_STATE,
                "the frame of '%s' is not laid out before mir.pass.post_prolog_epilog",
                mir_function_name(function));
  stack_walk walk = walk_function(mir_current());
  *usage = (NevercStackUsage){walk.deepest, walk.obstacle, {walk.calls.items, walk.calls.count}};
  return OK;
}
