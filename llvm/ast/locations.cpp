// Questions to the source manager.
#include "ast/locations.h"

#include "frontend/current_compiler.h"
#include "frontend/debug_locations.h"

#include "clang/Frontend/CompilerInstance.h"
#include "clang/Lex/HeaderSearch.h"
#include "clang/Lex/Preprocessor.h"

using namespace clang;
using namespace neverc;

static SourceManager &sources() {
  return currentCompiler()->getSourceManager();
}
static const LangOptions &language() {
  return currentCompiler()->getLangOpts();
}

source_presumed engine_source_presume(raw_location Raw) {
  const PresumedLoc Place = sources().getPresumedLoc(fileLocation(sources(), asLocation(Raw)));
  if (Place.isInvalid())
    return {"", 0, 0, 0};
  return {Place.getFilename(), Place.getLine(), Place.getColumn(), wrap(Place.getIncludeLoc())};
}

source_position engine_source_position_of(raw_location Raw) {
  const SourceManager &Sources = sources();
  const auto [File, Offset] = Sources.getDecomposedLoc(fileLocation(Sources, asLocation(Raw)));
  const OptionalFileEntryRef Entry = Sources.getFileEntryRefForID(File);
  const StringRef Text = Sources.getBufferDataOrNone(File).value_or("");
  const auto Size = static_cast<uint32_t>(Text.size());
  return {Entry ? Entry->getName().begin() : nullptr, Text.begin(), Size, std::min(Offset, Size),
          wrap(Sources.getLocForStartOfFile(File))};
}

raw_location engine_source_related(raw_location Raw, source_relation Relation) {
  const SourceLocation At = asLocation(Raw);
  switch (Relation) {
  case SOURCE_SPELLING: return wrap(sources().getSpellingLoc(At));
  case SOURCE_EXPANSION: return wrap(sources().getExpansionLoc(At));
  case SOURCE_MACRO_CALLER:
    return At.isMacroID() ? wrap(sources().getImmediateMacroCallerLoc(At)) : 0;
  case SOURCE_TOKEN_START: return wrap(Lexer::GetBeginningOfToken(At, sources(), language()));
  }
  return 0;
}

/// Clang takes all that a system header includes for the system's too. CMake precompiles a
/// project's own headers that way, behind a `#pragma clang system_header`.
static bool isOnlyIncludedBySystem(SourceLocation At) {
  const FileID ID = sources().getFileID(sources().getExpansionLoc(At));
  const OptionalFileEntryRef File = sources().getFileEntryRefForID(ID);
  if (!File || !isSystem(sources().getSLocEntry(ID).getFile().getFileCharacteristic()) ||
      !currentCompiler()->hasPreprocessor())
    return false;
  const HeaderFileInfo *Found =
      currentCompiler()->getPreprocessor().getHeaderSearchInfo().getExistingFileInfo(*File);
  return Found && Found->DirInfo == SrcMgr::C_User;
}

bool engine_source_has(raw_location Raw, source_trait Trait) {
  const SourceLocation At = asLocation(Raw);
  switch (Trait) {
  case SOURCE_IN_MAIN_FILE: return sources().isInMainFile(At);
  case SOURCE_IN_SYSTEM_HEADER:
    return sources().isInSystemHeader(At) && !isOnlyIncludedBySystem(At);
  case SOURCE_IN_MACRO: return At.isMacroID();
  case SOURCE_IN_MACRO_ARGUMENT: return sources().isMacroArgExpansion(At);
  case SOURCE_GENERATED:
    return At.isMacroID() && sources().isWrittenInScratchSpace(sources().getSpellingLoc(At));
  }
  return false;
}

/// Null unless the location is in a file that nothing has included.
static const char *topLevelFile(raw_location Raw) {
  const FileID ID = sources().getFileID(asLocation(Raw));
  const OptionalFileEntryRef File = sources().getFileEntryRefForID(ID);
  return File && sources().isLocalFileID(ID) && sources().getIncludeLoc(ID).isInvalid()
             ? File->getName().begin()
             : nullptr;
}

bool engine_source_is_before(raw_location Raw, raw_location Other) {
  // Clang cannot order the files of a whole project, which have no includer in common.
  if (const char *File = topLevelFile(Raw), *Next = topLevelFile(Other);
      File && Next && File != Next)
    return StringRef(File) < Next;
  return sources().isBeforeInTranslationUnit(asLocation(Raw), asLocation(Other));
}

const char *engine_source_macro_name(raw_location Raw, size_t *Size) {
  const StringRef Name =
      Lexer::getImmediateMacroNameForDiagnostics(asLocation(Raw), sources(), language());
  *Size = Name.size();
  return Name.data();
}

raw_location engine_source_file_start(const char *Path) {
  const CompilerInstance *Compiler = currentCompiler();
  if (!Compiler || !Compiler->hasSourceManager())
    return 0;
  const OptionalFileEntryRef File = Compiler->getFileManager().getOptionalFileRef(
      Path, /*OpenFile=*/false, /*CacheFailure=*/false);
  return File ? wrap(sources().getLocForStartOfFile(sources().translateFile(*File))) : 0;
}

raw_location engine_source_main_file_start() {
  return wrap(sources().getLocForStartOfFile(sources().getMainFileID()));
}

raw_location engine_source_builtin_start() {
  const FileID Predefines = currentCompiler()->getPreprocessor().getPredefinesFileID();
  return Predefines.isValid() ? wrap(sources().getLocForStartOfFile(Predefines))
                              : engine_source_main_file_start();
}

raw_range engine_source_exact_characters(raw_range Raw) {
  return wrap(Lexer::makeFileCharRange(asRange(Raw), sources(), language()));
}

raw_range engine_source_expanded_characters(raw_range Raw) {
  return wrap(
      Lexer::getAsCharRange(sources().getExpansionRange(asRange(Raw)), sources(), language()));
}
