// Plugins' diagnostics in a compile job, which Clang prints and counts as it does its own.
#include "ast/locations.h"
#include "driver/compiler.h"
#include "driver/diagnostic_events.h"
#include "engine/diagnostic_events.h"
#include "ir/code_generator.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/Decl.h"
#include "clang/CodeGen/ModuleBuilder.h"
#include "clang/Frontend/TextDiagnosticPrinter.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

/// Stays able to print source locations after the file has ended, since plugins still report then.
class neverc::PlacePrinter final : public TextDiagnosticPrinter {
public:
  using TextDiagnosticPrinter::TextDiagnosticPrinter;
  void EndSourceFile() override {}
};

void compiler::createDiagnostics() {
  if (Instance.getDiagnosticOpts().getFormat() != DiagnosticOptions::SARIF)
    Printer = new neverc::PlacePrinter(Console, Instance.getDiagnosticOpts());
  Instance.createDiagnostics(Printer);
  Instance.setVerboseOutputStream(Console);
  neverc::watchDiagnostics(Instance.getDiagnostics());
}

static SourceLocation findSymbol(compiler &Self, StringRef Name) {
  CodeGenerator *Generator = neverc::currentCodeGenerator();
  if (Generator && Self.Instance.getLangOpts().CPlusPlus) {
    const Decl *Emitted = Generator->GetDeclForMangledName(Name);
    return Emitted ? Emitted->getLocation() : SourceLocation();
  }
  if (!Self.Symbols.contains(Name) && Self.Instance.hasASTContext()) {
    for (const Decl *Each : Self.Instance.getASTContext().getTranslationUnitDecl()->decls()) {
      const auto *Named = dyn_cast<DeclaratorDecl>(Each);
      if (Named && Named->getIdentifier() &&
          (Named->hasBody() ? Named->getAsFunction()->isThisDeclarationADefinition() : true))
        Self.Symbols[Named->getName()] = Named->getLocation();
    }
  }
  // A name that is not found stays in the map, so that it is looked for only once.
  return Self.Symbols[Name];
}

static SourceLocation findPlace(compiler &Self, const source_place &Place) {
  if (!Self.Instance.hasPreprocessor())
    return {};
  if (Place.location)
    return SourceLocation::getFromRawEncoding(Place.location);
  if (Place.file && Place.line) {
    const OptionalFileEntryRef File = Self.Instance.getFileManager().getOptionalFileRef(Place.file);
    return File ? Self.Instance.getSourceManager().translateFileLineCol(*File, Place.line,
                                                                        std::max(Place.column, 1U))
                : SourceLocation();
  }
  return Place.symbol ? findSymbol(Self, Place.symbol) : SourceLocation();
}

/// The consumers behind -verify and --serialize-diagnostics work only inside the source file.
static bool canReport(compiler &Self) {
  const DiagnosticOptions &Options = Self.Instance.getDiagnosticOpts();
  return Self.Printer && !(Self.HasFinished && (Options.VerifyDiagnostics ||
                                                !Options.DiagnosticSerializationFile.empty()));
}

static void addDetails(const DiagnosticBuilder &Builder, const diagnostic_details &Details) {
  for (const raw_range &Range : ArrayRef(Details.ranges, Details.range_count))
    Builder << neverc::asRange(Range);
  for (const fixit &Fix : ArrayRef(Details.fixits, Details.fixit_count))
    Builder << FixItHint::CreateReplacement(neverc::asRange(Fix.range), {Fix.text, Fix.size});
}

bool engine_compiler_report(compiler *Self, const diagnostic *Report, severity *Level) {
  if (!canReport(*Self))
    return false;
  const source_place &Place = Report->place;
  const SourceLocation Location = findPlace(*Self, Place);
  if (Location.isInvalid() && Place.file)
    return false;

  // Clang applies neither option to a diagnostic that is not in its own tables.
  DiagnosticsEngine &Engine = Self->Instance.getDiagnostics();
  *Level = diagnostic_level(Report, Engine.getIgnoreAllWarnings(), Engine.getWarningsAsErrors());
  if (*Level == SEVERITY_IGNORED)
    return true;
  // Clang drops the notes of an ignored diagnostic, but this note belongs to one that was shown.
  if (*Level == SEVERITY_NOTE && Engine.isLastDiagnosticIgnored())
    Engine.setLastDiagnosticIgnored(false);

  const unsigned ID = Engine.getCustomDiagID(static_cast<DiagnosticsEngine::Level>(*Level), "%0");
  const llvm::SaveAndRestore Final(neverc::Reviewed, {ID, *Level});
  Self->Printer->setPrefix(Location.isValid() ? "" : "neverc");
  {
    const DiagnosticBuilder Builder = Engine.Report(Location, ID) << Report->text;
    if (Location.isValid() && Place.range_begin && Place.range_end)
      Builder << neverc::asRange({Place.range_begin, Place.range_end, true});
    if (Location.isValid())
      addDetails(Builder, Report->details);
    // A fatal error silences the rest of the compile, but not the end hooks.
    if (Self->HasFinished && Engine.hasFatalErrorOccurred())
      Builder.setForceEmit();
  }
  Self->Printer->setPrefix("");
  return true;
}

raw_location engine_compiler_find_place(compiler *Self, const source_place *Place) {
  return neverc::wrap(findPlace(*Self, *Place));
}

bool engine_compiler_is_overridden(compiler *Self, raw_location Location) {
  const SourceManager &Sources = Self->Instance.getSourceManager();
  const FileEntry *File =
      Sources.getFileEntryForID(Sources.getFileID(neverc::asLocation(Location)));
  return !File || Sources.isFileOverridden(File);
}

void engine_compiler_spell_place(compiler *Self, source_place *Place) {
  const SourceLocation Location = findPlace(*Self, *Place);
  if (Location.isInvalid())
    return;
  const PresumedLoc Spelled = Self->Instance.getSourceManager().getPresumedLoc(Location);
  if (Spelled.isInvalid())
    return;
  Place->file = Spelled.getFilename();
  Place->line = Spelled.getLine();
  Place->column = Spelled.getColumn();
}

unsigned engine_compiler_warning_count(compiler *Self) {
  return Self->Instance.getDiagnostics().getNumWarnings();
}
