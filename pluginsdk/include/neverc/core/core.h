// The table that every plugin starts from.
#ifndef NEVERC_CORE_CORE_H
#define NEVERC_CORE_CORE_H

#include "neverc/core/descriptor.h"
#include "neverc/core/options.h"
#include "neverc/core/subscriptions.h"

/// Why the last failed slot on this thread failed.
typedef struct NevercErrorRecord {
  NevercStatus Status;
  /// Such as "IR_BUILDER.Add".
  NEVERC_OPTIONAL const char *Slot;
  /// Where one argument is at fault: its name, what was expected and what came.
  NEVERC_OPTIONAL const char *Argument;
  NEVERC_OPTIONAL const char *Expected;
  NEVERC_OPTIONAL const char *Found;
  /// All of the above as a sentence.
  NEVERC_OPTIONAL const char *Message;
} NevercErrorRecord;

/// How long a piece of plugin state lives.
NEVERC_ENUM(NevercStateLevel){
    NEVERC_STATE_PROCESS = 0,
    NEVERC_STATE_SESSION = 1,
    NEVERC_STATE_TASK = 2,
};

/// Interface queries, registration, options, state, cancellation and the last error.
NEVERC_TABLE(NevercCoreAPI, CORE, core.CORE, 1) {
  NevercTableHeader Header;

  /// Finds a table of at least this version and size. The host's tables never move, and can be
  /// queried at any time. Another plugin's must be among the caller's required or optional ones.
  NevercStatus (*QueryInterface)(const char *name, uint32_t version, size_t size,
                                 const void **table);
  /// Whether QueryInterface would find the table.
  NEVERC_METHOD(has_interface)
  NevercStatus (*HasInterface)(NevercScope scope, const char *name,
                               NEVERC_OPTIONAL uint32_t version, bool *found);
  /// Offers a table to other plugins, from `OnProcessBegin` or `Register`. The name has the form of
  /// a plugin ID. The table starts with a NevercTableHeader and must last as long as the process.
  NevercStatus (*PublishInterface)(NevercContext context, const char *name, const void *table);

  /// The record of the last failure on this thread. Its strings last until the next failure.
  NevercStatus (*GetLastError)(NevercErrorRecord *error);
  /// Records a message and returns `status`, for a callback to return in turn.
  NevercStatus (*Fail)(NevercStatus status, const char *message);
  /// Succeeds if the handle is usable, and otherwise fails as any slot would with it.
  NevercStatus (*CheckHandle)(NevercHandle handle);
  /// The narrowest handle type of the object, such as "NevercIRFunction".
  NevercStatus (*GetHandleKind)(NevercHandle handle, NevercName *kind);

  /// Zeroed memory that lasts until the host has read the callback's results.
  NevercStatus (*Allocate)(size_t size, void **memory);
  /// Marks the memory that slots have returned so far. Long loops use it with ReleaseResults.
  NevercStatus (*MarkResults)(size_t *mark);
  /// Frees the strings, lists and allocations that were returned since the mark.
  NevercStatus (*ReleaseResults)(size_t mark);

  /// Adds a command-line option.
  NEVERC_METHOD(option)
  NEVERC_REGISTERS
  NevercStatus (*RegisterOption)(NevercContext context, const NevercOptionDescriptor *option);
  /// The validated values of an option: none if absent, "true" for a flag, the name for an enum.
  NEVERC_METHOD(option_values)
  NevercStatus (*GetOptionValues)(NevercScope scope, const char *spelling,
                                  NevercStringList *values);
  /// The last value of an option in its own type, or none. An enum gives its integer.
  NEVERC_METHOD(_option_value)
  NevercStatus (*GetOptionValue)(NevercScope scope, const char *spelling, NevercVariant *value);

  /// Calls back to read a phase.
  NEVERC_METHOD(observer)
  NEVERC_REGISTERS
  NevercStatus (*RegisterObserver)(NevercContext context, const NevercObserverDescriptor *observer);
  /// Calls back to change a phase's product. The phase needs the `edit` or `steer` power.
  NEVERC_METHOD(editor)
  NEVERC_REGISTERS
  NevercStatus (*RegisterEditor)(NevercContext context, const NevercHandlerDescriptor *editor);
  /// Calls back around a phase. The phase needs the `intercept` power.
  NEVERC_METHOD(interceptor)
  NEVERC_REGISTERS
  NevercStatus (*RegisterInterceptor)(NevercContext context,
                                      const NevercInterceptorDescriptor *interceptor);
  /// Calls back in place of a phase's built-in work. The phase needs the `provide` power, and takes
  /// one provider.
  NEVERC_METHOD(provider)
  NEVERC_REGISTERS
  NevercStatus (*RegisterProvider)(NevercContext context, const NevercHandlerDescriptor *provider);
  /// Runs the rest of the phase, and says whether it succeeded. Handles of the EDITION lifetime
  /// end here: fetch them from the frame again.
  NEVERC_METHOD(__call__)
  NEVERC_BLOCKS
  NevercStatus (*Proceed)(NevercContinuation proceed, bool *succeeded);

  /// Stores the state of the running begin hook.
  NevercStatus (*SetState)(NevercContext context, NEVERC_OPTIONAL void *state);
  /// What the begin hook of that level stored, or null.
  NevercStatus (*GetState)(NevercScope scope, NevercStateLevel level, void **state);
  /// The ID of the plugin that is being called.
  NEVERC_PROPERTY(plugin_id)
  NevercStatus (*GetPluginId)(NevercScope scope, NevercName *id);
  /// The kind of the current task: "translation_unit", "assembly", "lto", "link" or "project".
  NEVERC_PROPERTY(kind)
  NevercStatus (*GetTaskKind)(NevercScope scope, NEVERC_OPTIONAL NevercName *kind);
  /// The current task's main input, or for a link its output.
  NEVERC_PROPERTY(task_name)
  NevercStatus (*GetTaskName)(NevercScope scope, NEVERC_OPTIONAL const char **name);
  /// A number that tells the session's tasks apart. It is 0 outside any task.
  NEVERC_PROPERTY(task_id)
  NevercStatus (*GetTaskId)(NevercScope scope, uint64_t *id);
  /// Fails if the user has interrupted the compiler or a plugin has reported a fatal error.
  NEVERC_METHOD(check_cancelled)
  NevercStatus (*CheckCancelled)(NevercScope scope);
  /// Names a file that the plugin's output depends on, for depfiles and caches. With a null scope
  /// it can be called at any time.
  NEVERC_METHOD(depend_on)
  NevercStatus (*DependOn)(NEVERC_OPTIONAL NevercScope scope, NevercPath path);

  /// The phase that is running.
  NEVERC_PROPERTY(phase)
  NevercStatus (*GetPhase)(NevercFrame frame, NevercPhase *phase);
  /// "before", "after" or "after_commit" for an observer, and "during" for the other roles.
  NEVERC_PROPERTY(when)
  NevercStatus (*GetWhen)(NevercFrame frame, NevercName *when);
  /// The target triple, once it is known.
  NEVERC_PROPERTY(target_triple)
  NevercStatus (*GetTargetTriple)(NevercScope scope, const char **triple);
  /// The target CPU, once it is known.
  NEVERC_PROPERTY(cpu)
  NevercStatus (*GetCpu)(NevercScope scope, const char **cpu);
  /// The target features that were asked for, such as "+avx2".
  NEVERC_PROPERTY(features)
  NevercStatus (*GetFeatures)(NevercScope scope, NevercStringList *features);
  /// The format of the target's object files, such as "elf".
  NEVERC_PROPERTY(object_format)
  NevercStatus (*GetObjectFormat)(NevercScope scope, const char **format);
  /// What the phase works on, where that is one object.
  NEVERC_PROPERTY(input_handle)
  NevercStatus (*GetInputHandle)(NevercFrame frame, NEVERC_OPTIONAL NevercHandle *input);
  /// What the phase has made, where that is one object.
  NEVERC_PROPERTY(output_handle)
  NevercStatus (*GetOutputHandle)(NevercFrame frame, NEVERC_OPTIONAL NevercHandle *output);

  /// Reports a remark. `at` is any object that has a place in the source.
  NEVERC_METHOD(_emit_remark)
  NEVERC_BLOCKS
  NevercStatus (*EmitRemark)(NevercScope scope, const char *message, NEVERC_OPTIONAL uint32_t code,
                             NEVERC_OPTIONAL NevercHandle at);
  /// Reports a warning, to which `-w` and `-Werror` apply.
  NEVERC_METHOD(_emit_warning)
  NEVERC_BLOCKS
  NevercStatus (*EmitWarning)(NevercScope scope, const char *message, NEVERC_OPTIONAL uint32_t code,
                              NEVERC_OPTIONAL NevercHandle at);
  /// Reports an error. The task goes on, but gives no output.
  NEVERC_METHOD(_emit_error)
  NEVERC_BLOCKS
  NevercStatus (*EmitError)(NevercScope scope, const char *message, NEVERC_OPTIONAL uint32_t code,
                            NEVERC_OPTIONAL NevercHandle at);
  /// Reports an error and cancels the session. Only end hooks run after it.
  NEVERC_METHOD(emit_fatal)
  NEVERC_BLOCKS
  NevercStatus (*EmitFatal)(NevercScope scope, const char *message, NEVERC_OPTIONAL uint32_t code,
                            NEVERC_OPTIONAL NevercHandle at);

  /// Ties registrations to options. While those are off, the mode's `Register` is never called.
  NEVERC_METHOD(_mode)
  NEVERC_REGISTERS
  NevercStatus (*RegisterMode)(NevercContext context, const NevercModeDescriptor *mode);
};

/// Queries one of the host's tables by its bare name: `NEVERC_QUERY(core, IR_CORE, &ir)`.
#define NEVERC_QUERY(core, name, table)                                                            \
  (core)->QueryInterface(#name, NEVERC_##name##_VERSION, sizeof(NevercTable_##name),               \
                         (const void **)(1 ? (table) : (const NevercTable_##name **)0))

#endif
