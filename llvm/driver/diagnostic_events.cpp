// The compiler's own diagnostics. They are caught before the engine counts them, since a consumer
// that changed a level would leave the exit status and the outputs at odds with what it printed.
#include "engine/diagnostic_events.h"
#include "ast/locations.h"
#include "driver/diagnostic_events.h"
#include "driver/wrap.h"
#include "engine/failed_writes.h"
#include "engine/incremental.h"

#include "clang/Basic/DiagnosticFrontend.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;
using namespace neverc;

static_assert(int{SEVERITY_NOTE} == DiagnosticsEngine::Note &&
              int{SEVERITY_FATAL} == DiagnosticsEngine::Fatal);

thread_local std::pair<unsigned, severity> neverc::Reviewed;
static thread_local const DiagnosticConsumer *WatchedClient;

void neverc::watchDiagnostics(const DiagnosticsEngine &Engine) {
  WatchedClient = Engine.getClient();
}

NEVERC_WRAP(DiagnosticIDs::Level, GetDiagnosticLevel,
            "_ZNK5clang13DiagnosticIDs18getDiagnosticLevelEjNS_14SourceLocationERKNS_"
            "17DiagnosticsEngineE",
            const DiagnosticIDs *Table, unsigned ID, SourceLocation Location,
            const DiagnosticsEngine &Engine) {
  return ID == Reviewed.first ? static_cast<DiagnosticIDs::Level>(Reviewed.second)
                              : realGetDiagnosticLevel(Table, ID, Location, Engine);
}

namespace {
/// A diagnostic as C sees it.
struct Described {
  Described(const Diagnostic &Info, severity Level) {
    DiagnosticIDs &Table = *Info.getDiags()->getDiagnosticIDs();
    Info.FormatDiagnostic(Message);
    if (const StringRef Group = Table.getWarningOptionForDiag(Info.getID()); !Group.empty())
      Option = ((Level == SEVERITY_REMARK ? "-R" : "-W") + Group).str();
    for (const CharSourceRange &Range : Info.getRanges())
      Ranges.push_back(wrap(Range));
    for (const FixItHint &Hint : Info.getFixItHints())
      Fixits.push_back(describe(Hint));
    Report.level = Level;
    Report.message = Message.c_str();
    Report.place.location = wrap(Info.getLocation());
    Report.details = {Ranges.data(), Ranges.size(), Fixits.data(), Fixits.size()};
    Report.option = Option.empty() ? nullptr : Option.c_str();
    Report.from_clang = true;
    Report.is_hard_error = Level >= SEVERITY_ERROR && !Table.isWarningOrExtension(Info.getID());
  }

  static fixit describe(const FixItHint &Hint) {
    if (Hint.InsertFromRange.isInvalid())
      return {wrap(Hint.RemoveRange), Hint.CodeToInsert.data(), Hint.CodeToInsert.size(), nullptr};
    const raw_range Copied = engine_source_exact_characters(wrap(Hint.InsertFromRange));
    if (!Copied.begin)
      return {};
    const source_position From = engine_source_position_of(Copied.begin);
    return {wrap(Hint.RemoveRange), From.text + From.offset, Copied.end - Copied.begin, nullptr};
  }

  SmallString<128> Message;
  std::string Option;
  SmallVector<raw_range> Ranges;
  SmallVector<fixit> Fixits;
  diagnostic Report{};
};
} // namespace

/// Emits a copy of the diagnostic, in the same group, whose message is plain text.
static void emitReworded(DiagnosticsEngine &Engine, const Diagnostic &Info,
                         const diagnostic &Report) {
  DiagnosticIDs &Table = *Engine.getDiagnosticIDs();
  const unsigned ID =
      Report.is_hard_error || Report.level == SEVERITY_NOTE
          ? Engine.getCustomDiagID(static_cast<DiagnosticsEngine::Level>(Report.level), "%0")
          : Table.getCustomDiagID({diag::Severity::Warning, "%0", DiagnosticIDs::CLASS_WARNING,
                                   true, true, Table.getGroupForDiag(Info.getID())});
  const llvm::SaveAndRestore Level(Reviewed, {ID, Report.level});
  const DiagnosticBuilder Copy = Engine.Report(Info.getLocation(), ID);
  Copy << StringRef(Report.message) << Info.getFixItHints();
  for (const CharSourceRange &Range : Info.getRanges())
    Copy << Range;
  Copy.addFlagValue(Info.getFlagValue());
}

static bool isSilenced(DiagnosticsEngine &Engine, severity Level) {
  if (Level == SEVERITY_IGNORED || Engine.getSuppressAllDiagnostics())
    return true;
  if (Level == SEVERITY_NOTE)
    return Engine.isLastDiagnosticIgnored() || Engine.hasFatalErrorOccurred();
  // Clang counts a fatal error only at the next diagnostic that is no note. This call stands for
  // it.
  Engine.setLastDiagnosticIgnored(false);
  return Engine.hasFatalErrorOccurred();
}

static void nameUsersFile(const Diagnostic &Info, const DiagnosticBuilder &Builder) {
  if (Info.getID() != diag::err_fe_unable_to_open_output &&
      Info.getID() != diag::err_fe_error_opening)
    return;
  std::string &Name = Builder.getStorage()->DiagArgumentsStr[0];
  if (const char *Path = output_staged_as(Name.c_str()))
    Name = Path;
}

NEVERC_WRAP(bool, EmitDiagnostic,
            "_ZN5clang17DiagnosticsEngine14EmitDiagnosticERKNS_17DiagnosticBuilderEb",
            DiagnosticsEngine *Engine, const DiagnosticBuilder &Builder, bool Force) {
  // Even one that is ignored, since a pragma can turn it on and leave the IR as it is.
  effects_note(EFFECT_DIAGNOSTIC);
  const Diagnostic Info(Engine, Builder);
  nameUsersFile(Info, Builder);
  if (Engine->getClient() != WatchedClient || !diagnostics_are_wanted())
    return realEmitDiagnostic(Engine, Builder, Force);
  const auto Level =
      static_cast<severity>(Engine->getDiagnosticLevel(Info.getID(), Info.getLocation()));
  if (Info.getID() == Reviewed.first || isSilenced(*Engine, Level))
    return realEmitDiagnostic(Engine, Builder, Force);

  Described Own(Info, Level);
  g_autofree char *Reworded = diagnostic_review(&Own.Report);
  if (Own.Report.level == SEVERITY_IGNORED) {
    if (Level != SEVERITY_NOTE)
      Engine->setLastDiagnosticIgnored(true);
    return false;
  }
  // First, since passing the error limit reports a diagnostic of its own.
  findings_add(&Own.Report);
  if (Reworded) {
    emitReworded(*Engine, Info, Own.Report);
    return true;
  }
  const llvm::SaveAndRestore Final(Reviewed, {Info.getID(), Own.Report.level});
  return realEmitDiagnostic(Engine, Builder, Force);
}
