// What tells a line from the others of its file, wherever it has moved to.
#pragma once

#include "domains/diagnostics/source_text.h"

enum { NEIGHBOUR_COUNT = 3 };

// Where a line stands among its twins: the lines of its function that have the same text.
struct surroundings {
  // How many twins come before it.
  uint32_t occurrence;
  // Hashes of the nearest lines of code, the nearest first.
  uint32_t before[NEIGHBOUR_COUNT], after[NEIGHBOUR_COUNT];
};

// A hash of the line's text without its blanks, and of the name of the function or type around it.
uint64_t line_hash(struct source_text *file, unsigned line);
struct surroundings line_surroundings(struct source_text *file, unsigned line);
// The line and its twins, as unsigned, in order.
const GArray *line_twins(struct source_text *file, unsigned line);

// FNV-1a. Reports keep its results, so it must never change.
#define HASH_START UINT64_C(0xcbf29ce484222325)
static inline uint64_t hash_byte(uint64_t hash, unsigned char byte) {
  return (hash ^ byte) * UINT64_C(0x100000001b3);
}
static inline uint64_t hash_number(uint64_t hash, uint64_t number) {
  for (unsigned shift = 0; shift < 64; shift += 8)
    hash = hash_byte(hash, number >> shift);
  return hash;
}
