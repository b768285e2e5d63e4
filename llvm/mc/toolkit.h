// The state behind engine/mc.h, and conversions between its types and LLVM's.
#pragma once

#include "engine/mc.h"

#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/MCSymbol.h"
#include "llvm/MC/TargetRegistry.h"

struct mc_toolkit {
  mc_toolkit(const llvm::Triple &Machine, llvm::StringRef CPU, llvm::StringRef Features);

  const llvm::Target &Target;
  llvm::MCTargetOptions Options;
  const std::unique_ptr<llvm::MCRegisterInfo> Registers;
  const std::unique_ptr<llvm::MCAsmInfo> Syntax;
  const std::unique_ptr<llvm::MCInstrInfo> Opcodes;
  const std::unique_ptr<llvm::MCSubtargetInfo> DefaultProcessor;
  llvm::MCContext Scratch;
  std::string FirstError;

  // A stream points these at its own, so that assembled text refers to its symbols.
  const llvm::MCSubtargetInfo *Processor = DefaultProcessor.get();
  llvm::MCContext *Home = &Scratch;

  // Temporary labels cannot be looked up, and often have no name, so printing names them here.
  llvm::DenseMap<const llvm::MCSymbol *, const llvm::MCSymbol *> PrintedAs;
  llvm::StringMap<const llvm::MCSymbol *> PrintedLabels;
};

namespace neverc {

inline const llvm::MCExpr *asExpr(const mc_expression *Expression) {
  return reinterpret_cast<const llvm::MCExpr *>(Expression);
}

inline const mc_expression *asExpression(const llvm::MCExpr *Expr) {
  return reinterpret_cast<const mc_expression *>(Expr);
}

mc_code asCode(const llvm::MCInst &Inst);
llvm::MCInst asInst(const mc_code &Code);

using SymbolMap = llvm::function_ref<const llvm::MCSymbol *(const llvm::MCSymbol &)>;

/// Copies the instruction's expressions into a context, with other symbols and no source places.
void moveExpressions(llvm::MCInst &Inst, llvm::MCContext &Context, SymbolMap Map);

/// A parser that plugins have no part in.
llvm::MCAsmParser *createPlainParser(llvm::SourceMgr &Sources, llvm::MCContext &Context,
                                     llvm::MCStreamer &Out, const llvm::MCAsmInfo &Syntax);

} // namespace neverc
