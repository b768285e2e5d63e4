#include "domains/prep/expansion.h"

#include "domains/prep/saved_code.h"
#include "domains/prep/token_text.h"
#include "domains/prep/use_log.h"
#include "domains/source/unit.h"
#include "domains/source/virtual_files.h"
#include "slots/core.h"
#include "slots/prep.h"

static const unit_subject expansion_subject = {{"a use of a macro, pragma, keyword or attribute"},
                                               KIND_EXPANSION};

void expansion_clear(expansion *self) {
  g_ptr_array_unref(self->arguments);
  text_free(self->text);
  g_clear_pointer(&self->tokens, g_array_unref);
}

bool expansion_fire(expansion *self, phase_id phase, bool providers_run) {
  raw_location location = self->site.first.location;
  phase_event event = unit_event(phase, &expansion_subject, self, self->name);
  if (!phase_before(&event) || (providers_run && !phase_provide(&event))) {
    unit_stop_at(location, self->name);
    return false;
  }
  if (self->needs_text && !self->text) {
    unit_stop(location, "its provider gave no text for '%s'", self->name);
    return false;
  }
  if (self->text && !generated_text_allowed(location, self->name))
    return false;
  if (!phase_after(&event)) {
    unit_stop_at(location, self->name);
    return false;
  }
  if (self->text)
    saved_code_add(self, phase);
  use_log_add(self, phase);
  return true;
}

void expansion_push(const expansion *self) {
  if (self->tokens)
    engine_push_tokens(token_at(self->tokens, 0), self->tokens->len, true);
}

static NevercStatus provide(expansion *self, NevercText text) {
  if (self->refusal && text.Size > 0)
    return fail(NEVERC_STATUS_INVALID_STATE, "%s", self->refusal);
  TRY(token_text_check_size(text));
  g_autoptr(GString) whole = g_string_new(self->prefix);
  text = source_without_bom(text);
  g_string_append_len(whole, text.Size ? text.Data : "", text.Size);
  g_string_append(whole, self->suffix ? self->suffix : "");
  TRY(generated_text_lex((NevercText){whole->str, whole->len}, &self->site, &self->tokens,
                         &self->start));
  text_free(self->text);
  self->text = text_copy(text);
  return OK;
}

bool expansion_call(const subscription *callee, phase_event *event, const GPtrArray *arguments) {
  expansion *self = event->subject;
  scope call;
  if (!scope_open(&call, callee, event))
    return false;
  NevercArgumentTextList texts = {token_arrays_text(arguments), arguments->len};
  NevercText text = {};
  NevercStatus status = ((NevercExpansionCallback)callee->callback)(
      callee->user_data, seal_scope(&call), texts, &text);
  status = status ?: check_array(text.Data, text.Size, "text");
  if (status == OK && text.Data)
    status = provide(self, text);
  return scope_close(&call, status);
}

bool expansion_call_as_written(const subscription *callee, phase_event *event) {
  return expansion_call(callee, event, ((const expansion *)event->subject)->arguments);
}

void expansion_locate(expansion_ref self, source_place *place) {
  raw_location begin = self->site.first.location;
  *place = (source_place){.location = begin, .range_begin = begin, .range_end = self->site.end};
}

NevercStatus prep_get_expansion(scope_ref frame, expansion_ref *self) {
  return frame_subject(frame, &expansion_subject.type, self);
}

NevercStatus prep_get_expansion_name(expansion_ref self, const char **name) {
  *name = result_string(self->name);
  return OK;
}

NevercStatus prep_get_expansion_arguments(expansion_ref self, argument_text_list *arguments) {
  *arguments = (argument_text_list){.items = token_arrays_text(self->arguments),
                                    .count = self->arguments->len};
  return OK;
}

NevercStatus prep_get_expansion_location(expansion_ref self, source_location_ref *location) {
  *location = source_location_from_raw(self->site.first.location);
  return OK;
}

NevercStatus prep_get_expansion_text(expansion_ref self, NevercText *text) {
  if (self->text)
    *text = text_as_result(self->text);
  return OK;
}

NevercStatus prep_provide_expansion(expansion_ref self, NevercText text) {
  return provide(self, text);
}
