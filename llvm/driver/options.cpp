#include "engine/options.h"
#include "driver/strings.h"

#include "clang/Options/Options.h"
#include "llvm/Option/ArgList.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/StringSaver.h"

using namespace llvm;
using namespace neverc;

parsed_option engine_parse_option(const char *const *Arguments, size_t Count, option_set Set) {
  static constexpr unsigned Visibilities[] = {
      clang::options::ClangOption, clang::options::CC1Option, clang::options::CC1AsOption};
  // An argument list copies its strings, so it is given no more than one option can take.
  constexpr size_t LongestOption = 5;
  if (StringRef(Arguments[0]) != "--")
    Count = std::min(Count, LongestOption);
  const opt::InputArgList List(Arguments, Arguments + Count);
  unsigned Span = 0;
  const std::unique_ptr<opt::Arg> Parsed =
      clang::getDriverOptTable().ParseOneArg(List, Span, opt::Visibility(Visibilities[Set]));
  if (!Parsed)
    return {g_strdup(OPTION_INCOMPLETE), copyStrings(ArrayRef(Arguments, Count)), Count, 0};
  return {copyString(Parsed->getOption().getPrefixedName()), copyStrings(Parsed->getValues()), Span,
          0};
}

char **engine_split_arguments(const char *Bytes, size_t Size, argument_syntax Syntax) {
  static constexpr cl::TokenizerCallback Tokenizers[] = {
      cl::TokenizeGNUCommandLine, cl::TokenizeWindowsCommandLine, cl::tokenizeConfigFile};
  StringRef Text(Bytes, Size);
  std::string Converted;
  if (hasUTF16ByteOrderMark({Bytes, Size})) {
    if (!convertUTF16ToUTF8String(ArrayRef(Bytes, Size), Converted))
      return nullptr;
    Text = Converted;
  }
  Text.consume_front("\xef\xbb\xbf");
  BumpPtrAllocator Storage;
  StringSaver Saver(Storage);
  SmallVector<const char *> Arguments;
  Tokenizers[Syntax](Text, Saver, Arguments, /*MarkEOLs=*/false);
  return copyStrings(Arguments);
}
