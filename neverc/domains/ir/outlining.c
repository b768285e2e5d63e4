// Moving a region of blocks into a function of its own, and calling that in their place.

#include "domains/ir/addresses.h"
#include "domains/ir/attribute_lists.h"
#include "domains/ir/operands.h"
#include "domains/ir/passing.h"
#include "domains/ir/region.h"
#include "domains/ir/withdrawal.h"
#include "engine/ir_funclets.h"

#include <llvm-c/DebugInfo.h>

static void add_member(region *self, LLVMBasicBlockRef block) {
  if (g_hash_table_add(self->members, block))
    list_add(&self->blocks, ir_block_value(block));
}

static bool calls_frame_intrinsic(LLVMValueRef instruction) {
  static const char *const PREFIXES[] = {
      "llvm.va_start",     "llvm.stacksave", "llvm.stackrestore",  "llvm.returnaddress",
      "llvm.frameaddress", "llvm.sponentry", "llvm.local",         "llvm.addressofreturnaddress",
      "llvm.eh.",          "llvm.coro.",     "llvm.stackprotector"};
  LLVMValueRef callee = ir_direct_callee(instruction);
  for (size_t i = 0; callee && i < G_N_ELEMENTS(PREFIXES); i++)
    if (g_str_has_prefix(ir_name(callee), PREFIXES[i]))
      return true;
  return false;
}

static bool returns_twice(LLVMValueRef call) {
  LLVMValueRef callee = ir_direct_callee(call);
  return ir_has_attribute(call, "returns_twice") ||
         (callee && ir_has_attribute(callee, "returns_twice"));
}

static const char *obstacle(LLVMValueRef instruction) {
  bool is_call = LLVMIsACallInst(instruction);
  if (LLVMIsAAllocaInst(instruction) || calls_frame_intrinsic(instruction) ||
      ir_is_must_tail(instruction) || (is_call && returns_twice(instruction)))
    return "depends on its function's frame";
  if (LLVMIsAIndirectBrInst(instruction) || LLVMIsACallBrInst(instruction))
    return "jumps to addresses in its function";
  // Each function numbers the types that it catches in its own way.
  if (LLVMIsAInvokeInst(instruction) || LLVMIsACatchReturnInst(instruction) ||
      LLVMIsACleanupReturnInst(instruction) ||
      (is_call && engine_ir_funclet_of_call(instruction)) ||
      ir_is_kind(LLVMTypeOf(instruction), LLVMTokenTypeKind))
    return "is tied to its function's exception handlers";
  return NULL;
}

static NevercStatus check_block(const region *self, LLVMValueRef block) {
  if (ir_is_entry(ir_block(block)))
    return bad_argument("blocks", "ones that can move", "the entry block; `split` it first");
  if (ir_is_address_taken(ir_block(block)) || ir_pad_of(ir_block(block)))
    return bad_argument("blocks", "ones that are entered by ordinary jumps", "%s",
                        ir_describe(block));
  ir_each_use (use, block)
    if (block != self->first && ir_is_terminator(LLVMGetUser(use)) &&
        !region_has(self, LLVMGetUser(use)))
      return bad_argument("blocks", "a region that is entered only at the first",
                          "one that is also entered at %s", ir_describe(block));
  ir_each_instruction (instruction, ir_block(block))
    if (obstacle(instruction))
      return bad_argument("blocks", "code that can run in another function", "%s, which %s",
                          ir_describe(instruction), obstacle(instruction));
  return OK;
}

// What leaves the old function has to stay in it.
static NevercStatus leave_returns(const region *self) {
  for (size_t i = 0; i < self->blocks.count; i++) {
    LLVMValueRef end = LLVMGetBasicBlockTerminator(ir_block(self->blocks.items[i])), rest;
    if (LLVMIsAReturnInst(end) || LLVMIsAResumeInst(end))
      TRY(ir_builder_split(self->builder, end, &rest));
  }
  return OK;
}

// Has the edges into `block` from inside, or from outside, pass through `funnel`. Its phis get
// their merged values from `source`.
static void funnel_edges(const region *self, LLVMValueRef block, bool from_inside,
                         LLVMBasicBlockRef funnel, LLVMBasicBlockRef source) {
  ir_each_phi (phi, ir_block(block)) {
    ir_position top = ir_position_for_phi(funnel);
    LLVMValueRef merged = ir_insert(&top, LLVMBuildPhi(ir_factory(), LLVMTypeOf(phi), ""));
    for (unsigned i = LLVMCountIncoming(phi); i--;) {
      LLVMValueRef from = engine_ir_key(phi, i);
      if (region_has(self, from) != from_inside)
        continue;
      ir_add_entry(merged, LLVMGetOperand(phi, i), from);
      ir_remove_entry(phi, i);
    }
    ir_add_entry(phi, merged, ir_block_value(source));
  }
  ir_uses edges = ir_collect_uses(block);
  for (size_t i = 0; i < edges.count; i++)
    if (ir_is_terminator(edges.items[i].user) &&
        region_has(self, edges.items[i].user) == from_inside)
      ir_set_operand(edges.items[i].user, edges.items[i].index, ir_block_value(funnel));
}

static LLVMValueRef exit_number(const region *self, size_t index) {
  return LLVMConstInt(LLVMInt32TypeInContext(self->builder->context), index, false);
}

static void append(LLVMBasicBlockRef block, LLVMValueRef instruction) {
  ir_position end = ir_position_at_end(block);
  ir_insert(&end, instruction);
}

static void cut_edges(region *self) {
  LLVMValueRef first = self->first;
  self->site = ir_insert_block(self->origin, LLVMGetPreviousBasicBlock(ir_block(first)), "");
  self->entry = ir_insert_block(self->origin, self->site, "");
  funnel_edges(self, first, false, self->site, self->entry);
  append(self->entry, LLVMBuildBr(ir_factory(), ir_block(first)));
  add_member(self, self->entry);
  for (size_t i = 0; i < self->blocks.count; i++) {
    LLVMValueRef end = LLVMGetBasicBlockTerminator(ir_block(self->blocks.items[i]));
    for (unsigned k = 0; k < LLVMGetNumSuccessors(end); k++) {
      LLVMValueRef target = ir_block_value(LLVMGetSuccessor(end, k));
      if (region_has(self, target))
        continue;
      LLVMBasicBlockRef stub = ir_insert_block(self->origin, NULL, "");
      funnel_edges(self, target, true, stub, self->site);
      append(stub, LLVMBuildRet(ir_factory(), exit_number(self, self->exits.count)));
      list_add(&self->exits, target);
      add_member(self, stub);
    }
  }
}

// A value that is used outside gets there through a slot of the caller.
static void export_value(const region *self, LLVMValueRef value) {
  LLVMValueRef load = NULL;
  ir_uses uses = ir_collect_uses(value);
  for (size_t i = 0; i < uses.count; i++) {
    if (region_has(self, uses.items[i].user))
      continue;
    if (!load) {
      LLVMValueRef slot = ir_new_alloca(self->origin, LLVMTypeOf(value));
      ir_position after = ir_position_after(value);
      ir_insert(&after, ir_new_store(value, slot));
      append(self->site, load = ir_new_load(LLVMTypeOf(value), slot));
    }
    ir_set_operand(uses.items[i].user, uses.items[i].index, load);
  }
  region_export_to_records(self, value, load);
}

static void find_inputs(region *self, LLVMValueRef user) {
  // A marker has to be in the function that has the slot.
  if (ir_is_lifetime_marker(user) && LLVMIsAAllocaInst(LLVMGetOperand(user, 0)))
    ir_drop_lifetime(LLVMGetOperand(user, 0));
  for (unsigned i = 0; i < ir_operand_count(user); i++) {
    LLVMValueRef value = LLVMGetOperand(user, i);
    if (region_needs(self, value) && !g_hash_table_contains(self->input_numbers, value)) {
      list_add(&self->inputs, value);
      g_hash_table_insert(self->input_numbers, value, GSIZE_TO_POINTER(self->inputs.count));
    }
  }
}

// What the code needs of the function around it, or what was asked for that code.
static void inherit_attributes(const region *self) {
  static const char *const INHERITED[] = {"denormal-fp-math",
                                          "denormal-fp-math-f32",
                                          "disable_sanitizer_instrumentation",
                                          "min-legal-vector-width",
                                          "minsize",
                                          "no-builtins",
                                          "noimplicitfloat",
                                          "noinline",
                                          "noprofile",
                                          "nosanitize_coverage",
                                          "nounwind",
                                          "null_pointer_is_valid",
                                          "optnone",
                                          "optsize",
                                          "sanitize_address",
                                          "sanitize_hwaddress",
                                          "sanitize_memory",
                                          "sanitize_thread",
                                          "sanitize_type",
                                          "speculative_load_hardening",
                                          "ssp",
                                          "sspreq",
                                          "sspstrong",
                                          "strictfp",
                                          "target-cpu",
                                          "target-features",
                                          "tune-cpu",
                                          "vscale_range"};
  for (size_t i = 0; i < G_N_ELEMENTS(INHERITED); i++) {
    LLVMAttributeRef own =
        ir_find_attribute(self->origin, LLVMAttributeFunctionIndex, INHERITED[i]);
    if (own)
      ir_add_attribute(self->part, LLVMAttributeFunctionIndex, own);
    else
      ir_remove_attribute(self->part, LLVMAttributeFunctionIndex, INHERITED[i]);
  }
  LLVMSetSection(self->part, LLVMGetSection(self->origin) ?: "");
}

static NevercStatus define_part(region *self, const char *name) {
  ir_builder *builder = self->builder;
  ir_type_list types = {};
  for (size_t i = 0; i < self->inputs.count; i++)
    list_add(&types, LLVMTypeOf(self->inputs.items[i]));
  LLVMTypeRef type =
      LLVMFunctionType(LLVMTypeOf(exit_number(self, 0)), types.items, types.count, false);
  ir_save_name_counter(NULL);
  self->part = ir_adopt_global(LLVMAddFunction(builder->module, name, type));
  ir_position position = builder->position;
  TRY(ir_builder_add_function(builder, ir_name(self->part), type, "internal", &self->part));
  builder->position = position;
  inherit_attributes(self);
  ir_erase(ir_block_value(LLVMGetEntryBasicBlock(self->part)));
  ir_transfer_block(self->entry, self->part);
  for (size_t i = 0; i < self->blocks.count; i++)
    if (ir_block(self->blocks.items[i]) != self->entry)
      ir_transfer_block(ir_block(self->blocks.items[i]), self->part);
  return OK;
}

static LLVMValueRef call_part(const region *self, LLVMMetadataRef location) {
  LLVMValueRef call = LLVMBuildCall2(ir_factory(), ir_value_type(self->part), self->part,
                                     self->inputs.items, self->inputs.count, "");
  ir_match_callee(call);
  if (ir_has_attribute(self->origin, "strictfp"))
    ir_add_named_attribute(call, LLVMAttributeFunctionIndex, "strictfp");
  ir_position head = ir_position_at_head(self->site);
  head.location = location;
  ir_insert(&head, call);
  const ir_block_list *exits = &self->exits;
  LLVMValueRef end = !exits->count ? LLVMBuildUnreachable(ir_factory())
                     : exits->count == 1
                         ? LLVMBuildBr(ir_factory(), ir_block(exits->items[0]))
                         : LLVMBuildSwitch(ir_factory(), call, ir_block(exits->items[0]), 0);
  for (size_t i = 1; i < exits->count; i++)
    LLVMAddCase(end, exit_number(self, i), ir_block(exits->items[i]));
  append(self->site, end);
  return call;
}

static NevercStatus outline(region *self, const char *name, LLVMValueRef *call) {
  LLVMMetadataRef location = ir_position_at_head(ir_block(self->first)).location;
  TRY(leave_returns(self));
  cut_edges(self);
  each_in_region(each, self) export_value(self, each);
  each_in_region(each, self) find_inputs(self, each);
  TRY(define_part(self, name ? name : result_printf("%s.part", ir_name(self->origin))));
  each_in_region(each, self) for (unsigned i = 0; i < ir_operand_count(each);
                                  i++) if (region_parameter_for(self, LLVMGetOperand(each, i)))
      ir_set_operand(each, i, region_parameter_for(self, LLVMGetOperand(each, i)));
  if (LLVMGetSubprogram(self->origin))
    region_move_debug_info(self);
  *call = call_part(self, location);
  self->builder->position = ir_position_before(*call);
  return OK;
}

NevercStatus ir_builder_outline(ir_builder_ref builder, ir_block_list blocks, const char *name,
                                ir_operand_ref *call) {
  TRY(ir_check_unlimited(builder, "outline code"));
  if (!blocks.count)
    return bad_argument("blocks", "at least one", "none");
  TRY(ir_check_may_edit(builder, "blocks", blocks.items[0]));
  if (name)
    TRY(ir_check_symbol_name(name));
  g_autoptr(GHashTable) members = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
  region self = {builder, ir_function_of(blocks.items[0]), .first = blocks.items[0],
                 .members = members, .input_numbers = numbers};
  if (ir_is_naked(self.origin) || ir_has_attribute(self.origin, "presplitcoroutine"))
    return bad_argument("blocks", "those of an ordinary function", "a naked one, or a coroutine");
  for (size_t i = 0; i < blocks.count; i++) {
    TRY(ir_take_block(self.origin, "blocks", blocks.items[i]));
    if (!LLVMGetBasicBlockTerminator(ir_block(blocks.items[i])))
      return bad_argument("blocks", "finished code", "a block without a terminator");
    add_member(&self, ir_block(blocks.items[i]));
  }
  for (size_t i = 0; i < blocks.count; i++)
    TRY(check_block(&self, blocks.items[i]));
  bool is_stale = ir_awaits_withdrawal(self.origin);
  size_t mark = ir_journal_mark();
  TRY(ir_journal_keep_if(mark, outline(&self, name, call)));
  ir_journal_mark_neutral(mark);
  if (is_stale)
    ir_log_redefinition(self.part);
  return OK;
}
