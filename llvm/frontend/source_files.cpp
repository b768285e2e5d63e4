// Finding and opening source files.
//
// Seams: a search is told from Clang's other lookups by the results that it asks for, and a file's
// text is settled just before it gets its first FileID.
#include "engine/source_files.h"

#include "ast/locations.h"
#include "driver/wrap.h"
#include "frontend/preprocessing.h"

#include "clang/Lex/HeaderSearch.h"
#include "clang/Lex/Preprocessor.h"

using namespace clang;
using namespace neverc;

using Includer = std::pair<OptionalFileEntryRef, DirectoryEntryRef>;

struct pp_search {
  llvm::function_ref<OptionalFileEntryRef(StringRef, ArrayRef<Includer>)> Run;
  ArrayRef<Includer> Includers;
};

static SourceManager &sources() {
  return currentPreprocessor()->getSourceManager();
}

static const pp_file *wrap(OptionalFileEntryRef File) {
  return File ? reinterpret_cast<const pp_file *>(&File->getMapEntry()) : nullptr;
}

static FileEntryRef asFile(const pp_file *File) {
  return FileEntryRef(*reinterpret_cast<const FileEntryRef::MapEntry *>(File));
}

static file_request request(const std::string &Name, bool IsAngled, SourceLocation At) {
  const FileID Asking = sources().getFileID(sources().getExpansionLoc(At));
  return {Name.c_str(), IsAngled, wrap(At), wrap(sources().getFileEntryRefForID(Asking))};
}

namespace {

struct FileCallbacks final : PPCallbacks {
  void LexedFileChanged(FileID Now, LexedFileChangeReason Reason, SrcMgr::CharacteristicKind,
                        FileID Previous, SourceLocation) override {
    const bool Enters = Reason == LexedFileChangeReason::EnterFile;
    const FileID Subject = Enters ? Now : Previous;
    if (const pp_file *File = wrap(sources().getFileEntryRefForID(Subject)))
      (Enters ? io_on_enter : io_on_exit)(
          File,
          SrcMgr::isSystem(sources().getSLocEntry(Subject).getFile().getFileCharacteristic()));
  }

  void EmbedDirective(SourceLocation At, StringRef Name, bool IsAngled, OptionalFileEntryRef File,
                      const LexEmbedParametersResult &) override {
    prep_on_embed(request(Name.str(), IsAngled, At), wrap(File));
  }
};

} // namespace

std::unique_ptr<PPCallbacks> neverc::createFileCallbacks() {
  return std::make_unique<FileCallbacks>();
}

NEVERC_WRAP(OptionalFileEntryRef, LookupFile,
            "_ZN5clang12HeaderSearch10LookupFileEN4llvm9StringRefENS_14SourceLocationEbNS_6detail21"
            "SearchDirIteratorImplILb1EEEPS6_NS1_8ArrayRefISt4pairINS_20CustomizableOptionalINS_12F"
            "ileEntryRefEEENS_17DirectoryEntryRefEEEEPNS1_15SmallVectorImplIcEESI_PNS_6ModuleEPNS_9"
            "ModuleMap11KnownHeaderEPbSO_bbbb",
            HeaderSearch *Headers, StringRef Name, SourceLocation At, bool IsAngled,
            ConstSearchDirIterator FromFolder, ConstSearchDirIterator *Folder,
            ArrayRef<Includer> Includers, SmallVectorImpl<char> *SearchPath,
            SmallVectorImpl<char> *RelativePath, Module *Requester,
            ModuleMap::KnownHeader *Suggested, bool *IsMapped, bool *IsFrameworkFound,
            bool SkipCache, bool BuildSystemModule, bool OpenFile, bool CacheFailures) {
  const auto Run = [&](StringRef Wanted, ArrayRef<Includer> Beside) {
    return realLookupFile(Headers, Wanted, At, IsAngled, FromFolder, Folder, Beside, SearchPath,
                          RelativePath, Requester, Suggested, IsMapped, IsFrameworkFound, SkipCache,
                          BuildSystemModule, OpenFile, CacheFailures);
  };
  const Preprocessor *PP = Hooks.searches ? currentPreprocessor() : nullptr;
  const bool IsErrorRecovery = IsMapped && !IsFrameworkFound;
  if (!PP || Headers != &PP->getHeaderSearchInfo() || IsErrorRecovery || At.isInvalid())
    return Run(Name, Includers);
  const pp_search Search{Run, Includers};
  const pp_file *File = prep_on_search(request(Name.str(), IsAngled, At), &Search,
                                       /*is_directive=*/IsFrameworkFound);
  return File ? OptionalFileEntryRef(asFile(File)) : std::nullopt;
}

NEVERC_WRAP(OptionalFileEntryRef, LookupEmbedFile,
            "_ZN5clang12Preprocessor15LookupEmbedFileEN4llvm9StringRefEbbPKNS_9FileEntryE",
            Preprocessor *PP, StringRef Name, bool IsAngled, bool OpenFile, const FileEntry *From) {
  const pp_file *File = nullptr;
  if (Hooks.searches && PP == currentPreprocessor()) {
    const SourceLocation At =
        sources().getLocForStartOfFile(PP->getCurrentFileLexer()->getFileID());
    File = prep_on_embed_search(request(Name.str(), IsAngled, At));
  }
  if (!File)
    return realLookupEmbedFile(PP, Name, IsAngled, OpenFile, From);
  // __has_embed goes by the entry's size.
  FileEntryRef Found = asFile(File);
  Found.updateFileEntryBufferSize(sources().getMemoryBufferForFileOrFake(Found).getBufferSize());
  return Found;
}

NEVERC_WRAP(FileID, CreateFileID,
            "_ZN5clang13SourceManager12createFileIDENS_12FileEntryRefENS_14SourceLocationENS_6SrcMg"
            "r18CharacteristicKindEij",
            SourceManager *Sources, FileEntryRef File, SourceLocation Include,
            SrcMgr::CharacteristicKind Kind, int LoadedID, SourceLocation::UIntTy LoadedOffset) {
  if (Hooks.opens && !LoadedID && currentPreprocessor() && Sources == &sources()) {
    if (Sources->getMainFileID().isInvalid())
      File = asFile(prep_on_main_file(wrap(File)));
    io_on_open(wrap(File), SrcMgr::isSystem(Kind), wrap(Include));
  }
  return realCreateFileID(Sources, File, Include, Kind, LoadedID, LoadedOffset);
}

const pp_file *engine_find_file(const char *Path) {
  return wrap(sources().getFileManager().getOptionalFileRef(Path));
}

const pp_file *engine_create_virtual_file(const char *Path) {
  return wrap(sources().getFileManager().getVirtualFileRef(Path, 0, 0));
}

const pp_file *engine_search_file(const pp_search *Search, const char *Name, bool BesideMain) {
  if (!BesideMain)
    return wrap(Search->Run(Name, Search->Includers));
  return wrap(Search->Run(Name, Includer(std::nullopt, asFile(engine_main_file()).getDir())));
}

const pp_file *engine_main_file() {
  return wrap(sources().getFileEntryRefForID(sources().getMainFileID()));
}

// The name is the key of a StringMap, and so ends in NUL.
const char *engine_file_path(const pp_file *File) {
  return asFile(File).getName().begin();
}

const void *engine_file_identity(const pp_file *File) {
  return &asFile(File).getFileEntry();
}

static GString *copyBuffer(llvm::MemoryBufferRef Buffer) {
  return g_string_new_len(Buffer.getBufferStart(), Buffer.getBufferSize());
}

GString *engine_read_file(const pp_file *Opaque) {
  const FileEntryRef File = asFile(Opaque);
  if (sources().hasFileInfo(File) || File.isNamedPipe()) {
    const auto Known = sources().getMemoryBufferForFileOrNone(File);
    return Known ? copyBuffer(*Known) : nullptr;
  }
  // The source manager would refuse encodings that a plugin is about to convert.
  const auto Raw = sources().getFileManager().getBufferForFile(File);
  return Raw ? copyBuffer(**Raw) : nullptr;
}

void engine_override_file(const pp_file *File, const GString *Text) {
  sources().overrideFileContents(asFile(File), llvm::MemoryBuffer::getMemBufferCopy(
                                                   {Text->str, Text->len}, asFile(File).getName()));
}
