#include "shapes.h"

#include <new>

static thread_local Noisy per_thread("thread");

static int retry(int value) {
  Noisy guard("retry");
  try {
    return c_apply(geo::checked, value);
  } catch (const geo::Refusal &refusal) {
    if (refusal.code > 20)
      throw;
    return -refusal.code;
  }
}

int main(int count, char **) {
  int total = next_ticket() + clamp_to(count, 3) + per_thread.name[0];
  for (int value = count; value < 24; value += 7) {
    try {
      total += retry(value);
    } catch (const std::bad_alloc &) {
      return 1;
    } catch (...) {
      total += [&](auto factor) { return total * factor; }(2);
    }
  }
  geo::Shape *shape = geo::make_square(count + 2);
  std::printf("%d %d %s\n", total, shape->area(count), dynamic_cast<geo::Named *>(shape)->name());
  delete shape;
}
