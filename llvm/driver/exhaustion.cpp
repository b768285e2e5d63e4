#include "engine/exhaustion.h"
#include "driver/wrap.h"

#include "llvm/Support/ErrorHandling.h"

#include <cerrno>
#include <new>

// How std::thread says that it cannot start. Nothing in LLVM catches it.
NEVERC_WRAP(void, ThrowSystemError, "_ZSt20__throw_system_errori", int Error) {
  if (Error == EAGAIN)
    termination_on_exhaustion("threads");
  realThrowSystemError(Error);
}

void engine_watch_for_exhaustion() {
  llvm::install_bad_alloc_error_handler(
      [](void *, const char *, bool) { termination_on_exhaustion("memory"); });
  std::set_new_handler([] { termination_on_exhaustion("memory"); });
}
