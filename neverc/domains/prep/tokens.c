#include "domains/prep/tokens.h"

#include "domains/prep/generated_text.h"
#include "domains/prep/token_text.h"
#include "domains/source/unit.h"

typedef struct token {
  pp_token lexed;
  bool is_in_stream;
  GArray *replacement;
} token;

static const unit_subject token_subject = {{"a token"}, KIND_TOKEN};

NevercStatus prep_check_token_kind(const char *name) {
  const char *names[TOKEN_KIND_COUNT];
  for (token_kind kind = 0; kind < TOKEN_KIND_COUNT; kind++) {
    names[kind] = engine_token_kind_name(kind);
    if (g_str_equal(names[kind], name))
      return OK;
  }
  return unknown_name("token kind", name, names, TOKEN_KIND_COUNT);
}

void tokens_list(const GArray *tokens, token_list *list) {
  token *copies = scope_alloc(tokens->len * sizeof *copies);
  for (size_t i = 0; i < tokens->len; i++) {
    copies[i].lexed = *token_at(tokens, i);
    list_add(list, &copies[i]);
  }
}

GArray *tokens_fire(const pp_token *lexed) {
  token self = {.lexed = *lexed, .is_in_stream = true};
  phase_event event =
      unit_event(PHASE_PREP_TOKEN, &token_subject, &self, engine_token_kind_name(lexed->kind));
  bool ok = generated_text_is_token_edit(lexed->location) ? unit_notify(event)
                                                          : unit_run_phase(event, NULL);
  if (!ok)
    unit_stop_at(lexed->location, lexed->word ? lexed->word : event.label);
  return self.replacement;
}

void token_locate(token_ref self, source_place *place) {
  raw_location at = self->lexed.location;
  *place = (source_place){.location = at, .range_begin = at, .range_end = at};
}

NevercStatus prep_get_token(scope_ref frame, token_ref *self) {
  return frame_subject(frame, &token_subject.type, self);
}

NevercStatus prep_get_token_kind(token_ref self, NevercName *kind) {
  *kind = engine_token_kind_name(self->lexed.kind);
  return OK;
}

NevercStatus prep_get_token_text(token_ref self, NevercText *text) {
  g_autoptr(GString) spelling = tokens_join(&self->lexed, 1);
  *text = text_as_result(spelling);
  return OK;
}

NevercStatus prep_print_token(token_ref self, NevercText *text) {
  return prep_get_token_text(self, text);
}

NevercStatus prep_get_token_location(token_ref self, source_location_ref *location) {
  *location = source_location_from_raw(self->lexed.location);
  return OK;
}

NevercStatus prep_replace_token(token_ref self, NevercText text) {
  if (!self->is_in_stream)
    return fail(NEVERC_STATUS_INVALID_STATE, "only the token at prep.token can be replaced");
  if (self->replacement)
    return fail(NEVERC_STATUS_CONFLICT, "the token has been replaced already");
  g_autoptr(GPtrArray) itself = token_arrays_new();
  g_ptr_array_add(itself, tokens_copy(&self->lexed, self->lexed.kind != TOKEN_eof));
  text_site site = {self->lexed, self->lexed.location, itself, .is_token_edit = true};
  return generated_text_lex(text, &site, &self->replacement, &(raw_location){});
}
