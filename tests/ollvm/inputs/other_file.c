static const char *const names[] = {"secret-first", "secret-second"};

int from_other_file(void) {
  volatile int index = 1;
  return names[index][8];
}
