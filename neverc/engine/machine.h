// Machine IR: reading it, and edits that check nothing.
#pragma once

#include "engine/diagnostic.h"
#include "engine/target.h"

#include <llvm-c/Types.h>

G_BEGIN_DECLS

typedef struct machine_function machine_function;
typedef struct machine_block machine_block;
typedef struct machine_instruction machine_instruction;
typedef struct machine_operand machine_operand;
// The pass that is running, through which LLVM's cached analyses are reached.
typedef struct machine_pass machine_pass;
typedef struct machine_printer machine_printer;
typedef struct machine_flow machine_flow;
typedef struct machine_loop machine_loop;

// Virtual registers are their index with this bit set.
#define MACHINE_VIRTUAL 0x80000000U

typedef struct machine_function_facts {
  LLVMValueRef source;
  bool is_ssa, has_virtual_registers, is_generic, selection_failed;
  unsigned virtual_register_count;
  bool frame_is_final, frame_is_dynamic, has_calls;
  // The size counts a safe stack too. The depth is how far the prologue moves the stack pointer.
  uint64_t frame_size, stack_pointer_depth, frame_alignment;
  int first_stack_object, stack_object_limit;
  bool may_pass_stack_arguments;
} machine_function_facts;

typedef struct machine_stack_object {
  uint64_t size, alignment;
  int64_t offset;
  bool is_spill, is_dead;
} machine_stack_object;

typedef struct machine_instruction_facts {
  unsigned operand_count, explicit_count;
  bool is_call, is_return, is_terminator, is_meta, is_label, is_phi, is_bundle, is_assembly;
  bool in_prologue, in_epilogue, has_side_effects, may_store, is_unwind_note;
  // Other code refers to its address.
  bool has_label;
} machine_instruction_facts;

typedef enum machine_kind {
  MACHINE_REGISTER,
  MACHINE_IMMEDIATE,
  MACHINE_SYMBOL,
  MACHINE_BLOCK,
  MACHINE_STACK_SLOT,
  MACHINE_CONSTANT_POOL,
  MACHINE_JUMP_TABLE,
  MACHINE_REGISTER_MASK,
  MACHINE_OTHER,
} machine_kind;

// What an operand holds.
typedef struct machine_value {
  machine_kind kind;
  unsigned reg, subregister;
  bool is_def, is_implicit, is_kill, is_dead, is_undef, is_renamable;
  // An immediate or an index.
  int64_t number;
  // Of a symbol or a constant: the addend, and the kind of relocation.
  int64_t offset;
  unsigned target_flags;
  // A symbol is a global of the module, or else only a name.
  LLVMValueRef global;
  const char *symbol;
  machine_block *block;
  // A set bit is a register that the call preserves.
  const uint32_t *preserved;
} machine_value;

// Each function that takes an index gives null or 0 past the end. Text is freed with g_free.

machine_function_facts engine_machine_describe_function(machine_function *function);
machine_stack_object engine_machine_describe_stack_object(machine_function *function, int index);
unsigned engine_machine_saved_register(machine_function *function, unsigned index);
// Whether the function's processor has it. LLVM sizes its tables by that.
bool engine_machine_register_exists(machine_function *function, unsigned reg);
bool engine_machine_register_is_reserved(machine_function *function, unsigned reg);
bool engine_machine_register_is_constant(machine_function *function, unsigned reg);
bool engine_machine_register_is_callee_saved(machine_function *function, unsigned reg);
// Of a virtual register; -1 if it has none.
int engine_machine_register_class(machine_function *function, unsigned reg);
// Adds the operands that name the register, other than those of debug instructions.
void engine_machine_register_operands(machine_function *function, unsigned reg,
                                      GPtrArray *operands);
char *engine_machine_print_function(machine_function *function);

// The first block if `block` is null.
machine_block *engine_machine_next_block(machine_function *function, machine_block *block);
unsigned engine_machine_block_number(machine_block *block);
machine_block *engine_machine_predecessor(machine_block *block, unsigned index);
machine_block *engine_machine_successor(machine_block *block, unsigned index);
unsigned engine_machine_live_in(machine_block *block, unsigned index);
char *engine_machine_print_block(machine_block *block);

// Null stands for the place before the first instruction and after the last one. These two pass
// over debug instructions; engine_machine_following does not.
machine_instruction *engine_machine_next(machine_block *block, machine_instruction *instruction);
machine_instruction *engine_machine_previous(machine_block *block,
                                             machine_instruction *instruction);
machine_instruction *engine_machine_following(machine_block *block,
                                              machine_instruction *instruction);
// The instructions inside a bundle in turn, from the bundle itself on. Null after the last.
machine_instruction *engine_machine_next_in_bundle(machine_instruction *instruction);
// Null while the instruction is detached.
machine_block *engine_machine_block_of(machine_instruction *instruction);
unsigned engine_machine_opcode(machine_instruction *instruction);
machine_instruction_facts engine_machine_describe_instruction(machine_instruction *instruction);
// In bytes. Only where the compiler sizes branches, and while it is attached.
unsigned engine_machine_instruction_size(machine_function *function,
                                         machine_instruction *instruction);
void engine_machine_locate(machine_instruction *instruction, source_place *place);
// A printer numbers the module's unnamed values once, for all the instructions that it prints.
machine_printer *engine_machine_printer_new(machine_function *function);
void engine_machine_printer_free(machine_printer *printer);
char *engine_machine_print_instruction(machine_printer *printer, machine_instruction *instruction);

machine_operand *engine_machine_operand_at(machine_instruction *instruction, unsigned index);
machine_instruction *engine_machine_operand_owner(machine_operand *operand);
machine_value engine_machine_read(machine_operand *operand);
char *engine_machine_print_operand(machine_function *function, machine_operand *operand);

// Edits. What they make lasts as long as the function.

machine_operand *engine_machine_make_operand(machine_function *function,
                                             const machine_value *value);
// The value is of the operand's kind: a register, an immediate or a symbol.
void engine_machine_write(machine_operand *operand, const machine_value *value);
// Each makes a detached instruction.
machine_instruction *engine_machine_make_instruction(machine_function *function, unsigned opcode,
                                                     const machine_value *operands, size_t count);
machine_instruction *engine_machine_make_assembly(machine_function *function, const char *text,
                                                  const unsigned *clobbers, size_t count);
void engine_machine_add_implicit_definition(machine_function *function,
                                            machine_instruction *instruction, unsigned reg);
// Gives the instruction the source location of the code at that position.
void engine_machine_adopt_location(machine_instruction *instruction, machine_block *block,
                                   machine_instruction *before);
void engine_machine_attach(machine_instruction *instruction, machine_block *block,
                           machine_instruction *before);
void engine_machine_detach(machine_instruction *instruction);
void engine_machine_delete(machine_pass *pass, machine_function *function,
                           machine_instruction *instruction);
void engine_machine_set_live_in(machine_block *block, unsigned reg, bool is_live);
// Applies `rename` to the registers in which the function receives its arguments.
void engine_machine_rename_arguments(machine_function *function,
                                     unsigned (*rename)(void *data, unsigned reg), void *data);
// Drops what debug information says about the call's argument registers.
void engine_machine_forget_call_site(machine_function *function, machine_instruction *call);

// Leaves of each memory operand only what it says of the access itself, such as its size.
void engine_machine_forget_address(machine_instruction *instruction);
// The same for all accesses but those of spills and constants. It also clears flags such as nsw.
void engine_machine_drop_assumptions(machine_function *function);
// Has the frame laid out without a red zone, and if asked, aligned as for a call.
void engine_machine_reserve_stack(machine_function *function, bool for_call);
// Puts temporary labels, whose names begin as given, before `first` and after `last`.
void engine_machine_label_range(machine_instruction *first, machine_instruction *last,
                                const char *begin, const char *end);

// 0 unless the register allocator takes the class.
unsigned engine_machine_create_register(machine_function *function, unsigned register_class);
unsigned engine_machine_clone_register(machine_function *function, unsigned reg);
// The largest class inside both, or -1.
int engine_machine_common_class(machine_function *function, unsigned left, unsigned right);
void engine_machine_set_register_class(machine_function *function, unsigned reg,
                                       unsigned register_class);
int engine_machine_create_stack_object(machine_function *function, uint64_t size,
                                       uint64_t alignment);
void engine_machine_remove_stack_object(machine_function *function, int index);

// The verifier's report, or null if it finds nothing. With a pass it checks live intervals too.
char *engine_machine_verify(machine_pass *pass, machine_function *function);
// Brings the analyses that LLVM keeps across the pass up to date with a valid function.
void engine_machine_refresh_analyses(machine_pass *pass, machine_function *function);

// Analyses.

target_units engine_machine_live_out(machine_block *block);
// Turns what is live after the instruction into what is live before it.
void engine_machine_step_backward(machine_instruction *instruction, target_units *live);

// Dominators and loops.
machine_flow *engine_machine_flow_new(machine_function *function);
void engine_machine_flow_free(machine_flow *flow);
machine_block *engine_machine_immediate_dominator(machine_flow *flow, machine_block *block);
bool engine_machine_dominates(machine_flow *flow, machine_block *block, machine_block *other);
machine_loop *engine_machine_loop_of(machine_flow *flow, machine_block *block);
machine_loop *engine_machine_loop_parent(machine_loop *loop);
machine_block *engine_machine_loop_block(machine_loop *loop, unsigned index);

G_END_DECLS
