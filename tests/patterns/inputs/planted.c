// Instances of git's rules, and near misses. The macros are git's in outline.
#include <stddef.h>
#define COPY_ARRAY(to, from, n) copy_array((to), (from), (n), sizeof(*(to)))
#define MOVE_ARRAY(to, from, n) move_array((to), (from), (n), sizeof(*(to)))
#define ALLOC_ARRAY(x, n) (x) = xmalloc(sizeof(*(x)) * (n))
#define CALLOC_ARRAY(x, n) (x) = xcalloc((n), sizeof(*(x)))
#define FREE_AND_NULL(p)                                                                           \
  do {                                                                                             \
    free(p);                                                                                       \
    (p) = NULL;                                                                                    \
  } while (0)
#define SWAP(a, b) swap_bytes(&(a), &(b), sizeof(a))
struct strbuf {
  size_t len;
  char *buf;
};
struct other {
  char *buf;
};
struct item {
  int key;
  struct item *items, *list;
  char *name;
};
void *memcpy(void *, const void *, size_t), *memmove(void *, const void *, size_t);
void *xmalloc(size_t), *xcalloc(size_t, size_t);
void copy_array(void *, const void *, size_t, size_t);
void move_array(void *, const void *, size_t, size_t);
void swap_bytes(void *, void *, size_t);
void free(void *), free_commit_list(struct item *), use(int);
void strbuf_addf(struct strbuf *, const char *, ...);
void strbuf_addstr(struct strbuf *, const char *);
void strbuf_addbuf(struct strbuf *, struct strbuf *);
void strbuf_add_unique_abbrev(struct strbuf *, int, int);
void strbuf_add_real_path(struct strbuf *, const char *);
const char *_(const char *), *find_unique_abbrev(int, int);
const char *real_path(const char *), *absolute_path(const char *);
char *xstrdup(const char *), *absolute_pathdup(const char *);

void copies(int *to, int *from, long *wide, struct item *a, struct item *b, int n) {
  int left[8], right[8];
  memcpy(to, from, n * sizeof(int));
  memcpy(to, from, n * sizeof(*to));
  memcpy(to, from, sizeof(*from) * n);
  memcpy(to, from, (n + 1) * sizeof(to[0]));
  memcpy(a->items, b, n * sizeof(struct item));
  memcpy(left, from, n * sizeof(left[0]));
  memcpy(to, right, n * sizeof(*right));
  memcpy(left, right, 8 * sizeof(int));
  memcpy(to, wide, n * sizeof(*to));
  memcpy(to, from, n * sizeof(long));
  memcpy(to, from, n * sizeof(*wide));
  memcpy(to, from, n * sizeof(to));
  memcpy(to, from, n + sizeof(*to));
  memcpy(to, from, n);
}

void moves(int *to, int *from, long *wide, int n) {
  int left[8], right[8];
  memmove(to, from, n * sizeof(*to));
  memmove(to, from, sizeof(*from) * (n - 1));
  memmove(to, from, n * sizeof(int));
  memmove(to, wide, n * sizeof(*to));
  memmove(left, right, n * sizeof(int));
  memmove(to, from, n * sizeof(char));
}

void allocations(struct item *item, int *numbers, long *wide, int n) {
  numbers = xmalloc(n * sizeof(*numbers));
  item->items = xmalloc(sizeof(struct item) * (n + 2));
  numbers = xcalloc(n, sizeof(*numbers));
  item = xcalloc(4, sizeof(struct item));
  item = xcalloc(1, sizeof(*item));
  numbers = xmalloc(n * sizeof(*wide));
  numbers = xcalloc(n, sizeof(long));
  numbers = xmalloc(n);
}

void tests(struct item *item, char *p, char *q) {
  if (p)
    free(p);
  use(1);
  if (item->name)
    free(item->name);
  use(2);
  if (!q)
    free(q);
  use(3);
  if (item)
    free_commit_list(item);
  use(4);
  if (p)
    free(q);
  use(5);
  if (p)
    free(p);
  else
    use(6);
  if (p && q)
    free(p);
  use(7);
  if (p) {
    free(p);
    use(8);
  }
}

void resets(struct item *item, char *p, char *q) {
  free(p);
  p = NULL;
  free(item->name);
  item->name = NULL;
  free(p);
  q = NULL;
  free(q);
  use(1);
  q = NULL;
  if (item->list) {
    free_commit_list(item->list);
    item->list = NULL;
  }
  if (item) {
    use(2);
    free_commit_list(item);
  }
  use(3);
  if (item) {
    use(4);
    use(5);
    free_commit_list(item);
  }
}

void swap_declared(int a, int b) {
  int spare = a;
  a = b;
  b = spare;
}

void swap_assigned(struct item *item, char *name) {
  char *spare;
  use(1);
  spare = item->name;
  item->name = name;
  name = spare;
}

void swap_twice(int a, int b, int c) {
  int spare;
  spare = a;
  a = b;
  b = spare;
  spare = b;
  b = c;
  c = spare;
}

void swap_reused(int a, int b) {
  int spare;
  spare = a;
  a = b;
  b = spare;
  spare = 3;
  use(spare);
}

void no_swaps(int a, int b, int c, long wide) {
  int spare;
  spare = a;
  a = b;
  c = spare;
  spare = a;
  a = wide;
  wide = spare;
}

void strings(struct strbuf *out, struct strbuf *in, struct other *other, const char *text) {
  struct strbuf local;
  strbuf_addf(out, "plain");
  strbuf_addf(out, _("translated"));
  strbuf_addf(out, "%s", local.buf);
  strbuf_addf(out, "%s", in->buf);
  strbuf_addstr(out, local.buf);
  strbuf_addstr(&local, in->buf);
  strbuf_addf(out, "%s", text);
  strbuf_addf(out, "%s", other->buf);
  strbuf_addstr(out, find_unique_abbrev(1, 7));
  strbuf_addf(out, "%s", real_path(text));
  strbuf_addstr(out, real_path(text));
  strbuf_addf(out, "100%%");
  strbuf_addf(out, _("100%%"));
  strbuf_addf(out, text);
  strbuf_addf(out, "%s\n", text);
  strbuf_addf(out, "%d", 1);
  strbuf_addstr(out, other->buf);
  strbuf_addstr(out, absolute_path(text));
}

char *paths(const char *path) {
  free(xstrdup(real_path(path)));
  return xstrdup(absolute_path(path));
}
