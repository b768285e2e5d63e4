// One link job, run by LLD inside the process.
#include "driver/wrap.h"
#include "engine/link.h"
#include "engine/lto.h"
#include "link/lld_diagnostics.h"

#include "lld/Common/CommonLinkerContext.h"
#include "lld/Common/Driver.h"
#include "llvm/Pass.h"
#include "llvm/Support/FileOutputBuffer.h"
#include "llvm/Support/MemoryBufferRef.h"
#include "llvm/Support/Timer.h"
#include "llvm/Support/raw_ostream.h"

#include <csetjmp>
#include <optional>

using namespace llvm;

LLD_HAS_DRIVER(coff)
LLD_HAS_DRIVER(elf)
LLD_HAS_DRIVER(macho)
LLD_HAS_DRIVER(mingw)
LLD_HAS_DRIVER(wasm)

static thread_local const engine_job *RunningLink;
static thread_local std::jmp_buf AfterFatalError;
// Links run one at a time, but LLD's own threads read these.
static const link_watcher *Watcher;
static bool KeepsNamesExact;

// The outputs' names end up in version definitions and depfiles, so LLD is told the real ones and
// only the files themselves are diverted.
static StringRef divert(StringRef Path) {
  if (!RunningLink)
    return Path;
  const std::string Named = Path.str();
  const StringRef Staged = job_staged_path(RunningLink, Named.c_str());
  return Staged == Path ? Path : Staged;
}

NEVERC_WRAP(Expected<std::unique_ptr<FileOutputBuffer>>, CreateOutputBuffer,
            "_ZN4llvm16FileOutputBuffer6createENS_9StringRefEmj", StringRef Path, size_t Size,
            unsigned Flags) {
  return realCreateOutputBuffer(divert(Path), Size, Flags);
}

NEVERC_WRAP(void, OpenStream,
            "_ZN4llvm14raw_fd_ostreamC1ENS_9StringRefERSt10error_codeNS_3sys2fs9OpenFlagsE",
            raw_fd_ostream *Self, StringRef Path, std::error_code &Error, unsigned Flags) {
  realOpenStream(Self, Path == "-" ? Path : divert(Path), Error, Flags);
}

// The old image stays until the new one replaces it.
NEVERC_WRAP(void, Unlink, "_ZN3lld11unlinkAsyncEN4llvm9StringRefE", StringRef Path) {
  realUnlink(divert(Path));
}

static MemoryBufferRef withContents(MemoryBufferRef File, GBytes *Contents) {
  if (!Contents)
    return File;
  return {
      {static_cast<const char *>(g_bytes_get_data(Contents, nullptr)), g_bytes_get_size(Contents)},
      File.getBufferIdentifier()};
}

static void noteOpened(const char *Archive, MemoryBufferRef File) {
  if (Watcher)
    Watcher->opened(Watcher->data, Archive, File.getBufferIdentifier().str().c_str(),
                    File.getBufferStart(), File.getBufferSize());
}

NEVERC_WRAP(std::optional<MemoryBufferRef>, ReadFile,
            "_ZN3lld3elf8readFileERNS0_3CtxEN4llvm9StringRefE", void *Context, StringRef Path) {
  bool IsVirtual = false;
  GBytes *Other =
      Watcher ? Watcher->substitute(Watcher->data, Path.str().c_str(), &IsVirtual) : nullptr;
  std::optional<MemoryBufferRef> File =
      IsVirtual ? MemoryBufferRef("", Path) : realReadFile(Context, Path);
  if (File) {
    File = withContents(*File, Other);
    noteOpened(nullptr, *File);
  }
  return File;
}

// The result is really an ELFFileBase, and only passes through.
NEVERC_WRAP(std::unique_ptr<char>, CreateObject,
            "_ZN3lld3elf13createObjFileERNS0_3CtxEN4llvm15MemoryBufferRefENS3_9StringRefEb",
            void *Context, MemoryBufferRef File, StringRef Archive, bool Lazy) {
  noteOpened(Archive.str().c_str(), File);
  if (Watcher)
    File = withContents(File, Watcher->revise_object(Watcher->data,
                                                     File.getBufferIdentifier().str().c_str(),
                                                     File.getBufferStart(), File.getBufferSize()));
  return realCreateObject(Context, File, Archive, Lazy);
}

NEVERC_WRAP(void, CreateBitcode,
            "_ZN3lld3elf11BitcodeFileC1ERNS0_3CtxEN4llvm15MemoryBufferRefENS4_9StringRefEmb",
            void *Self, void *Context, MemoryBufferRef File, StringRef Archive, uint64_t Offset,
            bool Lazy) {
  noteOpened(Archive.str().c_str(), File);
  realCreateBitcode(Self, Context, File, Archive, Offset, Lazy);
}

NEVERC_WRAP(std::string, Demangle,
            "_ZN4llvm8demangleB5cxx11ESt17basic_string_viewIcSt11char_traitsIcEE",
            std::string_view Name) {
  return KeepsNamesExact ? std::string(Name) : realDemangle(Name);
}

char *engine_demangle(const char *Name) {
  return g_strdup(realDemangle(Name).c_str());
}

NEVERC_WRAP(void, WriteMap, "_ZN3lld3elf15writeMapAndCrefERNS0_3CtxE", void *Context) {
  KeepsNamesExact = Watcher && Watcher->take_map;
  realWriteMap(Context);
  if (!std::exchange(KeepsNamesExact, false) || !Watcher->take_map(Watcher->data, true))
    return;
  realWriteMap(Context);
  Watcher->take_map(Watcher->data, false);
}

// COFF's linker refuses undefined symbols before it optimises, when a plugin may yet define them.
// It checks again afterwards.
NEVERC_WRAP(void, ReportUnresolvable, "_ZN3lld4coff11SymbolTable18reportUnresolvableEv",
            void *Symbols) {
  if (!lto_wanted())
    realReportUnresolvable(Symbols);
}

namespace {
// LLD writes each message in one piece, and then a newline.
class MessageFilter : public raw_ostream {
public:
  MessageFilter() : raw_ostream(/*unbuffered=*/true) {}

private:
  void write_impl(const char *Text, size_t Size) override {
    if (std::exchange(Taken, false) && StringRef(Text, Size) == "\n")
      return;
    Taken = Watcher && Watcher->take_message(Watcher->data, Text, Size);
    if (!Taken)
      outs().write(Text, Size).flush();
  }
  uint64_t current_pos() const override { return 0; }

  bool Taken = false;
};
} // namespace

// LLD leaves through here after a fatal error, without running exit handlers. The link fails like
// any other instead; on one of LLD's own threads, the handlers at least remove the outputs.
NEVERC_WRAP(void, Exit, "_ZN4llvm3sys7Process4ExitEib", int Status, bool) {
  if (RunningLink)
    std::longjmp(AfterFatalError, 1);
  neverc::dumpLinkDiagnostics();
  std::exit(Status);
}

static bool runLLD(ArrayRef<const char *> Line, raw_ostream &Messages) {
  if (setjmp(AfterFatalError)) {
    lto_end_module();
    return false;
  }
  // In the order of `linker_flavor`.
  static constexpr lld::Driver Drivers[] = {lld::elf::link, lld::mingw::link, lld::coff::link,
                                            lld::macho::link, lld::wasm::link};
  return Drivers[linker_flavor_of(RunningLink)](Line, Messages, neverc::linkDiagnostics(),
                                                /*exitEarly=*/false,
                                                /*disableOutput=*/false);
}

static bool runJob(const engine_job *Job, ArrayRef<const char *> Arguments, raw_ostream &Messages) {
  SmallVector<const char *> Line{strrchr(Job->program, '/') + 1};
  append_range(Line, Arguments);
  RunningLink = Job;
  const bool Succeeded = runLLD(Line, Messages);
  RunningLink = nullptr;
  // LLD would print them as its process ends.
  if (TimePassesIsEnabled) {
    TimerGroup::printAll(errs());
    TimerGroup::clearAll();
  }
  return neverc::reviewLinkDiagnostics() && Succeeded;
}

void engine_link_release(const engine_job *Job) {
  if (!Job->ends_process)
    lld::CommonLinkerContext::destroy();
}

bool engine_link(const engine_job *Job) {
  const bool Succeeded = runJob(Job, {Job->arguments, Job->argument_count}, outs());
  if (Succeeded)
    engine_link_release(Job);
  return Succeeded;
}

bool engine_link_watched(const engine_job *Job, const char *const *Arguments,
                         const link_watcher *With) {
  static MessageFilter Messages; // LLD holds on to it.
  Watcher = With;
  const bool Succeeded =
      runJob(Job, {Arguments, g_strv_length(const_cast<char **>(Arguments))}, Messages);
  Watcher = nullptr;
  return Succeeded;
}
