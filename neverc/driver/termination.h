// Every way in which the process ends: normally, by a signal, by a crash or by a fatal error.
#pragma once

// Starts the engine and installs the handlers that remove the outputs on any abnormal end.
void termination_install(void);

// From now on Ctrl-C cancels the session, and the process ends of it in termination_exit.
void termination_defer_to_plugins(void);

// For a fork that takes over the compile. Any Ctrl-C ends it at once, and so does its parent's end.
void termination_adopt_child(void);

// Gives a new thread an alternate signal stack, so that a stack overflow can be reported. Free the
// result after termination_release_thread.
void *termination_guard_thread(void);
void termination_release_thread(void);

// Ends the process without tearing anything down.
[[noreturn]] void termination_exit(bool succeeded);
