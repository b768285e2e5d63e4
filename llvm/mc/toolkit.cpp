// Encoding, decoding, printing and assembling for plugins.
#include "mc/toolkit.h"

#include "driver/strings.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/MC/MCCodeEmitter.h"
#include "llvm/MC/MCDisassembler/MCDisassembler.h"
#include "llvm/MC/MCExpr.h"
#include "llvm/MC/MCInstPrinter.h"
#include "llvm/MC/MCParser/MCAsmParser.h"
#include "llvm/MC/MCParser/MCTargetAsmParser.h"
#include "llvm/MC/MCStreamer.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/VirtualFileSystem.h"

using namespace llvm;
using namespace neverc;

mc_code neverc::asCode(const MCInst &Inst) {
  mc_code Code{Inst.getOpcode(), Inst.getFlags(), Inst.getLoc().getPointer(), 0, {}};
  for (const MCOperand &Operand : Inst.getOperands().take_front(MC_MAX_OPERANDS)) {
    mc_operand &Copy = Code.operands[Code.operand_count++];
    Copy.kind = Operand.isExpr() ? MC_EXPRESSION : Operand.isReg() ? MC_REGISTER : MC_IMMEDIATE;
    if (Operand.isExpr())
      Copy.expression = asExpression(Operand.getExpr());
    else
      Copy.value = Operand.isReg() ? Operand.getReg().id() : Operand.getImm();
  }
  return Code;
}

MCInst neverc::asInst(const mc_code &Code) {
  MCInst Inst;
  Inst.setOpcode(Code.opcode);
  Inst.setFlags(Code.flags);
  for (const mc_operand &Operand : ArrayRef(Code.operands, Code.operand_count))
    Inst.addOperand(Operand.kind == MC_EXPRESSION
                        ? MCOperand::createExpr(asExpr(Operand.expression))
                    : Operand.kind == MC_REGISTER ? MCOperand::createReg(Operand.value)
                                                  : MCOperand::createImm(Operand.value));
  return Inst;
}

static const MCExpr *copyExpr(const MCExpr *Expr, MCContext &Context, SymbolMap Map) {
  const auto Copy = [&](const MCExpr *Part) { return copyExpr(Part, Context, Map); };
  if (const auto *Reference = dyn_cast<MCSymbolRefExpr>(Expr))
    return MCSymbolRefExpr::create(Map(Reference->getSymbol()), Reference->getSpecifier(), Context);
  if (const auto *Binary = dyn_cast<MCBinaryExpr>(Expr)) {
    const MCExpr *Left = Copy(Binary->getLHS());
    return MCBinaryExpr::create(Binary->getOpcode(), Left, Copy(Binary->getRHS()), Context);
  }
  if (const auto *Unary = dyn_cast<MCUnaryExpr>(Expr))
    return MCUnaryExpr::create(Unary->getOpcode(), Copy(Unary->getSubExpr()), Context);
  if (const auto *Marked = dyn_cast<MCSpecifierExpr>(Expr))
    return MCSpecifierExpr::create(Copy(Marked->getSubExpr()), Marked->getSpecifier(), Context);
  // What is left is a constant, or a register that x86 let into an expression.
  const auto *Constant = dyn_cast<MCConstantExpr>(Expr);
  return MCConstantExpr::create(Constant ? Constant->getValue() : 0, Context);
}

void neverc::moveExpressions(MCInst &Inst, MCContext &Context, SymbolMap Map) {
  for (MCOperand &Operand : Inst)
    if (Operand.isExpr())
      Operand.setExpr(copyExpr(Operand.getExpr(), Context, Map));
}

static const Target &findTarget(const Triple &Machine) {
  std::string Error;
  return *TargetRegistry::lookupTarget(Machine, Error);
}

static void noteError(const SMDiagnostic &Diagnostic, void *Toolkit) {
  std::string &First = static_cast<mc_toolkit *>(Toolkit)->FirstError;
  if (Diagnostic.getKind() != SourceMgr::DK_Error || !First.empty())
    return;
  First = Diagnostic.getMessage();
  if (Diagnostic.getLineNo() > 0)
    First +=
        (" in line " + Twine(Diagnostic.getLineNo()) + ": " + Diagnostic.getLineContents().trim())
            .str();
}

static void collectErrors(MCContext &Context, mc_toolkit &Toolkit) {
  Context.setDiagnosticHandler(
      [&Toolkit](const SMDiagnostic &Diagnostic, auto &&...) { noteError(Diagnostic, &Toolkit); });
}

static char *takeError(mc_toolkit &Toolkit) {
  const std::string Error = std::exchange(Toolkit.FirstError, {});
  return Error.empty() ? nullptr : copyString(Error);
}

mc_toolkit::mc_toolkit(const Triple &Machine, StringRef CPU, StringRef Features)
    : Target(findTarget(Machine)), Registers(Target.createMCRegInfo(Machine)),
      Syntax(Target.createMCAsmInfo(*Registers, Machine, Options)),
      Opcodes(Target.createMCInstrInfo()),
      DefaultProcessor(Target.createMCSubtargetInfo(Machine, CPU, Features)),
      Scratch(Machine, Syntax.get(), Registers.get(), DefaultProcessor.get(), nullptr, &Options) {
  collectErrors(Scratch, *this);
}

mc_toolkit *engine_mc_toolkit_new(const char *Machine, const char *CPU, const char *Features) {
  return new mc_toolkit(Triple(Machine), CPU, Features);
}

void engine_mc_toolkit_free(mc_toolkit *Toolkit) {
  delete Toolkit;
}

static const MCSymbol *printable(mc_toolkit &Toolkit, const MCSymbol &Symbol) {
  if (!Symbol.isTemporary())
    return &Symbol;
  const MCSymbol *&Named = Toolkit.PrintedAs[&Symbol];
  if (!Named) {
    const std::string Invented = ".Lunnamed" + utostr(Toolkit.PrintedAs.size());
    Named = Symbol.getName().empty() ? Toolkit.Scratch.getOrCreateSymbol(Invented) : &Symbol;
    Toolkit.PrintedLabels[Named->getName()] = &Symbol;
  }
  return Named;
}

static MCInst detached(mc_toolkit &Toolkit, const mc_code &Code) {
  MCInst Inst = asInst(Code);
  moveExpressions(Inst, Toolkit.Scratch,
                  [&](const MCSymbol &Symbol) { return printable(Toolkit, Symbol); });
  return Inst;
}

char *engine_mc_toolkit_encode(mc_toolkit *Toolkit, const mc_code *Code, GByteArray *Bytes,
                               unsigned *FixupCount) {
  const std::unique_ptr<MCCodeEmitter> Encoder(
      Toolkit->Target.createMCCodeEmitter(*Toolkit->Opcodes, Toolkit->Scratch));
  SmallVector<char, 16> Encoded;
  SmallVector<MCFixup, 2> Fixups;
  Encoder->encodeInstruction(detached(*Toolkit, *Code), Encoded, Fixups, *Toolkit->Processor);
  g_byte_array_append(Bytes, reinterpret_cast<uint8_t *>(Encoded.data()), Encoded.size());
  *FixupCount = Fixups.size();
  return takeError(*Toolkit);
}

size_t engine_mc_toolkit_decode(mc_toolkit *Toolkit, const uint8_t *Bytes, size_t Size,
                                mc_code *Code) {
  const std::unique_ptr<MCDisassembler> Decoder(
      Toolkit->Target.createMCDisassembler(*Toolkit->Processor, Toolkit->Scratch));
  MCInst Inst;
  uint64_t Length = 0;
  if (Decoder->getInstruction(Inst, Length, {Bytes, Size}, 0, nulls()) == MCDisassembler::Fail)
    return 0;
  *Code = asCode(Inst);
  return Length;
}

char *engine_mc_toolkit_print(mc_toolkit *Toolkit, const mc_code *Code) {
  const std::unique_ptr<MCInstPrinter> Printer(Toolkit->Target.createMCInstPrinter(
      Toolkit->Scratch.getTargetTriple(), /*SyntaxVariant=*/0, *Toolkit->Syntax, *Toolkit->Opcodes,
      *Toolkit->Registers));
  const MCInst Inst = detached(*Toolkit, *Code);
  std::string Text;
  raw_string_ostream Out(Text);
  Printer->printInst(&Inst, 0, "", *Toolkit->Processor, Out);
  return copyString(Text);
}

char *engine_mc_toolkit_print_expression(mc_toolkit *Toolkit, const mc_expression *Expression) {
  std::string Text;
  raw_string_ostream Out(Text);
  Toolkit->Syntax->printExpr(Out,
                             *copyExpr(asExpr(Expression), Toolkit->Scratch,
                                       [&](auto &Symbol) { return printable(*Toolkit, Symbol); }));
  return copyString(Text);
}

char *engine_mc_toolkit_first_symbol(mc_toolkit *Toolkit, const mc_expression *Expression) {
  const MCSymbol *First = nullptr;
  copyExpr(asExpr(Expression), Toolkit->Scratch,
           [&](const MCSymbol &Symbol) { return First = First ? First : &Symbol; });
  return First ? copyString(printable(*Toolkit, *First)->getName()) : nullptr;
}

namespace {

/// Keeps the instructions and labels of a text.
struct Collector : MCStreamer {
  explicit Collector(MCContext &Context) : MCStreamer(Context) {}
  std::vector<MCInst> Items;

  void emitInstruction(const MCInst &Inst, const MCSubtargetInfo &) override {
    Items.push_back(Inst);
  }
  void emitLabel(MCSymbol *Symbol, SMLoc Place) override {
    MCStreamer::emitLabel(Symbol, Place);
    if (Symbol == getCurrentSectionOnly()->getBeginSymbol())
      return;
    Items.emplace_back().setOpcode(MC_LABEL);
    Items.back().addOperand(MCOperand::createExpr(MCSymbolRefExpr::create(Symbol, getContext())));
  }
  void emitValueImpl(const MCExpr *, unsigned, SMLoc Place) override {
    getContext().reportError(Place, "literal pools cannot be inserted");
  }
  bool emitSymbolAttribute(MCSymbol *, MCSymbolAttr) override { return true; }
  void emitCommonSymbol(MCSymbol *, uint64_t, Align) override {}
};

} // namespace

// The labels of the text become new temporary ones, so that they cannot clash.
static void keepItems(mc_toolkit &Toolkit, std::vector<MCInst> &Items, GArray *Codes) {
  DenseMap<const MCSymbol *, const MCSymbol *> InOutput;
  const auto Map = [&](const MCSymbol &Symbol) {
    const MCSymbol *&Found = InOutput[&Symbol];
    if (!Found)
      Found = Symbol.isInSection() ? Toolkit.Home->createTempSymbol()
                                   : Toolkit.PrintedLabels.lookup(Symbol.getName());
    return Found ? Found : Toolkit.Home->getOrCreateSymbol(Symbol.getName());
  };
  for (MCInst &Item : Items) {
    moveExpressions(Item, *Toolkit.Home, Map);
    Item.setLoc({});
    const mc_code Code = asCode(Item);
    g_array_append_val(Codes, Code);
  }
}

char *engine_mc_toolkit_assemble(mc_toolkit *Toolkit, const char *Text, size_t Size,
                                 GArray *Codes) {
  SourceMgr Sources;
  Sources.AddNewSourceBuffer(MemoryBuffer::getMemBufferCopy({Text, Size}), SMLoc());
  Sources.setVirtualFileSystem(vfs::getRealFileSystem());
  Sources.setDiagHandler(noteError, Toolkit);
  const MCSubtargetInfo &Processor = *Toolkit->Processor;
  MCContext Context(Processor.getTargetTriple(), Toolkit->Syntax.get(), Toolkit->Registers.get(),
                    &Processor, &Sources, &Toolkit->Options);
  collectErrors(Context, *Toolkit);
  Context.setUseNamesOnTempLabels(true);
  Context.setDwarfVersion(5);
  const std::unique_ptr<MCObjectFileInfo> Sections(
      Toolkit->Target.createMCObjectFileInfo(Context, /*PIC=*/true));
  Context.setObjectFileInfo(Sections.get());

  Collector Kept(Context);
  Toolkit->Target.createNullTargetStreamer(Kept); // The streamer owns it.
  const std::unique_ptr<MCStreamer> Ignored(Toolkit->Target.createNullStreamer(Context));
  const std::unique_ptr<MCAsmParser> Parser(
      createPlainParser(Sources, Context, Codes ? Kept : *Ignored, *Toolkit->Syntax));
  Parser->setAssemblerDialect(0);
  const std::unique_ptr<MCTargetAsmParser> TargetParser(
      Toolkit->Target.createMCAsmParser(Processor, *Parser, *Toolkit->Opcodes, Toolkit->Options));
  Parser->setTargetParser(*TargetParser);
  Parser->Run(/*NoInitialTextSection=*/false);
  if (Codes)
    keepItems(*Toolkit, Kept.Items, Codes);
  return takeError(*Toolkit);
}
