// Seam: debug information finds the place of a macro's token with SourceManager::getFileLoc, whose
// answer is redirected. Its other callers in a compile are wrapped, so that they get the usual one.
#include "frontend/debug_locations.h"

#include "ast/locations.h"
#include "driver/wrap.h"
#include "engine/generated_code.h"
#include "frontend/current_compiler.h"
#include "frontend/preprocessing.h"

#include "clang/Basic/ProfileList.h"
#include "clang/Basic/XRayLists.h"
#include "clang/Frontend/CompilerInstance.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;
using namespace neverc;

static thread_local const SourceManager *Redirected;

static auto suspendRedirection() {
  return llvm::SaveAndRestore<const SourceManager *>(Redirected, nullptr);
}

void neverc::stopRedirectingDebugLocations() {
  Redirected = nullptr;
}

SourceLocation neverc::fileLocation(const SourceManager &Sources, SourceLocation At) {
  const auto Suspended = suspendRedirection();
  return Sources.getFileLoc(At);
}

std::string neverc::debugFileName(StringRef Name) {
  const char *Saved = prep_on_debug_file(Name.str().c_str());
  if (!Saved)
    return Name.str();
  SmallString<256> Path(Saved);
  for (const auto &[From, To] : llvm::reverse(currentCompiler()->getCodeGenOpts().DebugPrefixMap))
    if (llvm::sys::path::replace_path_prefix(Path, From, To))
      break;
  return std::string(Path);
}

raw_location engine_add_debug_file(const char *Path, const GString *Text, raw_location Use) {
  CompilerInstance &Compiler = *currentCompiler();
  if (Compiler.getCodeGenOpts().getDebugInfo() <= llvm::codegenoptions::LocTrackingOnly)
    return 0;
  SourceManager &Sources = Compiler.getSourceManager();
  const FileEntryRef File =
      Compiler.getFileManager().getVirtualFileRef(Path, static_cast<off_t>(Text->len), 0);
  Sources.overrideFileContents(File,
                               llvm::MemoryBuffer::getMemBufferCopy({Text->str, Text->len}, Path));
  const llvm::SaveAndRestore Unseen(Hooks.opens, false);
  Redirected = &Sources;
  return wrap(Sources.getLocForStartOfFile(
      Sources.createFileID(File, Sources.getExpansionLoc(asLocation(Use)), SrcMgr::C_User)));
}

NEVERC_WRAP(SourceLocation, GetFileLoc,
            "_ZNK5clang13SourceManager18getFileLocSlowCaseENS_14SourceLocationE",
            const SourceManager *Sources, SourceLocation At) {
  if (Sources != Redirected)
    return realGetFileLoc(Sources, At);
  return asLocation(prep_on_debug_location(wrap(At)));
}

NEVERC_WRAP(FullSourceLoc, GetDiagnosticLoc, "_ZNK5clang13FullSourceLoc10getFileLocEv",
            const FullSourceLoc *At) {
  const auto Suspended = suspendRedirection();
  return realGetDiagnosticLoc(At);
}

NEVERC_WRAP(bool, IsUnsanitized,
            "_ZNK5clang14NoSanitizeList16containsLocationENS_13SanitizerMaskENS_14SourceLocationEN4"
            "llvm9StringRefE",
            const void *List, SanitizerMask Mask, SourceLocation At, StringRef Category) {
  const auto Suspended = suspendRedirection();
  return realIsUnsanitized(List, Mask, At, Category);
}

NEVERC_WRAP(std::optional<ProfileList::ExclusionType>, IsUnprofiled,
            "_ZNK5clang11ProfileList18isLocationExcludedENS_14SourceLocationEN4llvm6driver16Profile"
            "InstrKindE",
            const ProfileList *List, SourceLocation At, llvm::driver::ProfileInstrKind Kind) {
  const auto Suspended = suspendRedirection();
  return realIsUnprofiled(List, At, Kind);
}

NEVERC_WRAP(XRayFunctionFilter::ImbueAttribute, IsTraced,
            "_ZNK5clang18XRayFunctionFilter19shouldImbueLocationENS_14SourceLocationEN4llvm9StringR"
            "efE",
            const XRayFunctionFilter *Filter, SourceLocation At, StringRef Category) {
  const auto Suspended = suspendRedirection();
  return realIsTraced(Filter, At, Category);
}

NEVERC_WRAP(void, MapCounters,
            "_ZN5clang7CodeGen18CoverageMappingGen18emitCounterMappingEPKNS_4DeclERN4llvm11raw_ostr"
            "eamE",
            void *Mapper, const Decl *Function, raw_ostream &Mapping) {
  const auto Suspended = suspendRedirection();
  realMapCounters(Mapper, Function, Mapping);
}

NEVERC_WRAP(void, MapUnusedFunction,
            "_ZN5clang7CodeGen18CoverageMappingGen16emitEmptyMappingEPKNS_4DeclERN4llvm11raw_ostrea"
            "mE",
            void *Mapper, const Decl *Function, raw_ostream &Mapping) {
  const auto Suspended = suspendRedirection();
  realMapUnusedFunction(Mapper, Function, Mapping);
}
