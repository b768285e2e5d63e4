import pytest

from neverc_plugin.testing import plugin_fixture
from tests.support import EXAMPLES

cc = plugin_fixture(EXAMPLES / "taint.py")

START = """
#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
struct job { const char *name, *command; char line[64]; size_t size; };
struct header { unsigned kind, size; };
char in[64], out[64]; const char *saved;
void work(void), trace(struct job *); char *xstrdup(const char *);
"""

FLOWS = """
void direct(void) { system(getenv("A")); }  // warning: data from 'getenv' reaches 'system'
void offset(void) { char *p = getenv("A"); if (p) popen(p + 1, "r"); }  // warning: 'popen'
void from_file(int fd) { char b[64]; read(fd, b, 63); b[63] = 0; system(b); }  // warning: 'read'
static void fetch(const char **to) { *to = getenv("A"); }
void by_parameter(void) { const char *p; fetch(&p); system(p); }  // warning: 'system'
void by_field(void) { struct job j = {"a", getenv("A")}; system(j.command); }  // warning: 'system'
void by_pointer(struct job *j) {
  j->command = getenv("A");
  trace(j);
  system(j->command);  // warning: 'system'
}
static struct job made(void) { struct job j = {0}; j.command = getenv("A"); return j; }
void by_value(void) { struct job a = made(), b = a; system(b.command); }  // warning: 'system'
void by_bytes(struct job *to) {
  struct job j;
  j.command = getenv("A");
  memcpy(to, &j, sizeof j);
  system(to->command);  // warning: 'system'
}
void by_global(void) { saved = getenv("A"); work(); system(saved); }  // warning: 'system'
void copied(void) {
  char b[64]; strcpy(b, "ls "); strcat(b, getenv("A")); system(b);  // warning: 'system'
}
void printed(void) {
  snprintf(out, 64, "ls %s %s", "-l", getenv("A")); system(out);  // warning: 'system'
}
void allocated(void) {
  char *p; asprintf(&p, "%s", strdup(getenv("A"))); system(p);  // warning: 'system'
}
void in_member(struct job *j) {
  strncpy(j->line, getenv("A"), 63); system(j->line);  // warning: 'system'
}
void unknown_copy(void) { system(xstrdup(getenv("A"))); }  // warning: 'system'
void by_hand(void) {
  char b[64], *p = getenv("A");
  for (int i = 0; i < 64; i++) b[i] = p[i];
  system(b);  // warning: 'system'
}
void by_cursor(void) {
  char b[64], *to = b, *p = getenv("A");
  while ((*to++ = *p++)) {}
  system(b);  // warning: 'system'
}
void on_one_path(int a) { system(a ? "ls" : getenv("A")); }  // warning: 'system'
void local_pointer(void) {
  int (*run)(const char *) = system; run(getenv("A"));  // warning: 'system'
}
void source_pointer(void) {
  char *(*get)(const char *) = getenv; system(get("A"));  // warning: 'system'
}
static int shell(const char *p) { return system(p); }  // warning: 'system'
static void apply(int (*f)(const char *), const char *p) { f(p); }
void callback(void) { apply(shell, getenv("A")); }
static int handler(const char *p) { return system(p); }  // warning: 'system'
struct { const char *name; int (*run)(const char *); } table[] = {{"a", puts}, {"b", handler}};
void dispatch(int i) { table[i].run(getenv("A")); }
static int hooked(const char *p) { return system(p); }  // warning: 'system'
static int (*hook)(const char *);
void install(void) { hook = hooked; }
void through_hook(void) { hook(getenv("A")); }
static void whole(struct job j) { system(j.line); }  // warning: 'system'
void passed_whole(int fd) { struct job j; read(fd, j.line, 63); whole(j); }
void format(char *, const char *, ...);
void formatted(void) { format(out, "%s", getenv("A")); system(out); }  // warning: 'system'
void second_word(void) { strtok(getenv("A"), " "); system(strtok(0, " ")); }  // warning: 'system'
void one_byte(int fd) {
  unsigned char n; read(fd, &n, 1); memcpy(out, in, n);  // warning: 'memcpy'
}
void length(void) {
  memcpy(out, in, atoi(getenv("A")));  // warning: from 'getenv' reaches 'memcpy' unchecked
}
void *size(int fd) {
  size_t n; read(fd, &n, sizeof n); return malloc(n * 4 + 1);  // warning: 'malloc'
}
void packet(int fd) {
  struct header h;
  read(fd, &h, sizeof h);
  if (h.kind < 4 && h.size > 0) read(fd, out, ntohl(h.size));  // warning: 'read' unchecked
}
void bytes(int fd) { read(fd, in, 2); memset(out, 0, in[0] << 8 | in[1]); }  // warning: 'memset'
void scanned(void) {
  int n; sscanf(getenv("A"), "%d", &n); memcpy(out, in, n);  // warning: 'memcpy'
}
void wrong_side(void) {
  long n = atol(getenv("A")); if (n > 64) memcpy(out, in, n);  // warning: 'memcpy'
}
void negative(int fd) {
  int n; read(fd, &n, 4); if (n < 64) memcpy(out, in, n);  // warning: 'memcpy'
}
void negated(void) {
  int n = atoi(getenv("A")); if (n > 64) return;
  memcpy(out, in, n < 0 ? -n : n);  // warning: 'memcpy'
}
void by_shell(void) { execl("/bin/sh", "sh", "-c", getenv("A"), NULL); }  // warning: 'execl'
"""

CLEAN = """
void constant(void) { puts(getenv("A")); system("ls"); }
void overwritten(void) { const char *p = getenv("A"); p = "ls"; system(p); }
void refilled(int fd) { char b[64]; read(fd, b, 63); strcpy(b, "ls"); system(b); }
void emptied(void) { char b[64]; strcpy(b, getenv("A")); b[0] = 0; strcat(b, "ls"); system(b); }
void other_field(struct job *j) { j->name = getenv("A"); trace(j); system(j->command); }
void other_buffer(struct job *j, int fd) { read(fd, j->line, 63); system(j->command); }
void other_bytes(struct job *to) {
  struct job j = {0};
  j.name = getenv("A");
  memcpy(to, &j, sizeof j);
  system(to->command);
}
void other_element(void) { const char *a[] = {getenv("A"), "ls"}; system(a[1]); }
void replaced(struct job *j) {
  j->command = getenv("A"); j->command = "ls"; trace(j); system(j->command);
}
void earlier(struct job *j) { const char *old = j->command; j->command = getenv("A"); system(old); }
void correlated(int a) { const char *p = "ls"; if (a) p = getenv("A"); if (!a) system(p); }
static const char *same(const char *p) { return p; }
void other_call(void) { puts(same(getenv("A"))); system(same("ls")); }
void listed(void) { char *p = getenv("A"); if (!strcmp(p, "ls")) system(p); }
void digits(void) { sprintf(out, "sleep %d", atoi(getenv("A"))); system(out); }
struct { int (*run)(const char *); } table[] = {{puts}, {system}};
void other_entry(void) { table[0].run(getenv("A")); }
void bounded(void) { size_t n = atoi(getenv("A")); if (n > sizeof out) return; memcpy(out, in, n); }
void clamped(size_t most) { size_t n = atoi(getenv("A")); memcpy(out, in, n < most ? n : most); }
void between(int fd) { int n; read(fd, &n, 4); if (n <= 64 && n > 0) memcpy(out, in, n); }
void between_too(int fd) { int n; read(fd, &n, 4); if (n >= 0 && 64 > n) memcpy(out, in, n); }
void raised(int fd) { int n; read(fd, &n, 4); if (n < 64) memcpy(out, in, n < 1 ? 1 : n); }
void widened(int fd) { int n; read(fd, &n, 4); if (n < sizeof out) memcpy(out, in, n); }
void narrow(int fd) { unsigned short n; read(fd, &n, 2); if (n < 64) memcpy(out, in, n); }
void two_bytes(int fd) {
  unsigned char b[2]; read(fd, b, 2); int n = b[0] << 8 | b[1]; if (n < 64) memcpy(out, in, n);
}
void masked(void) { memcpy(out, in, atoi(getenv("A")) & 63); }
static int fits(unsigned n) { return n <= 64; }
void packet(int fd) {
  static struct header h;
  read(fd, &h, sizeof h);
  if (!fits(h.size)) return;
  work();
  memcpy(out, in, h.size);
}
void roomy(int fd) { unsigned char n, b[257]; read(fd, &n, 1); read(fd, b, 2 + n); }
void known(int fd) { int n; read(fd, &n, 4); switch (n) { case 4: case 8: memcpy(out, in, n); } }
void no_shell(void) { execl("/bin/ls", "ls", "-l", getenv("A"), NULL); }
void shell_argument(void) { execl("/bin/sh", "sh", "-c", "ls \\"$0\\"", getenv("A"), NULL); }
void unset(void) { char *p = getenv("A"); if (!p) system(p); }
void count(int fd) { ssize_t n = read(fd, in, 64); if (n > 0) memcpy(out, in, n); }
char *measured(void) { char *p = getenv("A"); return memcpy(malloc(strlen(p) + 1), p, strlen(p)); }
"""


@pytest.mark.parametrize("flags", [(), ("-O2", "-D_FORTIFY_SOURCE=2")], ids=["plain", "fortified"])
@pytest.mark.parametrize("source", [FLOWS, CLEAN], ids=["flows", "clean"])
def test_only_real_flows_are_reported(cc, source, flags):
    cc.verify(START + source, "-D_GNU_SOURCE", "-Wno-unused-result", *flags)


VARIADIC = """
#include <stdarg.h>
char *getenv(const char *);
int system(const char *), atoi(const char *), vsprintf(char *, const char *, va_list);
#define START va_list list; va_start(list, format); char line[99]
#define RUN(from) vsprintf(line, format, from); system(line)
static void run(const char *format, ...) { START; RUN(list); }  // warning: 'system'
void second(void) { run("ls"); run("ls %s %s", "-l", getenv("A")); }
static void vrun(const char *format, va_list list) {
  va_list copy; va_copy(copy, list); char line[99]; RUN(copy);  // warning: 'system'
}
static void relay(const char *format, ...) { START; vrun(format, list); va_end(list); }
void relayed(void) { relay("ls %s", getenv("A")); }
static void each(const char *format, ...) {
  START; for (char *p; (p = va_arg(list, char *));) system(p);  // warning: 'system'
}
void listed(void) { each("", getenv("A"), (char *)0); }

static void quiet(const char *format, ...) { START; RUN(list); }
void digits(void) { quiet("sleep %d", atoi(getenv("A"))); }
static void record(const char *format, ...) { START; vsprintf(line, format, list); quiet("ls"); }
void other_call(void) { record("%s", getenv("A")); quiet("ls %s", "-l"); }
"""


# A va_list is an array, a struct and a pointer.
@pytest.mark.parametrize("target", ["x86_64", "aarch64", "i386"])
@pytest.mark.parametrize("standard", ["c17", "c23"])
def test_text_is_followed_through_an_ellipsis(cc, target, standard):
    cc.verify(VARIADIC, f"--target={target}-linux-gnu", f"-std={standard}")


def test_options_name_other_functions(cc):
    source = """
        char *field(void), *quote(const char *); int fill(char *), is_safe(const char *);
        void query(const char *, const char *), scrub(char *);
        void a(void) { query("", field()); }  // warning: data from 'field' reaches 'query'
        void b(void) { char s[9]; fill(s); query("", s); }  // warning: 'fill'
        void c(void) { query(field(), quote(field())); }
        void d(void) { char *s = field(); quote(s); query("", s); }  // warning: 'query'
        void e(void) { char *s = field(); scrub(s); query("", s); }
        void f(void) { char *s = field(); if (is_safe(s)) query("", s); }
        void g(void) { char *s = field(); if (!is_safe(s)) query("", s); }  // warning: 'query'
    """
    sanitizers = [f"--taint-sanitizer={each}" for each in ("quote", "scrub", "is_safe(x) != 0")]
    sources = ["--taint-source=field", "--taint-source=fill"]
    cc.verify(source, *sources, "--taint-sink=query(_, x)", *sanitizers)
