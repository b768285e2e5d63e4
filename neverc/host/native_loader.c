#include "host/caching.h"
#include "host/interfaces.h"
#include "host/loader.h"
#include "host/native_traits.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <glib.h>
#include <unistd.h>

#define ENTRY "neverc_plugin_entry"

typedef struct exports {
  bool entry, uses_llvm;
  unsigned code_traits;
} exports;

static bool is_llvm_symbol(const char *name) {
  return strcmp(name, "llvmGetPassPluginInfo") == 0 ||
         (g_str_has_prefix(name, "_Z") && (strstr(name, "N5clang") || strstr(name, "N4llvm")));
}

static unsigned traits_of_section(Elf_Scn *section, const GElf_Shdr *header) {
  const Elf_Data *data = header->sh_type == SHT_PROGBITS && (header->sh_flags & SHF_ALLOC) &&
                                 !(header->sh_flags & SHF_EXECINSTR)
                             ? elf_rawdata(section, NULL)
                             : NULL;
  return data ? traits_of_constants(data->d_buf, data->d_size) : 0;
}

static exports read_exports(Elf *elf) {
  exports found = {};
  GElf_Shdr header;
  for (Elf_Scn *section = elf_nextscn(elf, NULL); section; section = elf_nextscn(elf, section)) {
    if (!gelf_getshdr(section, &header))
      continue;
    found.code_traits |= traits_of_section(section, &header);
    if (header.sh_type != SHT_DYNSYM)
      continue;
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Sym symbol;
    for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
      const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
      found.entry |= name && strcmp(name, ENTRY) == 0;
      found.uses_llvm |= name && is_llvm_symbol(name);
      if (symbol.st_shndx == SHN_UNDEF && name && *name)
        found.code_traits |= traits_of_import(name);
    }
  }
  return found;
}

// dlopen() says of a library for another processor that the file does not exist.
static bool is_for_this_processor(Elf *elf) {
  // NOLINTNEXTLINE(bugprone-reserved-identifier): the linker's name for our own header.
  extern const Elf64_Ehdr __ehdr_start;
  GElf_Ehdr header;
  return gelf_getehdr(elf, &header) && header.e_machine == __ehdr_start.e_machine;
}

// libelf takes a file that ends before its section headers for one without sections.
static bool has_sections(Elf *elf) {
  return elf_nextscn(elf, NULL) != NULL;
}

static NevercStatus check_library(Elf *elf, const char *path) {
  if (elf_kind(elf) != ELF_K_ELF)
    return fail(NEVERC_STATUS_FAILED, "it is neither a shared object nor named *.py");
  if (!is_for_this_processor(elf))
    return fail(NEVERC_STATUS_FAILED, "it is built for another processor; a plugin runs inside the "
                                      "compiler, so build it without --target");
  if (!has_sections(elf))
    return fail(NEVERC_STATUS_FAILED, "it is cut short, or stripped of its section headers");
  exports found = read_exports(elf);
  caching_note_code(path, found.code_traits);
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

// Looks before loading, since a Clang plugin's constructors would run, or its symbols be missing.
static NevercStatus check_exports(const char *path) {
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0)
    return fail(NEVERC_STATUS_FAILED, "%s", g_strerror(errno));
  elf_version(EV_CURRENT);
  Elf *elf = elf_begin(file, ELF_C_READ_MMAP, NULL);
  NevercStatus status = check_library(elf, path);
  elf_end(elf);
  close(file);
  return status;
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
