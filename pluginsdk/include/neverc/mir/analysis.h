// Facts about a machine function. They follow edits.
#ifndef NEVERC_MIR_ANALYSIS_H
#define NEVERC_MIR_ANALYSIS_H

#include "neverc/mir/objects.h"

/// A natural loop of a machine function.
NEVERC_HANDLE(NevercMachineLoop, MachineLoop, EDITION);
NEVERC_LIST(NevercMachineLoopList, NevercMachineLoop);

/// Liveness, free registers, dominators and loops.
NEVERC_TABLE(NevercMIRAnalysisAPI, MIR_ANALYSIS, mir.ANALYSIS, 1) {
  NevercTableHeader Header;

  /// The physical registers that hold a needed value when the block is entered.
  NEVERC_PROPERTY(live_ins)
  NevercStatus (*GetLiveIns)(NevercMachineBlock block, NevercNameList *registers);
  /// Whether any part of a physical register holds a needed value just before the instruction.
  NEVERC_METHOD(is_live)
  NevercStatus (*IsLive)(NevercMachineInstruction instruction, const char *name, bool *is_live);
  /// The registers of a class, such as "GR64" or "GPR64", that code inserted just before the
  /// instruction may overwrite. Without a class, the general registers of any target.
  NEVERC_METHOD(free_registers)
  NevercStatus (*GetFreeRegisters)(NevercMachineInstruction instruction,
                                   NEVERC_OPTIONAL const char *register_class,
                                   NevercNameList *registers);
  /// The instructions that write a register by exactly this name, in no particular order.
  NEVERC_METHOD(definitions)
  NevercStatus (*GetDefinitions)(NevercMachineFunction function, const char *name,
                                 NevercMachineInstructionList *instructions);
  /// The instructions that read a register by exactly this name, in no particular order.
  NEVERC_METHOD(uses)
  NevercStatus (*GetUses)(NevercMachineFunction function, const char *name,
                          NevercMachineInstructionList *instructions);

  /// The last other block on every path to this one. The entry has none.
  NEVERC_PROPERTY(immediate_dominator)
  NevercStatus (*GetImmediateDominator)(NevercMachineBlock block,
                                        NEVERC_OPTIONAL NevercMachineBlock *dominator);
  /// Whether every path to `other` goes through this block.
  NEVERC_METHOD(dominates)
  NevercStatus (*Dominates)(NevercMachineBlock block, NevercMachineBlock other, bool *dominates);

  /// All loops, in the order of their headers.
  NEVERC_PROPERTY(loops)
  NevercStatus (*GetLoops)(NevercMachineFunction function, NevercMachineLoopList *loops);
  /// The innermost loop that holds the block.
  NEVERC_PROPERTY(loop)
  NevercStatus (*GetLoop)(NevercMachineBlock block, NEVERC_OPTIONAL NevercMachineLoop *loop);
  /// Its blocks and those of its inner loops, the header first.
  NEVERC_PROPERTY(blocks)
  NevercStatus (*GetLoopBlocks)(NevercMachineLoop loop, NevercMachineBlockList *blocks);
  /// The loop around it.
  NEVERC_PROPERTY(parent)
  NevercStatus (*GetLoopParent)(NevercMachineLoop loop, NEVERC_OPTIONAL NevercMachineLoop *parent);
  /// 1 for an outermost loop.
  NEVERC_PROPERTY(depth)
  NevercStatus (*GetLoopDepth)(NevercMachineLoop loop, uint32_t *depth);
};

#endif
