// Exceptions pass through this.
int c_apply(int (*function)(int), int value) {
  return function(value) + 1;
}

int c_sum(int count) {
  int total = 0;
  while (count > 0)
    total += count--;
  return total;
}
