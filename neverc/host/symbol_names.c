#include "host/symbol_names.h"

#include "engine/demangling.h"
#include "engine/link.h"

#include <string.h>

// In the IR, this byte comes before a name that an `asm` label gave.
static const char *without_label_mark(const char *symbol) {
  return symbol + (symbol[0] == '\1');
}

// Mach-O puts one more underscore before each name.
static bool is_mangled(const char *symbol) {
  symbol = without_label_mark(symbol);
  return symbol[0] == '?' || g_str_has_prefix(symbol, "_Z") || g_str_has_prefix(symbol, "__Z");
}

char *symbol_demangled(const char *symbol) {
  symbol = without_label_mark(symbol);
  if (!is_mangled(symbol))
    return g_strdup(symbol);
  // An ELF symbol's version is no part of the mangling.
  size_t length = strcspn(symbol, symbol[0] == '?' ? "" : "@");
  g_autofree char *mangled = g_strndup(symbol, length);
  g_autofree char *name = engine_demangle(mangled);
  return g_strconcat(name, symbol + length, NULL);
}

// LLVM names its copies of a symbol with a suffix that starts with a dot.
static char *original_of(const char *symbol) {
  symbol = without_label_mark(symbol);
  bool is_llvms_own = symbol[0] == '.' || g_str_has_prefix(symbol, "llvm.");
  return g_strndup(symbol, strcspn(symbol, is_llvms_own ? "" : "."));
}

char *symbol_qualified(const char *symbol) {
  g_autofree char *original = original_of(symbol);
  char *name = is_mangled(original) ? engine_qualified_name(original) : NULL;
  return name ?: g_steal_pointer(&original);
}

bool symbol_answers_to(const char *symbol, const char *wanted) {
  size_t length = strlen(wanted);
  if (strncmp(symbol, wanted, length) == 0 && (symbol[length] == '\0' || symbol[length] == '.'))
    return true;
  if (!is_mangled(symbol))
    return false;
  g_autofree char *original = original_of(symbol);
  g_autofree char *qualified = symbol_qualified(original);
  g_autofree char *demangled = strpbrk(wanted, "(<") ? symbol_demangled(original) : NULL;
  return g_str_equal(qualified, wanted) || g_strcmp0(demangled, wanted) == 0;
}
