// One -cc1as job: assemble a file.
#include "engine/diagnostic_events.h"
#include "engine/jobs.h"

#include "clang/Options/Options.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/MC/MCAsmBackend.h"
#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCCodeEmitter.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCInstPrinter.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCObjectFileInfo.h"
#include "llvm/MC/MCObjectWriter.h"
#include "llvm/MC/MCParser/MCAsmParser.h"
#include "llvm/MC/MCParser/MCTargetAsmParser.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/MCStreamer.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Option/ArgList.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormattedStream.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/VirtualFileSystem.h"
#include "llvm/TargetParser/Host.h"

using namespace llvm;
using namespace clang::options;

namespace {

class Assembler {
public:
  Assembler(const engine_job &Job, const opt::ArgList &Args, raw_ostream &Console)
      : Job(Job), Args(Args), Console(Console) {}

  bool run() {
    return readInput() && selectTarget() && assemble() && save(OPT_o, Product) &&
           (!Args.hasArg(OPT_split_dwarf_output) || save(OPT_split_dwarf_output, SplitDwarf));
  }

  bool fail(const Twine &Message) {
    report(SMDiagnostic("neverc", SourceMgr::DK_Error, Message.str()));
    return false;
  }

private:
  void report(const SMDiagnostic &Diagnostic);
  bool readInput();
  void readOptions();
  bool selectTarget();
  void describeSource(MCContext &Context);
  std::unique_ptr<MCStreamer> createStreamer(MCContext &Context);
  bool assemble();
  bool save(unsigned Option, StringRef Bytes);

  unsigned number(unsigned Option, unsigned Default) const {
    to_integer(Args.getLastArgValue(Option), Default);
    return Default;
  }

  const engine_job &Job;
  const opt::ArgList &Args;
  raw_ostream &Console;
  SourceMgr Sources;
  MCTargetOptions Options;
  Triple TheTriple;
  const Target *TheTarget = nullptr;
  std::unique_ptr<MCRegisterInfo> Registers;
  std::unique_ptr<MCAsmInfo> Syntax;
  std::unique_ptr<MCInstrInfo> Instructions;
  std::unique_ptr<MCSubtargetInfo> Subtarget;
  bool HasError = false, IsLastSuppressed = false;
  SmallString<0> Product, SplitDwarf;
  raw_svector_ostream ProductStream{Product}, SplitDwarfStream{SplitDwarf};
};

} // namespace

void Assembler::report(const SMDiagnostic &Diagnostic) {
  static constexpr severity Levels[] = {SEVERITY_ERROR, SEVERITY_WARNING, SEVERITY_REMARK,
                                        SEVERITY_NOTE};
  const bool IsNote = Diagnostic.getKind() == SourceMgr::DK_Note;
  if (IsNote && IsLastSuppressed)
    return;
  const std::string File = Diagnostic.getFilename().str();
  const std::string Message = Diagnostic.getMessage().str();
  diagnostic Report{};
  Report.level = Levels[Diagnostic.getKind()];
  Report.message = Message.c_str();
  if (Diagnostic.getLineNo() > 0) {
    Report.place.file = File.c_str();
    Report.place.line = Diagnostic.getLineNo();
    Report.place.column = Diagnostic.getColumnNo() + 1;
  }
  g_autofree char *Reworded = diagnostic_review_of_tool(&Report);
  HasError |= Report.level >= SEVERITY_ERROR;
  IsLastSuppressed = !IsNote && Report.level == SEVERITY_IGNORED;
  if (Report.level == SEVERITY_IGNORED)
    return;
  const auto Kind = static_cast<SourceMgr::DiagKind>(
      find(Levels, std::min(Report.level, SEVERITY_ERROR)) - Levels);
  SMDiagnostic(Sources, Diagnostic.getLoc(), File, Diagnostic.getLineNo(), Diagnostic.getColumnNo(),
               Kind, Report.message, Diagnostic.getLineContents(), Diagnostic.getRanges(),
               Diagnostic.getFixIts())
      .print(nullptr, Console);
}

bool Assembler::readInput() {
  const std::string Path = Args.getLastArgValue(OPT_INPUT, "-").str();
  ErrorOr<std::unique_ptr<MemoryBuffer>> Text = MemoryBuffer::getFileOrSTDIN(Path, /*IsText=*/true);
  if (!Text)
    return fail("error reading '" + Path + "': " + Text.getError().message());
  job_on_assembly_read(Path.c_str(), (*Text)->getBufferStart());
  Sources.AddNewSourceBuffer(std::move(*Text), SMLoc());
  Sources.setIncludeDirs(Args.getAllArgValues(OPT_I));
  Sources.setVirtualFileSystem(vfs::getRealFileSystem());
  return true;
}

void Assembler::readOptions() {
  Options.ABIName = Args.getLastArgValue(OPT_target_abi);
  Options.AsmVerbose = true;
  Options.Crel = Args.hasArg(OPT_crel);
  Options.EmitSFrameUnwind = Args.hasArg(OPT_gsframe);
  Options.ImplicitMapSyms = Args.hasArg(OPT_mmapsyms_implicit);
  Options.MCFatalWarnings = Args.hasArg(OPT_massembler_fatal_warnings);
  Options.MCNoExecStack = Args.hasArg(OPT_mno_exec_stack);
  Options.MCNoWarn = Args.hasArg(OPT_massembler_no_warn);
  Options.MCRelaxAll = Args.hasArg(OPT_mrelax_all);
  Options.MCSaveTempLabels = Args.hasArg(OPT_msave_temp_labels);
  Options.MCUseDwarfDirectory = MCTargetOptions::EnableDwarfDirectory;
  Options.ShowMCInst = Args.hasArg(OPT_show_inst);
  Options.X86RelaxRelocations = !Args.hasArg(OPT_mrelax_relocations_no);
  Options.X86Sse2Avx = Args.hasArg(OPT_msse2avx);
  Options.CompressDebugSections =
      StringSwitch<DebugCompressionType>(Args.getLastArgValue(OPT_compress_debug_sections_EQ))
          .Case("zlib", DebugCompressionType::Zlib)
          .Case("zstd", DebugCompressionType::Zstd)
          .Default(DebugCompressionType::None);
}

bool Assembler::selectTarget() {
  TheTriple =
      Triple(Triple::normalize(Args.getLastArgValue(OPT_triple, sys::getDefaultTargetTriple())));
  std::string Error;
  TheTarget = TargetRegistry::lookupTarget(TheTriple, Error);
  if (!TheTarget)
    return fail(Error);
  readOptions();
  Registers.reset(TheTarget->createMCRegInfo(TheTriple));
  Syntax.reset(TheTarget->createMCAsmInfo(*Registers, TheTriple, Options));
  Instructions.reset(TheTarget->createMCInstrInfo());
  Subtarget.reset(
      TheTarget->createMCSubtargetInfo(TheTriple, Args.getLastArgValue(OPT_target_cpu),
                                       join(Args.getAllArgValues(OPT_target_feature), ",")));
  return true;
}

void Assembler::describeSource(MCContext &Context) {
  SmallString<128> Folder(Args.getLastArgValue(OPT_fdebug_compilation_dir_EQ));
  if (!Folder.empty() || !sys::fs::current_path(Folder))
    Context.setCompilationDir(Folder);
  for (const opt::Arg *Mapping : Args.filtered(OPT_fdebug_prefix_map_EQ)) {
    const auto [From, To] = StringRef(Mapping->getValue()).split('=');
    Context.addDebugPrefixMapEntry(From.str(), To.str());
  }
  if (Args.hasArg(OPT_main_file_name))
    Context.setMainFileName(Args.getLastArgValue(OPT_main_file_name));
  Context.setDwarfDebugFlags(Args.getLastArgValue(OPT_dwarf_debug_flags));
  Context.setDwarfDebugProducer(Args.getLastArgValue(OPT_dwarf_debug_producer));
  Context.setDwarfFormat(Args.hasFlag(OPT_gdwarf64, OPT_gdwarf32, false) ? dwarf::DWARF64
                                                                         : dwarf::DWARF32);
  Context.setDwarfVersion(number(OPT_dwarf_version_EQ, 2));
  if (Args.hasArg(OPT_debug_info_kind_EQ)) {
    Context.setGenDwarfForAssembly(true);
    Context.setGenDwarfRootFile(Args.getLastArgValue(OPT_INPUT, "-"),
                                Sources.getMemoryBuffer(Sources.getMainFileID())->getBuffer());
  }
}

std::unique_ptr<MCStreamer> Assembler::createStreamer(MCContext &Context) {
  std::unique_ptr<MCCodeEmitter> Encoder(TheTarget->createMCCodeEmitter(*Instructions, Context));
  std::unique_ptr<MCAsmBackend> Backend(
      TheTarget->createMCAsmBackend(*Subtarget, *Registers, Options));
  const StringRef Type = Args.getLastArgValue(OPT_filetype, "asm");
  if (Type == "null")
    return std::unique_ptr<MCStreamer>(TheTarget->createNullStreamer(Context));
  if (Type == "asm") {
    std::unique_ptr<MCInstPrinter> Printer(TheTarget->createMCInstPrinter(
        TheTriple, number(OPT_output_asm_variant, 0), *Syntax, *Instructions, *Registers));
    return std::unique_ptr<MCStreamer>(TheTarget->createAsmStreamer(
        Context, std::make_unique<formatted_raw_ostream>(ProductStream), std::move(Printer),
        Args.hasArg(OPT_show_encoding) ? std::move(Encoder) : nullptr, std::move(Backend)));
  }
  std::unique_ptr<MCObjectWriter> Writer =
      Args.hasArg(OPT_split_dwarf_output)
          ? Backend->createDwoObjectWriter(ProductStream, SplitDwarfStream)
          : Backend->createObjectWriter(ProductStream);
  return std::unique_ptr<MCStreamer>(TheTarget->createMCObjectStreamer(
      TheTriple, Context, std::move(Backend), std::move(Writer), std::move(Encoder), *Subtarget));
}

bool Assembler::assemble() {
  MCContext Context(TheTriple, Syntax.get(), Registers.get(), Subtarget.get(), &Sources, &Options);
  Context.setDiagnosticHandler([this](const SMDiagnostic &Diagnostic, bool, const SourceMgr &,
                                      std::vector<const MDNode *> &) { report(Diagnostic); });
  const bool IsPIC = Args.getLastArgValue(OPT_mrelocation_model, "pic") == "pic";
  const std::unique_ptr<MCObjectFileInfo> Sections(
      TheTarget->createMCObjectFileInfo(Context, IsPIC));
  Context.setObjectFileInfo(Sections.get());
  describeSource(Context);

  const std::unique_ptr<MCStreamer> Streamer = createStreamer(Context);
  const std::unique_ptr<MCAsmParser> Parser(
      createMCAsmParser(Sources, Context, *Streamer, *Syntax));
  const std::unique_ptr<MCTargetAsmParser> TargetParser(
      TheTarget->createMCAsmParser(*Subtarget, *Parser, *Instructions, Options));
  Parser->setTargetParser(*TargetParser);
  for (const opt::Arg *Definition : Args.filtered(OPT_defsym)) {
    const auto [Name, Text] = StringRef(Definition->getValue()).split('=');
    int64_t Value = 0;
    if (!to_integer(Text, Value))
      return fail("--defsym needs NAME=INTEGER, not '" + Twine(Definition->getValue()) + "'");
    Context.setSymbolValue(*Streamer, Name, Value);
  }
  return !Parser->Run(/*NoInitialTextSection=*/Args.hasArg(OPT_n)) && !HasError;
}

bool Assembler::save(unsigned Option, StringRef Bytes) {
  const std::string Path = Args.getLastArgValue(Option, "-").str();
  std::error_code Error;
  raw_fd_ostream File(job_staged_path(&Job, Path.c_str()), Error);
  if (!Error) {
    (File << Bytes).flush();
    Error = File.error();
    File.clear_error();
  }
  return !Error || fail("cannot write '" + Path + "': " + Error.message());
}

bool engine_assemble(const engine_job *Job) {
  raw_fd_ostream Console(Job->console, /*shouldClose=*/false, /*unbuffered=*/true);
  Console.enable_colors(errs().has_colors());
  unsigned MissingIndex = 0;
  unsigned MissingCount = 0;
  const opt::InputArgList Args =
      clang::getDriverOptTable().ParseArgs({Job->arguments, Job->argument_count}, MissingIndex,
                                           MissingCount, opt::Visibility(CC1AsOption));
  Assembler TheAssembler(*Job, Args, Console);
  if (MissingCount)
    return TheAssembler.fail("argument to '" + Twine(Job->arguments[MissingIndex]) +
                             "' is missing");
  if (const opt::Arg *Unknown = Args.getLastArg(OPT_UNKNOWN))
    return TheAssembler.fail("unknown argument: '" + Unknown->getAsString(Args) + "'");
  return TheAssembler.run();
}
