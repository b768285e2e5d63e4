#include "engine/counters.h"

#include "llvm/ADT/Statistic.h"
#include "llvm/IR/OptBisect.h"
#include "llvm/Support/DebugCounter.h"
#include "llvm/Support/Timer.h"

#include <cstring>
#include <memory>

using namespace llvm;

/// Seam: the global gate is -opt-disable's while that names a pass, and else -opt-bisect's. Without
/// RTTI, only their virtual tables tell them apart.
template <typename Gate> static void resetGateIfItIs() {
  OptPassGate &Current = getGlobalPassGate();
  const Gate Fresh;
  if (std::memcmp(static_cast<const void *>(&Current), static_cast<const void *>(&Fresh),
                  sizeof(void *)) == 0)
    static_cast<Gate &>(Current) = Fresh;
}

static void resetDebugCounters() {
  const DebugCounter &All = DebugCounter::instance();
  for (const auto &[Name, Counter] : All) {
    const StringRef Description = All.getCounterDesc(Counter).second;
    std::destroy_at(Counter);
    new (Counter) DebugCounter::CounterInfo(Name, Description);
  }
}

void engine_reset_counters() {
  resetGateIfItIs<OptDisable>();
  resetGateIfItIs<OptBisect>();
  resetDebugCounters();
  ResetStatistics();
  TimerGroup::clearAll();
}
