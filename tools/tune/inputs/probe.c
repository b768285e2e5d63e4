// The kind of file that a configure script compiles by the hundred.
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv) {
  if (argc > 1)
    printf("%s %ld\n", argv[1], (long)getpid());
  return getenv("HOME") == NULL ? EXIT_FAILURE : EXIT_SUCCESS;
}
