#include "engine/host.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/TimeProfiler.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;

unsigned engine_edit_distance(const char *left, const char *right, unsigned limit) {
  return StringRef(left).edit_distance_insensitive(right, true, limit);
}

const char *engine_object_format(const char *triple) {
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the names are literals.
  return Triple::getObjectFormatTypeName(Triple(triple).getObjectFormat()).data();
}

void *engine_timeline_begin(const char *name, const char *detail) {
  return timeTraceProfilerEnabled() ? timeTraceProfilerBegin(name, detail) : nullptr;
}

void engine_timeline_end(void *entry) {
  timeTraceProfilerEnd(static_cast<TimeTraceProfilerEntry *>(entry));
}
