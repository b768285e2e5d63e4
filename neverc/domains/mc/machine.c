#include "domains/mc/machine.h"

#include "domains/mc/emission.h"
#include "domains/target/names.h"
#include "domains/target/variant.h"
#include "host/scope.h"

// A callback of the driver may change the target. Its earlier handles still need their toolkit.
typedef struct scope_machines {
  const char *triple;
  machine current;
  GSList *earlier_toolkits;
} scope_machines;

static NevercStatus free_toolkits(void *state) {
  scope_machines *machines = state;
  engine_mc_toolkit_free(machines->current.toolkit);
  for (GSList *each = machines->earlier_toolkits; each; each = each->next)
    engine_mc_toolkit_free(each->data);
  g_slist_free(machines->earlier_toolkits);
  return OK;
}

static const scope_local_type SCOPE_MACHINES = {sizeof(scope_machines), free_toolkits};

static thread_local LLVMValueRef compiled_function_source;

void machine_set_function(LLVMValueRef function) {
  compiled_function_source = function;
}

target_variant machine_variant(void) {
  const char *triple = current_target_spec()->triple;
  const char *all = architecture_for_triple(triple)->instructions->all_features;
  if (all)
    return (target_variant){triple, "", "", all};
  return compiled_function_source ? target_variant_of(compiled_function_source)
                                  : target_current_variant();
}

mc_toolkit *machine_new_toolkit(void) {
  target_variant variant = machine_variant();
  return engine_mc_toolkit_new(variant.triple, variant.cpu, variant.features);
}

NevercStatus machine_current(machine *current) {
  const emission *stream = emission_of_scope(current_scope);
  if (stream) {
    *current = emission_machine(stream);
    return OK;
  }
  TRY(target_current(&current->tables));
  scope_machines *machines = scope_local(&SCOPE_MACHINES);
  const char *triple = current_target_spec()->triple;
  if (g_strcmp0(machines->triple, triple) != 0) {
    if (machines->triple)
      machines->earlier_toolkits =
          g_slist_prepend(machines->earlier_toolkits, machines->current.toolkit);
    machines->triple = g_intern_string(triple);
    machines->current = (machine){current->tables, machine_new_toolkit()};
  }
  *current = machines->current;
  return OK;
}

NevercStatus machine_of(const mc_instruction *instruction, machine *maker) {
  *maker = instruction->maker;
  return maker->toolkit ? OK : machine_current(maker);
}

NevercStatus machine_for_expressions(machine *current) {
  TRY(machine_current(current));
  const scope_machines *machines = scope_local(&SCOPE_MACHINES);
  if (machines->earlier_toolkits)
    return fail(
        NEVERC_STATUS_INVALID_STATE,
        "this callback has changed the target, and the expression may be the earlier one's");
  return OK;
}

mc_instruction *machine_keep(const mc_instruction *instruction) {
  mc_instruction *copy = scope_alloc(sizeof *copy);
  *copy = *instruction;
  if (!emission_of_scope(current_scope))
    copy->maker = ((scope_machines *)scope_local(&SCOPE_MACHINES))->current;
  return copy;
}

// The parser would accept a directive, but only instructions and labels are kept.
static bool has_directive(const char *text, size_t size) {
  static GRegex *directive;
  if (g_once_init_enter(&directive))
    g_once_init_leave(
        &directive, g_regex_new("(^|[\n;])\\s*([\\w.$]+\\s*:\\s*)*+\\.\\w", G_REGEX_RAW, 0, NULL));
  return g_regex_match_full(directive, text, (gssize)size, 0, 0, NULL, NULL);
}

NevercStatus machine_assemble(const machine *self, const char *text, size_t size, GArray *codes) {
  if (has_directive(text, size))
    return fail(NEVERC_STATUS_INVALID_ARGUMENT, "expected instructions, got a directive in '%.*s'",
                (int)size, text);
  g_autofree char *error = engine_mc_toolkit_assemble(self->toolkit, text, size, codes);
  return error ? fail(NEVERC_STATUS_INVALID_ARGUMENT, "%s", error) : OK;
}
