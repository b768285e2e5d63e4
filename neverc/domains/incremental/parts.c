#include "domains/incremental/parts.h"

#include "domains/incremental/keys.h"

static thread_local part_cache *current;

void part_cache_begin(part_cache *self, digest options) {
  *self = (part_cache){
      .options = options,
      .fresh = g_hash_table_new_full(NULL, NULL, g_free, (GDestroyNotify)g_bytes_unref)};
  g_mutex_init(&self->lock);
  current = self;
}

void part_cache_clear(part_cache *self) {
  g_hash_table_unref(self->fresh);
  effects_clear(&self->effects);
  g_mutex_clear(&self->lock);
  current = NULL;
}

part_cache *part_cache_current(void) {
  return current;
}

static digest key_of(const part_cache *self, const char *recipe, GBytes *bitcode) {
  llvm_blake3_hasher hasher;
  llvm_blake3_hasher_init(&hasher);
  keys_add_text(&hasher, "part");
  keys_add_text(&hasher, recipe);
  llvm_blake3_hasher_update(&hasher, &self->options, sizeof self->options);
  llvm_blake3_hasher_update(&hasher, g_bytes_get_data(bitcode, NULL), g_bytes_get_size(bitcode));
  return digest_of(&hasher);
}

GBytes *part_cache_produce(part_cache *self, const char *recipe, GBytes *bitcode,
                           part_compiler *compile, const void *data) {
  digest key = recipe ? key_of(self, recipe, bitcode) : (digest){};
  GBytes *stored = recipe ? store_load(&key) : NULL;
  effects seen = {};
  effects *outer = effects_record(&seen);
  GBytes *result = stored ?: compile(data, bitcode);
  effects_record(outer);

  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  self->count++;
  self->reused += stored != NULL;
  effects_merge(&self->effects, &seen);
  if (recipe && !stored && result && !seen.unrepeatable && !seen.read_files)
    g_hash_table_insert(self->fresh, g_memdup2(&key, sizeof key), g_bytes_ref(result));
  effects_clear(&seen);
  return result;
}

bool part_cache_save(const part_cache *self) {
  GHashTableIter each;
  g_hash_table_iter_init(&each, self->fresh);
  for (void *key, *result; g_hash_table_iter_next(&each, &key, &result);)
    if (!store_save(key, result))
      return false;
  return true;
}
