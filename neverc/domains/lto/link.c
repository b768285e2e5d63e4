// link.lto_resolve and link.lto_generate, and the callbacks that are registered for the link.
#include "domains/lto/link.h"
#include "domains/ir/editors.h"

#include "domains/ir/passes.h"
#include "domains/link/run.h"
#include "domains/lto/cache.h"
#include "domains/lto/modules.h"
#include "host/session.h"
#include "job/obstacles.h"
#include "slots/lto.h"

lto_link *lto_current_link;

static const subject_type input_subject = {"a bitcode input"};
static const subject_type generation_subject = {"link-time code generation"};

bool lto_wanted(void) {
  return current_task || lto_current_link;
}

static void release_input(void *data) {
  lto_input *input = data;
  g_free(input->source.symbols);
  g_clear_pointer(&input->index, g_hash_table_unref);
  g_free(input);
}

static void release_links(void *state) {
  for (const GSList *each = *(GSList **)state; each; each = each->next) {
    lto_link *link = each->data;
    g_string_chunk_free(link->strings);
    g_ptr_array_unref(link->inputs);
    g_hash_table_unref(link->inputs_by_path);
  }
  g_slist_free_full(*(GSList **)state, g_free);
  lto_current_link = NULL;
}

void lto_begin(const lto_settings *settings) {
  // Handles last as long as the task, which may run the linker more than once.
  static const task_local_type links_type = {sizeof(GSList *), release_links};
  lto_link *link = g_new(lto_link, 1);
  *link = (lto_link){.job = job_current(),
                     .task = current_task,
                     .settings = *settings,
                     .strings = g_string_chunk_new(4096),
                     .inputs = g_ptr_array_new_with_free_func(release_input),
                     .inputs_by_path = g_hash_table_new(g_str_hash, g_str_equal)};
  link->settings.cpu = g_intern_string(settings->cpu);
  GSList **links = (GSList **)task_local(&links_type);
  *links = g_slist_prepend(*links, link);
  lto_current_link = link;
}

static lto_input *add_input(lto_link *link, const lto_source *source) {
  lto_input *input = g_new0(lto_input, 1);
  input->source = *source;
  input->source.path = g_string_chunk_insert(link->strings, source->path);
  input->source.source_file = g_string_chunk_insert(link->strings, source->source_file);
  input->source.symbols = g_memdup2(source->symbols, source->symbol_count * sizeof(lto_symbol));
  for (size_t i = 0; i < source->symbol_count; i++)
    input->source.symbols[i].name = g_string_chunk_insert(link->strings, source->symbols[i].name);
  g_ptr_array_add(link->inputs, input);
  g_hash_table_insert(link->inputs_by_path, (char *)input->source.path, input);
  return input;
}

static NevercHandle seal_resolved(const phase_event *event, [[maybe_unused]] bool output) {
  return NEVERC_ANY(seal_lto_input(event->subject));
}

void lto_resolve(const lto_source *source) {
  lto_link *link = lto_current_link;
  for (size_t i = 0; ir_wants_open_symbols() && i < source->symbol_count; i++)
    source->symbols[i].is_kept |= source->symbols[i].is_prevailing;
  lto_input *input = add_input(link, source);
  if (!phase_active(PHASE_LINK_LTO_RESOLVE))
    return;
  link->resolving = input;
  phase_run(&(phase_event){PHASE_LINK_LTO_RESOLVE, &input_subject, input, .handle = seal_resolved},
            NULL);
  link->resolving = NULL;
  for (size_t i = 0; i < source->symbol_count; i++)
    source->symbols[i] = input->source.symbols[i];
}

static bool run_resolver(const subscription *self, phase_event *event) {
  auto resolve = (typeof(((NevercLTOResolverDescriptor){}).Callback))self->callback;
  scope call;
  return scope_open(&call, self, event) &&
         scope_close(&call,
                     resolve(self->user_data, seal_scope(&call), seal_lto_input(event->subject)));
}

NevercStatus lto_registrar_register_resolver(scope_ref,
                                             const NevercLTOResolverDescriptor *resolver) {
  return subscribe(PHASE_LINK_LTO_RESOLVE,
                   (subscription){.role = ROLE_EDITOR,
                                  .run = run_resolver,
                                  .callback = (void (*)(void))resolver->Callback,
                                  .user_data = resolver->UserData},
                   (NevercStringList){});
}

NevercStatus
lto_registrar_register_whole_program_pass(scope_ref,
                                          const NevercLTOWholeProgramPassDescriptor *pass) {
  phase_id phase;
  TRY(phase_find(pass->Phase, &phase));
  if (!phase_is_in(phase, GROUP_LTO))
    return bad_argument("Phase", "an lto.* phase", "%s", phase_infos[phase].name);
  return ir_subscribe_module_pass(
      &(NevercIRModulePassDescriptor){
          .Phase = pass->Phase, pass->Callback, pass->UserData, pass->Only},
      true);
}

bool lto_knows_all_accesses(void) {
  return !ir_may_be_edited_in_link();
}

bool lto_allows_importing(void) {
  return !phase_has(PHASE_LTO_PRE_OPT, ROLE_EDITOR) &&
         !phase_has(PHASE_LTO_POST_INTERNALIZE, ROLE_EDITOR);
}

// The first ThinLTO input that has had neither a task nor an object from the cache.
static const lto_input *unprocessed_thin_input(const lto_link *link) {
  for (size_t i = 0; i < link->inputs->len; i++) {
    const lto_input *input = link->inputs->pdata[i];
    if (input->source.is_thin && !input->had_task && !input->is_cached)
      return input;
  }
  return NULL;
}

static bool check_whole_program(const lto_link *link) {
  const lto_input *thin = unprocessed_thin_input(link);
  if (!thin)
    return true;
  g_autoptr(GPtrArray) sources = g_ptr_array_new();
  for (size_t i = 0; i < link->inputs->len; i++)
    g_ptr_array_add(sources,
                    (char *)((const lto_input *)link->inputs->pdata[i])->source.source_file);
  return obstacle_meet(OBSTACLE_THIN_INPUT,
                       (encounter){.name = thin->source.source_file, .sources = sources});
}

static void warn_of_distribution(const lto_link *link) {
  const lto_input *distributed = unprocessed_thin_input(link);
  if (distributed)
    obstacle_meet(OBSTACLE_DISTRIBUTED_INPUT, (encounter){.name = distributed->source.path});
}

typedef struct generation {
  void (*run)(void *data);
  void *data;
} generation;

static bool generate(phase_event *event) {
  const generation *self = event->subject;
  if (current_task->failed)
    return false;
  lto_cache_freeze();
  self->run(self->data);
  lto_collect_modules();
  if (!current_task->failed)
    warn_of_distribution(lto_current_link);
  return !current_task->failed;
}

bool lto_generate(void (*run)(void *data), void *data) {
  if (lto_current_link) {
    obstacles_note_bitcode();
    lto_current_link->native_inputs = link_native_inputs(lto_current_link->job);
    return !current_task->failed && check_whole_program(lto_current_link) &&
           phase_run(&(phase_event){.phase = PHASE_LINK_LTO_GENERATE,
                                    .type = &generation_subject,
                                    .subject = &(generation){run, data}},
                     generate) &&
           !current_task->failed;
  }
  if (session_failed())
    return false;
  run(data);
  return true;
}
