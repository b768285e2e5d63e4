// CORE: options and subscriptions.
#include "host/modes.h"
#include "host/option.h"
#include "host/options.h"
#include "slots/core.h"

NevercStatus core_register_option(scope_ref context, const NevercOptionDescriptor *option) {
  if (mode_is_registering())
    return fail(NEVERC_STATUS_INVALID_STATE,
                "the arguments have been parsed by now; add the option in the register hook");
  return option_register(context->plugin, option);
}

NevercStatus core_register_mode(scope_ref context, const NevercModeDescriptor *mode) {
  return mode_declare(context->plugin, mode);
}

NevercStatus core_get_option_values([[maybe_unused]] scope_ref scope, const char *spelling,
                                    string_list *values) {
  const GPtrArray *found = NULL;
  TRY(plugin_option_values(spelling, &found));
  for (size_t i = 0; i < found->len; i++)
    list_add(values, result_string(found->pdata[i]));
  return OK;
}

NevercStatus core_get_option_value([[maybe_unused]] scope_ref scope, const char *spelling,
                                   NevercVariant *value) {
  return plugin_option_value(spelling, value);
}

static NevercStatus subscribe_to(NevercPhase name, subscription model, NevercStringList only) {
  phase_id phase = 0;
  TRY(phase_find(name, &phase));
  return subscribe(phase, model, only);
}

#define SUBSCRIBE(descriptor, ...)                                                                 \
  subscribe_to((descriptor)->Phase,                                                                \
               (subscription){__VA_ARGS__, .callback = (void (*)(void))(descriptor)->Callback,     \
                              .user_data = (descriptor)->UserData},                                \
               (descriptor)->Only)

NevercStatus core_register_observer([[maybe_unused]] scope_ref context,
                                    const NevercObserverDescriptor *observer) {
  return SUBSCRIBE(observer, .role = ROLE_OBSERVER, .when = observer->When ?: NEVERC_WHEN_BEFORE);
}

NevercStatus core_register_editor([[maybe_unused]] scope_ref context,
                                  const NevercHandlerDescriptor *editor) {
  return SUBSCRIBE(editor, .role = ROLE_EDITOR);
}

NevercStatus core_register_interceptor([[maybe_unused]] scope_ref context,
                                       const NevercInterceptorDescriptor *interceptor) {
  return SUBSCRIBE(interceptor, .role = ROLE_INTERCEPTOR);
}

NevercStatus core_register_provider([[maybe_unused]] scope_ref context,
                                    const NevercHandlerDescriptor *provider) {
  return SUBSCRIBE(provider, .role = ROLE_PROVIDER);
}

NevercStatus core_proceed(continuation_ref proceed, bool *succeeded) {
  return phase_proceed(proceed, succeeded);
}
