#include "domains/mc/machine.h"

#include "domains/mc/emission.h"
#include "domains/target/names.h"
#include "domains/target/variant.h"
#include "host/scope.h"

static NevercStatus free_toolkit(void *state) {
  engine_mc_toolkit_free(*(mc_toolkit **)state);
  return OK;
}

static const scope_local_type SCOPE_TOOLKIT = {sizeof(mc_toolkit *), free_toolkit};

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
  mc_toolkit **toolkit = (mc_toolkit **)scope_local(&SCOPE_TOOLKIT);
  current->toolkit = *toolkit = *toolkit ?: machine_new_toolkit();
  return OK;
}

mc_instruction *machine_keep(const mc_instruction *instruction) {
  mc_instruction *copy = scope_alloc(sizeof *copy);
  *copy = *instruction;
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
