#include "shapes.h"

namespace geo {
Shape::Shape(int size) : size(size + next_ticket()) {}

Shape::~Shape() {
  std::printf("shape %d gone\n", size);
}

namespace {
Noisy early("early");

// Its second base is reached through thunks.
struct Square : Named, Shape {
  using Shape::Shape;
  const char *name() const override { return "square"; }
  int area(int scale) const override { return clamp_to(size * size * scale, 500); }
};
} // namespace

Shape *make_square(int size) {
  return new Square(size);
}

int checked(int value) {
  Noisy guard("checked");
  for (int i = 0; i < value; i++)
    if (i * i > 20)
      throw Refusal{i + value};
  return value + next_ticket();
}
} // namespace geo
