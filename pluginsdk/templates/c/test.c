#include <string.h>

char *bad(char *text) {
  return strtok(text, " "); // expected-warning {{use strtok_r}}
}

char *good(char *text, char **rest) {
  return strtok_r(text, " ", rest);
}
