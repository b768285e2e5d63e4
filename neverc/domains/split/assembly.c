#include "domains/split/assembly.h"

#include "domains/ir/linking.h"

#include <llvm-c/Core.h>
#include <string.h>

static const char WORD[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_.";

// They only add to the code where they stand.
static const char *const PLAIN_DIRECTIVES[] = {
    ".byte",  ".2byte", ".4byte",  ".8byte",   ".short", ".hword",  ".word",   ".long", ".int",
    ".quad",  ".align", ".balign", ".p2align", ".inst",  ".inst.n", ".inst.w", ".insn", ".nops",
    ".ascii", ".asciz", ".rept",   ".endr",    ".fill",  ".skip",   ".space",  NULL};

// At file scope these too are of no concern to the compiler's own code.
static const char *const DATA_DIRECTIVES[] = {
    ".section", ".pushsection", ".popsection", ".previous", ".text", ".data", ".bss",
    ".ident",   ".incbin",      ".string",     ".zero",     ".size", NULL};
// These are, unless the assembly defines their symbol.
static const char *const SYMBOL_DIRECTIVES[] = {".globl",     ".global", ".weak", ".hidden",
                                                ".protected", ".type",   NULL};
static const char VERSION_DIRECTIVE[] = ".symver";
static const char SEPARATORS[] = "\n\r;";

char *assembly_of(LLVMValueRef instruction) {
  bool is_call = LLVMIsACallInst(instruction) || LLVMIsACallBrInst(instruction) ||
                 LLVMIsAInvokeInst(instruction);
  if (!is_call || !LLVMIsAInlineAsm(LLVMGetCalledValue(instruction)))
    return NULL;
  size_t length = 0;
  const char *text = LLVMGetInlineAsmAsmString(LLVMGetCalledValue(instruction), &length);
  return length ? g_strndup(text, length) : g_strdup("");
}

static char *first_word(const char *text) {
  text += strspn(text, " \t");
  return g_strndup(text, strspn(text, WORD));
}

static bool is_plain_statement(char *statement) {
  g_autofree char *first = first_word(g_strchug(statement));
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
  g_auto(GStrv) statements = g_strsplit_set(text, SEPARATORS, 0);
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

char *assembly_of_module(LLVMModuleRef module) {
  size_t length = 0;
  const char *text = LLVMGetModuleInlineAsm(module, &length);
  return length ? g_strndup(text, length) : g_strdup("");
}

// The statements without their labels, which are added to `labels`.
static char **statements_of_module(LLVMModuleRef module, GHashTable *labels) {
  g_autofree char *text = assembly_of_module(module);
  char **statements = g_strsplit_set(text, SEPARATORS, 0);
  for (char **each = statements; *each; each++)
    for (size_t length; (length = strspn(g_strstrip(*each), WORD)) && (*each)[length] == ':';) {
      g_hash_table_add(labels, g_strndup(*each, length));
      memset(*each, ' ', length + 1);
    }
  return statements;
}

static bool can_go_in_a_part(char *statement, LLVMModuleRef module, GHashTable *labels) {
  g_autofree char *directive = first_word(statement);
  const char *operands = statement + strlen(directive);
  g_autofree char *name = first_word(operands);
  if (g_strv_contains(SYMBOL_DIRECTIVES, directive))
    return g_hash_table_contains(labels, name) &&
           (g_str_equal(directive, ".type") || !strchr(operands, ','));
  if (!g_str_equal(directive, VERSION_DIRECTIVE))
    return g_strv_contains(DATA_DIRECTIVES, directive) || is_plain_statement(statement);
  LLVMValueRef symbol = ir_find_symbol(module, name);
  return *name && !g_hash_table_contains(labels, name) &&
         (!symbol || ir_is_defined_elsewhere(symbol));
}

// One assembler would refuse a second definition, which two parts would hide.
static gboolean is_defined_in(void *label, void *, void *module) {
  LLVMValueRef symbol = ir_find_symbol(module, label);
  return symbol && !ir_is_defined_elsewhere(symbol);
}

bool assembly_can_go_in_a_part(LLVMModuleRef module) {
  g_autoptr(GHashTable) labels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_auto(GStrv) statements = statements_of_module(module, labels);
  for (char **each = statements; *each; each++)
    if (!can_go_in_a_part(*each, module, labels))
      return false;
  return !g_hash_table_find(labels, is_defined_in, module);
}

char *assembly_for_all_parts(LLVMModuleRef module) {
  g_autoptr(GHashTable) labels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_auto(GStrv) statements = statements_of_module(module, labels);
  GString *text = g_string_new("");
  for (char **each = statements; *each; each++)
    if (g_str_has_prefix(*each, VERSION_DIRECTIVE))
      g_string_append_printf(text, "%s\n", *each);
  return g_string_free(text, false);
}
