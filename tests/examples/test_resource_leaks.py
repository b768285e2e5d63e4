from neverc_plugin.testing import plugin_fixture
from tests.support import EXAMPLES

cc = plugin_fixture(EXAMPLES / "resource_leaks.py")


LEAKY = """
#include <stdio.h>
#include <stdlib.h>
void show(const char *);
int early_return(const char *name) {
  FILE *file = fopen(name, "r");  // warning: 'fopen' is still held at the return at line 8
  if (file == NULL) return -1;
  char *line = malloc(80);
  if (!line) return -2;
  fgets(line, 80, file);
  free(line);
  return fclose(file);
}
void overwritten(int n) {
  char *p = 0;
  for (int i = 0; i < n; i++) p = malloc(1);  // warning: 'malloc' is overwritten at line 15
  free(p);
}
void only_shown(int quiet) {
  char *p = calloc(1, 1);  // warning: the result of 'calloc' is still held at the end
  show(p);
  if (quiet) free(p);
}
static char *fresh(void) { char *p = malloc(1); if (!p) abort(); return p; }
static void look(char *p) { *p = 0; }
int wrapped(int n) {
  char *p = fresh();  // warning: the result of 'fresh' is still held at the return at line 28
  look(p);
  if (n) return 1;
  free(p);
  return 0;
}
static void loses(void) { char *p = malloc(1); *p = 0; }  // warning: 'malloc' is still held
void calls_it(void) { loses(); }
void after_loop(void) {
  char *p = malloc(99);  // warning: 'malloc' is still held at the end
  for (int i = 0; i < 99; i++) fread(p + i, 1, 1, stdin);
}
void for_ever(void) { for (char *p;;) show(p = malloc(1)); }  // warning: 'malloc' is overwritten
"""

TIDY = """
#include <stdio.h>
#include <stdlib.h>
struct box { void *content; }; void keep(void *); void release(char **);
void twice(int wanted) { char *p; if (wanted) p = malloc(1); puts(""); if (wanted) free(p); }
void flag(int n) { int own = 0; char *p = ""; if (n) { p = malloc(1); own = 1; } if (own) free(p); }
void *returned(void) { char *p = malloc(1); return p; }
void stored(struct box *box) { void *p = malloc(1); box->content = p; }
void handed_on(void) { void *p = malloc(1); keep(p); }
void cleaned_up(void) { __attribute__((cleanup(release))) char *p = malloc(1); }
void gives_up(int n) { char *p = malloc(1); if (n) abort(); free(p); }
int jumps(int n) {
  FILE *file;
  if (!(file = fopen("x", "r")) || n < 0) goto out;
  fgetc(file);
out:
  if (file) fclose(file);
  return 0;
}
void alias(void) { char *p = malloc(1), *q = p; p = 0; free(q); }
static void dispose(void *p) { if (p) free(p); }
void wrapped(void) { dispose(malloc(1)); }
char *filled(const char *s) { return __builtin_strcpy(malloc(9), s); }
struct box by_value(void) { struct box b = {malloc(1)}; return b; }
void in_member(void) { struct box b; b.content = malloc(1); keep(&b); }
int once(void) { static FILE *file; if (!file) file = fopen("x", "r"); return fgetc(file); }
int verbose;
void by_global(void) { char *p = 0; if (verbose) p = malloc(1); keep(0); if (verbose) free(p); }
void array(void) {
  char *all[9];
  for (int i = 0; i < 9; i++) all[i] = malloc(1);
  for (int i = 0; i < 9; i++) free(all[i]);
}
char *grown(void) { char *p = malloc(1), *q = realloc(p, 2); if (!q) free(p); return q; }
"""


def test_each_leak_is_reported_with_its_path(cc):
    cc.verify(LEAKY)
    assert "main.o" in cc.files()


def test_paths_that_cannot_be_taken_or_do_release_are_not_reported(cc):
    assert cc.diagnostics(TIDY) == []
