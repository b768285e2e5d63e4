// Finding the line numbers of debug information, in IR and in DWARF.
#include "driver/private_field.h"
#include "engine/split.h"

#include "llvm/DebugInfo/DWARF/DWARFContext.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;

namespace {

PRIVATE_FIELD(lineOfNode, Metadata, unsigned, SubclassData32);
PRIVATE_FIELD(lineOfType, DIType, unsigned, Line);
PRIVATE_FIELD(lineOfFunction, DISubprogram, unsigned, Line);
PRIVATE_FIELD(lineOfBody, DISubprogram, unsigned, ScopeLine);
PRIVATE_FIELD(lineOfVariable, DIVariable, unsigned, Line);
PRIVATE_FIELD(lineOfProperty, DIObjCProperty, unsigned, Line);

/// While it lives, the module's nodes have other lines. Their context finds nodes by their
/// contents, so none may be made meanwhile.
class Renumbering {
public:
  using Replacer = function_ref<uint32_t(const DIFile *, uint32_t)>;

  Renumbering(Module &M, Replacer Replace) : Replace(Replace) {
    for (NamedMDNode &List : M.named_metadata())
      for (MDNode *Node : List.operands())
        reach(Node);
    for (GlobalObject &Symbol : M.global_objects())
      reachAttachments(Symbol);
    for (Function &F : M)
      for (Instruction &I : instructions(F)) {
        reachAttachments(I);
        for (DbgRecord &Record : I.getDbgRecordRange())
          reachRecord(Record);
      }
    while (!Pending.empty()) {
      MDNode *Node = Pending.pop_back_val();
      renumber(Node);
      for (Metadata *Operand : Node->operands())
        reach(Operand);
    }
  }

  ~Renumbering() {
    for (auto [Field, Line] : Originals)
      *Field = Line;
  }

private:
  void reach(Metadata *Any) {
    if (auto *Node = dyn_cast_or_null<MDNode>(Any); Node && Seen.insert(Node).second)
      Pending.push_back(Node);
  }

  template <typename Holder> void reachAttachments(Holder &Of) {
    SmallVector<std::pair<unsigned, MDNode *>, 4> Attachments;
    Of.getAllMetadata(Attachments);
    for (MDNode *Node : make_second_range(Attachments))
      reach(Node);
  }

  void reachRecord(DbgRecord &Record) {
    reach(Record.getDebugLoc().get());
    if (auto *Label = dyn_cast<DbgLabelRecord>(&Record))
      reach(Label->getRawLabel());
    else
      reach(cast<DbgVariableRecord>(Record).getRawVariable());
  }

  template <typename Kind, typename Base>
  void renumberIf(MDNode *Node, unsigned &(*Field)(Base &)) {
    if (auto *Match = dyn_cast<Kind>(Node); Match && Field(*Match)) {
      unsigned &Line = Field(*Match);
      Originals.emplace_back(&Line, Line);
      Line = Replace(Match->getFile(), Line);
    }
  }

  void renumber(MDNode *Node) {
    renumberIf<DILocation>(Node, lineOfNode);
    renumberIf<DILexicalBlock>(Node, lineOfNode);
    renumberIf<DILabel>(Node, lineOfNode);
    renumberIf<DIImportedEntity>(Node, lineOfNode);
    renumberIf<DIModule>(Node, lineOfNode);
    renumberIf<DIType>(Node, lineOfType);
    renumberIf<DISubprogram>(Node, lineOfFunction);
    renumberIf<DISubprogram>(Node, lineOfBody);
    renumberIf<DIVariable>(Node, lineOfVariable);
    renumberIf<DIObjCProperty>(Node, lineOfProperty);
  }

  Replacer Replace;
  DenseSet<MDNode *> Seen;
  SmallVector<MDNode *> Pending;
  SmallVector<std::pair<unsigned *, unsigned>> Originals;
};

std::unique_ptr<MemoryBuffer> bufferOf(GBytes *Bytes) {
  return MemoryBuffer::getMemBuffer(
      {static_cast<const char *>(g_bytes_get_data(Bytes, nullptr)), g_bytes_get_size(Bytes)}, "",
      /*RequiresNullTerminator=*/false);
}

} // namespace

GBytes *engine_split_renumbered_bitcode(LLVMModuleRef M,
                                        uint32_t (*Replace)(void *, const void *, uint32_t),
                                        void *Data) {
  const auto Replacer = [&](const DIFile *File, uint32_t Line) {
    return Replace(Data, File, Line);
  };
  const Renumbering Meanwhile(*unwrap(M), Replacer);
  return engine_split_bitcode(M);
}

bool engine_split_each_line_field(GBytes *Info, GBytes *Abbreviations,
                                  bool (*Visit)(void *, size_t, size_t), void *Data) {
  StringMap<std::unique_ptr<MemoryBuffer>> Sections;
  Sections["debug_info"] = bufferOf(Info);
  Sections["debug_abbrev"] = bufferOf(Abbreviations);
  // Without relocations it finds fault with the offsets of the other tables, which are not read.
  const auto Context = DWARFContext::create(Sections, /*AddrSize=*/8, /*isLittleEndian=*/true,
                                            consumeError, consumeError);
  for (const std::unique_ptr<DWARFUnit> &Unit : Context->info_section_units())
    for (const DWARFDebugInfoEntry &Entry : Unit->dies())
      for (const dwarf::Attribute Name : {dwarf::DW_AT_decl_line, dwarf::DW_AT_call_line}) {
        const DWARFAbbreviationDeclaration *Layout = Entry.getAbbreviationDeclarationPtr();
        const auto Index = Layout ? Layout->findAttributeIndex(Name) : std::nullopt;
        if (Index &&
            !Visit(
                Data, Layout->getAttributeOffsetFromIndex(*Index, Entry.getOffset(), *Unit),
                dwarf::getFixedFormByteSize(Layout->getFormByIndex(*Index), Unit->getFormParams())
                    .value_or(0)))
          return false;
      }
  return Context->getNumCompileUnits() == 1;
}
