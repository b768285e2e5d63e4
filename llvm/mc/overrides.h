// Overrides virtual functions of one object whose class cannot be subclassed, by giving it a copy
// of its virtual table. This leans on the Itanium C++ ABI, on x86-64 and AArch64 hosts.
//
// The targets' streamers and back ends are private to LLVM and cast each other down, so wrapping
// them loses x86 branch alignment and AArch64 mapping symbols.
#pragma once

#include <cstdint>
#include <cstring>
#include <vector>

namespace neverc {

template <typename Member> size_t virtualSlot(Member Function) {
  uintptr_t Offset = 0;
  std::memcpy(&Offset, &Function, sizeof Offset);
  return Offset / sizeof(void *);
}

/// `Base` is the class whose functions can be overridden, `Owner` what the overrides work for.
template <typename Base, typename Owner> class Overrides {
public:
  Overrides(Base &Object, Owner &Self)
      : Object(Object), Original(tableOf(Object)), Copy(copyOf(Original)) {

    Copy.insert(Copy.begin(), &Self);
    tableOf(Object) = Copy.data() + 1 + Header;
  }
  Overrides(const Overrides &) = delete;
  Overrides &operator=(const Overrides &) = delete;
  ~Overrides() { tableOf(Object) = Original; }

  /// Sends the calls of `Function` to the owner's `Handler`.
  template <auto Handler, typename Member> void set(Member Function) {
    tableOf(Object)[virtualSlot(Function)] = thunk<Handler>(Handler);
  }

  /// Calls what `Function` was before.
  template <typename Result, typename... Parameters, typename... Arguments>
  Result original(Result (Base::*Function)(Parameters...), Arguments &&...Values) {
    return call<Result, Parameters...>(virtualSlot(Function), Values...);
  }
  template <typename Result, typename... Parameters, typename... Arguments>
  Result original(Result (Base::*Function)(Parameters...) const, Arguments &&...Values) {
    return call<Result, Parameters...>(virtualSlot(Function), Values...);
  }

private:
  static constexpr ptrdiff_t Header = 2;
  struct End : Base {
    virtual void end();
  };

  // The object's own class adds slots to those of `Base`, and its header is not installed. No slot
  // of a concrete class is null, and the next table begins with a zero offset, so stopping at the
  // first zero word may copy too much, but never too little.
  [[clang::no_sanitize("address")]] static std::vector<void *> copyOf(void *const volatile *Table) {
    std::vector<void *> Slots;
    const auto BaseSlots = static_cast<ptrdiff_t>(virtualSlot(&End::end));
    for (ptrdiff_t Slot = -Header; Slot < BaseSlots || Table[Slot]; ++Slot)
      Slots.push_back(static_cast<void *>(Table[Slot]));
    return Slots;
  }

  static void **&tableOf(Base &Object) { return *reinterpret_cast<void ***>(&Object); }

  template <typename Result, typename... Parameters>
  Result call(size_t Slot, Parameters... Values) {
    return reinterpret_cast<Result (*)(Base *, Parameters...)>(Original[Slot])(&Object, Values...);
  }

  template <auto Handler, typename Result, typename... Parameters>
  static void *thunk(Result (Owner::*)(Parameters...)) {
    return reinterpret_cast<void *>(+[](Base *Object, Parameters... Values) {
      return (static_cast<Owner *>(tableOf(*Object)[-Header - 1])->*Handler)(Values...);
    });
  }

  Base &Object;
  void **const Original;
  std::vector<void *> Copy;
};

} // namespace neverc
