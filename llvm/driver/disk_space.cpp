// Noticing writes, and that the disk is full.
#include "driver/wrap.h"
#include "engine/failed_writes.h"
#include "engine/incremental.h"

#include <cerrno>
#include <cstdint>
#include <fcntl.h>
#include <system_error>

NEVERC_WRAP(ssize_t, Write, "write", int File, const void *Bytes, size_t Size) {
  effects_note_write(File);
  const ssize_t Written = realWrite(File, Bytes, Size);
  if (const int Error = errno; Written < 0 && Error != EINTR && Error != EAGAIN) {
    output_on_failed_write(File, Error);
    errno = Error;
  }
  return Written;
}

// LLD writes its image through a mapping. Were the file sparse, a full disk would raise SIGBUS.
NEVERC_WRAP(std::error_code, ResizeFile, "_ZN4llvm3sys2fs11resize_fileEim", int File,
            uint64_t Size) {
  if (fallocate(File, 0, 0, static_cast<off_t>(Size)) != 0 && (errno == ENOSPC || errno == EDQUOT))
    return {errno, std::generic_category()};
  return realResizeFile(File, Size);
}
