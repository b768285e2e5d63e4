// The two functions that Debian's static libraries take from a glibc newer than 2.34. They are
// hidden, so that shared libraries in the process keep the system's own.
#include <dlfcn.h>
#include <glib.h>
#include <link.h>
#include <stdlib.h>

// LLVM names its temporary files with this.
[[gnu::visibility("hidden")]] uint32_t arc4random(void) {
  return g_random_int();
}

struct search {
  uintptr_t address;
  struct dl_find_object *result;
};

static int describe_if_holder(struct dl_phdr_info *object, [[maybe_unused]] size_t size,
                              void *data) {
  const struct search *search = data;
  struct dl_find_object found = {};
  for (size_t i = 0; i < object->dlpi_phnum; i++) {
    const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
    uintptr_t start = object->dlpi_addr + segment->p_vaddr;
    if (segment->p_type == PT_GNU_EH_FRAME)
      found.dlfo_eh_frame = (void *)start;
    if (segment->p_type == PT_LOAD && search->address - start < segment->p_memsz) {
      found.dlfo_map_start = (void *)start;
      found.dlfo_map_end = (void *)(start + segment->p_memsz);
    }
  }
  *search->result = found;
  return found.dlfo_map_end != NULL;
}

// libgcc's unwinder asks this where the unwind tables for an address are.
[[gnu::visibility("hidden")]] int _dl_find_object(void *address, struct dl_find_object *result) {
  return dl_iterate_phdr(describe_if_holder, &(struct search){(uintptr_t)address, result}) ? 0 : -1;
}
