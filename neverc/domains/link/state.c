#include "domains/link/state.h"

#include "domains/link/inputs.h"
#include "slots/link.h"

const subject_type link_subject = {"a link"};

typedef struct owned {
  void *object;
  GDestroyNotify release;
} owned;

void *link_own(link_state *link, void *object, GDestroyNotify release) {
  owned entry = {object, release};
  if (object)
    g_array_append_val(link->owned, entry);
  return object;
}

GPtrArray *link_new_array(link_state *link) {
  return LINK_OWN(link, g_ptr_array_new(), g_ptr_array_unref);
}

static GHashTable *new_index(link_state *link) {
  return LINK_OWN(link, g_hash_table_new(g_str_hash, g_str_equal), g_hash_table_unref);
}

static void free_text(GString *text) {
  g_string_free(text, true);
}

const char *link_printf(link_state *link, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  return g_string_chunk_insert(link->reader.strings, text);
}

const char *link_scratch_path(void) {
  g_autofree char *name = g_uuid_string_random();
  g_autofree char *path = g_strdup_printf("%s/neverc-%s", g_get_tmp_dir(), name);
  return output_declare(path, OUTPUT_SCRATCH)->path;
}

static void release_link(void *state) {
  link_state *link = state;
  for (size_t i = link->owned->len; i-- > 0;) {
    const owned *entry = &g_array_index(link->owned, owned, i);
    entry->release(entry->object);
  }
  g_array_unref(link->owned);
  if (link->holds_lld)
    engine_link_release(&link->job->engine);
}

link_state *link_of_job(struct job *job) {
  static const task_local_type LINK = {sizeof(link_state), release_link};
  link_state *link = task_local(&LINK);
  if (link->job)
    return link;
  link->job = job;
  link->owned = g_array_new(false, false, sizeof(owned));
  link->options = LINK_OWN(link, linker_options(&job->engine), g_array_unref);
  link->line = LINK_OWN(link, g_array_new(false, false, sizeof(link_argument)), g_array_unref);
  link->reader.strings = LINK_OWN(link, g_string_chunk_new(1 << 16), g_string_chunk_free);
  link->fold_messages = LINK_OWN(link, g_string_new(""), free_text);
  link->chain_messages = LINK_OWN(link, g_string_new(""), free_text);
  GHashTable **const indexes[] = {&link->reader.files, &link->explained, &link->substituted,
                                  &link->symbols_by_name};
  for (size_t i = 0; i < G_N_ELEMENTS(indexes); i++)
    *indexes[i] = new_index(link);
  GPtrArray **const arrays[] = {&link->requests,  &link->ordered,   &link->required,
                                &link->wrapped,   &link->loaded,    &link->sections,
                                &link->symbols,   &link->discarded, &link->folded,
                                &link->synthetic, &link->thunks};
  for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
    *arrays[i] = link_new_array(link);
  link_list_inputs(link);
  return link;
}

static NevercHandle seal_subject(const phase_event *event, bool output) {
  link_state *link = event->subject;
  if (output)
    return NEVERC_NO_HANDLE;
  return link->probed ? NEVERC_ANY(seal_link_input(link->probed)) : NEVERC_ANY(seal_link(link));
}

phase_event link_event(link_state *link, phase_id phase) {
  return (phase_event){
      .phase = phase, .type = &link_subject, .subject = link, .handle = seal_subject};
}

NevercStatus link_require_planning(const link_state *link) {
  if (link->progress != LINK_PLANNING)
    return fail(NEVERC_STATUS_INVALID_STATE, "the linker has run by %s; ask at an earlier phase",
                scope_place(current_scope));
  return OK;
}
