// The back ends that are linked in.
#pragma once

namespace neverc {

/// Makes their names known. Each is set up when it is first looked up.
void registerBackEnds();

} // namespace neverc
