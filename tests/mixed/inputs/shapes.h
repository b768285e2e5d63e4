// Both C++ files define what is here, and the linker keeps one copy.
#pragma once

#include <cstdio>

extern "C" {
int c_apply(int (*function)(int), int value);
int c_sum(int count);
}

struct Noisy {
  const char *name;
  explicit Noisy(const char *name) : name(name) { std::printf("+%s\n", name); }
  ~Noisy() { std::printf("-%s\n", name); }
};

inline int next_ticket() {
  static int tickets = c_sum(4);
  return tickets += 2;
}

template <class T> T clamp_to(T value, T limit) {
  if (value > limit)
    return limit + 1;
  return value;
}

inline Noisy shared("shared");

namespace geo {
struct Named {
  virtual ~Named() = default;
  virtual const char *name() const { return "named"; }
};

struct Shape {
  explicit Shape(int size);
  virtual ~Shape();
  virtual int area(int scale) const = 0;
  int size;
};

struct Refusal {
  int code;
};

Shape *make_square(int size);
int checked(int value);
} // namespace geo
