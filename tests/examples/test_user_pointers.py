"""Sparse is the oracle. Each line that it must warn of ends in `//`."""

import re

from tests.support import EXAMPLES

EXAMPLE = EXAMPLES / "user_pointers.py"
HEADER = """
#ifdef __CHECKER__
#define __user __attribute__((noderef, address_space(__user)))
#else
#define __user __attribute__((user))
#endif
#define __force __attribute__((force))
#define NULL ((void *)0)
struct request { int size; char name[8]; char __user *data; char *scratch;
                 struct { int n; } inner; };
typedef char __user *address;
typedef unsigned long word;
long copy_in(void *to, const void __user *from, word n);
long length(const char *text);
struct operations { long (*read)(char __user *to); };
void __user *map(void);
"""
DEREFERENCES = """
int f(struct request __user *u, struct request *k, address a, int __user *__user *deep) {
  int n = u->size; //
  n += *a; //
  n += a[n]; //
  n += k->data[1]; //
  n += u->inner.n; //
  n += u->name[2]; //
  n += (*u).size; //
  n += *(a + 1); //
  n += *(int __user *)map(); //
  n += !*deep; //
  u->size = 1; //
  u->size += 2; //
  a[1]++; //
  *k = *u; //
  n += k->size + *k->scratch + !k->data + !a + (u + 1 > u);
  n += sizeof *u + sizeof u->data[0] + sizeof(typeof(*u->scratch));
  typeof(u->size) own = n;
  own++;
  n += copy_in(&own, &u->size, 4) + copy_in(k->name, u->name, 8) + copy_in(k, &u[1].inner.n, 4);
  n += *(__force char *)a + *(char __force *)a;
  return n + own;
}
"""
MIXTURES = """
char *f(struct request __user *u, struct request *k, address a, struct operations *o, word n) {
  char *p = a; //
  p = u->name; //
  a = p; //
  k->data = k->name; //
  k->scratch = k->data; //
  p = map(); //
  length(a); //
  length(&u->name[1]); //
  copy_in(a, a, 1); //
  copy_in(p, "text", 1); //
  o->read(p); //
  p = (char *)a; //
  a = (char __user *)p; //
  struct request named = {.data = p}; //
  struct request bare = {1, "name", a, a}; //
  char *list[] = {p, a}; //
  *k = (struct request){.scratch = a}; //
  struct request fine = {1, "name", a, p};
  a = NULL, a = (address)n, n = (unsigned long)a, a = n ? a + 1 : NULL, a = (address)u;
  a = (__force address)p, p = (__force char *)a, a = (char __user __force *)p;
  o->read(a), o->read(NULL), o->read(u->name + 1), length(n ? p : k->name);
  typeof(&u->size) field = &u->size;
  __auto_type same = &u->inner.n;
  typeof(u->size) own, *mine = &own;
  copy_in(mine, field, 4), copy_in(mine, same, 4);
  mine = field; //
  mine = same; //
  long plain_read(char *to), user_read(char __user *to);
  struct operations right = {user_read};
  struct operations wrong = {plain_read}; //
  char **place = &k->data; //
  place = &k->scratch, place = (void *)0, place = (char **)&k->data;
  return a; //
}
"""


def lines(text):
    return sorted(
        {int(line) for line in re.findall(r"^in\.c:(\d+):\d+: warning", text, re.MULTILINE)}
    )


def check(work, code):
    work.write("in.c", HEADER + code)
    source = work.read("in.c")
    marked = [number for number, line in enumerate(source.split("\n"), 1) if line.endswith("//")]
    assert lines(work.run("sparse", "-Wno-decl", "-Wcast-to-as", "in.c").stderr) == marked
    found = work.neverc(f"-fplugin={EXAMPLE}", "-c", "in.c").stderr
    assert lines(found) == marked
    return found


def test_dereferences(work):
    assert check(work, DEREFERENCES).count("warning: a user pointer is dereferenced") == 14


def test_mixtures(work):
    assert "warning: user and kernel pointers are mixed" in check(work, MIXTURES)


def test_it_is_short():
    assert len(EXAMPLE.read_text().splitlines()) <= 30
