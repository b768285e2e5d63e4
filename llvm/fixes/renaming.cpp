// What the preprocessor has left behind in the identifier table and the source manager.
#include "engine/renaming.h"

#include "ast/locations.h"
#include "ast/nodes.h"
#include "frontend/preprocessing.h"

#include "clang/AST/Attr.h"
#include "clang/AST/Expr.h"
#include "clang/Lex/Preprocessor.h"

using namespace clang;
using namespace neverc;

word_facts engine_describe_word(const char *Word) {
  Preprocessor &PP = *currentPreprocessor();
  const IdentifierInfo *Info = PP.getIdentifierInfo(Word);
  const MacroDirective *Latest = PP.getLocalMacroDirectiveHistory(Info);
  return {Info->getTokenID() != tok::identifier, Info->getBuiltinID() != 0,
          Info->hadMacroDefinition(), Latest ? wrap(Latest->getDefinition().getLocation()) : 0};
}

/// Visits the entries of a precompiled header, and then the unit's own, each with its size.
static void forEachEntry(llvm::function_ref<void(const SrcMgr::SLocEntry &, uint32_t)> Visit) {
  const SourceManager &Sources = currentPreprocessor()->getSourceManager();
  const auto Take = [&](SrcMgr::SLocEntry Entry) {
    const uint32_t MacroBit = Entry.isExpansion() ? 1U << 31 : 0;
    Visit(Entry,
          Sources.getFileIDSize(Sources.getFileID(asLocation(Entry.getOffset() | MacroBit))));
  };
  for (unsigned Index = 0; Index < Sources.loaded_sloc_entry_size(); Index++)
    Take(Sources.getLoadedSLocEntry(Index));
  // The first one stands for no location.
  for (unsigned Index = 1; Index < Sources.local_sloc_entry_size(); Index++)
    Take(Sources.getLocalSLocEntry(Index));
}

void engine_list_file_starts(GArray *Starts) {
  forEachEntry([&](const SrcMgr::SLocEntry &Entry, uint32_t) {
    const raw_location Start = Entry.getOffset();
    if (Entry.isFile() && Entry.getFile().getContentCache().OrigEntry)
      g_array_append_val(Starts, Start);
  });
}

void engine_each_substitution(void (*Visit)(void *, substitution), void *Data) {
  const SourceManager &Sources = currentPreprocessor()->getSourceManager();
  forEachEntry([&](const SrcMgr::SLocEntry &Entry, uint32_t Size) {
    if (Entry.isExpansion() && Entry.getExpansion().isMacroArgExpansion())
      Visit(Data,
            {wrap(Sources.getSpellingLoc(Entry.getExpansion().getSpellingLoc())),
             wrap(Sources.getSpellingLoc(Entry.getExpansion().getExpansionLocStart())), Size});
  });
}

raw_location engine_cleanup_argument(const ast_node *Attribute) {
  return wrap(cast<CleanupAttr>(asAttr(Attribute))->getArgLoc());
}

raw_location engine_stringified_part(const ast_node *Node) {
  const SourceManager &Sources = currentPreprocessor()->getSourceManager();
  const auto *Literal = cast<StringLiteral>(asStmt(Node));
  for (const SourceLocation Part :
       llvm::make_range(Literal->tokloc_begin(), Literal->tokloc_end())) {
    SourceLocation At = Part;
    while (At.isMacroID() && Sources.getImmediateSpellingLoc(At).isMacroID())
      At = Sources.getImmediateSpellingLoc(At);
    if (At.isMacroID() && Sources.isWrittenInScratchSpace(Sources.getSpellingLoc(At)) &&
        *Sources.getCharacterData(Sources.getImmediateExpansionRange(At).getBegin()) == '#')
      return wrap(Part);
  }
  return 0;
}
