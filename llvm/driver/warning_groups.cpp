// To Clang a plugin's tag is a warning group with no members, so it takes the tag wherever it takes
// a group. What the options and pragmas then mean is worked out in C.
#include "driver/warning_groups.h"
#include "ast/locations.h"
#include "driver/strings.h"
#include "driver/wrap.h"
#include "engine/warning_groups.h"
#include "frontend/current_compiler.h"
#include "frontend/preprocessing.h"

#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/Utils.h"
#include "clang/Lex/HeaderSearch.h"
#include "clang/Lex/Preprocessor.h"

using namespace clang;
using namespace neverc;

// It returns true for an unknown group.
NEVERC_WRAP(
    bool, GetDiagnosticsInGroup,
    "_ZNK5clang13DiagnosticIDs21getDiagnosticsInGroupENS_4diag6FlavorEN4llvm9StringRefERNS3_"
    "15SmallVectorImplIjEE",
    const DiagnosticIDs *Table, diag::Flavor Flavor, StringRef Group,
    SmallVectorImpl<diag::kind> &Members) {
  return realGetDiagnosticsInGroup(Table, Flavor, Group, Members) &&
         (Flavor == diag::Flavor::Remark || !tag_is_known(Group.str().c_str()));
}

NEVERC_WRAP(StringRef, GetNearestOption,
            "_ZN5clang13DiagnosticIDs16getNearestOptionENS_4diag6FlavorEN4llvm9StringRefE",
            diag::Flavor Flavor, StringRef Group) {
  const char *Tag = Flavor == diag::Flavor::Remark ? nullptr : tag_suggest(Group.str().c_str());
  return Tag ? Tag : realGetNearestOption(Flavor, Group);
}

namespace {

/// A pragma as text: "+" to push, "-" to pop, or the digit of a severity and then a group.
struct Pragma {
  SourceLocation At;
  std::string Action;
};

/// Clang stores nothing of an empty group in a precompiled header. So a header that names a tag
/// keeps each of its pragmas as a macro, with a name that no program can write.
class PragmaWatcher final : public PPCallbacks {
public:
  PragmaWatcher(Preprocessor &PP, const CompilerInstance &Compiler)
      : PP(PP), Precompiles(Compiler.getFrontendOpts().ProgramAction == frontend::GeneratePCH) {}

private:
  Preprocessor &PP;
  const bool Precompiles;
  bool HasStarted = false;
  unsigned StoredCount = 0;
  std::vector<Pragma> Unstored;

  IdentifierInfo *nextMacroName() {
    return PP.getIdentifierInfo("<diagnostic pragma " + std::to_string(StoredCount) + ">");
  }

  static void announce(SourceLocation At, const std::string &Action) {
    if (Action == "+")
      pragmas_on_push(wrap(At));
    else if (Action == "-")
      pragmas_on_pop(wrap(At));
    else
      pragmas_on_mapping(wrap(At), static_cast<severity>(Action[0] - '0'), &Action[1]);
  }

  void store(const Pragma &Each) {
    Token Body;
    Body.startToken();
    Body.setKind(tok::identifier);
    Body.setIdentifierInfo(PP.getIdentifierInfo(Each.Action));
    Body.setLocation(Each.At);
    MacroInfo *Macro = PP.AllocateMacroInfo(Each.At);
    Macro->setTokens(Body, PP.getPreprocessorAllocator());
    PP.appendDefMacroDirective(nextMacroName(), Macro);
    StoredCount++;
  }

  void follow(SourceLocation At, const std::string &Action, bool NamesTag = false) {
    announce(At, Action);
    if (!Precompiles)
      return;
    Unstored.push_back({At, Action});
    if (NamesTag || StoredCount)
      for (const Pragma &Each : std::exchange(Unstored, {}))
        store(Each);
  }

  void FileChanged(SourceLocation, FileChangeReason, SrcMgr::CharacteristicKind, FileID) override {
    if (std::exchange(HasStarted, true) || !PP.getExternalSource())
      return;
    for (; const MacroInfo *Macro = PP.getMacroInfo(nextMacroName()); StoredCount++)
      announce(Macro->getDefinitionLoc(),
               Macro->getReplacementToken(0).getIdentifierInfo()->getName().str());
  }

  void PragmaDiagnosticPush(SourceLocation At, StringRef) override { follow(At, "+"); }
  void PragmaDiagnosticPop(SourceLocation At, StringRef) override { follow(At, "-"); }
  void PragmaDiagnostic(SourceLocation At, StringRef, diag::Severity Mapping,
                        StringRef Option) override {
    if (!Option.consume_front("-W") || !tag_is_known(Option.str().c_str()))
      return;
    const severity Level = Mapping == diag::Severity::Ignored   ? SEVERITY_IGNORED
                           : Mapping == diag::Severity::Warning ? SEVERITY_WARNING
                                                                : SEVERITY_ERROR;
    follow(At, std::to_string(Level) + Option.str(), /*NamesTag=*/true);
  }
};

/// A collector is how a compiler is given callbacks before it has a preprocessor.
struct PragmaCollector final : DependencyCollector {
  explicit PragmaCollector(const CompilerInstance &Compiler) : Compiler(Compiler) {}
  void attachToPreprocessor(Preprocessor &PP) override {
    PP.addPPCallbacks(std::make_unique<PragmaWatcher>(PP, Compiler));
  }
  void attachToASTReader(ASTReader &) override {}

  const CompilerInstance &Compiler;
};

} // namespace

void neverc::watchDiagnosticPragmas(CompilerInstance &Compiler) {
  Compiler.addDependencyCollector(std::make_shared<PragmaCollector>(Compiler));
}

raw_location engine_source_immediate_expansion(raw_location Raw) {
  const SourceLocation At = asLocation(Raw);
  return At.isMacroID()
             ? wrap(currentCompiler()->getSourceManager().getImmediateExpansionRange(At).getBegin())
             : 0;
}

char **engine_source_user_files() {
  std::vector<StringRef> Paths;
  if (const Preprocessor *PP = currentPreprocessor()) {
    const SourceManager &Sources = PP->getSourceManager();
    for (const auto &Each : llvm::make_range(Sources.fileinfo_begin(), Sources.fileinfo_end())) {
      const HeaderFileInfo *Found = PP->getHeaderSearchInfo().getExistingFileInfo(Each.first);
      if (!Found || Found->DirInfo == SrcMgr::C_User)
        Paths.push_back(Each.first.getName());
    }
  }
  llvm::sort(Paths);
  return copyStrings(Paths);
}
