// Clang's view of the target's C ABI.
#include "engine/target_abi.h"

#include "ast/nodes.h"
#include "frontend/current_compiler.h"

#include "clang/AST/ASTContext.h"
#include "clang/Basic/TargetInfo.h"
#include "clang/CodeGen/CGFunctionInfo.h"
#include "clang/CodeGen/CodeGenABITypes.h"
#include "clang/CodeGen/ModuleBuilder.h"
#include "clang/Frontend/CompilerInstance.h"
#include "llvm/IR/LLVMContext.h"

using namespace clang;
using namespace neverc;

static void listScalars(const TargetInfo &T, abi_scalar *Scalars) {
  const auto Add = [&](const char *Name, uint64_t Bits, uint64_t AlignmentBits) {
    *Scalars++ = {Name, {Bits / 8, AlignmentBits / 8}};
  };
  Add("bool", T.getBoolWidth(), T.getBoolAlign());
  Add("char", T.getCharWidth(), T.getCharAlign());
  Add("short", T.getShortWidth(), T.getShortAlign());
  Add("int", T.getIntWidth(), T.getIntAlign());
  Add("long", T.getLongWidth(), T.getLongAlign());
  Add("long long", T.getLongLongWidth(), T.getLongLongAlign());
  Add("__int128", 128, T.getInt128Align());
  Add("float", T.getFloatWidth(), T.getFloatAlign());
  Add("double", T.getDoubleWidth(), T.getDoubleAlign());
  Add("long double", T.getLongDoubleWidth(), T.getLongDoubleAlign());
  Add("wchar_t", T.getWCharWidth(), T.getWCharAlign());
  Add("void *", T.getPointerWidth(LangAS::Default), T.getPointerAlign(LangAS::Default));
}

void engine_abi_scalars(const char *Triple, abi_scalar *Scalars) {
  // The compiler's own target knows of options such as -fshort-wchar.
  if (currentCompiler() && currentCompiler()->hasTarget()) {
    listScalars(currentCompiler()->getTarget(), Scalars);
    return;
  }
  DiagnosticOptions Defaults;
  DiagnosticsEngine Silent(DiagnosticIDs::create(), Defaults, new IgnoringDiagConsumer);
  TargetOptions Options;
  Options.Triple = Triple;
  const IntrusiveRefCntPtr<TargetInfo> Target(TargetInfo::CreateTargetInfo(Silent, Options));
  listScalars(*Target, Scalars);
}

static bool hasLayout(QualType T) {
  if (T->isFunctionType() || T->isIncompleteType() || T->isSizelessType() || T->isDependentType() ||
      T->isPlaceholderType() || T->isUndeducedType() || !T->isConstantSizeType())
    return false;
  const RecordDecl *Record = T->getBaseElementTypeUnsafe()->getAsRecordDecl();
  return !Record || !Record->isInvalidDecl();
}

static abi_layout layoutOf(QualType T) {
  const TypeInfoChars Info = currentCompiler()->getASTContext().getTypeInfoInChars(T);
  return {static_cast<uint64_t>(Info.Width.getQuantity()),
          static_cast<uint64_t>(Info.Align.getQuantity())};
}

bool engine_abi_type_layout(const ast_type *Type, abi_layout *Layout) {
  if (!hasLayout(asType(Type)))
    return false;
  *Layout = layoutOf(asType(Type));
  return true;
}

static abi_value valueOf(QualType T, const CodeGen::ABIArgInfo &Info) {
  if (Info.isIgnore())
    return {};
  abi_layout Layout = layoutOf(T);
  // Only i386 expands a struct into its fields, and only where they lie as a copy would.
  if (Info.isExpand())
    return {ABI_ON_STACK, nullptr, {Layout.size, 1}, false};
  if (Info.isCoerceAndExpand())
    return {ABI_DIRECT, llvm::wrap(Info.getUnpaddedCoerceAndExpandType()), Layout, false};
  if (!Info.isIndirect())
    return {ABI_DIRECT, llvm::wrap(Info.getCoerceToType()), Layout, Info.getInReg()};
  Layout.alignment = Info.getIndirectAlign().getQuantity();
  return {Info.getIndirectByVal() ? ABI_ON_STACK : ABI_BY_ADDRESS, nullptr, Layout,
          Info.getInReg()};
}

static void addValue(GArray *Values, QualType T, const CodeGen::ABIArgInfo &Info) {
  const abi_value Value = valueOf(T, Info);
  g_array_append_val(Values, Value);
}

static CodeGenOptions optionsOfABI(const CodeGenOptions &Unit) {
  CodeGenOptions Options;
  Options.FloatABI = Unit.FloatABI;
  Options.SoftFloat = Unit.SoftFloat;
  Options.NumRegisterParameters = Unit.NumRegisterParameters;
  Options.setStructReturnConvention(Unit.getStructReturnConvention());
  return Options;
}

abi_problem engine_abi_classify(const ast_type *Type, LLVMContextRef Context, GArray *Values,
                                bool *IsVariadic) {
  ASTContext &AST = currentCompiler()->getASTContext();
  const auto Function = AST.getCanonicalType(asType(Type)).getAs<FunctionProtoType>();
  if (!Function)
    return ABI_NO_PROTOTYPE;
  const FunctionProtoType *Prototype = Function.getTypePtr();
  if (Prototype->getCallConv() != CC_C)
    return ABI_OTHER_CONVENTION;
  if (!llvm::all_of(Prototype->param_types(), hasLayout) ||
      !(Prototype->getReturnType()->isVoidType() || hasLayout(Prototype->getReturnType())))
    return ABI_INCOMPLETE;

  // A code generator of its own, so that asking leaves no trace in the real module.
  CompilerInstance &Compiler = *currentCompiler();
  const CodeGenOptions Options = optionsOfABI(Compiler.getCodeGenOpts());
  const std::unique_ptr<CodeGenerator> Generator =
      CreateLLVMCodeGen(Compiler.getDiagnostics(), "abi", Compiler.getVirtualFileSystemPtr(),
                        Compiler.getHeaderSearchOpts(), Compiler.getPreprocessorOpts(), Options,
                        *llvm::unwrap(Context));
  Generator->Initialize(AST);
  const CodeGen::CGFunctionInfo &Info =
      CodeGen::arrangeFreeFunctionType(Generator->CGM(), Function);
  addValue(Values, Info.getReturnType(), Info.getReturnInfo());
  for (const auto &Parameter : Info.arguments())
    addValue(Values, Parameter.type, Parameter.info);
  *IsVariadic = Prototype->isVariadic();
  return ABI_CLASSIFIED;
}
