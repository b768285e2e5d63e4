// Conditionals, the text that they skip, and comments.
#include "domains/prep/token_text.h"
#include "domains/source/unit.h"
#include "slots/prep.h"
#include "slots/source.h"

typedef struct conditional {
  const GArray *line;
  condition_value value;
} conditional;

static const unit_subject conditional_subject = {.type = {"a conditional directive"}};
static const unit_subject skipped_subject = {.type = {"a skipped range"}};
static const unit_subject comment_subject = {.type = {"a comment"}};

NevercStatus prep_check_conditional(const char *name) {
  static const char *const directives[] = {"if",       "ifdef", "ifndef", "elif", "elifdef",
                                           "elifndef", "else",  "endif",  NULL};
  if (g_strv_contains(directives, name))
    return OK;
  return unknown_name("conditional directive", name, directives, G_N_ELEMENTS(directives) - 1);
}

void prep_on_conditional(raw_location directive, condition_value value) {
  if (!phase_active(PHASE_PREP_CONDITIONAL))
    return;
  g_autoptr(GArray) line = engine_lex_line(directive);
  conditional self = {line, value};
  unit_notify(
      unit_event(PHASE_PREP_CONDITIONAL, &conditional_subject, &self, token_at(line, 0)->word));
}

NevercStatus prep_get_conditional(scope_ref frame, NevercConditional *result) {
  const conditional *self = NULL;
  TRY(frame_subject(frame, &conditional_subject.type, &self));
  const pp_token *directive = token_at(self->line, 0);
  g_autoptr(GString) condition = tokens_join(directive + 1, self->line->len - 1);
  *result = (NevercConditional){
      .Directive = g_intern_string(directive->word),
      .Condition = text_as_result(condition),
      .Value = {.Kind = self->value == CONDITION_NONE ? NEVERC_VARIANT_NONE : NEVERC_VARIANT_BOOL,
                .Bool = self->value == CONDITION_TRUE},
      .Location = seal_source_location(source_location_from_raw(directive->location))};
  return OK;
}

void prep_on_skipped_range(raw_range range) {
  if (phase_active(PHASE_PREP_SKIPPED_RANGE))
    unit_notify(unit_event(PHASE_PREP_SKIPPED_RANGE, &skipped_subject, &range, NULL));
}

void prep_on_comment(raw_range range) {
  unit_notify(unit_event(PHASE_PREP_COMMENT, &comment_subject, &range, NULL));
}

static NevercStatus get_range(scope_ref frame, const subject_type *type, source_range_ref *range) {
  const raw_range *raw = NULL;
  TRY(frame_subject(frame, type, &raw));
  *range = source_range_from_raw(*raw);
  return OK;
}

NevercStatus prep_get_skipped_range(scope_ref frame, source_range_ref *range) {
  return get_range(frame, &skipped_subject.type, range);
}

NevercStatus prep_get_comment(scope_ref frame, source_range_ref *range) {
  return get_range(frame, &comment_subject.type, range);
}
