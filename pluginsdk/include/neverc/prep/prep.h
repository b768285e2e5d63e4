// The preprocessor.
#ifndef NEVERC_PREP_PREP_H
#define NEVERC_PREP_PREP_H

#include "neverc/prep/expansion.h"
#include "neverc/source/handles.h"

/// A token.
NEVERC_LOCATED_HANDLE(NevercToken, Token, CALLBACK);
NEVERC_LIST(NevercTokenList, NevercToken);

/// One definition of a macro.
NEVERC_LOCATED_HANDLE(NevercMacro, Macro, TASK);
NEVERC_LIST(NevercMacroList, NevercMacro);

/// A request for a file: by a directive, by `__has_include`, or as the unit's main file.
NEVERC_LOCATED_HANDLE(NevercInclude, Include, CALLBACK);

/// One use of `__has_feature`, `__has_include`, `__is_identifier` or their kin.
NEVERC_LOCATED_HANDLE(NevercFeatureQuery, FeatureQuery, CALLBACK);

/// A conditional directive.
typedef struct NevercConditional {
  /// "if", "ifdef", "ifndef", "elif", "elifdef", "elifndef", "else" or "endif".
  NevercName Directive;
  /// The rest of its line, with macros not expanded.
  NevercText Condition;
  /// Whether the condition holds. There is none if it is absent or was not evaluated.
  NevercVariant Value;
  NevercSourceLocation Location;
} NevercConditional;

/// The `Parameters` of a macro that takes no parentheses.
enum { NEVERC_OBJECT_LIKE_MACRO = -1 };

/// A macro whose text a callback computes.
typedef struct NevercMacroDescriptor {
  size_t StructSize;
  const char *Name;
  /// Gets one text for each argument, with the macros in it expanded.
  NevercExpansionCallback Callback;
  /// How many arguments it takes, up to 1024, or NEVERC_OBJECT_LIKE_MACRO.
  NEVERC_DEFAULT(-1) int32_t Parameters;
  /// Whether any number of further arguments may follow those.
  NEVERC_OPTIONAL bool Variadic;
  void *UserData;
} NevercMacroDescriptor;

/// A pragma that a callback handles.
typedef struct NevercPragmaDescriptor {
  size_t StructSize;
  /// One word, or two with a space between.
  const char *Name;
  /// Gets the rest of the line, with macros not expanded. Its text takes the pragma's place.
  NevercAnnotationCallback Callback;
  void *UserData;
} NevercPragmaDescriptor;

/// Tokens, macros, includes, pragmas and feature queries.
NEVERC_TABLE(NevercPrepAPI, PREP, prep.PREP, 1) {
  NevercTableHeader Header;

  /// Defines a computed macro in every unit. It works in `#if` too, and `#undef` removes it.
  NEVERC_METHOD(macro)
  NEVERC_REGISTERS
  NevercStatus (*RegisterMacro)(NevercContext context, const NevercMacroDescriptor *macro);
  /// Handles a pragma, spelled `#pragma` or `_Pragma`, ahead of the compiler.
  NEVERC_METHOD(pragma)
  NEVERC_REGISTERS
  NevercStatus (*RegisterPragma)(NevercContext context, const NevercPragmaDescriptor *pragma);

  /// The use of a macro, pragma, keyword or attribute that the phase is about.
  NEVERC_PROPERTY(expansion)
  NevercStatus (*GetExpansion)(NevercFrame frame, NevercExpansion *expansion);
  /// The name of what is used.
  NEVERC_PROPERTY(name)
  NevercStatus (*GetExpansionName)(NevercExpansion expansion, const char **name);
  /// A macro's arguments as they were written. The others have one argument, or none.
  NEVERC_PROPERTY(arguments)
  NevercStatus (*GetExpansionArguments)(NevercExpansion expansion,
                                        NevercArgumentTextList *arguments);
  /// Where it is used.
  NEVERC_PROPERTY(location)
  NevercStatus (*GetExpansionLocation)(NevercExpansion expansion, NevercSourceLocation *location);
  /// The text that a plugin has provided, if one has.
  NEVERC_PROPERTY(text)
  NevercStatus (*GetExpansionText)(NevercExpansion expansion, NEVERC_OPTIONAL NevercText *text);
  /// Gives the text, from a provider. A macro or a pragma that gets none is left to the compiler.
  NEVERC_METHOD(provide)
  NEVERC_EDITS
  NevercStatus (*ProvideExpansion)(NevercExpansion expansion, NevercText text);

  /// The tokens of a text, with macros not expanded.
  NEVERC_METHOD(tokenize)
  NevercStatus (*Tokenize)(NevercFrame frame, NevercText text, NevercTokenList *tokens);
  /// Splits a text at the commas that are outside all brackets and literals.
  NEVERC_METHOD(split_arguments)
  NevercStatus (*SplitArguments)(NevercFrame frame, NevercText text, NevercArgumentTextList *parts);
  /// The bytes that adjacent string literals stand for, without the final NUL. There are none if
  /// the text is anything else, or a wide string.
  NEVERC_METHOD(string_value)
  NevercStatus (*GetStringValue)(NevercFrame frame, NevercText text,
                                 NEVERC_OPTIONAL NevercBytes *value);
  /// A C string literal that stands for exactly this text.
  NEVERC_METHOD(string_literal)
  NevercStatus (*MakeStringLiteral)(NevercScope scope, NevercText value, const char **literal);

  /// The token at `prep.token`.
  NEVERC_PROPERTY(token)
  NevercStatus (*GetToken)(NevercFrame frame, NevercToken *token);
  /// Clang's name for its kind: "identifier", "numeric_constant", "l_paren", "while", "eof".
  NEVERC_PROPERTY(kind)
  NevercStatus (*GetTokenKind)(NevercToken token, NevercName *kind);
  /// Its spelling.
  NEVERC_PROPERTY(text)
  NevercStatus (*GetTokenText)(NevercToken token, NevercText *text);
  /// The same, for `str()`.
  NEVERC_METHOD(__str__)
  NevercStatus (*PrintToken)(NevercToken token, NevercText *text);
  /// Where it starts.
  NEVERC_PROPERTY(location)
  NevercStatus (*GetTokenLocation)(NevercToken token, NevercSourceLocation *location);
  /// Puts any number of tokens in the place of the one at `prep.token`, or before "eof". Editors
  /// are not called for the new tokens.
  NEVERC_METHOD(replace)
  NEVERC_EDITS
  NevercStatus (*ReplaceToken)(NevercToken token, NevercText text);
  /// Adds lines ahead of the main file, at `prep.build_token_stream`. They may hold directives.
  NEVERC_METHOD(inject)
  NEVERC_EDITS
  NevercStatus (*Inject)(NevercFrame frame, NevercText text);
  /// The lines that have been injected so far.
  NEVERC_PROPERTY(injected_text)
  NevercStatus (*GetInjectedText)(NevercFrame frame, NevercText *text);

  /// The macro that is being defined, removed or expanded.
  NEVERC_PROPERTY(macro)
  NevercStatus (*GetMacro)(NevercFrame frame, NevercMacro *macro);
  /// The macro that has this name now, at any phase of a translation unit.
  NEVERC_METHOD(find_macro)
  NevercStatus (*FindMacro)(NevercFrame frame, const char *name,
                            NEVERC_OPTIONAL NevercMacro *macro);
  /// All the macros that are defined now, sorted by name.
  NEVERC_PROPERTY(macros)
  NevercStatus (*GetMacros)(NevercFrame frame, NevercMacroList *macros);
  /// Its name.
  NEVERC_PROPERTY(name)
  NevercStatus (*GetMacroName)(NevercMacro macro, const char **name);
  /// Whether it takes parentheses.
  NEVERC_PROPERTY(is_function_like)
  NevercStatus (*IsFunctionLikeMacro)(NevercMacro macro, bool *is_function_like);
  /// Whether its last parameter takes all further arguments.
  NEVERC_PROPERTY(is_variadic)
  NevercStatus (*IsVariadicMacro)(NevercMacro macro, bool *is_variadic);
  /// Whether the compiler, the command line or a plugin defined it.
  NEVERC_PROPERTY(is_predefined)
  NevercStatus (*IsPredefinedMacro)(NevercMacro macro, bool *is_predefined);
  /// The names of its parameters. A bare `...` is "__VA_ARGS__".
  NEVERC_PROPERTY(parameters)
  NevercStatus (*GetMacroParameters)(NevercMacro macro, NevercStringList *names);
  /// Its replacement as text. That of a computed macro is empty.
  NEVERC_PROPERTY(body)
  NevercStatus (*GetMacroBody)(NevercMacro macro, NevercText *body);
  /// Its replacement as tokens.
  NEVERC_PROPERTY(tokens)
  NevercStatus (*GetMacroTokens)(NevercMacro macro, NevercTokenList *tokens);
  /// Where it was defined. Built-in macros such as `__LINE__` have no place.
  NEVERC_PROPERTY(location)
  NevercStatus (*GetMacroLocation)(NevercMacro macro,
                                   NEVERC_OPTIONAL NevercSourceLocation *location);

  /// The directives that run ahead of every unit, at `prep.predefines`.
  NEVERC_PROPERTY(predefines)
  NevercStatus (*GetPredefines)(NevercFrame frame, NevercText *text);
  /// Defines "NAME" or "NAME(a, b)" there, after the command line's macros. The body is one line,
  /// by default "1".
  NEVERC_METHOD(define_macro)
  NEVERC_EDITS
  NevercStatus (*DefineMacro)(NevercFrame frame, const char *name,
                              NEVERC_OPTIONAL const char *body);
  /// Removes a macro there, after the command line's macros.
  NEVERC_METHOD(undefine_macro)
  NEVERC_EDITS
  NevercStatus (*UndefineMacro)(NevercFrame frame, const char *name);

  /// The request at `source.resolve_input`, `prep.include` or `prep.embed`.
  NEVERC_PROPERTY(include)
  NevercStatus (*GetInclude)(NevercFrame frame, NevercInclude *include);
  /// The name that is asked for, without its quotes or angle brackets.
  NEVERC_PROPERTY(name)
  NevercStatus (*GetIncludeName)(NevercInclude include, const char **name);
  /// Whether the name stands in angle brackets.
  NEVERC_PROPERTY(is_angled)
  NevercStatus (*IsAngledInclude)(NevercInclude include, bool *is_angled);
  /// The path of the file that asks. There is none for the main file and for `-include`.
  NEVERC_PROPERTY(includer)
  NevercStatus (*GetIncluder)(NevercInclude include, NEVERC_OPTIONAL NevercPath *path);
  /// The path of the file that was found. There is none before the search, or if it is missing.
  NEVERC_PROPERTY(path)
  NevercStatus (*GetIncludePath)(NevercInclude include, NEVERC_OPTIONAL NevercPath *path);
  /// Where the file is asked for. The main file has no such place.
  NEVERC_PROPERTY(location)
  NevercStatus (*GetIncludeLocation)(NevercInclude include,
                                     NEVERC_OPTIONAL NevercSourceLocation *location);
  /// Answers the request with the real file at this path.
  NEVERC_METHOD(resolve_to)
  NEVERC_EDITS
  NevercStatus (*ResolveInclude)(NevercInclude include, NevercPath path);
  /// Answers the request with a virtual file that holds this text.
  NEVERC_METHOD(provide)
  NEVERC_EDITS
  NevercStatus (*ProvideInclude)(NevercInclude include, NevercText text);
  /// At `prep.include`: searches for another name instead, once the editors have run.
  NEVERC_METHOD(redirect)
  NEVERC_EDITS
  NevercStatus (*RedirectInclude)(NevercInclude include, const char *name);
  /// At `prep.include`: includes nothing, whether the file exists or not.
  NEVERC_METHOD(skip)
  NEVERC_EDITS
  NevercStatus (*SkipInclude)(NevercInclude include);

  /// The query at `prep.feature_query`.
  NEVERC_PROPERTY(feature_query)
  NevercStatus (*GetFeatureQuery)(NevercFrame frame, NevercFeatureQuery *query);
  /// The operator, such as "__has_builtin".
  NEVERC_PROPERTY(name)
  NevercStatus (*GetQueryName)(NevercFeatureQuery query, const char **name);
  /// What stands in its parentheses, such as "__builtin_trap" or "<stdio.h>".
  NEVERC_PROPERTY(argument)
  NevercStatus (*GetQueryArgument)(NevercFeatureQuery query, const char **argument);
  /// The answer: the compiler's, until a provider gives another.
  NEVERC_PROPERTY(value)
  NevercStatus (*GetQueryValue)(NevercFeatureQuery query, uint32_t *value);
  /// Gives the answer, from a provider.
  NEVERC_METHOD(provide)
  NEVERC_EDITS
  NevercStatus (*ProvideQueryValue)(NevercFeatureQuery query, uint32_t value);

  /// The directive at `prep.conditional`.
  NEVERC_PROPERTY(conditional)
  NevercStatus (*GetConditional)(NevercFrame frame, NevercConditional *conditional);
  /// The text that is left out at `prep.skipped_range`, with the directives around it.
  NEVERC_PROPERTY(skipped_range)
  NevercStatus (*GetSkippedRange)(NevercFrame frame, NevercSourceRange *range);
  /// The comment at `prep.comment`, with its delimiters.
  NEVERC_PROPERTY(comment)
  NevercStatus (*GetComment)(NevercFrame frame, NevercSourceRange *range);
};

#endif
