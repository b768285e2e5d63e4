#pragma once

int printf(const char *format, ...);
int puts(const char *text);
void *memset(void *bytes, int value, unsigned long size);

#define TWICE(x) ((x) + (x))
#define FIRST(x, ...) x

typedef int lanes __attribute__((vector_size(16)));
enum colour { RED, GREEN = 5 };
struct pair {
  long first, second[3];
  unsigned flag : 3;
  union {
    float real;
    enum colour colour;
  };
};
