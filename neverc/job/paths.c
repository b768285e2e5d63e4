#include "job/paths.h"

#include <glib.h>
#include <stdlib.h>
#include <sys/auxv.h>

static struct {
  char *program, *folder, *linkers;
} paths;

// main asks first, before there are threads.
static void locate(void) {
  if (paths.program)
    return;
  paths.program = realpath((const char *)getauxval(AT_EXECFN), NULL);
  paths.folder = g_path_get_dirname(paths.program);
  paths.linkers = g_canonicalize_filename("../lib/neverc", paths.folder);
}

const char *paths_program(void) {
  locate();
  return paths.program;
}

const char *paths_program_folder(void) {
  locate();
  return paths.folder;
}

const char *paths_linker_folder(void) {
  locate();
  return paths.linkers;
}
