#include "domains/prep/macros.h"

#include "domains/prep/expansion.h"
#include "domains/prep/token_text.h"
#include "domains/prep/tokens.h"
#include "domains/source/unit.h"
#include "slots/prep.h"

enum { MAX_PARAMETERS = 1024 };

typedef struct macro {
  const char *name;
  const pp_macro *definition;
} macro;

static const unit_subject macro_subject = {{"a macro"}, KIND_MACRO};

// One object for each definition, so that handles compare equal.
static macro *intern(const char *name, const pp_macro *definition) {
  static const task_local_type table = UNIT_TABLE;
  GHashTable *by_definition = unit_table(&table, g_free);
  macro *self = g_hash_table_lookup(by_definition, definition);
  if (!self) {
    self = g_memdup2(&(macro){name, definition}, sizeof *self);
    g_hash_table_insert(by_definition, (void *)definition, self);
  }
  return self;
}

GPtrArray *macro_read_arguments(const macro_use *use, bool expanded) {
  macro_facts facts = engine_describe_macro(use->macro);
  GPtrArray *arguments = token_arrays_new();
  for (unsigned i = 0; use->arguments && i < facts.parameter_count; i++) {
    g_autoptr(GArray) tokens = engine_macro_argument(use->arguments, i, expanded);
    if (facts.is_variadic && i + 1 == facts.parameter_count)
      tokens_split(tokens, arguments);
    else
      g_ptr_array_add(arguments, g_steal_pointer(&tokens));
  }
  return arguments;
}

static bool compute(const subscription *self, phase_event *event) {
  expansion *use = event->subject;
  const pp_macro *definition = use->macro->macro;
  bool is_redefined =
      engine_describe_macro(definition).token_count > 0 || !engine_macro_is_predefined(definition);
  if (is_redefined)
    return true;
  g_autoptr(GPtrArray) expanded = macro_read_arguments(use->macro, true);
  use->site.arguments = expanded;
  use->needs_text = true;
  return expansion_call(self, event, expanded);
}

bool prep_on_macro_use(const macro_use *use) {
  if (!phase_wants(PHASE_PREP_MACRO, use->name.word))
    return false;
  g_auto(expansion) self = {.name = use->name.word,
                            .site = {.first = use->name, .end = use->end},
                            .arguments = macro_read_arguments(use, false),
                            .macro = use};
  self.site.arguments = self.arguments;
  bool providers_run =
      !current_unit()->is_preprocessed && !engine_describe_macro(use->macro).is_builtin;
  if (!expansion_fire(&self, PHASE_PREP_MACRO, providers_run) || !self.text)
    return false;
  expansion_push(&self);
  return true;
}

void prep_on_macro_change(const char *name, const pp_macro *definition, bool is_defined) {
  phase_id phase = is_defined ? PHASE_PREP_MACRO_DEFINE : PHASE_PREP_MACRO_UNDEFINE;
  if (phase_wants(phase, name))
    unit_notify(unit_event(phase, &macro_subject, intern(name, definition), name));
}

static char *format_parameters(int32_t count, bool is_variadic) {
  if (count == NEVERC_OBJECT_LIKE_MACRO && !is_variadic)
    return g_strdup("");
  GString *list = g_string_new("(");
  for (int32_t i = 0; i < count; i++)
    g_string_append_printf(list, "%sa%d", i > 0 ? ", " : "", i + 1);
  if (is_variadic)
    g_string_append(list, count > 0 ? ", ..." : "...");
  return g_string_free(g_string_append_c(list, ')'), false);
}

NevercStatus prep_register_macro([[maybe_unused]] scope_ref context,
                                 const NevercMacroDescriptor *macro) {
  TRY(prep_check_identifier(macro->Name));
  if (macro->Parameters < NEVERC_OBJECT_LIKE_MACRO || macro->Parameters > MAX_PARAMETERS)
    return bad_argument("parameters", "0 to 1024", "%d", macro->Parameters);
  g_autofree char *parameters = format_parameters(macro->Parameters, macro->Variadic);
  TRY(subscribe_provider(PHASE_PREP_MACRO, macro->Name, compute, (void (*)(void))macro->Callback,
                         macro->UserData, parameters));
  g_steal_pointer(&parameters);
  return OK;
}

const char *macro_computed_parameters(const subscription *self) {
  return self->run == compute ? self->data : NULL;
}

void macros_declare_computed(GString *directives) {
  EACH_SUBSCRIPTION (each, PHASE_PREP_MACRO)
    if (macro_computed_parameters(each))
      g_string_append_printf(directives, "#undef %s\n#define %s%s\n", each->only[0], each->only[0],
                             macro_computed_parameters(each));
}

void macro_locate(macro_ref self, source_place *place) {
  place->location = engine_describe_macro(self->definition).location;
}

NevercStatus prep_get_macro(scope_ref frame, macro_ref *self) {
  const phase_event *event = frame->event;
  if (event->phase != PHASE_PREP_MACRO)
    return frame_subject(frame, &macro_subject.type, self);
  const expansion *use = event->subject;
  *self = intern(use->name, use->macro->macro);
  return OK;
}

static macro *find(const char *name) {
  const pp_macro *definition = engine_find_macro(name, &name);
  return definition ? intern(name, definition) : NULL;
}

NevercStatus prep_find_macro([[maybe_unused]] scope_ref frame, const char *name, macro_ref *self) {
  TRY(require_unit());
  *self = find(name);
  return OK;
}

static int compare_names(const void *left, const void *right) {
  return strcmp(*(const char *const *)left, *(const char *const *)right);
}

NevercStatus prep_get_macros([[maybe_unused]] scope_ref frame, macro_list *all) {
  TRY(require_unit());
  g_autoptr(GPtrArray) names = g_ptr_array_new();
  engine_macro_names(names);
  g_ptr_array_sort(names, compare_names);
  for (size_t i = 0; i < names->len; i++) {
    macro *each = find(names->pdata[i]);
    if (each)
      list_add(all, each);
  }
  return OK;
}

NevercStatus prep_get_macro_name(macro_ref self, const char **name) {
  *name = self->name;
  return OK;
}

NevercStatus prep_is_function_like_macro(macro_ref self, bool *is_function_like) {
  *is_function_like = engine_describe_macro(self->definition).is_function_like;
  return OK;
}

NevercStatus prep_is_variadic_macro(macro_ref self, bool *is_variadic) {
  *is_variadic = engine_describe_macro(self->definition).is_variadic;
  return OK;
}

NevercStatus prep_is_predefined_macro(macro_ref self, bool *is_predefined) {
  *is_predefined = engine_macro_is_predefined(self->definition);
  return OK;
}

NevercStatus prep_get_macro_parameters(macro_ref self, string_list *names) {
  unsigned count = engine_describe_macro(self->definition).parameter_count;
  for (unsigned i = 0; i < count; i++)
    list_add(names, engine_macro_parameter(self->definition, i));
  return OK;
}

NevercStatus prep_get_macro_body(macro_ref self, NevercText *body) {
  g_autoptr(GArray) tokens = engine_macro_tokens(self->definition);
  g_autoptr(GString) text = tokens_join(token_at(tokens, 0), tokens->len);
  *body = text_as_result(text);
  return OK;
}

NevercStatus prep_get_macro_tokens(macro_ref self, token_list *tokens) {
  g_autoptr(GArray) body = engine_macro_tokens(self->definition);
  tokens_list(body, tokens);
  return OK;
}

NevercStatus prep_get_macro_location(macro_ref self, source_location_ref *location) {
  *location = source_location_from_raw(engine_describe_macro(self->definition).location);
  return OK;
}
