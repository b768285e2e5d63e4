import pytest

from neverc_plugin.testing import plugin_fixture
from tests.support import EXAMPLES

cc = plugin_fixture(EXAMPLES / "lock_pairs.py")

START = """
#include <pthread.h>
#include <stdlib.h>
#define lock pthread_mutex_lock
#define unlock pthread_mutex_unlock
typedef pthread_mutex_t mutex;
struct store { int count, shared; mutex guard, *outer; pthread_cond_t ready; struct store *next; };
mutex m, other, many[8];
int total, threaded; struct store *current;
int work(void), use(struct store *); mutex *find(int);
"""

RIGHT = """
void correlated(int a) { if (a) lock(&m); work(); if (a) unlock(&m); }
void negated(int a) { if (a > 3) lock(&m); work(); if (!(a <= 3)) unlock(&m); }
void flag(int a) { int held = 0; if (a) { lock(&m); held = 1; } work(); if (held) unlock(&m); }
void by_global(void) { if (threaded) lock(&m); work(); if (threaded) unlock(&m); }
void reworded(void) { if (threaded == 1) lock(&m); work(); if (threaded != 1) return; unlock(&m); }
void to_zero(void) { if (threaded != 0) lock(&m); work(); if (threaded) unlock(&m); }
void real(double d) { if (d > 0.5) lock(&m); work(); if (d > 0.5) unlock(&m); }
void twice(void) { by_global(); by_global(); }
void by_field(struct store *s) {
  if (s->shared) lock(&s->guard);
  use(s);
  if (s->shared) unlock(&s->guard);
}
void alias(void) { mutex *p = &m; lock(p); work(); unlock(&m); }
void cast(void *v) { struct store *s = v; lock(&s->guard); unlock(&((struct store *)v)->guard); }
void reloaded(struct store *s) { lock(s->outer); use(s); unlock(s->outer); }
void global_pointer(void) { lock(&current->guard); work(); unlock(&current->guard); }
void looked_up(int i) { lock(find(i)); work(); unlock(find(i)); }
void chosen(int a) { mutex *p = a ? &m : &other; lock(p); work(); unlock(p); }
int tried(void) { if (pthread_mutex_trylock(&m)) return -1; work(); unlock(&m); return 0; }
void spins(void) { while (pthread_mutex_trylock(&m) != 0) work(); unlock(&m); }
int checked(void) { int e = lock(&m); if (e) return e; work(); return unlock(&m); }
int jumps(int a) { lock(&m); if (a) goto out; work(); out: unlock(&m); return a; }
void gives_up(int a) { lock(&m); if (a) abort(); unlock(&m); }
static void die(void) { exit(1); }
int dies(int a) { lock(&m); if (a) { die(); return 1; } unlock(&m); return 0; }
void waits(struct store *s) {
  lock(&s->guard);
  while (!s->count) pthread_cond_wait(&s->ready, &s->guard);
  unlock(&s->guard);
}
void all(void) {
  for (int i = 0; i < 8; i++) lock(&many[i]);
  for (int i = 7; i >= 0; i--) unlock(&many[i]);
}
void each(struct store *s) { for (; s; s = s->next) { lock(&s->guard); unlock(&s->guard); } }
void pauses(void) { unlock(&m); work(); lock(&m); }
void nested(void) { lock(&m); lock(&m); unlock(&m); unlock(&m); }
static void drop_guard(mutex **p) { unlock(*p); }
int guarded(int a) {
  mutex *g __attribute__((cleanup(drop_guard))) = &m;
  lock(g);
  if (a) return work();
  return 0;
}
static void on_cancel(void *p) { unlock(p); }
void cancels(void) {
  lock(&m); pthread_cleanup_push(on_cancel, &m); work(); pthread_cleanup_pop(1);
}
static void take(mutex *p) { if (lock(p)) abort(); }
static void drop(mutex *p) { unlock(p); }
void wrapped(void) { take(&m); total++; drop(&m); }
void half_wrapped(void) { take(&m); total++; unlock(&m); }
static int enter(struct store *s) {
  lock(&s->guard);
  if (!s->count) { unlock(&s->guard); return -1; }
  return 0;
}
void entered(struct store *s) { if (enter(s) == 0) { use(s); unlock(&s->guard); } }
static void maybe_take(struct store *s) { if (!s->shared) return; lock(&s->guard); }
static void maybe_drop(struct store *s) { if (!s->shared) return; unlock(&s->guard); }
void maybe(struct store *s) { maybe_take(s); use(s); maybe_drop(s); }
void begin_other(void) { lock(&other); total++; }
void end_other(void) { total--; unlock(&other); }
mutex *locked(mutex *p) { lock(p); total++; return p; }
void pause_all(int on) { if (on) lock(&many[1]); else unlock(&many[1]); total++; }
void release_elsewhere(mutex *);
void handed_on(void) { lock(&m); total++; release_elsewhere(&m); }
"""

WRONG = """
int early(int a) {
  lock(&m);
  if (a) return -1;  // warning: 'm' is still held at this return
  unlock(&m);
  return 0;
}
int calls_early(int a) { if (early(a)) return 1; return early(!a); }
void for_others(void) { lock(&m); }
void done_for_others(void) { unlock(&m); }
void forgets(void) {
  lock(&m);
  total++;
}  // warning: 'm' is still held at the end of 'forgets'
int in_struct(struct store *s) {
  lock(&s->guard);
  if (use(s) < 0) return -1;  // warning: 's->guard' is still held
  unlock(&s->guard);
  return 0;
}
int wrong_one(struct store *a, struct store *b) {
  lock(&a->guard);
  a->count++;
  unlock(&b->guard);
  return 0;  // warning: 'a->guard' is still held
}
void uncorrelated(int a, int b) { if (a) lock(&m); work(); if (b) unlock(&m); }  // warning: 'm'
void changed(int a) { if (a) lock(&m); a = work(); if (a) unlock(&m); }  // warning: 'm'
int tried(int a) {
  if (pthread_mutex_trylock(&m) != 0) return -1;
  if (a) return -2;  // warning: 'm' is still held
  return unlock(&m);
}
int backwards(void) {
  if (pthread_mutex_trylock(&m)) { unlock(&m); return 1; }
  return work();  // warning: 'm' is still held
}
int after_loops(int a) {
  lock(&m);
  for (int i = 0; i < 100; i++) for (int k = 0; k < 100; k++) total += k;
  if (a) return 1;  // warning: 'm' is still held
  return unlock(&m);
}
void double_checked(void) {
  if (!total) {
    lock(&m);
    work();
    if (total) return;  // warning: 'm' is still held
    unlock(&m);
  }
}
static void take(void) { lock(&m); }
static void drop(void) { unlock(&m); }
int wrapped(int a) {
  take();
  switch (a) { case 1: return 1; }  // warning: 'm' is still held at this return
  drop();
  return 0;
}
int second(int a) {
  lock(&m); lock(&other);
  if (a) { unlock(&m); return 1; }  // warning: 'other' is still held
  unlock(&other); unlock(&m);
  return 0;
}
void again(int a) {
  lock(&m);
  if (a) unlock(&m);
  unlock(&m);  // warning: 'pthread_mutex_unlock' is called after 'm' has been released
}
void destroys(void) {
  lock(&m);
  pthread_mutex_destroy(&m);  // warning: 'pthread_mutex_destroy' is called while 'm' is held
  unlock(&m);
}
"""


@pytest.mark.parametrize("source", [RIGHT, WRONG], ids=["right", "wrong"])
def test_only_the_mistakes_are_reported(cc, source):
    cc.verify(START + source)


def test_options_name_other_functions(cc):
    source = """
        void spin(int *), unspin(int *), big(void), unbig(void); int attempt(int, int *); int word;
        int f(int a) { spin(&word); if (a) return 1; unspin(&word); return 0; }  // warning: 'word'
        int g(int a) { if (!attempt(1, &word)) return 1; unspin(&word); return 0; }
        int h(int a) { big(); if (a) return 1; unbig(); return 0; }  // warning: 'big' acquires
    """
    acquires = [f"--lock-acquire={each}" for each in ("spin", "big", "attempt(_, x) != 0")]
    cc.verify(source, *acquires, "--lock-release=unspin", "--lock-release", "unbig")
