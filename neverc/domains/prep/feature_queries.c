// __has_feature and its kin.
#include "domains/prep/parser_extensions.h"
#include "domains/prep/token_text.h"
#include "domains/prep/use_log.h"
#include "domains/source/unit.h"
#include "slots/prep.h"

typedef struct feature_query {
  const pp_token *name;
  const char *argument;
  uint32_t value;
  bool is_provided;
} feature_query;

static const unit_subject query_subject = {{"a feature query"}, KIND_FEATURE_QUERY};

static bool asks_for_bracketed_attribute(const char *name) {
  return g_str_equal(name, "__has_c_attribute") || g_str_equal(name, "__has_cpp_attribute");
}

bool prep_wants_feature_query(const char *builtin_macro) {
  return g_str_has_prefix(builtin_macro, "__has_") || g_str_has_prefix(builtin_macro, "__is_");
}

bool prep_on_feature_query(const pp_token *name, const GArray *tokens, const pp_token *answer,
                           uint32_t *value) {
  // If the query lacks its parentheses, Clang has already reported that.
  if (tokens->len < 2 || token_at(tokens, tokens->len - 1)->kind != TOKEN_r_paren)
    return false;
  use_log_add_query(tokens);
  g_autoptr(GString) argument = tokens_join(token_at(tokens, 1), tokens->len - 2);
  g_autoptr(GString) digits = tokens_join(answer, 1);
  feature_query self = {
      .name = name, .argument = argument->str, .value = g_ascii_strtoull(digits->str, NULL, 10)};
  if (asks_for_bracketed_attribute(name->word))
    self.is_provided =
        parser_answer_attribute_query(token_at(tokens, 1), tokens->len - 2, &self.value);
  unit_run_phase(unit_event(PHASE_PREP_FEATURE_QUERY, &query_subject, &self, self.argument), NULL);
  *value = self.value;
  return self.is_provided;
}

void feature_query_locate(feature_query_ref self, source_place *place) {
  place->location = self->name->location;
}

NevercStatus prep_get_feature_query(scope_ref frame, feature_query_ref *self) {
  return frame_subject(frame, &query_subject.type, self);
}

NevercStatus prep_get_query_name(feature_query_ref self, const char **name) {
  *name = self->name->word;
  return OK;
}

NevercStatus prep_get_query_argument(feature_query_ref self, const char **argument) {
  *argument = self->argument;
  return OK;
}

NevercStatus prep_get_query_value(feature_query_ref self, uint32_t *value) {
  *value = self->value;
  return OK;
}

NevercStatus prep_provide_query_value(feature_query_ref self, uint32_t value) {
  self->value = value;
  self->is_provided = true;
  return OK;
}
