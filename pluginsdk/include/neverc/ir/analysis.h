// Facts about IR. Each is computed when it is first asked for and kept until an edit could change
// it, so an answer is never stale. They work inside a transaction too, whenever every block has its
// terminator and every phi its entries.
#ifndef NEVERC_IR_ANALYSIS_H
#define NEVERC_IR_ANALYSIS_H

#include "neverc/ir/objects.h"

/// A natural loop. It is the same loop for as long as the same block is its header.
NEVERC_LOCATED_HANDLE(NevercIRLoop, IRLoop, EDITION);
NEVERC_LIST(NevercIRLoopList, NevercIRLoop);

/// How two pieces of memory lie.
NEVERC_ENUM(NevercIRAlias){
    /// They never overlap.
    NEVERC_IR_ALIAS_NO = 0,
    /// Nothing is known.
    NEVERC_IR_ALIAS_MAY = 1,
    /// They overlap, but start at different addresses.
    NEVERC_IR_ALIAS_PARTIAL = 2,
    /// They start at the same address.
    NEVERC_IR_ALIAS_MUST = 3,
};

/// What an instruction may do to a piece of memory.
NEVERC_FLAGS(NevercIRAccess){
    NEVERC_IR_ACCESS_READ = 1,
    NEVERC_IR_ACCESS_WRITE = 2,
};

NEVERC_LIST(NevercIRFrequencyList, double);

/// How often a block runs.
typedef struct NevercIRBlockCount {
  NevercIRBlock Block;
  double Count;
} NevercIRBlockCount;
NEVERC_LIST(NevercIRBlockCountList, NevercIRBlockCount);

/// In the profile, the blocks that ran at least `Count` times did `Share` of all the work.
typedef struct NevercIRProfileCutoff {
  /// Between 0 and 1.
  double Share;
  uint64_t Count;
  /// The share of the profile's counters that those blocks have.
  double CounterShare;
} NevercIRProfileCutoff;
NEVERC_LIST(NevercIRProfileCutoffList, NevercIRProfileCutoff);

/// Dominators, loops, the call graph, aliasing, known bits, frequencies and plugins' own analyses.
NEVERC_TABLE(NevercIRAnalysisAPI, IR_ANALYSIS, ir.ANALYSIS, 1) {
  NevercTableHeader Header;

  /// Whether every path from the entry to `other` passes `value`. Both are blocks, instructions or
  /// arguments of one function. Each dominates itself; a block stands for its start.
  NEVERC_METHOD(dominates)
  NevercStatus (*Dominates)(NevercIRValue value, NevercIRValue other, bool *dominates);
  /// Whether every path from `other` out of the function passes `value`.
  NEVERC_METHOD(post_dominates)
  NevercStatus (*PostDominates)(NevercIRValue value, NevercIRValue other, bool *dominates);
  /// The nearest other block that dominates it. The entry and unreachable blocks have none.
  NEVERC_PROPERTY(immediate_dominator)
  NevercStatus (*GetDominator)(NevercIRBlock block, NEVERC_OPTIONAL NevercIRBlock *dominator);
  /// The nearest other block that post-dominates it.
  NEVERC_PROPERTY(immediate_post_dominator)
  NevercStatus (*GetPostDominator)(NevercIRBlock block, NEVERC_OPTIONAL NevercIRBlock *dominator);
  /// The blocks whose immediate dominator it is.
  NEVERC_PROPERTY(dominated)
  NevercStatus (*GetDominated)(NevercIRBlock block, NevercIRBlockList *blocks);
  /// Whether some path leads here from the entry.
  NEVERC_PROPERTY(is_reachable)
  NevercStatus (*IsReachable)(NevercIRBlock block, bool *reachable);

  /// All loops, each before those inside it. A cycle with several entries is not a loop.
  NEVERC_PROPERTY(loops)
  NevercStatus (*GetLoops)(NevercIRFunction function, NevercIRLoopList *loops);
  /// The innermost loop that it is in.
  NEVERC_PROPERTY(loop)
  NevercStatus (*GetLoop)(NevercIRBlock block, NEVERC_OPTIONAL NevercIRLoop *loop);
  /// The one block through which the loop is entered.
  NEVERC_PROPERTY(header)
  NevercStatus (*GetHeader)(NevercIRLoop loop, NevercIRBlock *header);
  /// The block that leads into the loop, if there is just one and it leads nowhere else.
  NEVERC_PROPERTY(preheader)
  NevercStatus (*GetPreheader)(NevercIRLoop loop, NEVERC_OPTIONAL NevercIRBlock *preheader);
  /// Its blocks and those of the loops inside it, the header first.
  NEVERC_PROPERTY(blocks)
  NevercStatus (*GetLoopBlocks)(NevercIRLoop loop, NevercIRBlockList *blocks);
  /// Its blocks that lead back to the header.
  NEVERC_PROPERTY(latches)
  NevercStatus (*GetLatches)(NevercIRLoop loop, NevercIRBlockList *latches);
  /// The blocks outside it that it leads to.
  NEVERC_PROPERTY(exits)
  NevercStatus (*GetExits)(NevercIRLoop loop, NevercIRBlockList *exits);
  /// The loop directly around it.
  NEVERC_PROPERTY(parent)
  NevercStatus (*GetParentLoop)(NevercIRLoop loop, NEVERC_OPTIONAL NevercIRLoop *parent);
  /// The loops directly inside it.
  NEVERC_PROPERTY(children)
  NevercStatus (*GetChildLoops)(NevercIRLoop loop, NevercIRLoopList *children);
  /// 1 for an outermost loop.
  NEVERC_PROPERTY(depth)
  NevercStatus (*GetDepth)(NevercIRLoop loop, uint32_t *depth);
  /// Whether the value is one of its blocks or their instructions.
  NEVERC_METHOD(contains)
  NevercStatus (*Contains)(NevercIRLoop loop, NevercIRValue value, bool *contains);
  /// How often the header runs each time that the loop is entered, if that is a known constant.
  /// A counter in memory, as before `sroa`, is never known.
  NEVERC_PROPERTY(trip_count)
  NevercStatus (*GetTripCount)(NevercIRLoop loop, NEVERC_OPTIONAL NevercInteger *count);
  /// A bound on that number, if one below 2^32 is known.
  NEVERC_PROPERTY(max_trip_count)
  NevercStatus (*GetMaxTripCount)(NevercIRLoop loop, NEVERC_OPTIONAL NevercInteger *count);

  /// The functions that it calls directly, each once, without LLVM's intrinsics.
  NEVERC_PROPERTY(callees)
  NevercStatus (*GetCallees)(NevercIRFunction function, NevercIRFunctionList *callees);
  /// The functions that call it directly, each once.
  NEVERC_PROPERTY(callers)
  NevercStatus (*GetCallers)(NevercIRFunction function, NevercIRFunctionList *callers);
  /// The functions that it leads to by direct calls and that lead back, itself included. It is
  /// empty unless the function is recursive.
  NEVERC_PROPERTY(call_cycle)
  NevercStatus (*GetCallCycle)(NevercIRFunction function, NevercIRFunctionList *cycle);
  /// The defined functions, each after those that it calls, as far as recursion allows.
  NEVERC_PROPERTY(bottom_up)
  NevercStatus (*GetBottomUp)(NevercIRModule module, NevercIRFunctionList *functions);

  /// How the memory at two of the function's addresses lies. A size of 0 stands for any part of
  /// the object, also before the address.
  NEVERC_METHOD(alias)
  NevercStatus (*Alias)(NevercIRFunction function, NevercIRValue left, NevercIRValue right,
                        NEVERC_OPTIONAL uint32_t left_size, NEVERC_OPTIONAL uint32_t right_size,
                        NevercIRAlias *alias);
  /// Whether the instruction may read or write the memory at an address. The size is as in Alias.
  NEVERC_METHOD(access)
  NevercStatus (*Access)(NevercIRInstruction instruction, NevercIRValue address,
                         NEVERC_OPTIONAL uint32_t size, NevercIRAccess *access);
  /// The bits of an integer or pointer instruction or argument that are always 0, and those that
  /// are always 1. For a vector, in every lane.
  NEVERC_PROPERTY(known_bits)
  NevercStatus (*GetKnownBits)(NevercIRValue value, NevercInteger *zeros, NevercInteger *ones);

  /// Keeps the result of a plugin's own analysis, for any callback of this phase, until the
  /// function is edited. Handles in it must be the function's blocks, instructions or arguments.
  NEVERC_METHOD(cache)
  NevercStatus (*Cache)(NevercIRFunction function, const char *name, NevercVariantList result);
  /// What Cache has kept under the name, if it is still valid.
  NEVERC_METHOD(cached)
  NevercStatus (*GetCached)(NevercIRFunction function, const char *name, bool *found,
                            NevercVariantList *result);

  /// How often each of its `blocks` runs in one call: by the profile, or else by LLVM's estimate.
  NEVERC_PROPERTY(block_frequencies)
  NevercStatus (*GetBlockFrequencies)(NevercIRFunction function,
                                      NevercIRFrequencyList *frequencies);
  /// How often every block runs, on one scale for all functions. With a profile these are its
  /// counts, and 0 in a function that it lacks. Without one, each function that can be entered from
  /// outside counts as called once, and the module's own calls add to that, recursion apart.
  NEVERC_PROPERTY(block_counts)
  NevercStatus (*GetBlockCounts)(NevercIRModule module, NevercIRBlockCountList *counts);
  /// What counts as hot in the whole program, by rising share. It is empty without a profile, and
  /// until the optimiser has read it, which it has by `optimizer_early`.
  NEVERC_PROPERTY(profile_summary)
  NevercStatus (*GetProfileSummary)(NevercIRModule module, NevercIRProfileCutoffList *cutoffs);
};

#endif
