#include "domains/source/include.h"

#include "domains/source/opened_files.h"
#include "domains/source/unit.h"
#include "domains/source/virtual_files.h"
#include "slots/prep.h"

static const unit_subject include_subject = {{"a request for a file"}, KIND_INCLUDE};

static phase_event include_event(phase_id phase, include *self) {
  return unit_event(phase, &include_subject, self, self->request.name);
}

static const pp_file *search(const include *self) {
  const file_request *request = &self->request;
  if (!self->search)
    return self->given;
  return engine_search_file(self->search, request->name, file_is_virtual(request->includer));
}

static bool resolve(include *self) {
  phase_event event = include_event(PHASE_SOURCE_RESOLVE_INPUT, self);
  bool is_editable = !current_unit()->is_preprocessed;
  if (!phase_before(&event) || (is_editable && !phase_provide(&event)))
    return false;
  if (!self->file)
    self->file = search(self);
  return (!is_editable || phase_edit(&event)) && phase_after(&event);
}

static bool resolve_name(include *self, const char *name) {
  include inner = {.request = self->request, .search = self->search};
  g_autofree char *sibling = virtual_file_sibling(&self->request, name);
  inner.request.name = sibling ? sibling : name;
  bool ok = resolve(&inner);
  self->file = inner.file;
  return ok;
}

static bool follow_redirection(include *self) {
  g_autofree char *name = g_steal_pointer(&self->redirection);
  if (!name)
    return true;
  if (!resolve_name(self, name))
    return false;
  if (!self->file)
    unit_stop(self->request.location, "'%s' file not found; a plugin redirected '%s' to it", name,
              self->request.name);
  return self->file;
}

static bool run_directive(include *self) {
  phase_event event = include_event(PHASE_PREP_INCLUDE, self);
  bool ok = phase_before(&event) && resolve_name(self, self->request.name) &&
            (current_unit()->is_preprocessed || phase_edit(&event)) && follow_redirection(self) &&
            phase_after(&event);
  g_free(self->redirection);
  return ok;
}

const pp_file *prep_on_search(file_request request, const pp_search *path, bool is_directive) {
  const pp_file *known = virtual_file_at(request.name);
  if (known)
    return known;
  include self = {.request = request, .search = path};
  if (is_directive ? run_directive(&self) : resolve_name(&self, request.name))
    return self.file;
  unit_stop_at(request.location, request.name);
  return NULL;
}

const pp_file *prep_on_main_file(const pp_file *file) {
  include self = {.request.name = engine_file_path(file), .given = file};
  if (resolve(&self))
    return self.file;
  unit_stop_at(0, self.request.name);
  return file;
}

// As a virtual file has. A provider that takes every name expects only headers.
static bool has_own_provider(const char *name) {
  EACH_SUBSCRIPTION (each, PHASE_SOURCE_RESOLVE_INPUT)
    if (each->role == ROLE_PROVIDER && each->only && subscription_wants(each, name))
      return true;
  return false;
}

const pp_file *prep_on_embed_search(file_request request) {
  if (current_unit()->is_preprocessed)
    return NULL;
  g_autofree char *sibling = virtual_file_sibling(&request, request.name);
  include self = {.request = request};
  self.request.name = sibling ?: request.name;
  if (!has_own_provider(self.request.name))
    return NULL;
  phase_event event = include_event(PHASE_SOURCE_RESOLVE_INPUT, &self);
  if (!phase_provide(&event) || (self.file && !opened_files_compute(self.file)))
    unit_stop_at(request.location, request.name);
  return self.file;
}

void prep_on_embed(file_request request, const pp_file *file) {
  unit_notify(include_event(PHASE_PREP_EMBED, &(include){.request = request, .file = file}));
}

void include_locate(include_ref self, source_place *place) {
  place->location = self->request.location;
}

NevercStatus prep_get_include(scope_ref frame, include_ref *self) {
  return frame_subject(frame, &include_subject.type, self);
}

NevercStatus prep_get_include_name(include_ref self, const char **name) {
  *name = self->request.name;
  return OK;
}

NevercStatus prep_is_angled_include(include_ref self, bool *is_angled) {
  *is_angled = self->request.is_angled;
  return OK;
}

NevercStatus prep_get_includer(include_ref self, NevercPath *path) {
  *path = self->request.includer ? engine_file_path(self->request.includer) : NULL;
  return OK;
}

NevercStatus prep_get_include_path(include_ref self, NevercPath *path) {
  *path =
      self->file && !virtual_file_is_placeholder(self->file) ? engine_file_path(self->file) : NULL;
  return OK;
}

NevercStatus prep_get_include_location(include_ref self, source_location_ref *location) {
  *location = source_location_from_raw(self->request.location);
  return OK;
}

static NevercStatus answer(include *self, const pp_file *file) {
  g_clear_pointer(&self->redirection, g_free);
  self->file = file;
  return OK;
}

NevercStatus prep_resolve_include(include_ref self, NevercPath path) {
  // Clang caches a failed look-up, and a plugin may still create this file, so check for it first.
  const pp_file *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? engine_find_file(path) : NULL;
  if (!file)
    return fail(NEVERC_STATUS_NOT_FOUND, "there is no file '%s'", path);
  return answer(self, file);
}

NevercStatus prep_provide_include(include_ref self, NevercText text) {
  g_autoptr(GString) copy = text_copy(text);
  return answer(self, virtual_file_add(self->request.name, copy));
}

NevercStatus prep_redirect_include(include_ref self, const char *name) {
  TRY(require_phase(PHASE_PREP_INCLUDE));
  if (!*name)
    return bad_argument("name", "the name of a header", "an empty string");
  g_free(self->redirection);
  self->redirection = g_strdup(name);
  return OK;
}

NevercStatus prep_skip_include(include_ref self) {
  TRY(require_phase(PHASE_PREP_INCLUDE));
  return answer(self, virtual_file_placeholder());
}
