#include "domains/split/assembly.h"

#include <llvm-c/Core.h>
#include <string.h>

static const char WORD[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_.";

// They only add to the code where they stand.
static const char *const PLAIN_DIRECTIVES[] = {
    ".byte",  ".2byte", ".4byte",  ".8byte",   ".short", ".hword",  ".word",   ".long", ".int",
    ".quad",  ".align", ".balign", ".p2align", ".inst",  ".inst.n", ".inst.w", ".insn", ".nops",
    ".ascii", ".asciz", ".rept",   ".endr",    ".fill",  ".skip",   ".space",  NULL};

char *assembly_of(LLVMValueRef instruction) {
  bool is_call = LLVMIsACallInst(instruction) || LLVMIsACallBrInst(instruction) ||
                 LLVMIsAInvokeInst(instruction);
  if (!is_call || !LLVMIsAInlineAsm(LLVMGetCalledValue(instruction)))
    return NULL;
  size_t length = 0;
  const char *text = LLVMGetInlineAsmAsmString(LLVMGetCalledValue(instruction), &length);
  return length ? g_strndup(text, length) : g_strdup("");
}

static bool is_plain_statement(char *statement) {
  const char *start = g_strchug(statement);
  g_autofree char *first = g_strndup(start, strspn(start, WORD));
  char *rest = statement + strlen(first);
  bool is_unique = g_str_has_prefix(rest, "${:uid}");
  rest = g_strchug(is_unique ? rest + strlen("${:uid}") : rest);
  if (*rest == ':')
    return (is_unique || g_ascii_isdigit(*first)) && is_plain_statement(rest + 1);
  if (*first == '.')
    return g_strv_contains(PLAIN_DIRECTIVES, first) || g_str_has_prefix(first, ".cfi_");
  if (!*first)
    return !*rest || *rest == '#' || g_str_has_prefix(rest, "//");
  // An operand may complete the name of a label.
  const char *end = rest + strcspn(rest, " \t");
  return *rest != '=' && (end == rest || end[-1] != ':') && !strstr(rest, ".req");
}

bool assembly_stands_alone(const char *text) {
  g_auto(GStrv) statements = g_strsplit_set(text, "\n\r;", 0);
  for (char **each = statements; *each; each++)
    if (!is_plain_statement(*each))
      return false;
  return true;
}

char **assembly_words(const char *text) {
  g_autofree char *copy = g_strdup(text);
  for (char *at = copy; *at; at++)
    if (!strchr(WORD, *at) && (guchar)*at < 0x80)
      *at = ' ';
  return g_strsplit(copy, " ", 0);
}
