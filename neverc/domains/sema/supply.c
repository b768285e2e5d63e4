// Identifiers that nothing declares, and what plugins supply for them.
#include "slots/sema.h"

#include "domains/ast/values.h"
#include "domains/sema/fragments.h"

typedef struct unknown_identifier {
  const char *name;
  raw_location location;
  ast_node *supplied;
} unknown_identifier;

static const subject_type identifier_subject = {"an unknown identifier"};

static void release_uses(void *state) {
  g_hash_table_unref(*(GHashTable **)state);
}

// The parser looks up one use of a name several times, as it tries one meaning after another.
static bool is_new_use(raw_location location) {
  static const task_local_type type = {sizeof(GHashTable *), release_uses};
  GHashTable **uses = task_local(&type);
  if (!*uses)
    *uses = g_hash_table_new(NULL, NULL);
  return location && g_hash_table_add(*uses, GUINT_TO_POINTER(location));
}

static NevercHandle seal_supplied(const phase_event *event, bool output) {
  const unknown_identifier *unknown = event->subject;
  return output ? NEVERC_ANY(seal_ast_node(unknown->supplied))
                : NEVERC_ANY(seal_source_location(source_location_from_raw(unknown->location)));
}

static bool ask(phase_id phase, unknown_identifier *unknown) {
  phase_event event = {.phase = phase,
                       .type = &identifier_subject,
                       .subject = unknown,
                       .label = unknown->name,
                       .handle = seal_supplied,
                       .skip_callers = true};
  return !phase_active(phase) || phase_run(&event, NULL);
}

ast_node *sema_on_unknown_name(const char *name, raw_location location) {
  unknown_identifier unknown = {name, location, NULL};
  if (engine_ast_is_parsing() && is_new_use(location) && ask(PHASE_SEMA_EXTENSION_TYPE, &unknown) &&
      !unknown.supplied)
    ask(PHASE_SEMA_EXTENSION_LOOKUP, &unknown);
  return unknown.supplied;
}

NevercStatus sema_get_unknown_name(scope_ref frame, const char **name) {
  unknown_identifier *unknown;
  TRY(frame_subject(frame, &identifier_subject, &unknown));
  *name = unknown->name;
  return OK;
}

NevercStatus sema_get_unknown_location(scope_ref frame, source_location_ref *location) {
  unknown_identifier *unknown;
  TRY(frame_subject(frame, &identifier_subject, &unknown));
  *location = source_location_from_raw(unknown->location);
  return OK;
}

static NevercStatus still_unknown(scope_ref frame, phase_id phase, unknown_identifier **unknown) {
  TRY(frame_subject(frame, &identifier_subject, unknown));
  TRY(require_phase(phase));
  if ((*unknown)->supplied)
    return fail(NEVERC_STATUS_CONFLICT, "'%s' has already been supplied", (*unknown)->name);
  return OK;
}

NevercStatus sema_supply_type(scope_ref frame, c_type_ref type) {
  unknown_identifier *unknown;
  TRY(still_unknown(frame, PHASE_SEMA_EXTENSION_TYPE, &unknown));
  TRY(type_require_usable_anywhere("type", type));
  unknown->supplied = engine_sema_new_typedef(unknown->name, unknown->location, type);
  return OK;
}

NevercStatus sema_supply_constant(scope_ref frame, int64_t value) {
  unknown_identifier *unknown;
  TRY(still_unknown(frame, PHASE_SEMA_EXTENSION_LOOKUP, &unknown));
  unknown->supplied = engine_sema_new_constant(unknown->name, unknown->location, value);
  return OK;
}

NevercStatus sema_supply_external(scope_ref frame, c_type_ref type, const char *symbol) {
  unknown_identifier *unknown;
  TRY(still_unknown(frame, PHASE_SEMA_EXTENSION_LOOKUP, &unknown));
  TRY(type_require_usable_anywhere("type", type));
  if (symbol && (!*symbol || g_str_has_prefix(symbol, "llvm.")))
    return bad_argument("symbol", "the name of a symbol", "'%s'", symbol);
  unknown->supplied = engine_sema_new_object(unknown->name, unknown->location, type, false, symbol);
  return OK;
}

NevercStatus sema_supply_function(scope_ref frame, c_type_ref type, const char *definition) {
  unknown_identifier *unknown;
  TRY(still_unknown(frame, PHASE_SEMA_EXTENSION_LOOKUP, &unknown));
  TRY(type_require_usable_anywhere("type", type));
  if (!type_flag(type, AST_IS_FUNCTION))
    return bad_argument("type", "a function type", "'%s'", type_text(type));
  unknown->supplied = engine_sema_new_object(unknown->name, unknown->location, type, true, NULL);
  companions_defer(definition, unknown->location);
  return OK;
}
