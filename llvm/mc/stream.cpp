// Reports what passes through a streamer, and through the assembler behind it.
#include "engine/emission.h"

#include "driver/wrap.h"
#include "mc/overrides.h"
#include "mc/toolkit.h"

#include "llvm/BinaryFormat/ELF.h"
#include "llvm/MC/MCAsmBackend.h"
#include "llvm/MC/MCAssembler.h"
#include "llvm/MC/MCCodeEmitter.h"
#include "llvm/MC/MCInstPrinter.h"
#include "llvm/MC/MCObjectStreamer.h"
#include "llvm/MC/MCObjectWriter.h"
#include "llvm/MC/MCSymbolELF.h"
#include "llvm/MC/MCValue.h"
#include "llvm/Support/SaveAndRestore.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;
using namespace neverc;

static mc_name asName(StringRef Text) {
  return {Text.data(), Text.size()};
}

// Not the temporary labels, nor those that mark where a section, code or data begins.
static bool isProgramLabel(const MCSymbol &Label, const MCSection &Section) {
  return !Label.isTemporary() && &Label != Section.getBeginSymbol() &&
         !is_contained<StringRef>({"$a", "$d", "$t", "$x"}, Label.getName());
}

namespace {

struct OpenStreamer : MCStreamer {
  using MCStreamer::changeSection;
};

struct ReportingEncoder : MCCodeEmitter {
  explicit ReportingEncoder(std::unique_ptr<MCCodeEmitter> Real) : Real(std::move(Real)) {}
  void encodeInstruction(const MCInst &Inst, SmallVectorImpl<char> &Out,
                         SmallVectorImpl<MCFixup> &Fixups,
                         const MCSubtargetInfo &Processor) const override;

  std::unique_ptr<MCCodeEmitter> Real;
  mc_stream *Stream = nullptr;
};

} // namespace

// NOLINTBEGIN(bugprone-unchecked-optional-access): an override runs only once it is installed.

// It lives until its streamer has finished.
struct mc_stream {
  mc_stream(MCStreamer &Out, MCAssembler *Assembler, emission_hooks Wanted);

  void changeSection(MCSection *Section, uint32_t Subsection) {
    emission_change_section(Listener, asName(Section->getName()), false);
    Streamer.original(&OpenStreamer::changeSection, Section, Subsection);
    emission_change_section(Listener, asName(Section->getName()), true);
  }

  void emitLabel(MCSymbol *Label, SMLoc Place) {
    if (ReportsInstructions && !Place.isValid() && !Anchor &&
        emission_holds_label(Listener, asName(Label->getName()))) {
      Anchor = Label;
      return;
    }
    if (isProgramLabel(*Label, *Out.getCurrentSectionOnly()))
      Symbol = Label->getName();
    Streamer.original(&MCStreamer::emitLabel, Label, Place);
    if (!ReportsInstructions)
      return;
    const bool IsFunction = Out.getContext().getObjectFileType() == MCContext::IsELF &&
                            static_cast<MCSymbolELF *>(Label)->getType() == ELF::STT_FUNC;
    const mc_label Report{asName(Label->getName()), IsFunction, Place.isValid()};
    const SaveAndRestore Scoped(Processor, LastProcessor);
    emission_label(Listener, &Report);
  }

  void emitInstruction(const MCInst &Inst, const MCSubtargetInfo &ForProcessor) {
    const SaveAndRestore ScopedInst(Reported, &Inst);
    LastProcessor = &ForProcessor;
    const SaveAndRestore Scoped(Processor, &ForProcessor);
    const mc_code Code = asCode(Inst);
    emission_instruction(Listener, &Code);
  }

  void finish();
  void applyFixup(const MCFragment &Fragment, const MCFixup &Fixup, const MCValue &Target,
                  uint8_t *Data, uint64_t Value, bool IsResolved);

  void recordRelocation(const MCFragment &Fragment, const MCFixup &Fixup, MCValue Target,
                        uint64_t &Value) {
    Relocated = true;
    Writer->original(&MCObjectWriter::recordRelocation, Fragment, Fixup, Target, Value);
  }

  bool needsRelaxation(const MCFragment &Fragment, const MCFixup &Fixup, const MCValue &Target,
                       uint64_t Value, bool IsResolved) {
    const SaveAndRestore Scoped(Processor, Fragment.getSubtargetInfo());
    const mc_code Code = asCode(Fragment.getInst());
    return emission_relax(Listener, &Code,
                          Backend->original(&MCAsmBackend::fixupNeedsRelaxationAdvanced, Fragment,
                                            Fixup, Target, Value, IsResolved));
  }

  void bindAfterLayout() {
    Writer->original(&MCObjectWriter::executePostLayoutBinding);
    emission_enter_stage(Listener, EMISSION_LAYOUT_ENDED);
  }

  MCStreamer &Out;
  MCAssembler *const Assembler;
  Overrides<MCStreamer, mc_stream> Streamer{Out, *this};
  std::optional<Overrides<MCAsmBackend, mc_stream>> Backend;
  std::optional<Overrides<MCObjectWriter, mc_stream>> Writer;
  std::optional<mc_toolkit> Toolkit;
  emission *Listener = nullptr;
  const MCInst *Reported = nullptr;
  const MCSubtargetInfo *Processor = Out.getContext().getSubtargetInfo();
  const MCSubtargetInfo *LastProcessor = Processor;
  MCSymbol *Anchor = nullptr;
  StringRef Symbol;
  bool ReportsInstructions;
  bool Relocated = false;
};

static thread_local mc_stream *Finishing;

mc_stream::mc_stream(MCStreamer &Out, MCAssembler *Assembler, emission_hooks Wanted)
    : Out(Out), Assembler(Assembler), ReportsInstructions(Wanted.instructions) {
  Streamer.set<&mc_stream::changeSection>(&OpenStreamer::changeSection);
  Streamer.set<&mc_stream::emitLabel>(&MCStreamer::emitLabel);
  Streamer.set<&mc_stream::finish>(&MCStreamer::finishImpl);
  if (Wanted.instructions)
    Streamer.set<&mc_stream::emitInstruction>(&MCStreamer::emitInstruction);
  if (Assembler) {
    Backend.emplace(Assembler->getBackend(), *this);
    Writer.emplace(Assembler->getWriter(), *this);
    Writer->set<&mc_stream::bindAfterLayout>(&MCObjectWriter::executePostLayoutBinding);
    if (Wanted.fixups) {
      Backend->set<&mc_stream::applyFixup>(&MCAsmBackend::applyFixup);
      Writer->set<&mc_stream::recordRelocation>(&MCObjectWriter::recordRelocation);
    }
    if (Wanted.relaxation)
      Backend->set<&mc_stream::needsRelaxation>(&MCAsmBackend::fixupNeedsRelaxationAdvanced);
  }
  Listener = emission_begin(this, Out.getContext().getTargetTriple().str().c_str(), !Assembler);
}

void mc_stream::finish() {
  emission_enter_stage(Listener, EMISSION_FINISHING);
  mc_stream *const Outer = std::exchange(Finishing, this);
  Streamer.original(&MCStreamer::finishImpl);
  Finishing = Outer;
  emission_enter_stage(Listener, EMISSION_FINISHED);
  delete this;
}

void mc_stream::applyFixup(const MCFragment &Fragment, const MCFixup &Fixup, const MCValue &Target,
                           uint8_t *Data, uint64_t Value, bool IsResolved) {
  const MCFixupKind Kind = Fixup.getKind();
  mc_fixup Report{mc::isRelocation(Kind) ? nullptr
                                         : Assembler->getBackend().getFixupKindInfo(Kind).Name,
                  static_cast<unsigned>(Kind % FirstLiteralRelocationKind),
                  asName(Fragment.getParent()->getName()),
                  Assembler->getFragmentOffset(Fragment) + Fixup.getOffset(),
                  asExpression(Fixup.getValue()),
                  static_cast<int64_t>(Value),
                  Kind >= FK_Data_1 && Kind <= FK_Data_8 ? 1U << (Kind - FK_Data_1) : 0,
                  Fixup.isPCRel(),
                  IsResolved};
  emission_fixup(Listener, &Report, false);
  Relocated = false;
  Backend->original(&MCAsmBackend::applyFixup, Fragment, Fixup, Target, Data, Value, IsResolved);
  Report.is_resolved = !Relocated;
  emission_fixup(Listener, &Report, true);
}

// NOLINTEND(bugprone-unchecked-optional-access)

void ReportingEncoder::encodeInstruction(const MCInst &Inst, SmallVectorImpl<char> &Out,
                                         SmallVectorImpl<MCFixup> &Fixups,
                                         const MCSubtargetInfo &Processor) const {
  const size_t Start = Out.size();
  const size_t EarlierFixups = Fixups.size();
  Real->encodeInstruction(Inst, Out, Fixups, Processor);
  GByteArray *Bytes = g_byte_array_new();
  g_byte_array_append(Bytes, reinterpret_cast<uint8_t *>(Out.data() + Start), Out.size() - Start);
  const mc_code Code = asCode(Inst);
  const SaveAndRestore Scoped(Stream->Processor, &Processor);
  emission_encode(Stream->Listener, &Code, Bytes, Fixups.size() > EarlierFixups);
  Out.truncate(Start);
  Out.append(Bytes->data, Bytes->data + Bytes->len);
  g_byte_array_unref(Bytes);
}

NEVERC_WRAP(
    MCStreamer *, CreateObjectStreamer,
    "_ZNK4llvm6Target22createMCObjectStreamerERKNS_6TripleERNS_9MCContextESt10unique_ptrINS_"
    "12MCAsmBackendESt14default_deleteIS7_EES6_INS_14MCObjectWriterES8_ISB_EES6_INS_"
    "13MCCodeEmitterES8_ISE_EERKNS_15MCSubtargetInfoE",
    const Target *Self, const Triple &Machine, MCContext &Context,
    std::unique_ptr<MCAsmBackend> Backend, std::unique_ptr<MCObjectWriter> Writer,
    std::unique_ptr<MCCodeEmitter> Encoder, const MCSubtargetInfo &Processor) {
  const emission_hooks Wanted = emission_wanted(/*is_text=*/false);
  ReportingEncoder *Reporting = nullptr;
  if (Wanted.encoding) {
    Reporting = new ReportingEncoder(std::move(Encoder));
    Encoder = std::unique_ptr<MCCodeEmitter>(Reporting);
  }
  MCStreamer *Out = realCreateObjectStreamer(Self, Machine, Context, std::move(Backend),
                                             std::move(Writer), std::move(Encoder), Processor);
  if (Wanted.stream) {
    auto *Stream =
        new mc_stream(*Out, &static_cast<MCObjectStreamer *>(Out)->getAssembler(), Wanted);
    if (Reporting)
      Reporting->Stream = Stream;
  }
  return Out;
}

NEVERC_WRAP(MCStreamer *, CreateTextStreamer,
            "_ZNK4llvm6Target17createAsmStreamerERNS_9MCContextESt10unique_ptrINS_21formatted_raw_"
            "ostreamESt14default_deleteIS4_EES3_INS_13MCInstPrinterES5_IS8_EES3_INS_"
            "13MCCodeEmitterES5_ISB_EES3_INS_12MCAsmBackendES5_ISE_EE",
            const Target *Self, MCContext &Context, std::unique_ptr<formatted_raw_ostream> File,
            std::unique_ptr<MCInstPrinter> Printer, std::unique_ptr<MCCodeEmitter> Encoder,
            std::unique_ptr<MCAsmBackend> Backend) {
  MCStreamer *Out = realCreateTextStreamer(Self, Context, std::move(File), std::move(Printer),
                                           std::move(Encoder), std::move(Backend));
  if (const emission_hooks Wanted = emission_wanted(/*is_text=*/true); Wanted.stream)
    new mc_stream(*Out, nullptr, Wanted);
  return Out;
}

NEVERC_WRAP(void, FinishAssembler, "_ZN4llvm11MCAssembler6FinishEv", MCAssembler *Assembler) {
  if (Finishing && Finishing->Assembler == Assembler)
    emission_enter_stage(Finishing->Listener, EMISSION_LAYOUT_BEGINS);
  realFinishAssembler(Assembler);
}

void engine_mc_stream_emit(mc_stream *Stream, const mc_code *Code) {
  if (Code && Code->opcode == MC_LABEL) {
    const auto *Label = cast<MCSymbolRefExpr>(asExpr(Code->operands[0].expression));
    return Stream->Out.emitLabel(const_cast<MCSymbol *>(&Label->getSymbol()));
  }
  MCInst Inst = Code ? asInst(*Code) : *Stream->Reported;
  Inst.setLoc(Stream->Reported ? Stream->Reported->getLoc() : SMLoc());
  Stream->Streamer.original(&MCStreamer::emitInstruction, Inst, *Stream->Processor);
}

void engine_mc_stream_emit_anchor(mc_stream *Stream) {
  Stream->Streamer.original(&MCStreamer::emitLabel, std::exchange(Stream->Anchor, nullptr),
                            SMLoc());
}

mc_toolkit *engine_mc_stream_toolkit(mc_stream *Stream) {
  MCContext &Context = Stream->Out.getContext();
  if (!Stream->Toolkit)
    Stream->Toolkit.emplace(Context.getTargetTriple(), "", "");
  Stream->Toolkit->Home = &Context;
  Stream->Toolkit->Processor = Stream->Processor;
  return &*Stream->Toolkit;
}

const void *engine_mc_stream_processor(const mc_stream *Stream) {
  return Stream->Processor;
}

mc_name engine_mc_stream_section(const mc_stream *Stream) {
  const MCFragment *Fragment = Stream->Out.getCurrentFragment();
  return asName(Fragment ? Fragment->getParent()->getName() : "");
}

mc_name engine_mc_stream_symbol(const mc_stream *Stream) {
  return asName(Stream->Symbol);
}

bool engine_mc_stream_locate(const mc_stream *Stream, const char *Source, source_place *Place) {
  const SourceMgr *Sources = Stream->Out.getContext().getSourceManager();
  const SMLoc Location = SMLoc::getFromPointer(Source);
  const unsigned Buffer = Sources && Source ? Sources->FindBufferContainingLoc(Location) : 0;
  if (!Buffer)
    return false;
  Place->file = Sources->getMemoryBuffer(Buffer)->getBufferIdentifier().data();
  std::tie(Place->line, Place->column) = Sources->getLineAndColumn(Location, Buffer);
  return true;
}

void engine_mc_stream_list_sections(const mc_stream *Stream, bool WithSizes, GArray *Sections) {
  const MCAssembler &Assembler = *Stream->Assembler;
  for (const MCSection &Section : Assembler) {
    const mc_section Entry{asName(Section.getName()),
                           WithSizes ? Assembler.getSectionAddressSize(Section) : 0,
                           Section.getAlign().value(), Section.isText()};
    g_array_append_val(Sections, Entry);
  }
}

void engine_mc_stream_list_symbols(const mc_stream *Stream, GArray *Symbols) {
  for (const MCSymbol &Symbol : Stream->Assembler->symbols()) {
    if (Symbol.isVariable() || !Symbol.isInSection() ||
        !isProgramLabel(Symbol, Symbol.getSection()))
      continue;
    const mc_symbol Entry{asName(Symbol.getName()), asName(Symbol.getSection().getName()),
                          Stream->Assembler->getSymbolOffset(Symbol)};
    g_array_append_val(Symbols, Entry);
  }
}
