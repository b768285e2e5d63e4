// Choosing the hooks in Clang's preprocessor and parser that the subscriptions need.
#include "domains/prep/editor_headers.h"
#include "domains/prep/folders.h"
#include "domains/prep/parser_extensions.h"
#include "domains/prep/saved_code.h"
#include "domains/prep/use_log.h"
#include "domains/source/unit.h"
#include "engine/generated_code.h"

prep_hooks prep_on_unit(unit_facts facts) {
  unit_begin(facts);
  bool extends_syntax = phase_group_active(GROUP_SYNTAX_EXTENSION);
  if (extends_syntax)
    parser_declare_attributes();
  if (!facts.is_source)
    return (prep_hooks){};
  if (use_log_is_kept())
    engine_keep_ast();
  bool changes_tokens = extends_syntax || phase_active(PHASE_PREP_TOKEN);
  bool may_add_virtual_files = phase_active(PHASE_SOURCE_RESOLVE_INPUT) ||
                               phase_active(PHASE_PREP_INCLUDE) ||
                               phase_active(PHASE_PREP_BUILD_TOKEN_STREAM);
  return (prep_hooks){
      .start =
          phase_group_active(GROUP_SOURCE | GROUP_PREP | GROUP_SYNTAX) || prep_folders_wanted(),
      .searches = may_add_virtual_files,
      .opens = may_add_virtual_files || phase_active(PHASE_SOURCE_OPEN) ||
               phase_active(PHASE_SOURCE_AFTER_OPEN),
      .files = phase_active(PHASE_SOURCE_ENTER_FILE) || phase_active(PHASE_SOURCE_EXIT_FILE) ||
               phase_active(PHASE_PREP_EMBED),
      .directives = changes_tokens || phase_active(PHASE_PREP_CONDITIONAL) ||
                    phase_active(PHASE_PREP_SKIPPED_RANGE) || phase_active(PHASE_PREP_PRAGMA),
      .macros = phase_group_active(GROUP_PREP_MACRO),
      .queries =
          phase_active(PHASE_PREP_FEATURE_QUERY) || phase_active(PHASE_SYNTAX_EXTENSION_ATTRIBUTE),
      // Only its last token tells that the main file has ended.
      .tokens = changes_tokens || phase_active(PHASE_SOURCE_EXIT_FILE) || use_log_is_kept(),
      .comments = phase_active(PHASE_PREP_COMMENT),
      .parser = phase_active(PHASE_SYNTAX_PARSE) || phase_active(PHASE_SYNTAX_EXTENSION_ATTRIBUTE),
  };
}

void prep_on_end(void) {
  saved_code_finish();
  editor_headers_write();
}
