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

static void addValue(GArray *Values, QualType T, const CodeGen::ABIArgInfo &Info) {
  abi_value Value{};
  if (Info.isIndirect())
    Value = {Info.getIndirectByVal() ? ABI_ON_STACK : ABI_BY_ADDRESS, nullptr, layoutOf(T)};
  else if (!Info.isIgnore())
    Value = {ABI_DIRECT, llvm::wrap(Info.getCoerceToType()), layoutOf(T)};
  g_array_append_val(Values, Value);
}

abi_problem engine_abi_classify(const ast_type *Type, LLVMContextRef Context, GArray *Values) {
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
  const CodeGenOptions Defaults;
  CompilerInstance &Compiler = *currentCompiler();
  const std::unique_ptr<CodeGenerator> Generator =
      CreateLLVMCodeGen(Compiler.getDiagnostics(), "abi", Compiler.getVirtualFileSystemPtr(),
                        Compiler.getHeaderSearchOpts(), Compiler.getPreprocessorOpts(), Defaults,
                        *llvm::unwrap(Context));
  Generator->Initialize(AST);
  const CodeGen::CGFunctionInfo &Info =
      CodeGen::arrangeFreeFunctionType(Generator->CGM(), Function);
  addValue(Values, Info.getReturnType(), Info.getReturnInfo());
  for (const auto &Parameter : Info.arguments())
    addValue(Values, Parameter.type, Parameter.info);
  return ABI_CLASSIFIED;
}
