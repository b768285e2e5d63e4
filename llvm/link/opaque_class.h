// An object of a class that a library has, but whose header is not installed.
#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>

namespace neverc {

/// The class is taken to add no data to `Base`. The object has room to spare, so that a class which
/// has grown is noticed before it harms anything. It is never destroyed.
template <typename Base> class OpaqueObject {
public:
  explicit OpaqueObject(void (*Construct)(void *)) {
    std::fill(std::begin(Bytes), std::end(Bytes), Untouched);
    Construct(Bytes);
  }

  /// Null if the constructor wrote past the base.
  const Base *get() const {
    const bool Fits = std::all_of(Bytes + sizeof(Base), std::end(Bytes),
                                  [](unsigned char Byte) { return Byte == Untouched; });
    return Fits ? reinterpret_cast<const Base *>(Bytes) : nullptr;
  }

private:
  static constexpr unsigned char Untouched = 0xa5;
  static constexpr size_t Spare = 4096;
  alignas(std::max_align_t) unsigned char Bytes[sizeof(Base) + Spare];
};

} // namespace neverc
