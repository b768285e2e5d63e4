PLUGIN = r"""
#include "neverc/ast/analysis.h"
#include "neverc/plugin.h"
#include <stdio.h>

static const NevercCoreAPI *core;
static const NevercASTAnalysisAPI *analysis;

static NevercStatus has_arguments(void *data, NevercFrame frame, NevercPatternMatch match,
                                  bool *holds) {
  NevercVariantList values;
  bool is_list;
  NEVERC_TRY(analysis->GetMetavariable(match, "rest", &values, &is_list));
  *holds = is_list && values.Count > 0;
  return NEVERC_STATUS_OK;
}

static NevercStatus show(void *data, NevercFrame frame, NevercPatternMatch match) {
  const char *text;
  NEVERC_TRY(analysis->FormatMatch(match, "$format with $rest", &text));
  puts(text);
  return NEVERC_STATUS_OK;
}

static NevercStatus register_patterns(void *data, NevercContext context) {
  NEVERC_TRY(NEVERC_QUERY(core, AST_ANALYSIS, &analysis));
  NevercPatternDescriptor calls = {sizeof calls, {(const char *[]){"say($format, $rest...)"}, 1},
                                   show, has_arguments};
  NevercPatternDescriptor tests = {sizeof tests, {(const char *[]){"if ($p) free($p);"}, 1},
                                   .Types = {&(NevercTypeLimit){"p", "char *"}, 1},
                                   .Message = "needless", .Fix = "free($p);"};
  NEVERC_TRY(analysis->RegisterPattern(context, &calls));
  return analysis->RegisterPattern(context, &tests);
}

const NevercPluginDescriptor *neverc_plugin_entry(const NevercCoreAPI *api) {
  static const NevercPluginDescriptor plugin = {
      NEVERC_PLUGIN_HEADER, .Id = "test.native", .Name = "native", .Version = "1.0.0",
      .Concurrency = NEVERC_CONCURRENCY_THREAD_SAFE, .Register = register_patterns};
  core = api;
  return &plugin;
}
"""

SOURCE = """void free(void *), say(const char *, ...);
void f(char *p, int *q) { say("a"); say("b", 1, q); if (p) free(p); if (q) free(q); }
"""


def test_a_native_plugin_has_patterns_on_threads(work):
    names = [work.write(f"{number}.c", SOURCE) for number in range(4)]
    result = work.neverc(work.c_plugin(PLUGIN), "-c", "--apply-fixes", *names)
    assert result.stdout == '"b" with 1, q\n' * 4
    assert {name.read_text() for name in names} == {SOURCE.replace("if (p) ", "")}
