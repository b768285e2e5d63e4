// Machine IR as C sees it, and back.
#pragma once

#include "engine/machine.h"

#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/Pass.h"
#include "llvm/Support/CBindingWrapping.h"

namespace llvm {

DEFINE_SIMPLE_CONVERSION_FUNCTIONS(MachineFunction, machine_function *)
DEFINE_SIMPLE_CONVERSION_FUNCTIONS(MachineBasicBlock, machine_block *)
DEFINE_SIMPLE_CONVERSION_FUNCTIONS(MachineInstr, machine_instruction *)
DEFINE_SIMPLE_CONVERSION_FUNCTIONS(MachineOperand, machine_operand *)
DEFINE_SIMPLE_CONVERSION_FUNCTIONS(Pass, machine_pass *)

inline MachineRegisterInfo &registersOf(machine_function *F) {
  return unwrap(F)->getRegInfo();
}

inline MachineBasicBlock::iterator positionIn(machine_block *B, machine_instruction *Before) {
  return Before ? MachineBasicBlock::iterator(unwrap(Before)) : unwrap(B)->end();
}

template <typename Range> auto itemAt(const Range &Items, unsigned Index) {
  using Item = std::decay_t<decltype(*Items.begin())>;
  return Index < size(Items) ? Items.begin()[Index] : Item();
}

template <typename Printer> char *printed(const Printer &Print) {
  std::string Text;
  raw_string_ostream Stream(Text);
  Print(Stream);
  return g_strstrip(g_strdup(Text.c_str()));
}

} // namespace llvm
