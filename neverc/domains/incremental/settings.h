// --incremental and the options that go with it.
#pragma once

#include <stdint.h>

struct incremental_settings {
  // NULL without the option.
  const char *folder;
  uint64_t size_limit;
  bool reports;
  // As g_get_real_time gave it before any plugin was loaded.
  int64_t start_time;
};
extern struct incremental_settings incremental_settings;

bool is_incremental_option(const char *argument);
// Returns whether the argument is one of them. A bad value is reported, and fails the session.
bool incremental_take_option(const char *argument);
void incremental_print_help(void);
