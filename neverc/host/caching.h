// Whether a cache can stand in for this run's work, and what happens when it cannot.
//
// An outer cache runs the compiler twice: with -E for its key, and then for the result. ccache can
// be turned down in either run, and then runs the command uncached. sccache can only be given a key
// that never comes again, so what the second run will do has to be foreseen in the first.
//
// An inner cache, such as ThinLTO's or a provider of driver.execute_job, skips some callbacks of a
// session that otherwise goes on.
#pragma once

#include "host/errors.h"
#include "host/plugin.h"

// What a plugin's code shows before it has run.
typedef enum code_trait {
  // It can reach an input that no key covers, such as the environment or the clock.
  CODE_USES_UNSEEN_INPUT = 1,
  // A callback can open or write files.
  CODE_USES_FILES = 2,
  // It can print without caching_note_print being called.
  CODE_PRINTS = 4,
} code_trait;
void caching_note_code(const char *file, unsigned traits);

// No cache may store or serve this run. The driver calls it before caching_begin.
void caching_forbid(void);
// The same for a report that neverc_plugin.run keeps and replays, which its cache still may.
void caching_note_report(void);
// The same for ccache and sccache alone, which would not restore some output.
void caching_forbid_outer(void);

// These report what the running callback is about to do. If one fails, it must not be done.
NevercStatus caching_bypass(void);
// `input` names something that no key covers.
NevercStatus caching_note_unseen(const char *input);
NevercStatus caching_note_write(const char *path);
// For a file that is not yet among the session's inputs, or among its dependencies.
NevercStatus caching_note_new_input(const char *path);
NevercStatus caching_note_new_dependency(const char *path);
// Whether the running callback stands in for a job, as a cache does. Its files are its own affair.
bool caching_caller_is_provider(void);

// The jobs are about to start. From here on, a run that ccache must not store is cancelled.
void caching_begin(void);
bool caching_declined_ccache(void);
// Whether sccache's run with -E must give a key that never comes again.
bool caching_needs_unique_key(void);

bool caching_is_bypassed(void);
// Whether an inner cache may serve results. The code of the plugins in `trusted` is left to them.
bool caching_may_serve(const GPtrArray *trusted);
// The traits of the plugins' code, likewise.
unsigned caching_code_traits(const GPtrArray *trusted);
// What keeps that runner from replaying the whole run so far, or NULL.
const char *caching_why_not_replayed(void);
// Whether a plugin has written a file, which a hit would not do again.
bool caching_saw_write(void);
void caching_note_print(void);
// Whether a plugin has printed on this thread since the last call.
bool caching_take_printed(void);
