#include "host/interfaces.h"
#include "host/loader.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <glib.h>
#include <unistd.h>

#define ENTRY "neverc_plugin_entry"

typedef struct exports {
  bool entry, uses_llvm;
} exports;

static bool is_llvm_symbol(const char *name) {
  return strcmp(name, "llvmGetPassPluginInfo") == 0 ||
         (g_str_has_prefix(name, "_Z") && (strstr(name, "N5clang") || strstr(name, "N4llvm")));
}

static exports read_exports(Elf *elf) {
  exports found = {};
  GElf_Shdr header;
  for (Elf_Scn *section = elf_nextscn(elf, NULL); section; section = elf_nextscn(elf, section)) {
    if (!gelf_getshdr(section, &header) || header.sh_type != SHT_DYNSYM)
      continue;
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Sym symbol;
    for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
      const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
      found.entry |= name && strcmp(name, ENTRY) == 0;
      found.uses_llvm |= name && is_llvm_symbol(name);
    }
  }
  return found;
}

// Looks before loading, since a Clang plugin's constructors would run, or its symbols be missing.
static NevercStatus check_exports(const char *path) {
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0)
    return fail(NEVERC_STATUS_FAILED, "%s", g_strerror(errno));
  elf_version(EV_CURRENT);
  Elf *elf = elf_begin(file, ELF_C_READ_MMAP, NULL);
  bool is_elf = elf_kind(elf) == ELF_K_ELF;
  exports found = is_elf ? read_exports(elf) : (exports){};
  elf_end(elf);
  close(file);
  if (!is_elf)
    return fail(NEVERC_STATUS_FAILED, "it is neither a shared object nor named *.py");
  if (!found.entry && found.uses_llvm)
    return fail(NEVERC_STATUS_FAILED,
                "it is a Clang or LLVM C++ plugin, and neverc loads only Python files and shared "
                "objects that use its C ABI; port it to \"neverc/plugin.h\"");
  if (!found.entry)
    return fail(NEVERC_STATUS_FAILED,
                "it does not export " ENTRY "; define that as \"neverc/plugin.h\" declares it, and "
                "build with -shared -fPIC");
  return OK;
}

NevercStatus load_native_plugin(const char *path, const NevercPluginDescriptor **descriptor) {
  TRY(check_exports(path));
  void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  const NevercPluginDescriptor *(*entry)(const NevercCoreAPI *) =
      library ? dlsym(library, ENTRY) : NULL;
  if (!entry)
    return fail(NEVERC_STATUS_FAILED, "%s", dlerror());
  clear_last_error();
  *descriptor = entry(core_table());
  if (*descriptor)
    return OK;
  return last_error()->Status ?: fail(NEVERC_STATUS_FAILED, ENTRY " returned null");
}
