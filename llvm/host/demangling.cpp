#include "engine/demangling.h"
#include "driver/strings.h"

#include "llvm/Demangle/Demangle.h"
#include "llvm/Demangle/ItaniumDemangle.h"
#include "llvm/Demangle/MicrosoftDemangle.h"

#include <algorithm>

namespace {
using namespace llvm::itanium_demangle;

/// Leaves out all that tells overloads and instances apart, and anonymous namespaces.
struct QualifiedNamePrinter : OutputBuffer {
  void printLeft(const Node &N) override {
    switch (N.getKind()) {
    case Node::KTemplateArgs: return;
    case Node::KAbiTagAttr: return printLeft(*static_cast<const AbiTagAttr &>(N).Base);
    case Node::KModuleEntity: return printLeft(*static_cast<const ModuleEntity &>(N).Name);
    case Node::KFunctionEncoding:
      return printLeft(*static_cast<const FunctionEncoding &>(N).getName());
    case Node::KNestedName:
      if (const auto &Nested = static_cast<const NestedName &>(N); isAnonymous(*Nested.Qual))
        return printNamedScopes(*Nested.Qual), printLeft(*Nested.Name);
      [[fallthrough]];
    default: OutputBuffer::printLeft(N);
    }
  }

  void printRight(const Node &N) override {
    if (N.getKind() != Node::KFunctionEncoding)
      OutputBuffer::printRight(N);
  }

  static bool isAnonymous(const Node &Scope) {
    return Scope.getBaseName() == "(anonymous namespace)";
  }

  void printNamedScopes(const Node &Anonymous) {
    if (Anonymous.getKind() != Node::KNestedName)
      return;
    const Node &Outer = *static_cast<const NestedName &>(Anonymous).Qual;
    if (isAnonymous(Outer))
      return printNamedScopes(Outer);
    printLeft(Outer);
    *this += "::";
  }
};

char *itaniumName(const char *Symbol) {
  llvm::ItaniumPartialDemangler Demangler;
  if (Demangler.partialDemangle(Symbol))
    return nullptr;
  QualifiedNamePrinter Printer;
  return Demangler.finishDemangle(&Printer);
}

char *microsoftName(std::string_view Symbol) {
  namespace ms = llvm::ms_demangle;
  ms::Demangler Demangler;
  const ms::SymbolNode *Parsed = Demangler.parse(Symbol);
  if (Demangler.Error || !Parsed || !Parsed->Name)
    return nullptr;
  ms::NodeArrayNode &Scopes = *Parsed->Name->Components;
  Scopes.Count = std::remove_if(Scopes.Nodes, Scopes.Nodes + Scopes.Count,
                                [](const ms::Node *Scope) {
                                  return Scope->toString() == "`anonymous namespace'";
                                }) -
                 Scopes.Nodes;
  for (size_t I = 0; I < Scopes.Count; ++I)
    static_cast<ms::IdentifierNode *>(Scopes.Nodes[I])->TemplateParams = nullptr;
  return neverc::copyString(Parsed->Name->toString());
}
} // namespace

char *engine_qualified_name(const char *Symbol) {
  return Symbol[0] == '?' ? microsoftName(Symbol) : itaniumName(Symbol);
}
