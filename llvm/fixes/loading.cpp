#include "ast/locations.h"
#include "engine/project.h"
#include "frontend/current_compiler.h"

#include "clang/Frontend/CompilerInstance.h"

using namespace clang;

raw_location engine_source_load_file(const char *Path, bool IsSystem) {
  SourceManager &Sources = neverc::currentCompiler()->getSourceManager();
  const OptionalFileEntryRef File = Sources.getFileManager().getOptionalFileRef(Path);
  return File ? neverc::wrap(Sources.getLocForStartOfFile(
                    Sources.getOrCreateFileID(*File, IsSystem ? SrcMgr::C_System : SrcMgr::C_User)))
              : 0;
}
