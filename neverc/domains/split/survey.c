#include "domains/split/survey.h"

#include "domains/ir/values.h"
#include "engine/split.h"

#include <llvm-c/Core.h>

// From names to `source_facts`.
static thread_local GHashTable *facts;
static thread_local GString *text;

typedef struct placed_function {
  LLVMValueRef function;
  split_place place;
} placed_function;

static int by_position(const void *left, const void *right) {
  uint32_t a = ((const placed_function *)left)->place.position;
  uint32_t b = ((const placed_function *)right)->place.position;
  return (a > b) - (a < b);
}

static bool is_between(LLVMValueRef value, uint32_t low, uint32_t high) {
  return LLVMIsAConstantInt(value) && LLVMGetIntTypeWidth(LLVMTypeOf(value)) <= 64 &&
         LLVMConstIntGetZExtValue(value) >= low && LLVMConstIntGetZExtValue(value) <= high;
}

// A wrong guess only puts the function in another part.
static bool passes_number_between(LLVMValueRef function, uint32_t low, uint32_t high) {
  ir_each_block (block, function)
    ir_each_instruction (call, block) {
      bool is_call = LLVMIsACallInst(call) && !LLVMIsAIntrinsicInst(call);
      for (unsigned i = 0; is_call && i < LLVMGetNumArgOperands(call); i++)
        if (is_between(LLVMGetOperand(call, i), low, high))
          return true;
    }
  return false;
}

void split_survey_begin(const void *source, LLVMModuleRef module) {
  enum { LONGEST_FUNCTION = 10000 };
  g_autoptr(GArray) all = g_array_new(false, false, sizeof(placed_function));
  ir_each_function (function, module)
    if (!LLVMIsDeclaration(function))
      g_array_append_val(all, ((placed_function){function, engine_split_place(source, function)}));
  g_array_sort(all, by_position);
  facts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  text = g_string_new("");
  for (size_t i = 0; i < all->len; i++) {
    const placed_function *each = &g_array_index(all, placed_function, i);
    uint32_t first = each->place.line;
    uint32_t next = i + 1 < all->len ? each[1].place.line : 0;
    uint32_t last = next >= first ? next : first + LONGEST_FUNCTION;
    source_facts found = {i + 1, first && passes_number_between(each->function, first, last)};
    g_hash_table_insert(facts, g_strdup(ir_name(each->function)), g_memdup2(&found, sizeof found));
    g_string_append_printf(text, " %d%s", found.records_line, ir_name(each->function));
  }
}

void split_survey_end(void) {
  g_clear_pointer(&facts, g_hash_table_unref);
  g_string_free(g_steal_pointer(&text), true);
}

const char *split_survey_text(void) {
  return text ? text->str : "";
}

source_facts split_survey_of(LLVMValueRef function) {
  const source_facts *found = facts ? g_hash_table_lookup(facts, ir_name(function)) : NULL;
  return found ? *found : (source_facts){};
}
