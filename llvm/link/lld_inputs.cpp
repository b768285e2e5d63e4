// What LLD will make of its arguments and files, asked before it runs.
#include "driver/strings.h"
#include "engine/link.h"
#include "engine/options.h"
#include "link/opaque_class.h"

#include "llvm/Object/IRObjectFile.h"
#include "llvm/Option/ArgList.h"
#include "llvm/Option/OptTable.h"
#include "llvm/Support/CommandLine.h"

using namespace llvm;
using namespace neverc;

// A seam: the library has LLD's tables of options, but their headers are not installed.
void constructELFOptTable(void *Self) asm("_ZN3lld3elf11ELFOptTableC1Ev");
void constructCOFFOptTable(void *Self) asm("_ZN3lld4coff12COFFOptTableC1Ev");
void constructMachOOptTable(void *Self) asm("_ZN3lld5macho13MachOOptTableC1Ev");

template <void (*Construct)(void *)> static const opt::OptTable &optionTable() {
  static const OpaqueObject<opt::GenericOptTable> Object(Construct);
  const opt::OptTable *Table = Object.get();
  if (!Table)
    reportFatalInternalError("this LLD's table of options is more than a GenericOptTable");
  return *Table;
}

// The tables for MinGW and WebAssembly cannot be reached. They follow GNU ld, as ELF's does.
static const opt::OptTable &optionTable(linker_flavor Flavor) {
  return Flavor == LINKER_COFF    ? optionTable<constructCOFFOptTable>()
         : Flavor == LINKER_MACHO ? optionTable<constructMachOOptTable>()
                                  : optionTable<constructELFOptTable>();
}

void engine_parse_link_options(const engine_job *Job, GArray *Options) {
  SmallVector<const char *> Words(Job->arguments, Job->arguments + Job->argument_count);
  BumpPtrAllocator Storage;
  const bool Windows = is_contained(Words, StringRef("--rsp-quoting=windows"));
  cl::ExpansionContext Expansion(Storage, Windows ? cl::TokenizeWindowsCommandLine
                                                  : cl::TokenizeGNUCommandLine);
  consumeError(Expansion.expandResponseFiles(Words)); // LLD reports it.

  const opt::OptTable &Table = optionTable(linker_flavor_of(Job));
  const opt::InputArgList List(Words.begin(), Words.end());
  for (unsigned Next = 0; Next < Words.size();) {
    const unsigned First = Next;
    const std::unique_ptr<opt::Arg> Parsed = Table.ParseOneArg(List, Next);
    link_option Option{
        copyString(Parsed ? Parsed->getOption().getPrefixedName().rtrim("=:") : OPTION_INCOMPLETE),
        Parsed && Parsed->getNumValues() ? g_strdup(Parsed->getValue()) : nullptr,
        copyStrings(ArrayRef(Words).take_front(Next).drop_front(First))};
    g_array_append_val(Options, Option);
  }
}

char **engine_bitcode_comdats(const void *Bytes, size_t Size) {
  SmallVector<StringRef> Names;
  Expected<object::IRSymtabFile> File =
      object::readIRSymtab({{static_cast<const char *>(Bytes), Size}, ""});
  if (!File) {
    consumeError(File.takeError());
    return copyStrings(Names);
  }
  for (const auto &[Name, Selection] : File->TheReader.getComdatTable())
    if (Selection != Comdat::NoDeduplicate)
      Names.push_back(Name);
  return copyStrings(Names);
}
