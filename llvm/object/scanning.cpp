#include "engine/object_files.h"

#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Object/COFF.h"
#include "llvm/Object/MachO.h"
#include "llvm/Object/SymbolSize.h"
#include "llvm/Object/Wasm.h"
#include "llvm/Support/StringSaver.h"

using namespace llvm;
using namespace llvm::object;

// What a format does not have is left at zero.
#pragma clang diagnostic ignored "-Wmissing-designated-field-initializers"

namespace {

class Scan {
public:
  Scan(const ObjectFile &File, const object_scanner &Scanner) : File(File), Scanner(Scanner) {}

  Error run() {
    if (const auto *Coff = dyn_cast<COFFObjectFile>(&File))
      scan(*Coff);
    else if (const auto *MachO = dyn_cast<MachOObjectFile>(&File))
      scan(*MachO);
    else
      scan(cast<WasmObjectFile>(File));
    return std::move(Problems);
  }

private:
  void note(Error Problem) {
    if (Problems)
      consumeError(std::move(Problem));
    else
      Problems = std::move(Problem);
  }

  template <typename T> T take(Expected<T> Result, T Otherwise = {}) {
    if (Result)
      return *Result;
    note(Result.takeError());
    return Otherwise;
  }

  // A saved string ends in NUL.
  const char *save(StringRef Text) { return StringSaver(Memory).save(Text).begin(); }
  uint64_t offsetOf(const void *Place) {
    return static_cast<const char *>(Place) - File.getData().begin();
  }
  void add(const scanned_section &Section) {
    if (Scanner.section)
      Scanner.section(Scanner.data, &Section);
  }
  void add(const scanned_symbol &Symbol) {
    if (Scanner.symbol)
      Scanner.symbol(Scanner.data, &Symbol);
  }

  void begin(bool IsShared, uint64_t Entry) {
    const Triple::ArchType Machine = File.getArch() == Triple::thumb ? Triple::arm : File.getArch();
    const scanned_file Header{save(Triple::getArchTypeName(Machine)), !File.isRelocatableObject(),
                              IsShared, Entry};
    Scanner.file(Scanner.data, &Header);
  }

  scanned_section describe(const SectionRef &Section) {
    return {.name = save(take(Section.getName())),
            .address = Section.getAddress(),
            .size = Section.getSize(),
            .alignment = Section.getAlignment().value(),
            .is_code = Section.isText(),
            .is_zero_filled = Section.isVirtual()};
  }

  scanned_symbol describe(const SymbolRef &Symbol, uint64_t Size) {
    const uint32_t Flags = take(Symbol.getFlags());
    const section_iterator Section = take(Symbol.getSection(), File.section_end());
    const bool IsInSection = Section != File.section_end();
    const uint64_t Address = take(Symbol.getAddress());
    const bool IsCommon = Flags & SymbolRef::SF_Common;
    return {.name = save(take(Symbol.getName())),
            .section = IsInSection ? Section->getIndex() + 1 : 0,
            .value = IsInSection ? Address - Section->getAddress()
                     : IsCommon  ? 0
                                 : Address,
            .size = IsCommon ? Symbol.getCommonSize() : Size,
            .is_undefined = !IsCommon && (Flags & SymbolRef::SF_Undefined),
            .is_common = IsCommon,
            .is_global = (Flags & SymbolRef::SF_Global) != 0,
            .is_weak = (Flags & SymbolRef::SF_Weak) != 0,
            .is_hidden = (Flags & SymbolRef::SF_Hidden) != 0,
            .is_function = IsInSection && Section->isText()};
  }

  void scan(const COFFObjectFile &Coff) {
    const uint64_t Entry = take(Coff.getStartAddress());
    begin(Coff.getCharacteristics() & COFF::IMAGE_FILE_DLL,
          Entry ? Coff.getImageBase() + Entry : 0);
    for (const SectionRef &Section : Coff.sections()) {
      const coff_section &Header = *Coff.getCOFFSection(Section);
      scanned_section Facts = describe(Section);
      Facts.offset = Header.PointerToRawData;
      if (Facts.is_zero_filled && !Coff.isRelocatableObject())
        Facts.size = Header.VirtualSize;
      if (!Coff.isRelocatableObject())
        Facts.zero_tail = Header.VirtualSize - Facts.size;
      Facts.is_loaded = !(Header.Characteristics &
                          (COFF::IMAGE_SCN_MEM_DISCARDABLE | COFF::IMAGE_SCN_LNK_REMOVE));
      Facts.is_writable = Header.Characteristics & COFF::IMAGE_SCN_MEM_WRITE;
      Facts.is_thread_local = StringRef(Facts.name).split('$').first == ".tls";
      add(Facts);
    }
    for (const auto &[Symbol, Size] : computeSymbolSizes(Coff)) {
      const COFFSymbolRef Entry = Coff.getCOFFSymbol(Symbol);
      scanned_symbol Facts = describe(Symbol, Size);
      // A weak symbol only names another, which is its default.
      if (const coff_aux_weak_external *Weak = Entry.getWeakExternal())
        takeDefault(Coff, Weak->TagIndex, Facts);
      Facts.is_section = Entry.isSectionDefinition() && Facts.section;
      Facts.is_file = Entry.isFileRecord();
      add(Facts);
    }
    addExportsAndImports(Coff);
  }

  void takeDefault(const COFFObjectFile &Coff, uint32_t Index, scanned_symbol &Facts) {
    const COFFSymbolRef Default = take(Coff.getSymbol(Index));
    Facts.is_undefined = !Default.getRawPtr() || Default.getSectionNumber() <= 0;
    if (Facts.is_undefined)
      return;
    Facts.section = Default.getSectionNumber();
    Facts.value = Default.getValue();
    Facts.is_function = Default.getComplexType() == COFF::IMAGE_SYM_DTYPE_FUNCTION;
  }

  void addExportsAndImports(const COFFObjectFile &Coff) {
    for (const ExportDirectoryEntryRef &Export : Coff.export_directories()) {
      StringRef Name;
      uint32_t Address = 0;
      note(Export.getSymbolName(Name));
      note(Export.getExportRVA(Address));
      for (const SectionRef &Section : Coff.sections())
        if (const coff_section *In = Coff.getCOFFSection(Section);
            !Name.empty() && Address - In->VirtualAddress < In->VirtualSize)
          add(scanned_symbol{.name = save(Name),
                             .section = Section.getIndex() + 1,
                             .value = Address - In->VirtualAddress,
                             .is_global = true,
                             .is_dynamic = true,
                             .is_function = Section.isText()});
    }
    for (const ImportDirectoryEntryRef &Library : Coff.import_directories())
      for (const ImportedSymbolRef &Import : Library.imported_symbols()) {
        StringRef Name;
        note(Import.getSymbolName(Name));
        if (!Name.empty())
          add(scanned_symbol{
              .name = save(Name), .is_undefined = true, .is_global = true, .is_dynamic = true});
      }
  }

  static uint64_t entryOf(const MachOObjectFile &Mach) {
    uint64_t Text = 0;
    for (const MachOObjectFile::LoadCommandInfo &Command : Mach.load_commands())
      if (Command.C.cmd == MachO::LC_MAIN)
        return Text + Mach.getEntryPointCommand(Command).entryoff;
      else if (Command.C.cmd == MachO::LC_SEGMENT_64)
        if (const auto Segment = Mach.getSegment64LoadCommand(Command);
            !Segment.fileoff && Segment.filesize)
          Text = Segment.vmaddr;
    return 0;
  }

  void scan(const MachOObjectFile &Mach) {
    begin(Mach.getHeader().filetype != MachO::MH_EXECUTE, entryOf(Mach));
    for (const SectionRef &Section : Mach.sections()) {
      const DataRefImpl Raw = Section.getRawDataRefImpl();
      const StringRef Segment = Mach.getSectionFinalSegmentName(Raw);
      const unsigned Type = Mach.getSectionType(Section);
      scanned_section Facts = describe(Section);
      Facts.segment = save(Segment);
      Facts.offset = Mach.is64Bit() ? Mach.getSection64(Raw).offset : Mach.getSection(Raw).offset;
      Facts.is_loaded = Segment != "__DWARF" && Segment != "__LD";
      Facts.is_writable = Segment.starts_with("__DATA");
      Facts.is_zero_filled |= Type == MachO::S_THREAD_LOCAL_ZEROFILL;
      Facts.is_thread_local =
          Type == MachO::S_THREAD_LOCAL_REGULAR || Type == MachO::S_THREAD_LOCAL_ZEROFILL;
      add(Facts);
    }
    for (const auto &[Symbol, Size] : computeSymbolSizes(Mach)) {
      if (take(Symbol.getType()) == SymbolRef::ST_Debug)
        continue;
      scanned_symbol Facts = describe(Symbol, Size);
      add(Facts);
      Facts.is_dynamic = !Mach.isRelocatableObject() && Facts.is_global && !Facts.is_hidden;
      if (Facts.is_dynamic)
        add(Facts);
    }
  }

  // The data segments follow the file's own sections, as sections too.
  void scan(const WasmObjectFile &Wasm) {
    begin(Wasm.isSharedObject(), 0);
    uint64_t Count = 0, Code = 0;
    for (const SectionRef &Section : Wasm.sections()) {
      const WasmSection &Raw = Wasm.getWasmSection(Section);
      scanned_section Facts = describe(Section);
      Facts.address = 0;
      Facts.offset = offsetOf(Raw.Content.data());
      Facts.is_loaded = Facts.is_code;
      Facts.is_table = Raw.Type == wasm::WASM_SEC_CUSTOM
                           ? Raw.Name == "linking" || Raw.Name.starts_with("reloc.")
                           : !Facts.is_code;
      Count++;
      Code = Facts.is_code ? Count : Code;
      add(Facts);
    }
    addSegments(Wasm);
    for (const SymbolRef &Symbol : Wasm.symbols())
      add(describe(Wasm, Wasm.getWasmSymbol(Symbol), Code, Count));
    for (const wasm::WasmExport &Export : Wasm.exports())
      if (!Wasm.isRelocatableObject() && Export.Kind == wasm::WASM_EXTERNAL_FUNCTION) {
        scanned_symbol Facts{.name = save(Export.Name), .is_global = true, .is_dynamic = true};
        locateFunction(Wasm, Export.Index, Code, Facts);
        add(Facts);
      }
  }

  void addSegments(const WasmObjectFile &Wasm) {
    DenseMap<uint32_t, StringRef> Names;
    for (const wasm::WasmDebugName &Name : Wasm.debugNames())
      if (Name.Type == wasm::NameType::DATA_SEGMENT)
        Names[Name.Index] = Name.Name;
    for (const auto &[Index, Segment] : enumerate(Wasm.dataSegments())) {
      const wasm::WasmDataSegment &Data = Segment.Data;
      const StringRef Name = Data.Name.empty() ? Names.lookup_or(Index, ".data") : Data.Name;
      const bool IsPlaced =
          !Data.Offset.Extended && Data.Offset.Inst.Opcode == wasm::WASM_OPCODE_I32_CONST;
      add(scanned_section{.name = save(Name),
                          .address =
                              IsPlaced ? static_cast<uint32_t>(Data.Offset.Inst.Value.Int32) : 0,
                          .offset = offsetOf(Data.Content.data()),
                          .size = Data.Content.size(),
                          .alignment = 1ULL << std::min(Data.Alignment, 31U),
                          .is_loaded = true,
                          .is_writable = !Name.starts_with(".rodata"),
                          .is_thread_local = (Data.LinkingFlags & wasm::WASM_SEG_FLAG_TLS) != 0});
    }
  }

  static void locateFunction(const WasmObjectFile &Wasm, uint32_t Index, uint64_t Code,
                             scanned_symbol &Facts) {
    Facts.is_function = true;
    Facts.function = Index;
    Index -= Wasm.getNumImportedFunctions();
    Facts.is_undefined = Index >= Wasm.functions().size();
    if (Facts.is_undefined)
      return;
    Facts.section = Code;
    Facts.value = Wasm.functions()[Index].CodeSectionOffset;
    Facts.size = Wasm.functions()[Index].Size;
  }

  scanned_symbol describe(const WasmObjectFile &Wasm, const WasmSymbol &Symbol, uint64_t Code,
                          uint64_t SectionCount) {
    scanned_symbol Facts{.name = save(Symbol.Info.Name),
                         .is_undefined = Symbol.isUndefined(),
                         .is_global = !Symbol.isBindingLocal(),
                         .is_weak = Symbol.isBindingWeak(),
                         .is_hidden = Symbol.isHidden(),
                         .is_section = Symbol.isTypeSection()};
    if (Symbol.isTypeFunction()) {
      locateFunction(Wasm, Symbol.Info.ElementIndex, Code, Facts);
    } else if (Symbol.isTypeSection()) {
      Facts.section = Symbol.Info.ElementIndex + 1;
    } else if (Symbol.isTypeData() && Symbol.isDefined()) {
      const wasm::WasmDataReference &Place = Symbol.Info.DataRef;
      const bool IsInSegment =
          Place.Segment < Wasm.dataSegments().size() &&
          Place.Offset <= Wasm.dataSegments()[Place.Segment].Data.Content.size();
      Facts.section = IsInSegment ? SectionCount + Place.Segment + 1 : 0;
      Facts.value = Place.Offset;
      Facts.size = Place.Size;
    }
    return Facts;
  }

  const ObjectFile &File;
  const object_scanner &Scanner;
  BumpPtrAllocator Memory;
  Error Problems = Error::success();
};

} // namespace

const char *engine_identify_object(const void *Bytes, size_t Size) {
  switch (identify_magic(StringRef(static_cast<const char *>(Bytes), Size))) {
  case file_magic::coff_object:
  case file_magic::pecoff_executable: return "coff";
  case file_magic::macho_object:
  case file_magic::macho_executable:
  case file_magic::macho_bundle:
  case file_magic::macho_dynamically_linked_shared_lib: return "macho";
  case file_magic::wasm_object: return "wasm";
  default: return nullptr;
  }
}

char *engine_scan_object(const void *Bytes, size_t Size, const object_scanner *Scanner) {
  Expected<std::unique_ptr<ObjectFile>> File =
      ObjectFile::createObjectFile({{static_cast<const char *>(Bytes), Size}, ""});
  Error Problem = File ? Scan(**File, *Scanner).run() : File.takeError();
  return Problem ? g_strdup(toString(std::move(Problem)).c_str()) : nullptr;
}

bool engine_wasm_relocation_has_addend(uint32_t Type) {
  return wasm::relocTypeHasAddend(Type);
}
