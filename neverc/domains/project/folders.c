#include "domains/project/folders.h"

#include <string.h>

static int compare_entries(const FTSENT **left, const FTSENT **right) {
  return strcmp((*left)->fts_name, (*right)->fts_name);
}

FTS *folder_walk(const char *path) {
  return fts_open((char *[]){(char *)path, NULL},
                  FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR | FTS_NOSTAT, compare_entries);
}

const FTSENT *folder_next_file(FTS *walk) {
  FTSENT *each = fts_read(walk);
  for (; each && (each->fts_info == FTS_D || each->fts_info == FTS_DP); each = fts_read(walk))
    if (strcmp(each->fts_name, ".git") == 0)
      fts_set(walk, each, FTS_SKIP);
  return each;
}
