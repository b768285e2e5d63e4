#include "ir/lent_analyses.h"

#include "llvm/ADT/SCCIterator.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/BasicAliasAnalysis.h"
#include "llvm/Analysis/BlockFrequencyInfo.h"
#include "llvm/Analysis/BranchProbabilityInfo.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ProfileSummary.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;

struct ir_analyses {
  explicit ir_analyses(Function &F) : Owner(&F) {}

  Function &function() const { return *cast<Function>(Owner); }
  DominatorTree &dominators() { return *(DT ? DT : DT = &OwnDT.emplace(function())); }
  LoopInfo &loops() { return *(LI ? LI : LI = &OwnLI.emplace(dominators())); }
  PostDominatorTree &postDominators() { return PDT ? *PDT : PDT.emplace(function()); }

  AssumptionCache &assumptions() {
    // It is filled at once, since invalidating looks into it while an edit is half done.
    if (!AC)
      std::ignore = AC.emplace(function()).assumptions();
    return *AC;
  }

  TargetLibraryInfo &library() {
    return TLI ? *TLI
               : TLI.emplace(Library.emplace(function().getParent()->getTargetTriple()),
                             &function());
  }

  ScalarEvolution &evolution() {
    return SE ? *SE : SE.emplace(function(), library(), assumptions(), dominators(), loops());
  }

  template <typename Query> auto withAliasing(Query Ask) {
    BasicAAResult Basic(function().getDataLayout(), function(), library(), assumptions(),
                        &dominators());
    AAResults Results(library());
    Results.addAAResult(Basic);
    return Ask(Results);
  }

  WeakVH Owner;
  DominatorTree *DT = nullptr;
  LoopInfo *LI = nullptr;
  std::optional<DominatorTree> OwnDT;
  std::optional<LoopInfo> OwnLI;
  std::optional<PostDominatorTree> PDT;
  std::optional<TargetLibraryInfoImpl> Library;
  std::optional<TargetLibraryInfo> TLI;
  std::optional<AssumptionCache> AC;
  std::optional<ScalarEvolution> SE;
};

ir_analyses *neverc::lendAnalyses(Function &F, DominatorTree &Dominators, LoopInfo &Loops) {
  auto *Analyses = new ir_analyses(F);
  Analyses->DT = &Dominators;
  Analyses->LI = &Loops;
  return Analyses;
}

ir_analyses *engine_analyses_new(LLVMValueRef F) {
  return new ir_analyses(*unwrap<Function>(F));
}
void engine_analyses_free(ir_analyses *Analyses) {
  delete Analyses;
}
LLVMValueRef engine_analyses_function(const ir_analyses *Analyses) {
  return wrap(Analyses->Owner);
}

void engine_analyses_invalidate(ir_analyses *Analyses, bool ControlFlow) {
  Analyses->SE.reset();
  // Most functions assume nothing, and need not be searched again after each edit.
  if (Analyses->AC && !Analyses->AC->assumptions().empty())
    Analyses->AC.reset();
  if (!ControlFlow)
    return;
  Analyses->DT = nullptr;
  Analyses->LI = nullptr;
  Analyses->PDT.reset();
}

static void relatedInLoop(const Loop &L, ir_relation Relation,
                          SmallVectorImpl<BasicBlock *> &Blocks) {
  switch (Relation) {
  case IR_RELATION_PREHEADER: return Blocks.push_back(L.getLoopPreheader());
  case IR_RELATION_BLOCKS: return append_range(Blocks, L.blocks());
  case IR_RELATION_LATCHES: return L.getLoopLatches(Blocks);
  case IR_RELATION_EXITS: return L.getUniqueExitBlocks(Blocks);
  case IR_RELATION_PARENT:
    return Blocks.push_back(L.isOutermost() ? nullptr : L.getParentLoop()->getHeader());
  case IR_RELATION_CHILDREN:
    return append_range(Blocks, map_range(L, std::mem_fn(&Loop::getHeader)));
  default: return Blocks.push_back(L.getHeader());
  }
}

void engine_analyses_related(ir_analyses *Analyses, ir_relation Relation, LLVMValueRef Value,
                             GPtrArray *Result) {
  BasicBlock *Block = Value ? unwrap<BasicBlock>(Value) : nullptr;
  SmallVector<BasicBlock *> Blocks;
  if (Relation == IR_RELATION_ALL_LOOPS) {
    for (const Loop *L : Analyses->loops().getLoopsInPreorder())
      Blocks.push_back(L->getHeader());
  } else if (Relation > IR_RELATION_ALL_LOOPS) {
    if (const Loop *L = Analyses->loops().getLoopFor(Block))
      relatedInLoop(*L, Relation, Blocks);
  } else if (const DomTreeNode *Node = Relation == IR_RELATION_POST_DOMINATOR
                                           ? Analyses->postDominators().getNode(Block)
                                           : Analyses->dominators().getNode(Block)) {
    if (Relation == IR_RELATION_DOMINATED)
      for (const DomTreeNode *Child : Node->children())
        Blocks.push_back(Child->getBlock());
    else if (Node->getIDom())
      Blocks.push_back(Node->getIDom()->getBlock());
  }
  for (llvm::Value *Found : Blocks)
    if (Found)
      g_ptr_array_add(Result, wrap(Found));
}

bool engine_analyses_dominates(ir_analyses *Analyses, bool Post, LLVMValueRef Block,
                               LLVMValueRef Other) {
  const BasicBlock *A = unwrap<BasicBlock>(Block), *B = unwrap<BasicBlock>(Other);
  return Post ? Analyses->postDominators().dominates(A, B) : Analyses->dominators().dominates(A, B);
}

bool engine_analyses_comes_before(LLVMValueRef I, LLVMValueRef Other) {
  return unwrap<Instruction>(I)->comesBefore(unwrap<Instruction>(Other));
}

uint32_t engine_analyses_trip_count(ir_analyses *Analyses, LLVMValueRef Header, bool Maximum) {
  const Loop *L = Analyses->loops().getLoopFor(unwrap<BasicBlock>(Header));
  return Maximum ? Analyses->evolution().getSmallConstantMaxTripCount(L)
                 : Analyses->evolution().getSmallConstantTripCount(L);
}

static MemoryLocation locationOf(LLVMValueRef Address, uint64_t Size) {
  return MemoryLocation(unwrap(Address),
                        Size ? LocationSize::precise(Size) : LocationSize::beforeOrAfterPointer());
}

unsigned engine_analyses_alias(ir_analyses *Analyses, LLVMValueRef Left, uint64_t LeftSize,
                               LLVMValueRef Right, uint64_t RightSize) {
  return Analyses->withAliasing([&](AAResults &Results) -> AliasResult::Kind {
    return Results.alias(locationOf(Left, LeftSize), locationOf(Right, RightSize));
  });
}

unsigned engine_analyses_access(ir_analyses *Analyses, LLVMValueRef I, LLVMValueRef Address,
                                uint64_t Size) {
  return static_cast<unsigned>(Analyses->withAliasing([&](AAResults &Results) {
    return Results.getModRefInfo(unwrap<Instruction>(I), locationOf(Address, Size));
  }));
}

void engine_analyses_known_bits(ir_analyses *Analyses, LLVMValueRef V, uint64_t *Zeros,
                                uint64_t *Ones) {
  const KnownBits Known =
      computeKnownBits(unwrap(V), Analyses->function().getDataLayout(), &Analyses->assumptions(),
                       nullptr, &Analyses->dominators());
  std::copy_n(Known.Zero.getRawData(), Known.Zero.getNumWords(), Zeros);
  std::copy_n(Known.One.getRawData(), Known.One.getNumWords(), Ones);
}

void engine_analyses_frequencies(ir_analyses *Analyses, double *Frequencies) {
  const Function &F = Analyses->function();
  const BranchProbabilityInfo Branches(F, Analyses->loops(), &Analyses->library(),
                                       &Analyses->dominators(), &Analyses->postDominators());
  const BlockFrequencyInfo Blocks(F, Branches, Analyses->loops());
  const auto Entry = static_cast<double>(Blocks.getEntryFreq().getFrequency());
  for (const BasicBlock &Block : F)
    *Frequencies++ = static_cast<double>(Blocks.getBlockFreq(&Block).getFrequency()) / Entry;
}

uint64_t engine_profile_entry_count(LLVMValueRef F) {
  const auto Count = unwrap<Function>(F)->getEntryCount();
  return Count ? Count->getCount() : 0;
}

bool engine_profile_cutoff(LLVMModuleRef M, size_t Index, ir_profile_cutoff *Cutoff) {
  const std::unique_ptr<ProfileSummary> Summary(
      ProfileSummary::getFromMD(unwrap(M)->getProfileSummary(/*IsCS=*/false)));
  if (!Summary || Index >= Summary->getDetailedSummary().size())
    return false;
  const ProfileSummaryEntry &Row = Summary->getDetailedSummary()[Index];
  Cutoff->share = static_cast<double>(Row.Cutoff) / ProfileSummary::Scale;
  Cutoff->counter_share =
      static_cast<double>(Row.NumCounts) / std::max(Summary->getNumCounts(), 1U);
  Cutoff->count = Row.MinCount;
  return true;
}

void engine_analyses_call_order(LLVMModuleRef M, GPtrArray *Functions) {
  CallGraph Graph(*unwrap(M));
  // The walk starts from the callers outside the module, which never reach an unused function.
  for (Function &F : unwrap(M)->getFunctionDefs())
    Graph.getExternalCallingNode()->addCalledFunction(nullptr, Graph[&F]);
  for (auto Cycle = scc_begin(&Graph); !Cycle.isAtEnd(); ++Cycle) {
    for (const CallGraphNode *Node : *Cycle)
      if (Node->getFunction() && !Node->getFunction()->isDeclaration())
        g_ptr_array_add(Functions, wrap(Node->getFunction()));
    g_ptr_array_add(Functions, nullptr);
  }
}
