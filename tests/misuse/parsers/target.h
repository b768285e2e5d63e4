// A libFuzzer target that takes text.
#pragma once

#include <glib.h>
#include <stdint.h>
#include <stdlib.h>

#define REQUIRE(condition) ((condition) ? (void)0 : abort())

static void try_text(const char *text);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  g_autofree char *text = g_strndup((const char *)data, size);
  try_text(text ?: "");
  return 0;
}
