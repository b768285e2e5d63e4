// Preloaded into the instrumented compiler. BOLT writes its profile from the program's finaliser,
// which the compiler's quick exit skips.
#include <link.h>
#include <stdlib.h>
#include <unistd.h>

void _exit(int status) {
  const struct link_map *program = _r_debug.r_map;
  for (const ElfW(Dyn) *entry = program->l_ld; entry->d_tag != DT_NULL; entry++)
    if (entry->d_tag == DT_FINI)
      ((void (*)(void))entry->d_un.d_ptr)();
  _Exit(status);
}

[[gnu::constructor]] static void spare_child_processes(void) {
  unsetenv("LD_PRELOAD");
}
