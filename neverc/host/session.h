// The host as the driver sees it. The calls come in this order; each reports its own errors.
#pragma once

#include "host/errors.h"
#include "host/task.h"

// Loads a Python file or a shared object. `prefix` is the folder above the compiler's own.
bool session_load_plugin(const char *prefix, const char *path);

// Orders the plugins, runs their process-begin and register hooks, and freezes the phase graph.
// `is_compiler_option` says whether the compiler itself would take an argument.
bool session_activate(bool (*is_compiler_option)(const char *argument));

// ... the plugins' options are parsed here: see options.h ...

bool session_begin(void);

// Runs the end hooks that are owed and unloads the plugins. It is safe at any point, also with no
// plugin loaded. False means that an end hook failed, and every output must be removed.
bool session_end(void);

// Takes one of the host's own options, such as --trace-phases. Offer it arguments before loading.
bool session_take_option(const char *argument);
// Whether --plugin-c-only= names it.
bool session_is_c_only(const char *plugin_id);
// Describes those options for --help.
void session_print_help(void);

// The target of frames outside any task, and the default for what a task's target leaves null.
extern target_spec session_target;

// Whether the compiler's own output is standard output, so that plugins' printing must avoid it.
// Call it before loading.
void session_reserve_stdout(void);

struct plugin;
// Whether the plugin is between its begin and end hooks, for the current task or else the session.
bool session_has_begun(const struct plugin *which);
bool session_has_plugins(void);
bool session_is_thread_safe(void);
// Whether an error was reported outside any task, or the session was cancelled.
bool session_failed(void);

// Safe in a signal handler. Callbacks stop, and a running Python callback is interrupted.
void session_interrupt(void);
// Callbacks stop, apart from end hooks.
void session_cancel(void);
bool session_cancelled(void);

// The plugins, the modules that they imported and the files that they declared, so far, in order.
// The caller frees the vector with g_strfreev.
char **session_dependencies(void);
void session_depend_on(const char *path);
// The same for a slot. It fails if that is too late for the cache that is running the compiler.
NevercStatus session_declare_dependency(const char *path);
// Likewise for a file that caches must know of, but depfiles do not list. It need not exist.
NevercStatus session_consult(const char *path);
// The files of both kinds.
char **session_inputs(void);
// A digest of those files' contents and of the plugins' option values, for caches. g_free it.
char *session_fingerprint(void);
// Adds an option to that digest which changes the output, but is in no job's command.
void session_note_output_option(const char *argument);
void checksum_add_file(GChecksum *checksum, const char *path);

// For a crash report: the plugin and the phase or hook that this thread is in. Signal-safe.
bool session_running_callback(const char **plugin_id, const char **place);

void session_list_phases(void);
void session_list_interfaces(void);
