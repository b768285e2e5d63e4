// Diagnostics with ranges, notes and fix-its; the compiler's own; optimisation remarks; and the
// facts from which a whole project is judged.
#ifndef NEVERC_CORE_DIAGNOSTICS_H
#define NEVERC_CORE_DIAGNOSTICS_H

#include "neverc/core/facts.h"
#include "neverc/source/rewrite.h"

/// How serious a diagnostic is.
NEVERC_ENUM(NevercSeverity){
    /// Suppressed.
    NEVERC_SEVERITY_IGNORED = 0,
    /// Belongs to the diagnostic before it.
    NEVERC_SEVERITY_NOTE = 1,
    NEVERC_SEVERITY_REMARK = 2,
    NEVERC_SEVERITY_WARNING = 3,
    /// The work goes on, but gives no output.
    NEVERC_SEVERITY_ERROR = 4,
    /// The work stops.
    NEVERC_SEVERITY_FATAL = 5,
};

/// A note below a diagnostic.
typedef struct NevercNote {
  const char *Message;
  /// Any object that has a place in the source.
  NEVERC_OPTIONAL NevercHandle At;
  /// A fix that needs a person's judgement: it is shown, but never applied.
  NEVERC_OPTIONAL NevercFixItList Fixits;
} NevercNote;
NEVERC_LIST(NevercNoteList, NevercNote);

/// What a rule's findings are until the user says otherwise.
NEVERC_ENUM(NevercRuleSeverity){
    NEVERC_RULE_WARNING = 0,
    NEVERC_RULE_ERROR = 1,
    NEVERC_RULE_REMARK = 2,
    /// Off until `-WTAG` or the like makes it a warning.
    NEVERC_RULE_IGNORED = 3,
};

/// A kind of finding that users can turn on and off by its tag, `PLUGIN:NAME`.
typedef struct NevercRuleDescriptor {
  size_t StructSize;
  /// Has the form of a plugin ID, such as "needless-test", and is not a number.
  const char *Name;
  /// What the rule asks for, and why. `--help` and SARIF show it.
  NEVERC_OPTIONAL const char *Help;
  NEVERC_OPTIONAL NevercRuleSeverity Severity;
  /// The absolute URL of a page that says more.
  NEVERC_OPTIONAL const char *Link;
} NevercRuleDescriptor;

/// A named part of a remark's message, such as "Callee" or "Cost".
typedef struct NevercRemarkArgument {
  const char *Key;
  const char *Value;
} NevercRemarkArgument;
NEVERC_LIST(NevercRemarkArgumentList, NevercRemarkArgument);

/// A diagnostic that is about to be shown.
NEVERC_LOCATED_HANDLE(NevercDiagnostic, Diagnostic, CALLBACK);
/// What an optimisation pass says of its work.
NEVERC_LOCATED_HANDLE(NevercOptimizationRemark, OptimizationRemark, CALLBACK);

/// Locations, ranges, notes and fix-its; reading and changing the compiler's own diagnostics.
NEVERC_TABLE(NevercDiagnosticsAPI, DIAGNOSTICS, core.DIAGNOSTICS, 1) {
  NevercTableHeader Header;

  /// Reports a remark, warning, error or fatal error with its caret at `at`, and underlines the
  /// ranges, nodes or tokens in `ranges`. The fix-its are one fix. It is left out if one of them
  /// covers only a part of a macro's expansion.
  NEVERC_METHOD(_report)
  NEVERC_BLOCKS
  NevercStatus (*Report)(NevercScope scope, NevercSeverity severity, const char *message,
                         NEVERC_OPTIONAL uint32_t code, NEVERC_OPTIONAL NevercHandle at,
                         NEVERC_OPTIONAL NevercHandleList ranges,
                         NEVERC_OPTIONAL NevercNoteList notes,
                         NEVERC_OPTIONAL NevercFixItList fixits);

  /// The diagnostic at `diagnostic.emit`.
  NEVERC_PROPERTY(diagnostic)
  NevercStatus (*GetDiagnostic)(NevercFrame frame, NevercDiagnostic *diagnostic);
  /// Its severity after `-Werror` and the editors so far.
  NEVERC_PROPERTY(severity)
  NevercStatus (*GetSeverity)(NevercDiagnostic diagnostic, NevercSeverity *severity);
  /// The message, without the tag in brackets.
  NEVERC_PROPERTY(message)
  NevercStatus (*GetMessage)(NevercDiagnostic diagnostic, const char **message);
  /// The option that turns it on, such as "-Wunused-variable".
  NEVERC_PROPERTY(option)
  NevercStatus (*GetOption)(NevercDiagnostic diagnostic, NEVERC_OPTIONAL const char **option);
  /// The plugin that reported it.
  NEVERC_PROPERTY(plugin_id)
  NevercStatus (*GetReporter)(NevercDiagnostic diagnostic, NEVERC_OPTIONAL const char **id);
  /// That plugin's code for it, or 0.
  NEVERC_PROPERTY(code)
  NevercStatus (*GetCode)(NevercDiagnostic diagnostic, uint32_t *code);
  /// Where its caret is, if it is in a translation unit.
  NEVERC_PROPERTY(location)
  NevercStatus (*GetLocation)(NevercDiagnostic diagnostic,
                              NEVERC_OPTIONAL NevercSourceLocation *location);
  /// What it underlines, as source ranges.
  NEVERC_PROPERTY(ranges)
  NevercStatus (*GetRanges)(NevercDiagnostic diagnostic, NevercHandleList *ranges);
  /// Its fix-its, each at a source range.
  NEVERC_PROPERTY(fixits)
  NevercStatus (*GetFixIts)(NevercDiagnostic diagnostic, NevercFixItList *fixits);
  /// False for an error that no option could turn into a warning.
  NEVERC_PROPERTY(is_suppressible)
  NevercStatus (*IsSuppressible)(NevercDiagnostic diagnostic, bool *result);

  /// Hides it, with its notes and fix-its. It no longer counts towards the exit status.
  NEVERC_METHOD(suppress)
  NEVERC_EDITS
  NevercStatus (*Suppress)(NevercDiagnostic diagnostic);
  /// Raises or lowers it, whatever `-Werror` says. A note stays a note.
  NEVERC_METHOD(set_severity)
  NEVERC_EDITS
  NevercStatus (*SetSeverity)(NevercDiagnostic diagnostic, NevercSeverity severity);
  /// Rewords it. Its tag, ranges and fix-its stay.
  NEVERC_METHOD(set_message)
  NEVERC_EDITS
  NevercStatus (*SetMessage)(NevercDiagnostic diagnostic, const char *message);

  /// The remark at `diagnostic.remark`.
  NEVERC_PROPERTY(remark)
  NevercStatus (*GetRemark)(NevercFrame frame, NevercOptimizationRemark *remark);
  /// "passed", "missed" or "analysis".
  NEVERC_PROPERTY(kind)
  NevercStatus (*GetRemarkKind)(NevercOptimizationRemark remark, NevercName *kind);
  /// The pass as `-Rpass=` names it, such as "inline" or "loop-vectorize".
  NEVERC_PROPERTY(pass_name)
  NevercStatus (*GetRemarkPass)(NevercOptimizationRemark remark, const char **name);
  /// The pass's own name for this sort of remark, such as "Inlined".
  NEVERC_PROPERTY(name)
  NevercStatus (*GetRemarkName)(NevercOptimizationRemark remark, const char **name);
  /// The function that the pass was working on.
  NEVERC_PROPERTY(function_name)
  NevercStatus (*GetRemarkFunction)(NevercOptimizationRemark remark, const char **name);
  /// The message as `-Rpass=` prints it.
  NEVERC_PROPERTY(message)
  NevercStatus (*GetRemarkMessage)(NevercOptimizationRemark remark, const char **message);
  /// The named parts of the message.
  NEVERC_PROPERTY(arguments)
  NevercStatus (*GetRemarkArguments)(NevercOptimizationRemark remark,
                                     NevercRemarkArgumentList *arguments);
  /// The source file, if the remark has a place.
  NEVERC_PROPERTY(file)
  NevercStatus (*GetRemarkFile)(NevercOptimizationRemark remark, NEVERC_OPTIONAL const char **file);
  /// The line, or 0.
  NEVERC_PROPERTY(line)
  NevercStatus (*GetRemarkLine)(NevercOptimizationRemark remark, uint32_t *line);
  /// The column, or 0.
  NEVERC_PROPERTY(column)
  NevercStatus (*GetRemarkColumn)(NevercOptimizationRemark remark, uint32_t *column);

  /// Adds a rule, under whose name the plugin can report.
  NEVERC_METHOD(rule)
  NEVERC_REGISTERS
  NevercStatus (*RegisterRule)(NevercContext context, const NevercRuleDescriptor *rule);
  /// As Report, under one of the plugin's rules. A warning takes the rule's severity. A remark or
  /// an error keeps its own, and the user can still change it or turn it off.
  NEVERC_METHOD(_report_under_rule)
  NEVERC_BLOCKS
  NevercStatus (*ReportUnderRule)(
      NevercScope scope, NevercSeverity severity, const char *message, const char *rule,
      NEVERC_OPTIONAL NevercHandle at, NEVERC_OPTIONAL NevercHandleList ranges,
      NEVERC_OPTIONAL NevercNoteList notes, NEVERC_OPTIONAL NevercFixItList fixits);
  /// The name of the rule that a plugin reported it under.
  NEVERC_PROPERTY(rule)
  NevercStatus (*GetRule)(NevercDiagnostic diagnostic, NEVERC_OPTIONAL const char **rule);

  /// Calls back once the facts of all files are known. It can report at a fact.
  NEVERC_METHOD(whole_project)
  NEVERC_REGISTERS
  NevercStatus (*RegisterProjectHook)(NevercContext context, const NevercProjectDescriptor *hook);
  /// Records a fact of some kind for that callback, while a file is compiled. `symbol` is a
  /// declaration, a node that names one, or a name as the linker sees it. `value` is a number, a
  /// flag, text or another such node. The fix-its are one fix, which a report can take over.
  NEVERC_METHOD(record)
  NevercStatus (*RecordFact)(NevercScope scope, const char *kind, NevercVariant symbol,
                             NEVERC_OPTIONAL NevercVariant value, NEVERC_OPTIONAL NevercHandle at,
                             NEVERC_OPTIONAL NevercFixItList fixits);
  /// The plugin's facts of one kind, or only those about the symbol with this ID, in the order of
  /// their places. Those with the same symbol, value and place count once.
  NEVERC_METHOD(facts)
  NevercStatus (*FindFacts)(NevercContext context, const char *kind,
                            NEVERC_OPTIONAL const char *symbol, NevercFactList *facts);
  /// The full paths of the files that the units have read, apart from system headers, and of all
  /// other sources and headers below the source root, such as those for other platforms.
  NEVERC_PROPERTY(project_files)
  NevercStatus (*GetProjectFiles)(NevercContext context, NevercStringList *paths);
  /// The ID of its symbol, which is the same in every file and checkout: the linker's name, or
  /// such as "lib/util.c:helper" for what the linker does not see.
  NEVERC_PROPERTY(symbol)
  NevercStatus (*GetFactSymbol)(NevercFact fact, const char **id);
  /// The symbol's name in the source.
  NEVERC_PROPERTY(name)
  NevercStatus (*GetFactName)(NevercFact fact, const char **name);
  /// Its value. A node has become the ID of its symbol.
  NEVERC_PROPERTY(value)
  NevercStatus (*GetFactValue)(NevercFact fact, NevercVariant *value);
  /// The file of its place, from the source root, whatever `#line` says.
  NEVERC_PROPERTY(file)
  NevercStatus (*GetFactFile)(NevercFact fact, NEVERC_OPTIONAL const char **file);
  /// The line of its place, or 0.
  NEVERC_PROPERTY(line)
  NevercStatus (*GetFactLine)(NevercFact fact, uint32_t *line);
  /// Its place, if the file is on this machine. Edits there are plain text.
  NEVERC_PROPERTY(location)
  NevercStatus (*GetFactLocation)(NevercFact fact, NEVERC_OPTIONAL NevercSourceLocation *location);
  /// Its fix. There is none if a file cannot be edited, or if two units have given different ones.
  NEVERC_PROPERTY(fixits)
  NevercStatus (*GetFactFixIts)(NevercFact fact, NevercFixItList *fixits);
  /// Its kind, symbol and place.
  NEVERC_METHOD(__str__)
  NevercStatus (*PrintFact)(NevercFact fact, const char **text);
};

#endif
