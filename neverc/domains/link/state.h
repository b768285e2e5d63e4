// The state of one link: its command line as plugins have edited it, and its results. It lasts as
// long as its task.
#pragma once

#include "domains/link/handles.h"
#include "domains/link/reports.h"
#include "domains/object/model.h"
#include "host/phases.h"
#include "job/job.h"
#include "job/linker.h"

typedef struct link_input {
  link_ref link;
  const char *name, *path;
  // Null until the file is first read.
  GBytes *bytes;
  // What a plugin gave for the linker to read.
  GBytes *substitute;
  bool is_library, is_listed, is_from_lto;
  // Its archive has different members of this name, which LLD's reports do not tell apart.
  bool is_ambiguous;
  // From 1, or 0 if the linker has not loaded it.
  size_t load_order;
  const char *extracted_for;
  struct link_input *extracted_by;
} link_input;

typedef struct output_section {
  const char *name;
  uint64_t address, load_address, size;
  GPtrArray *parts;
} output_section;

typedef struct input_section {
  link_ref link;
  const char *name;
  link_input *input;
  output_section *output;
  uint64_t address, size;
  // Null if there are none.
  GPtrArray *symbols;
  struct input_section *folded_into;
} input_section;

typedef struct link_symbol {
  link_ref link;
  const char *name;
  link_input *input;
  input_section *section;
  uint64_t address, size;
  // Null if there are none.
  GPtrArray *referrers;
  // The steps of LLD's --why-live report, from the symbol to the root that keeps it.
  const report_row *chain;
  size_t chain_length;
  struct link_symbol *next_of_same_name;
} link_symbol;

// An option with its values, or an input. One with neither marks the place for added inputs.
typedef struct link_argument {
  const struct link_option *option;
  link_input *input;
} link_argument;

// The reports that LLD can be asked for.
typedef enum link_facts {
  FACTS_LOADS = 1,
  FACTS_MAP = 2,
  FACTS_EXTRACTIONS = 4,
  FACTS_DISCARDS = 8,
  FACTS_FOLDS = 16,
} link_facts;

typedef struct link_state {
  struct job *job;
  GArray *options; // The user's, as struct link_option.
  GArray *line;    // link_argument.
  link_input *probed;
  enum { LINK_PLANNING, LINK_STARTED, LINK_REPORTED } progress;
  bool holds_lld;

  // Requests.
  GPtrArray *requests, *ordered, *required, *wrapped;
  // The symbols to explain, as LLD will print their names.
  GHashTable *explained;
  // Holds the symbols and sections that plugins add. It may be null.
  object_file *additions;
  // By name, the inputs that have a `substitute`.
  GHashTable *substituted;
  link_facts facts;

  // What LLD said. Its files are link_input by name.
  report_reader reader;
  const char *report_paths[REPORT_COUNT];
  char *reports[REPORT_COUNT];
  GString *fold_messages, *chain_messages;
  bool user_traces, user_prints_folds, lost_report;

  // Results.
  GPtrArray *loaded, *sections, *symbols, *discarded, *folded, *synthetic, *thunks;
  GHashTable *symbols_by_name;

  // Both are null until someone asks for them.
  GBytes *image_bytes;
  object_file *image;
  bool image_is_from_plugin;
  // How the linker left the image. Verification does not blame plugins for faults that it had then.
  bool was_unreadable;
  uint64_t original_entry;

  GArray *owned;
} link_state;

// The current task's link, which is set up at the first call.
link_state *link_of_job(struct job *job);
phase_event link_event(link_state *link, phase_id phase);
extern const subject_type link_subject;

// All of these are freed with the link. link_own takes null too.
void *link_own(link_state *link, void *object, GDestroyNotify release);
#define LINK_OWN(link, object, release) link_own(link, object, (GDestroyNotify)(release))
#define LINK_NEW(link, type, ...)                                                                  \
  ((type *)link_own(link, g_memdup2(&(type){__VA_ARGS__}, sizeof(type)), g_free))
GPtrArray *link_new_array(link_state *link);
PRINTF(2) const char *link_printf(link_state *link, const char *format, ...);

// A path where nothing is yet. What is written there goes when the invocation ends.
const char *link_scratch_path(void);

static inline struct output *link_product(const link_state *link) {
  return link->job->outputs->pdata[0];
}

static inline bool link_is_relocatable(const link_state *link) {
  return linker_find(link->options, "--relocatable");
}

// Fails once it is too late to change the linker's command line.
NevercStatus link_require_planning(const link_state *link);

// Points a slot's list result at an array of the link's, which may be null.
#define LINK_GIVE(list, array)                                                                     \
  ((list)->items = (array) ? (typeof((list)->items))(array)->pdata : NULL,                         \
   (list)->count = (array) ? (array)->len : 0)
