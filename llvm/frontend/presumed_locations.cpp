// Debug information asks several times for the file, line and column of each location, and under a
// #line directive each answer searches the whole file's lines twice. This remembers recent answers.
#include "driver/wrap.h"

#include "frontend/shared_includes.h"

#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace {
struct Answer {
  const SourceManager *Sources = nullptr;
  SourceLocation Location;
  PresumedLoc Place;
};
} // namespace

static thread_local std::array<Answer, 16> Recent;

void neverc::forgetPresumedLocations() {
  Recent = {};
}

NEVERC_WRAP(PresumedLoc, GetPresumedLoc,
            "_ZNK5clang13SourceManager14getPresumedLocENS_14SourceLocationEb",
            const SourceManager *Sources, SourceLocation Location, bool UseLineDirectives) {
  if (!UseLineDirectives)
    return realGetPresumedLoc(Sources, Location, false);
  Answer &Known = Recent[Location.getRawEncoding() % Recent.size()];
  if (Known.Sources != Sources || Known.Location != Location)
    Known = {Sources, Location, realGetPresumedLoc(Sources, Location, true)};
  return Known.Place;
}

NEVERC_WRAP(
    void, AddLineNote,
    "_ZN5clang13SourceManager11AddLineNoteENS_14SourceLocationEjibbNS_6SrcMgr18CharacteristicKindE",
    SourceManager *Sources, SourceLocation Location, unsigned Line, int File, bool IsEntry,
    bool IsExit, SrcMgr::CharacteristicKind Kind) {
  Recent = {};
  realAddLineNote(Sources, Location, Line, File, IsEntry, IsExit, Kind);
}

// The next job's sources may get the address of the last one's.
NEVERC_WRAP(void, NewSources,
            "_ZN5clang13SourceManagerC1ERNS_17DiagnosticsEngineERNS_11FileManagerEb",
            SourceManager *Sources, DiagnosticsEngine &Diagnostics, FileManager &Files,
            bool UserFilesAreVolatile) {
  Recent = {};
  realNewSources(Sources, Diagnostics, Files, UserFilesAreVolatile);
}

NEVERC_WRAP(void, ReuseSources, "_ZN5clang13SourceManager13clearIDTablesEv",
            SourceManager *Sources) {
  Recent = {};
  realReuseSources(Sources);
}
