// Every word that starts with "secret", and every number that ends in c0de, has to be hidden.
#include <stddef.h>
#include <stdio.h>
#include <string.h>

#define APART __attribute__((noinline))

struct entry {
  char tag[12];
  const char *text;
  int (*measure)(const char *);
};

int from_other_file(void);

static APART int measure(const char *text) {
  return (int)strlen(text);
}

static const struct entry entries[] = {{"secret-tag", "secret-pointer", measure},
                                       {"secret-two", &"my-secret-middle"[3], measure}};
static const struct entry *const chain[] = {&entries[1], &entries[0]};
static const wchar_t wide[] = L"secret-wide";
static const unsigned short half[] = u"secret-half";
static const unsigned char key[] = {0xde, 0xc0, 0x3a, 0x91, 0x07, 0xee, 0x5c, 0x18};

static APART unsigned digest(const void *data, size_t size) {
  unsigned hash = 0x811cc0de;
  for (size_t i = 0; i < size; i++)
    hash = (hash ^ ((const unsigned char *)data)[i]) * 0x0101c0de + key[i % sizeof key];
  return hash;
}

APART const char *classify(unsigned code) {
  switch (code) {
  case 0x1badc0de: return "secret-bad";
  case 0x600dc0de: return "secret-good";
  case 40: return "secret-forty";
  case 41: return "secret-more";
  default: return "secret-other";
  }
}

APART unsigned long long widen(unsigned long long x, double *scale) {
  *scale *= 1234.5678;
  return x > 3 ? x ^ 0x7ea5c0de51dec0de : 0x4badc0de;
}

APART int is_password(const char *given) {
  return memcmp(given, "secret-8", 8) == 0 || strcmp(given, "secret-password") == 0;
}

int main(void) {
  volatile int one = 1;
  char small[] = "secret7", large[64] = "secret-local-array";
  unsigned words[] = {0x1111c0de, 0x2222c0de, 0x3333c0de, 0x4444c0de};
  double scale = one;
  const struct entry *entry = chain[one];
  printf("%s %s %s %d\n", entry->tag, chain[!one]->text, entry->text, entry->measure(large));
  printf("%x %x %x\n", digest(wide, sizeof wide), digest(half, sizeof half), digest(words, 16));
  printf("%s %s %s\n", small, classify(0x600dc0dd + one), classify(40 + one));
  printf("%x %d\n", (unsigned)(widen(4 * one, &scale) >> 20), (int)scale);
  printf("%d %d %d\n", is_password("secret-8!"), is_password(large), from_other_file());
  printf("secret-line\n");
}
