#include "job/paths.h"

#include <glib.h>
#include <stdlib.h>
#include <sys/auxv.h>

static struct {
  char *program, *folder, *linker;
} paths;

// main asks first, before there are threads.
static void locate(void) {
  if (paths.program)
    return;
  paths.program = realpath((const char *)getauxval(AT_EXECFN), NULL);
  paths.folder = g_path_get_dirname(paths.program);
  paths.linker = g_canonicalize_filename("../lib/neverc/ld.lld", paths.folder);
}

const char *paths_program(void) {
  locate();
  return paths.program;
}

const char *paths_program_folder(void) {
  locate();
  return paths.folder;
}

const char *paths_built_in_linker(void) {
  locate();
  return paths.linker;
}
