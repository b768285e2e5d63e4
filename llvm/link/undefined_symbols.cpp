#include "engine/undefined_symbols.h"
#include "driver/wrap.h"

#include "lld/Common/ErrorHandler.h"

using namespace llvm;

NEVERC_WRAP(
    void, ReportTagged,
    "_ZN3lld12ErrorHandler5errorERKN4llvm5TwineENS_8ErrorTagENS1_8ArrayRefINS1_9StringRefEEE",
    lld::ErrorHandler *Self, const Twine &Message, lld::ErrorTag Tag, ArrayRef<StringRef> Names) {
  if (Tag == lld::ErrorTag::SymbolNotFound)
    runtimes_note_undefined(Names.front().str().c_str());
  realReportTagged(Self, Message, Tag, Names);
}
