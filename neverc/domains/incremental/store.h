// The folder of --incremental, which any number of threads and processes may share. An entry is one
// file, named for its key, that begins with a digest of the key and the contents.
#pragma once

#include <glib.h>
#include <llvm-c/blake3.h>
#include <string.h>

typedef struct digest {
  uint8_t bytes[LLVM_BLAKE3_OUT_LEN];
} digest;

static inline digest digest_of(const llvm_blake3_hasher *hasher) {
  digest result;
  llvm_blake3_hasher_finalize(hasher, result.bytes, sizeof result.bytes);
  return result;
}

static inline bool digests_equal(digest left, digest right) {
  return memcmp(&left, &right, sizeof left) == 0;
}

// NULL if the entry is missing or damaged.
GBytes *store_load(const digest *key);
// Makes room by removing the entries that have been unused for longest. Sets errno if it fails.
bool store_save(const digest *key, GBytes *contents);
