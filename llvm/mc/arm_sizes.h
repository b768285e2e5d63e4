#pragma once

namespace neverc {

/// While this is set, the size of an ARM instruction includes no room for plugins' code.
inline thread_local bool WantsExactSizes = false;

} // namespace neverc
