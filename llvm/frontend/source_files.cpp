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

/// The running #embed, if it has been redirected to a virtual file.
static thread_local struct {
  std::string Name, Alias;
  const pp_file *File;
} VirtualEmbed;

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
    if (Name == VirtualEmbed.Alias)
      prep_on_embed(request(VirtualEmbed.Name, IsAngled, At), VirtualEmbed.File);
    else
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

/// A second entry for a virtual file, with its true size and under an absolute name.
static FileEntryRef aliasForEmbedding(const pp_file *File) {
  const llvm::MemoryBufferRef Bytes = sources().getMemoryBufferForFileOrFake(asFile(File));
  const FileEntryRef Alias = sources().getFileManager().getVirtualFileRef(
      ("/" + asFile(File).getName()).str(), static_cast<off_t>(Bytes.getBufferSize()), 0);
  sources().overrideFileContents(Alias, Bytes);
  return Alias;
}

// Only __has_embed comes here. The directive calls this function from within its own object.
NEVERC_WRAP(OptionalFileEntryRef, LookupEmbedFile,
            "_ZN5clang12Preprocessor15LookupEmbedFileEN4llvm9StringRefEbbPKNS_9FileEntryE",
            Preprocessor *PP, StringRef Name, bool IsAngled, bool OpenFile, const FileEntry *From) {
  if (Hooks.searches && PP == currentPreprocessor()) {
    const SourceLocation At =
        sources().getLocForStartOfFile(PP->getCurrentFileLexer()->getFileID());
    if (const pp_file *File = prep_on_embed_search(request(Name.str(), IsAngled, At)))
      return aliasForEmbedding(File);
  }
  return realLookupEmbedFile(PP, Name, IsAngled, OpenFile, From);
}

static bool hasJustReadEmbed(const Preprocessor &PP) {
  const auto *Reader = static_cast<const Lexer *>(PP.getCurrentLexer());
  return Reader && Reader->getBuffer()
                       .take_front(Reader->getBufferLocation() - Reader->getBuffer().begin())
                       .ends_with("embed");
}

// So the directive is given the name of the alias.
NEVERC_WRAP(bool, LexHeaderName, "_ZN5clang12Preprocessor13LexHeaderNameERNS_5TokenEb",
            Preprocessor *PP, Token &Result, bool AllowMacros) {
  const bool IsEmbed = Hooks.searches && PP == currentPreprocessor() && hasJustReadEmbed(*PP);
  const bool Failed = realLexHeaderName(PP, Result, AllowMacros);
  if (!IsEmbed || Failed || Result.isNot(tok::header_name))
    return Failed;
  const std::string Spelling = PP->getSpelling(Result);
  const std::string Name = Spelling.substr(1, Spelling.size() - 2);
  const SourceLocation At = Result.getLocation();
  if (const pp_file *File = prep_on_embed_search(request(Name, Spelling.front() == '<', At))) {
    VirtualEmbed = {Name, aliasForEmbedding(File).getName().str(), File};
    Result.clearFlag(Token::NeedsCleaning);
    PP->CreateString(Spelling.front() + VirtualEmbed.Alias + Spelling.back(), Result, At, At);
  }
  return false;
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
