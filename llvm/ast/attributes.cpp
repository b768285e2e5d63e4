// The arguments of attributes. Clang generates code to print and to traverse those of each class;
// the two classes here stand in for the printer and the traverser that it expects.
#include "ast/values.h"

#include "clang/AST/Attr.h"
#include "clang/AST/AttrVisitor.h"

using namespace clang;
using namespace neverc;
using llvm::function_ref;

namespace {
struct ValueStream {
  ast_values *Out;

  template <typename Value> ValueStream &operator<<(const Value &Item) {
    if constexpr (std::is_array_v<Value>) {
      // A keyword, unless it is the punctuation around a value.
      if (const StringRef Word = StringRef(Item).trim(" \""); !Word.empty())
        put(Out, Word.lower());
    } else if constexpr (std::is_integral_v<Value>) {
      put(Out, llvm::APSInt::get(Item));
    } else if constexpr (std::is_same_v<Value, VersionTuple>) {
      put(Out, Item.getAsString());
    } else if constexpr (std::is_same_v<Value, StringRef> || std::is_same_v<Value, std::string>) {
      put(Out, Item);
    }
    return *this;
  }
};

struct Values : ConstAttrVisitor<Values> {
  ValueStream OS;
  void dumpType(QualType Type) const { put(OS.Out, Type); }
  void dumpBareDeclRef(const Decl *Target) const { put(OS.Out, Target); }
#include "clang/AST/AttrTextNodeDump.inc"
};

struct Expressions : ConstAttrVisitor<Expressions> {
  function_ref<void(const Expr *)> Found;
  void Visit(const Expr *E) const { Found(E); }
  void Visit(const Attr *) const {}
#include "clang/AST/AttrNodeTraverse.inc"
};
} // namespace

void neverc::forEachAttributeExpression(const Attr *A, function_ref<void(const Expr *)> Visit) {
  Expressions{{}, Visit}.ConstAttrVisitor::Visit(A);
}

void neverc::putAttributeValues(ast_values *Out, const Attr *A) {
  // This one keeps Clang's own number for the space.
  if (const auto *Space = dyn_cast<AddressSpaceAttr>(A))
    return put(Out, llvm::APSInt::get(
                        toTargetAddressSpace(static_cast<LangAS>(Space->getAddressSpace()))));
  // These have a value of Clang's own beside their expression.
  if (!isa<CountedByAttr, SizedByAttr, CountedByOrNullAttr, SizedByOrNullAttr>(A))
    Values{{}, {Out}}.Visit(A);
  forEachAttributeExpression(A, [&](const Expr *E) {
    if (E && !putConstant(Out, E))
      put(Out, E);
  });
}
