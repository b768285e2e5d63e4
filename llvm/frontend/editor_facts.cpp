// What an editor's preprocessor will see when it reads the unit.
#include "engine/generated_code.h"
#include "frontend/current_compiler.h"
#include "frontend/preprocessing.h"

#include "clang/Frontend/CompilerInstance.h"
#include "clang/Lex/Preprocessor.h"

using namespace clang;
using namespace neverc;

void engine_keep_ast() {
  currentCompiler()->getCodeGenOpts().ClearASTBeforeBackend = false;
}

unsigned engine_counter_value() {
  return currentPreprocessor()->getCounterValue();
}

void engine_user_headers(GPtrArray *Paths) {
  const SourceManager &Sources = currentPreprocessor()->getSourceManager();
  llvm::DenseSet<const FileEntry *> Seen{Sources.getFileEntryForID(Sources.getMainFileID())};
  for (unsigned Index = 0; Index < Sources.local_sloc_entry_size(); Index++) {
    const SrcMgr::SLocEntry &Entry = Sources.getLocalSLocEntry(Index);
    if (!Entry.isFile() || isSystem(Entry.getFile().getFileCharacteristic()))
      continue;
    const OptionalFileEntryRef File = Entry.getFile().getContentCache().OrigEntry;
    if (File && Seen.insert(*File).second)
      g_ptr_array_add(Paths, const_cast<char *>(File->getName().begin()));
  }
}
