// Where things are in the source, and the text that stands there.
//
// A location inside a macro expansion has a spelling location, where its text was written, and an
// expansion location, where the outermost macro was used. Its file, line and column are the ones
// that a diagnostic would show: where a macro argument was written, or else the expansion location.
#ifndef NEVERC_SOURCE_LOCATION_H
#define NEVERC_SOURCE_LOCATION_H

#include "neverc/source/handles.h"

/// Spelling and expansion locations, ranges and their text.
NEVERC_TABLE(NevercSourceLocationAPI, SOURCE_LOCATION, source.SOURCE_LOCATION, 1) {
  NevercTableHeader Header;

  /// The location of a line and column in a file that the translation unit has read.
  NEVERC_METHOD(source_location)
  NevercStatus (*FindLocation)(NevercScope scope, NevercPath path, uint32_t line,
                               NEVERC_DEFAULT(1) uint32_t column, NevercSourceLocation *location);

  /// The file's name as diagnostics show it. `#line` changes it.
  NEVERC_PROPERTY(file)
  NevercStatus (*GetFile)(NevercSourceLocation location, const char **file);
  /// The line, from 1. `#line` changes it.
  NEVERC_PROPERTY(line)
  NevercStatus (*GetLine)(NevercSourceLocation location, uint32_t *line);
  /// The column in bytes, from 1.
  NEVERC_PROPERTY(column)
  NevercStatus (*GetColumn)(NevercSourceLocation location, uint32_t *column);
  /// "file:line:column".
  NEVERC_METHOD(__str__)
  NevercStatus (*PrintLocation)(NevercSourceLocation location, const char **text);
  /// The file that was really read, whatever `#line` says. Generated text has none.
  NEVERC_PROPERTY(path)
  NevercStatus (*GetPath)(NevercSourceLocation location, NEVERC_OPTIONAL const char **path);
  /// The distance in bytes from the start of that file.
  NEVERC_PROPERTY(offset)
  NevercStatus (*GetOffset)(NevercSourceLocation location, uint32_t *offset);
  /// The whole line, without its line ending.
  NEVERC_PROPERTY(line_text)
  NevercStatus (*GetLineText)(NevercSourceLocation location, NevercText *text);
  /// The `#include` that brought in the file.
  NEVERC_PROPERTY(included_from)
  NevercStatus (*GetIncludeLocation)(NevercSourceLocation location,
                                     NEVERC_OPTIONAL NevercSourceLocation *include);
  /// Whether its expansion location is in the file that is being compiled.
  NEVERC_PROPERTY(in_main_file)
  NevercStatus (*IsInMainFile)(NevercSourceLocation location, bool *result);
  /// Whether its expansion location is in a system header. Being included by one does not count.
  NEVERC_PROPERTY(in_system_header)
  NevercStatus (*IsInSystemHeader)(NevercSourceLocation location, bool *result);

  /// Whether it is inside a macro expansion, or in text that a plugin generated.
  NEVERC_PROPERTY(in_macro)
  NevercStatus (*IsInMacro)(NevercSourceLocation location, bool *result);
  /// Whether it is inside an argument of a macro.
  NEVERC_PROPERTY(in_macro_argument)
  NevercStatus (*IsInMacroArgument)(NevercSourceLocation location, bool *result);
  /// Where the text was written: in a macro's definition or argument, or else the location itself.
  NEVERC_PROPERTY(spelling)
  NevercStatus (*GetSpelling)(NevercSourceLocation location, NevercSourceLocation *spelling);
  /// Where the outermost macro was used, or else the location itself.
  NEVERC_PROPERTY(expansion)
  NevercStatus (*GetExpansion)(NevercSourceLocation location, NevercSourceLocation *expansion);
  /// The innermost macro that it comes from, or whose argument it is in.
  NEVERC_PROPERTY(macro_name)
  NevercStatus (*GetMacroName)(NevercSourceLocation location, NEVERC_OPTIONAL const char **name);
  /// One step towards the user's text: where that macro, or its argument, was written.
  NEVERC_PROPERTY(macro_caller)
  NevercStatus (*GetMacroCaller)(NevercSourceLocation location,
                                 NEVERC_OPTIONAL NevercSourceLocation *caller);

  /// Whether the compiler reads it before `other`.
  NEVERC_METHOD(is_before)
  NevercStatus (*IsBefore)(NevercSourceLocation location, NevercSourceLocation other, bool *result);
  /// The location that many bytes further on in its file. A negative distance goes back.
  NEVERC_METHOD(shifted)
  NevercStatus (*Shift)(NevercSourceLocation location, int64_t bytes,
                        NevercSourceLocation *shifted);
  /// The token that starts here.
  NEVERC_PROPERTY(token_range)
  NevercStatus (*GetTokenRange)(NevercSourceLocation location, NevercSourceRange *range);
  /// The characters from here up to, but without, `end`. Both must be in one file.
  NEVERC_METHOD(until)
  NevercStatus (*MakeRange)(NevercSourceLocation location, NevercSourceLocation end,
                            NevercSourceRange *range);

  /// The first character.
  NEVERC_PROPERTY(begin)
  NevercStatus (*GetRangeBegin)(NevercSourceRange range, NevercSourceLocation *begin);
  /// The place in a file just past the last character, or past the macro that it comes from.
  NEVERC_PROPERTY(end)
  NevercStatus (*GetRangeEnd)(NevercSourceRange range, NevercSourceLocation *end);
  /// The characters of a file that give exactly this range, and so can be rewritten. There are none
  /// if it covers only a part of a macro's expansion.
  NEVERC_PROPERTY(in_file)
  NevercStatus (*GetFileRange)(NevercSourceRange range, NEVERC_OPTIONAL NevercSourceRange *exact);
  /// The text of those characters, or else of the whole macros that it is in. Lines end in "\n".
  NEVERC_PROPERTY(text)
  NevercStatus (*GetRangeText)(NevercSourceRange range, NevercText *text);
  /// The same text.
  NEVERC_METHOD(__str__)
  NevercStatus (*PrintRange)(NevercSourceRange range, NevercText *text);
  /// Whether the location lies in the characters of that text.
  NEVERC_METHOD(contains)
  NevercStatus (*RangeContains)(NevercSourceRange range, NevercSourceLocation location,
                                bool *result);
};

#endif
