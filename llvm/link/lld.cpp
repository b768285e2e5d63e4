// One link job, run by LLD inside the process.
#include "driver/wrap.h"
#include "engine/jobs.h"

#include "lld/Common/CommonLinkerContext.h"
#include "lld/Common/Driver.h"
#include "llvm/Support/FileOutputBuffer.h"
#include "llvm/Support/raw_ostream.h"

#include <csetjmp>

using namespace llvm;

LLD_HAS_DRIVER(elf)

static thread_local const engine_job *RunningLink;
static thread_local std::jmp_buf AfterFatalError;

// The output's name ends up in version definitions and depfiles, so LLD is told the real one and
// only the file itself is diverted.
NEVERC_WRAP(Expected<std::unique_ptr<FileOutputBuffer>>, CreateOutputBuffer,
            "_ZN4llvm16FileOutputBuffer6createENS_9StringRefEmj", StringRef Path, size_t Size,
            unsigned Flags) {
  const std::string Named = Path.str();
  return realCreateOutputBuffer(RunningLink ? job_staged_path(RunningLink, Named.c_str()) : Path,
                                Size, Flags);
}

// LLD leaves through here after a fatal error, without running exit handlers. The link fails like
// any other instead; on one of LLD's own threads, the handlers at least remove the outputs.
NEVERC_WRAP(void, Exit, "_ZN4llvm3sys7Process4ExitEib", int Status, bool) {
  if (RunningLink)
    std::longjmp(AfterFatalError, 1);
  std::exit(Status);
}

static bool runLLD(ArrayRef<const char *> Arguments) {
  if (setjmp(AfterFatalError))
    return false;
  return lld::elf::link(Arguments, outs(), errs(), /*exitEarly=*/false, /*disableOutput=*/false);
}

bool engine_link(const engine_job *Job) {
  SmallVector<const char *> Arguments{"ld.lld"};
  Arguments.append(Job->arguments, Job->arguments + Job->argument_count);
  RunningLink = Job;
  const bool Succeeded = runLLD(Arguments);
  RunningLink = nullptr;
  if (Succeeded && !Job->ends_process)
    lld::CommonLinkerContext::destroy();
  return Succeeded;
}
