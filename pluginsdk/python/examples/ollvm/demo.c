// A licence check of the kind that people want to hide.
#include <stdio.h>

__attribute__((noinline)) unsigned checksum(const char *key) {
  unsigned sum = 17;
  for (; *key; key++)
    sum = *key == '-' ? sum ^ 0x5bd1U : (sum * 31) + (unsigned char)*key;
  return sum;
}

int main(void) {
  const char *keys[] = {"NEVER-C0DE", "NEVER-MIND"};
  for (int i = 0; i < 2; i++)
    printf("%s: checksum %08x\n", keys[i], checksum(keys[i]));
  return 0;
}
