// Gives plugins the text that an assembly parser is about to read, and adds their directives to it.
#include "engine/assembly.h"

#include "driver/wrap.h"
#include "mc/toolkit.h"

#include "llvm/MC/MCParser/MCAsmParserExtension.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;

namespace {

struct PluginDirectives : MCAsmParserExtension {
  bool expand(StringRef Name, SMLoc Place);
  using MCAsmParserExtension::HandleDirective;
};

} // namespace

// The parser takes new text only from a macro. So the directive becomes one for a moment, is put
// back without its arguments, and expands to text that first removes the macro again.
bool PluginDirectives::expand(StringRef Name, SMLoc Place) {
  if (getContext().lookupMacro(Name))
    return Error(Place, "a plugin's directive needs macros to be on");
  const std::string Arguments = getParser().parseStringToEndOfStatement().trim().str();
  const SourceMgr &Sources = getSourceManager();
  const MemoryBuffer *File = Sources.getMemoryBuffer(Sources.FindBufferContainingLoc(Place));
  g_autofree char *Text = assembly_expand_directive(Name.str().c_str(), Arguments.c_str(),
                                                    File->getBufferIdentifier().str().c_str());
  const StringRef Body =
      getContext().allocateString((".purgem " + Name + "\n" + Text + "\n").str());
  getContext().defineMacro(Name, MCAsmMacro(Name, Body, {}));
  getLexer().UnLex(AsmToken(AsmToken::Identifier, Name));
  return false;
}

// Returns the buffer to parse. Edited inline assembly keeps its place in the C source.
static unsigned filterInput(SourceMgr &Sources, MCContext &Context, unsigned Buffer) {
  const MemoryBuffer &Input = *Sources.getMemoryBuffer(Buffer);
  GString *Edited = assembly_filter_input(Input.getBufferIdentifier().str().c_str(),
                                          Input.getBufferStart(), Input.getBufferSize());
  if (!Edited)
    return Buffer;
  const unsigned Added = Sources.AddNewSourceBuffer(
      MemoryBuffer::getMemBufferCopy({Edited->str, Edited->len}, Input.getBufferIdentifier()), {});
  g_string_free(Edited, true);
  std::vector<const MDNode *> &Places = Context.getLocInfos();
  if (Buffer <= Places.size()) {
    Places.resize(Added);
    Places.back() = Places[Buffer - 1];
  }
  return Added;
}

NEVERC_WRAP(MCAsmParser *, CreateParser,
            "_ZN4llvm17createMCAsmParserERNS_9SourceMgrERNS_9MCContextERNS_10MCStreamerERKNS_"
            "9MCAsmInfoEj",
            SourceMgr &Sources, MCContext &Context, MCStreamer &Out, const MCAsmInfo &Syntax,
            unsigned Buffer) {
  if (!assembly_parse_wanted())
    return realCreateParser(Sources, Context, Out, Syntax, Buffer);
  Buffer = filterInput(Sources, Context, Buffer ? Buffer : Sources.getMainFileID());
  MCAsmParser *Parser = realCreateParser(Sources, Context, Out, Syntax, Buffer);
  // The context outlives the parser, and the extension owns nothing.
  auto *Directives = new (Context) PluginDirectives;
  Directives->Initialize(*Parser);
  for (size_t Cursor = 0; const char *Name = assembly_next_directive(&Cursor);)
    Parser->addDirectiveHandler(
        Name, {Directives,
               PluginDirectives::HandleDirective<PluginDirectives, &PluginDirectives::expand>});
  return Parser;
}

// The code generator writes nothing else this way but comments.
NEVERC_WRAP(void, EmitRawText, "_ZN4llvm10MCStreamer11emitRawTextERKNS_5TwineE", MCStreamer *Out,
            const Twine &Text) {
  if (!StringRef(Text.str()).starts_with("\t//"))
    assembly_note_unparsed();
  realEmitRawText(Out, Text);
}

MCAsmParser *neverc::createPlainParser(SourceMgr &Sources, MCContext &Context, MCStreamer &Out,
                                       const MCAsmInfo &Syntax) {
  return realCreateParser(Sources, Context, Out, Syntax, 0);
}
