#include "host/outer_cache.h"

#include <glib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static outer_cache found;
static int found_process;

static char *process_file(int process, const char *name) {
  return g_strdup_printf("/proc/%d/%s", process, name);
}

static char *read_process_file(int process, const char *name, size_t *size) {
  g_autofree char *path = process_file(process, name);
  char *text = NULL;
  return g_file_get_contents(path, &text, size, NULL) ? text : NULL;
}

static int parent_of(int process) {
  g_autofree char *status = read_process_file(process, "stat", NULL);
  // The line reads "PID (NAME) STATE PARENT ...", and NAME can hold anything.
  const char *name_end = status ? strrchr(status, ')') : NULL;
  return name_end ? (int)g_ascii_strtoll(name_end + strlen(") S "), NULL, 10) : 0;
}

static bool same_program(const char *one, const char *other) {
  struct stat a;
  struct stat b;
  if (!other || stat(one, &a) != 0 || stat(other, &b) != 0 || a.st_size != b.st_size)
    return false;
  if (a.st_dev == b.st_dev && a.st_ino == b.st_ino)
    return true;
  g_autoptr(GMappedFile) first = g_mapped_file_new(one, false, NULL);
  g_autoptr(GMappedFile) second = g_mapped_file_new(other, false, NULL);
  return first && second &&
         memcmp(g_mapped_file_get_contents(first), g_mapped_file_get_contents(second), a.st_size) ==
             0;
}

// A cache that masquerades as the compiler may be a hard link or a copy, under any name.
static bool is_program(const char *executable, const char *name, const char *installed) {
  g_autofree char *target = g_file_read_link(executable, NULL);
  g_autofree char *ending = g_strconcat("/", name, NULL);
  g_autofree char *upgraded = g_strconcat(ending, " (deleted)", NULL);
  return target && (g_str_has_suffix(target, ending) || g_str_has_suffix(target, upgraded) ||
                    same_program(executable, installed));
}

// sccache's server has no arguments. Its client runs only what is not to be cached.
static bool is_server(int process) {
  size_t size = 0;
  g_autofree char *line = read_process_file(process, "cmdline", &size);
  return line && strlen(line) + 1 == size;
}

static outer_cache search_ancestors(void) {
  g_autofree char *ccache = g_find_program_in_path("ccache");
  g_autofree char *sccache = g_find_program_in_path("sccache");
  for (found_process = getppid(); found_process > 0; found_process = parent_of(found_process)) {
    g_autofree char *executable = process_file(found_process, "exe");
    if (is_program(executable, "ccache", ccache))
      return OUTER_CACHE_CCACHE;
    if (is_program(executable, "sccache", sccache) && is_server(found_process))
      return OUTER_CACHE_SCCACHE;
    // A compile that a plugin has started is not the one that is cached.
    if (same_program(executable, "/proc/self/exe"))
      break;
  }
  return OUTER_CACHE_NONE;
}

outer_cache outer_cache_find(void) {
  static size_t searched;
  if (g_once_init_enter(&searched)) {
    found = search_ancestors();
    g_once_init_leave(&searched, 1);
  }
  return found;
}

// Since version 4.8, ccache also takes settings as arguments.
static bool is_given_depend_mode(void) {
  static const char setting[] = "depend_mode=true";
  size_t size = 0;
  g_autofree char *line = read_process_file(found_process, "cmdline", &size);
  return line && memmem(line, size, setting, sizeof setting);
}

bool outer_cache_reads_depfile(void) {
  // ccache sets this for the compiler, so other compiles are spared the search.
  if (!g_getenv("CCACHE_DISABLE") || outer_cache_find() != OUTER_CACHE_CCACHE)
    return false;
  g_autofree char *program = process_file(found_process, "exe");
  char *command[] = {program, "ccache", "--get-config", "depend_mode", NULL};
  g_autofree char *answer = NULL;
  g_spawn_sync(NULL, command, NULL, G_SPAWN_FILE_AND_ARGV_ZERO | G_SPAWN_STDERR_TO_DEV_NULL, NULL,
               NULL, &answer, NULL, NULL, NULL);
  return g_strcmp0(answer, "false\n") != 0 || is_given_depend_mode();
}
