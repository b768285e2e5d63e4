#include "link/lld_diagnostics.h"
#include "engine/diagnostic_events.h"

#include "llvm/Support/Regex.h"

#include <utility>
#include <vector>

using namespace llvm;

namespace {
/// Seam: LLD writes each diagnostic in one piece, under a lock of its own.
class HeldStream final : public raw_ostream {
public:
  HeldStream() : raw_ostream(/*unbuffered=*/true) {}
  bool has_colors() const override { return errs().has_colors(); }

  std::vector<std::string> Pieces;

private:
  void write_impl(const char *Text, size_t Size) override { Pieces.emplace_back(Text, Size); }
  uint64_t current_pos() const override { return 0; }
};
} // namespace

static HeldStream &held() {
  static auto *const Stream = new HeldStream; // LLD holds on to it.
  return *Stream;
}

raw_ostream &neverc::linkDiagnostics() {
  return diagnostics_are_wanted() ? static_cast<raw_ostream &>(held()) : errs();
}

static severity review(StringRef Piece) {
  static const Regex Form(
      "^(\n?[^ ]+ ?: )(\033[[0-9;]*m)?(warning|error): (\033[[0-9;]*m)?(.*)\n$");
  SmallVector<StringRef> Parts;
  if (!Form.match(Piece, &Parts)) {
    errs() << Piece;
    return SEVERITY_NOTE;
  }
  const std::string Message = Parts[5].str();
  const severity Given = Parts[3] == "error" ? SEVERITY_ERROR : SEVERITY_WARNING;
  diagnostic Report{};
  Report.level = Given;
  Report.message = Message.c_str();
  g_autofree char *Reworded = diagnostic_review_of_tool(&Report);
  if (Report.level == Given && !Reworded)
    errs() << Piece;
  else if (Report.level != SEVERITY_IGNORED)
    errs() << Parts[1] << severity_name(Report.level) << ": " << Report.message << '\n';
  return Report.level;
}

bool neverc::reviewLinkDiagnostics() {
  bool Succeeded = true;
  for (const std::string &Piece : std::exchange(held().Pieces, {}))
    Succeeded &= review(Piece) < SEVERITY_ERROR;
  return Succeeded;
}

void neverc::dumpLinkDiagnostics() {
  for (const std::string &Piece : held().Pieces)
    errs() << Piece;
}
