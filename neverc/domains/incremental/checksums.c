#include "domains/incremental/checksums.h"

#include "domains/incremental/plugins.h"
#include "engine/incremental.h"

#include <string.h>

enum { MD5_SIZE = 16, MD5_DIGITS = 2 * MD5_SIZE, MARK_SIZE = 6 };

// Every stand-in begins with these bytes, so that one search finds them all.
static const char MARK[] = "9d41c7e8b35a";

// Both ways, in hexadecimal. Files with equal checksums share a stand-in.
static thread_local GHashTable *stand_ins, *originals;

static void decode(const char *digits, uint8_t *bytes, size_t size) {
  for (size_t i = 0; i < size; i++)
    bytes[i] = g_ascii_xdigit_value(digits[2 * i]) << 4 | g_ascii_xdigit_value(digits[2 * i + 1]);
}

static char *new_stand_in(const char *name) {
  char *digits = g_compute_checksum_for_string(G_CHECKSUM_MD5, name, -1);
  memcpy(digits, MARK, sizeof MARK - 1);
  if (!g_hash_table_contains(originals, digits))
    return digits;
  g_autofree char *taken = digits;
  return new_stand_in(taken);
}

const char *checksums_mask(const char *path, const char *checksum) {
  if (incremental_plugins_see_back_end() || incremental_plugins_objection())
    return NULL;
  if (!stand_ins) {
    stand_ins = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    originals = g_hash_table_new(g_str_hash, g_str_equal);
  }
  // For what has no place in the source, Clang copies the main file's.
  if (g_hash_table_contains(originals, checksum))
    return NULL;
  char *stand_in = g_hash_table_lookup(stand_ins, checksum);
  if (!stand_in) {
    char *original = g_strdup(checksum);
    stand_in = new_stand_in(path);
    g_hash_table_insert(stand_ins, original, stand_in);
    g_hash_table_insert(originals, stand_in, original);
  }
  return stand_in;
}

static void unmask_at(uint8_t *bytes) {
  char digits[MD5_DIGITS + 1];
  for (size_t i = 0; i < MD5_SIZE; i++)
    g_snprintf(digits + 2 * i, sizeof "00", "%02x", bytes[i]);
  const char *original = g_hash_table_lookup(originals, digits);
  if (original)
    decode(original, bytes, MD5_SIZE);
}

GBytes *checksums_unmask(GBytes *object) {
  if (!stand_ins)
    return object;
  size_t size = 0;
  uint8_t *bytes = g_bytes_unref_to_data(object, &size);
  uint8_t mark[MARK_SIZE];
  decode(MARK, mark, sizeof mark);
  for (size_t at = 0; at + MD5_SIZE <= size; at++) {
    const uint8_t *found = memmem(bytes + at, size - at - MD5_SIZE + MARK_SIZE, mark, sizeof mark);
    if (!found)
      break;
    at = found - bytes;
    unmask_at(bytes + at);
  }
  return g_bytes_new_take(bytes, size);
}

void checksums_forget(void) {
  g_clear_pointer(&originals, g_hash_table_unref);
  g_clear_pointer(&stand_ins, g_hash_table_unref);
}
