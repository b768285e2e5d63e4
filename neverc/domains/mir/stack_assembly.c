// Follows the stack pointer through inline assembly.
#include "domains/mc/machine.h"
#include "domains/mir/stack_depth.h"
#include "domains/target/names.h"
#include "domains/target/registers.h"

#include <llvm-c/Core.h>
#include <string.h>

// Where the text's own branches go, the stack pointer must always be the same.
typedef struct junction {
  bool is_known;
  int64_t depth;
} junction;

// Operands are filled in only when the text is printed, so most texts cannot be assembled here.
// Their words tell whether they may concern the stack.
static bool may_use_stack(const stack_walk *self, machine_instruction *instruction,
                          const char *text) {
  const target_tables *tables = self->subject->tables;
  for (mir_operands each = {.instruction = instruction}; mir_next_operand(&each);)
    if (mir_is_physical(&each.value) && each.value.is_def &&
        engine_target_registers_overlap(tables, each.value.reg, self->nothing.stack_pointer))
      return true;
  size_t size = 0;
  const char *outside = LLVMGetModuleInlineAsm(LLVMGetGlobalParent(self->facts.source), &size);
  const char *words = architecture_of(tables)->stack->assembly_words;
  return *text &&
         (g_regex_match_simple(words, text, G_REGEX_CASELESS | G_REGEX_RAW, 0) ||
          g_regex_match_simple("\\.(byte|inst|include|incbin|macro)\\b", text, G_REGEX_RAW, 0) ||
          strstr(outside, ".macro"));
}

// The symbol that a call or a branch names, or null.
static const char *target_of(const machine *tools, const mc_code *code) {
  for (unsigned i = 0; i < code->operand_count; i++)
    if (code->operands[i].kind == MC_EXPRESSION && !code_has_flag(tools->tables, code, "may_load"))
      return result_take(
          engine_mc_toolkit_first_symbol(tools->toolkit, code->operands[i].expression));
  return NULL;
}

static bool meet(junction *self, int64_t depth) {
  if (!self->is_known)
    *self = (junction){true, depth};
  return self->depth == depth;
}

static bool follow(stack_walk *self, const machine *tools, const mc_code *code, junction *labels) {
  if (code->opcode == MC_LABEL)
    return meet(labels, self->depth);
  bool is_call = code_has_flag(tools->tables, code, "call");
  if (is_call || code_has_flag(tools->tables, code, "branch")) {
    const char *target = target_of(tools, code);
    if (target && (!*target || g_str_has_prefix(target, ".L")))
      return !is_call && meet(labels, self->depth);
    stack_walk_call(self, target, !is_call);
    return true;
  }
  return code_has_flag(tools->tables, code, "return") || stack_walk_step(self, code);
}

bool stack_walk_assembly(stack_walk *self, machine_instruction *instruction) {
  const char *escaped = engine_machine_read(engine_machine_operand_at(instruction, 0)).symbol;
  if (!may_use_stack(self, instruction, escaped))
    return true;
  // A single dollar sign refers to an operand.
  g_auto(GStrv) pieces = g_strsplit(escaped, "$$", -1);
  for (char **piece = pieces; *piece; piece++)
    if (strchr(*piece, '$'))
      return false;
  g_autofree char *text = g_strjoinv("$", pieces);
  g_autoptr(GArray) codes = g_array_new(false, false, sizeof(mc_code));
  machine tools;
  if (machine_current(&tools) != OK || machine_assemble(&tools, text, strlen(text), codes) != OK)
    return false;
  junction labels = {};
  for (unsigned i = 0; i < codes->len; i++)
    if (!follow(self, &tools, &g_array_index(codes, mc_code, i), &labels))
      return false;
  return true;
}
