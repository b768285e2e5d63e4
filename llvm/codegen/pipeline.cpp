// The seam into the back end. The target adds its passes through an abstract pass manager, so one
// that forwards them sees the whole pipeline, and can put hooks anywhere in it.
#include "codegen/machine.h"
#include "driver/wrap.h"
#include "engine/codegen.h"
#include "engine/pass_gate.h"
#include "split/split.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/OptBisect.h"
#include "llvm/PassInfo.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace {

class HookPass final : public MachineFunctionPass {
public:
  static inline char ID;
  explicit HookPass(backend_hook *Hook) : MachineFunctionPass(ID), Hook(Hook) {}
  StringRef getPassName() const override { return "Plugin callbacks"; }

  // Recomputing an analysis can change the code, so edits update them in place.
  void getAnalysisUsage(AnalysisUsage &Usage) const override {
    Usage.setPreservesAll();
    MachineFunctionPass::getAnalysisUsage(Usage);
  }

  bool runOnMachineFunction(MachineFunction &F) override {
    return backend_run_hook(Hook, wrap(static_cast<Pass *>(this)), wrap(&F));
  }

private:
  backend_hook *Hook;
};

/// The manager takes every function through the passes before a module pass, and keeps their code.
class Barrier final : public ModulePass {
public:
  static inline char ID;
  explicit Barrier(const backend *EndingTurn) : ModulePass(ID), EndingTurn(EndingTurn) {}
  StringRef getPassName() const override { return "Barrier"; }
  void getAnalysisUsage(AnalysisUsage &Usage) const override { Usage.setPreservesAll(); }

  bool runOnModule(Module &) override {
    if (EndingTurn)
      backend_end_turn(EndingTurn);
    return false;
  }

private:
  const backend *EndingTurn;
};

/// Optional passes ask their context's gate before they start on a function. This one stands in
/// front of that for as long as it lives. `Backend` is null where no plugin has hooks.
class Gate final : public OptPassGate {
public:
  Gate(const backend *Backend, const Module &M)
      : Backend(Backend), M(M), Outer(M.getContext().getOptPassGate()),
        HasRequests(any_of(M, [](auto &F) { return F.hasFnAttribute(SKIPPED_PASSES_ATTRIBUTE); })) {
    M.getContext().setOptPassGate(*this);
  }
  ~Gate() override { M.getContext().setOptPassGate(Outer); }

  bool isEnabled() const override { return HasRequests || isReplaced() || Outer.isEnabled(); }
  bool shouldRunPass(StringRef Name, StringRef Unit) const override {
    return !isReplaced() && !isSkipped(Name, Unit) &&
           (!Outer.isEnabled() || Outer.shouldRunPass(Name, Unit));
  }

private:
  bool isReplaced() const { return Backend && backend_skips_pass(Backend); }

  bool isSkipped(StringRef Name, StringRef Unit) const {
    if (!Unit.consume_front("function (") || !Unit.consume_back(")"))
      return false;
    const Function *F = M.getFunction(Unit);
    return F &&
           is_contained(split(F->getFnAttribute(SKIPPED_PASSES_ATTRIBUTE).getValueAsString(), ','),
                        Name);
  }

  const backend *Backend;
  const Module &M;
  OptPassGate &Outer;
  const bool HasRequests;
};

/// The pipeline that this thread has built and is about to run.
thread_local codegen_pipeline *Pending;

} // namespace

/// It is a pass only so that the real manager owns it, and frees it after the passes that use it.
struct codegen_pipeline final : ImmutablePass, legacy::PassManagerBase {
  static inline char ID;
  legacy::PassManagerBase &Manager;
  raw_pwrite_stream &Output;
  SmallVector<char, 0> Held;
  raw_svector_ostream HeldOutput{Held};
  backend *Backend;
  TargetOptions &Options;
  const bool MayBeEdited = backend_may_be_edited();

  codegen_pipeline(TargetOptions &Options, legacy::PassManagerBase &Manager,
                   raw_pwrite_stream &Output, const backend_settings &Settings)
      : ImmutablePass(ID), Manager(Manager), Output(Output), Backend(backend_new(this, &Settings)),
        Options(Options) {}

  ~codegen_pipeline() override {
    if (Pending == this)
      Pending = nullptr;
    backend_free(Backend);
  }

  StringRef getPassName() const override { return "Plugin pipeline"; }

  void add(Pass *P) override {
    // Under -enable-ipra callers rely on the registers that a callee used before it was edited. The
    // target sets the option just before it adds its first pass.
    if (MayBeEdited)
      Options.EnableIPRA = false;
    const PassInfo *Info = lookupPassInfo(P->getPassID());
    const char *Name = Info ? g_intern_string(Info->getPassArgument().str().c_str()) : nullptr;
    if (Name)
      backend_before_pass(Backend, Name);
    Manager.add(P);
    if (Name)
      backend_after_pass(Backend, Name);
  }
};

NEVERC_WRAP(
    bool, AddPassesToEmitFile,
    "_ZN4llvm24CodeGenTargetMachineImpl19addPassesToEmitFileERNS_6legacy15PassManagerBaseERN"
    "S_17raw_pwrite_streamEPS4_NS_15CodeGenFileTypeEbPNS_28MachineModuleInfoWrapperPassE",
    TargetMachine *Target, legacy::PassManagerBase &Manager, raw_pwrite_stream &Output,
    raw_pwrite_stream *SplitOutput, CodeGenFileType Type, bool DisableVerify, void *Info) {
  if (!backend_wanted())
    return realAddPassesToEmitFile(Target, Manager, Output, SplitOutput, Type, DisableVerify, Info);
  auto *Pipeline = new codegen_pipeline(Target->Options, Manager, Output,
                                        {Target->getTargetTriple().str().c_str(),
                                         Type == CodeGenFileType::AssemblyFile,
                                         Type == CodeGenFileType::Null, SplitOutput != nullptr});
  Manager.add(Pipeline);
  Pending = Pipeline;
  raw_pwrite_stream &Stream =
      backend_holds_product(Pipeline->Backend) ? Pipeline->HeldOutput : Output;
  return realAddPassesToEmitFile(Target, *Pipeline, Stream, SplitOutput, Type, DisableVerify, Info);
}

NEVERC_WRAP(bool, RunPasses, "_ZN4llvm6legacy11PassManager3runERNS_6ModuleE",
            legacy::PassManager *Manager, Module &M) {
  if (!Pending || &Pending->Manager != Manager) {
    const Gate Skipping(nullptr, M);
    return neverc::splitBackEnd(M) || realRunPasses(Manager, M);
  }
  backend_run(std::exchange(Pending, nullptr)->Backend, wrap(&M));
  return true;
}

void engine_codegen_add_hook(codegen_pipeline *Pipeline, backend_hook *Hook) {
  Pipeline->Manager.add(new HookPass(Hook));
}

void engine_codegen_add_barrier(codegen_pipeline *Pipeline, bool EndsTurn) {
  Pipeline->Manager.add(new Barrier(EndsTurn ? Pipeline->Backend : nullptr));
}

bool engine_codegen_run_in_parts(LLVMModuleRef M) {
  return neverc::splitBackEnd(*unwrap(M));
}

void engine_codegen_run_passes(codegen_pipeline *Pipeline, LLVMModuleRef M) {
  const Gate Skipping(Pipeline->Backend, *unwrap(M));
  realRunPasses(static_cast<legacy::PassManager *>(&Pipeline->Manager), *unwrap(M));
}

GBytes *engine_codegen_held_product(codegen_pipeline *Pipeline) {
  return g_bytes_new_static(Pipeline->Held.data(), Pipeline->Held.size());
}

void engine_codegen_write_product(codegen_pipeline *Pipeline, GBytes *Product) {
  gsize Size = 0;
  const void *Data = g_bytes_get_data(Product, &Size);
  Pipeline->Output.write(static_cast<const char *>(Data), Size);
}
