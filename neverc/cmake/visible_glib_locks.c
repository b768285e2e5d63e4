// GLib builds its locks on futexes, which ThreadSanitizer cannot see. These wrappers tell it.
#include <glib.h>
#include <sanitizer/tsan_interface.h>

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names.
typeof(g_mutex_lock) __real_g_mutex_lock, __real_g_mutex_unlock;
typeof(g_once_init_enter) __real_g_once_init_enter;
typeof(g_once_init_leave) __real_g_once_init_leave;

void __wrap_g_mutex_lock(GMutex *mutex) {
  __real_g_mutex_lock(mutex);
  __tsan_acquire(mutex);
}

void __wrap_g_mutex_unlock(GMutex *mutex) {
  __tsan_release(mutex);
  __real_g_mutex_unlock(mutex);
}

gboolean __wrap_g_once_init_enter(volatile void *location) {
  gboolean is_first = __real_g_once_init_enter(location);
  __tsan_acquire((void *)location);
  return is_first;
}

void __wrap_g_once_init_leave(volatile void *location, gsize result) {
  __tsan_release((void *)location);
  __real_g_once_init_leave(location, result);
}
// NOLINTEND(bugprone-reserved-identifier)
