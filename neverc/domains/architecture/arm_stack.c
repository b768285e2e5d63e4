// What ARM and Thumb instructions do with the stack.
#include "domains/architecture/arm.h"

enum { WORD = 4 };

// The last number before the condition.
static bool find_offset(const target_tables *tables, const mc_code *code, int64_t *offset) {
  int index = arm_last_operand(tables, code);
  if (index < 0 || code->operands[index].kind != MC_IMMEDIATE)
    return false;
  *offset = code->operands[index].value;
  return true;
}

static bool effect_of_list(const target_tables *tables, const mc_code *code, stack_effect *effect) {
  const char *name = engine_target_opcode_name(tables, code->opcode);
  bool pushes = name_matches(name, NAMES("tPUSH", "*STM*DB_UPD"));
  if (!pushes && !name_matches(name, NAMES("tPOP", "*LDM*IA_UPD")))
    return false;
  if (g_str_has_suffix(name, "_UPD") && !operand_is_register(tables, code->operands[0], "SP"))
    return false;
  unsigned first = engine_target_describe_opcode(tables, code->opcode).operand_count - 1;
  int64_t size = name_matches(name, NAMES("V??MD*")) ? 2 * WORD : WORD;
  size *= code->operand_count - first;
  *effect = (stack_effect){.growth = pushes ? size : -size, .pushes = pushes};
  return true;
}

static bool effect_of_arithmetic(const target_tables *tables, const mc_code *code, int64_t amount,
                                 stack_effect *effect) {
  const char *name = engine_target_opcode_name(tables, code->opcode);
  if (g_str_has_suffix(name, "spi"))
    amount *= WORD;
  else if (*name != 't')
    amount = arm_rotated_value(amount);
  effect->growth = name_matches(name, NAMES("*SUB*")) ? amount : -amount;
  return operand_is_register(tables, code->operands[0], "SP") &&
         operand_is_register(tables, code->operands[1], "SP");
}

static bool effect_on_stack(const target_tables *tables, const mc_code *code,
                            stack_effect *effect) {
  enum { LARGEST_UPWARD_OFFSET = 0xfff };
  const char *name = engine_target_opcode_name(tables, code->opcode);
  int64_t offset = 0;
  if (has_register_list(tables, code->opcode))
    return effect_of_list(tables, code, effect);
  if (!find_offset(tables, code, &offset))
    return false;
  if (name_matches(name,
                   NAMES("tADDspi", "tSUBspi", "t2ADDspImm*", "t2SUBspImm*", "ADDri", "SUBri")))
    return effect_of_arithmetic(tables, code, offset, effect);
  if (name_matches(name,
                   NAMES("STR_PRE_IMM", "t2STR_PRE", "t2STRD_PRE", "t2LDR_POST", "t2LDRD_POST")) ||
      (g_str_equal(name, "LDR_POST_IMM") && offset <= LARGEST_UPWARD_OFFSET)) {
    *effect = (stack_effect){.growth = -offset, .pushes = offset < 0};
    return true;
  }
  *effect = (stack_effect){.has_address = true,
                           .offset = g_str_has_suffix(name, "spi") ? offset * WORD : offset};
  return name_matches(
             name, NAMES("tLDRspi", "tSTRspi", "*LDR*i12", "*STR*i12", "t2LDR*i8", "t2STR*i8")) &&
         !operand_is_register(tables, code->operands[0], "SP");
}

// Guards leave the flags alone, and use only what ARM and every Thumb have. Thumb-1 cannot pop LR.
#define SAVE_LINK "push {r0, lr}"
#define RESTORE_LINK "str r0, [sp]; ldr r0, [sp, #4]; mov lr, r0; pop {r0}; add sp, #4"
// R0 holds the old stack pointer until that has been pushed.
#define ALIGN_STACK(push)                                                                          \
  "push {r0, r1, r2, lr}; mrs r2, apsr; mov r0, sp; lsrs r1, r0, #3; lsls r1, r1, #3; "            \
  "mov sp, r1; msr apsr_nzcvq, r2; " push "; ldr r1, [r0, #4]; ldr r2, [r0, #8]; ldr r0, [r0]"
#define RESTORE_STACK                                                                              \
  "push {r0, r1}; ldr r0, [sp, #8]; ldr r1, [sp]; str r1, [r0]; ldr r1, [r0, #12]; mov lr, r1; "   \
  "ldr r1, [sp, #4]; mov sp, r0; pop {r0}; add sp, #12"

const stack_description arm_stack = {
    .alignment = 2 * WORD,
    .word = WORD,
    .effect = effect_on_stack,
    .guard = {SAVE_LINK, RESTORE_LINK},
    .aligning_guards = {{ALIGN_STACK("push {r0, r1}"), RESTORE_STACK},
                        {ALIGN_STACK("push {r0}"), RESTORE_STACK}},
    .assembly_words =
        "\\b(sp|r13|pc|r15|v?push|v?pop|srs|[mp]sp\\b|bl?x|bl)(\\w\\w)?\\b"
        "|\\b(b(eq|ne|cs|hs|cc|lo|mi|pl|v[sc]|hi|ls|[gl][et])?(\\.[nw])?)" TO_OUTER_LABEL,
};
