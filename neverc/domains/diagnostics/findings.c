#include "domains/diagnostics/findings.h"

#include "domains/diagnostics/source_root.h"
#include "domains/lto/modules.h"
#include "domains/source/virtual_files.h"
#include "engine/compiler.h"
#include "engine/diagnostic_events.h"
#include "host/diagnostics.h"
#include "job/invocation.h"
#include "job/job.h"

#include <stdlib.h>

static GMutex lock;
static GPtrArray *findings;
static _Atomic size_t lost_fixes;

void findings_start(void) {
  if (!findings)
    findings = g_ptr_array_new();
}

bool findings_are_kept(void) {
  return findings != NULL;
}

static struct finding *finding_unlisted(severity level, const char *rule, const char *message) {
  struct finding *self = g_new(struct finding, 1);
  *self = (struct finding){.level = level,
                           .rule = g_intern_string(rule),
                           .message = g_strdup(message),
                           .edits = g_ptr_array_new(),
                           .notes = g_ptr_array_new(),
                           .job = job_current(),
                           .worker_number = lto_worker_number()};
  return self;
}

struct finding *finding_new(severity level, const char *rule, const char *message) {
  struct finding *self = finding_unlisted(level, rule, message);
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&lock);
  g_ptr_array_add(findings, self);
  return self;
}

void finding_add_edit(struct finding *self, struct source_edit edit) {
  edit.fix = self;
  g_ptr_array_add(self->edits, g_memdup2(&edit, sizeof edit));
}

static struct compiler *current_compiler(void) {
  const struct engine_job *job = job_of_current_task();
  return job ? job->compiler : NULL;
}

raw_location place_location(const source_place *place) {
  return current_compiler() ? engine_compiler_find_place(current_compiler(), place) : 0;
}

const char *source_real_path(const char *path) {
  g_autofree char *real = realpath(path, NULL);
  return g_intern_string(real ?: path);
}

static size_t bom_size(const char *text, size_t size) {
  return size - source_without_bom((NevercText){text, size}).Size;
}

static unsigned character_column(raw_location location) {
  source_position at = engine_source_position_of(location);
  size_t start = bom_size(at.text, at.size);
  unsigned column = 1;
  for (size_t i = at.offset; i > start && at.text[i - 1] != '\n' && at.text[i - 1] != '\r'; i--)
    column += (at.text[i - 1] & 0xc0) != 0x80;
  return column;
}

struct span finding_span_of(const source_place *place) {
  raw_location caret = place_location(place);
  source_presumed begin = caret ? engine_source_presume(caret) : (source_presumed){};
  if (!begin.file) {
    return place->file
               ? (struct span){source_real_path(place->file), place->line, place->column, 0, 0}
               : (struct span){};
  }
  struct span span = {source_real_path(begin.file), begin.line, character_column(caret), 0, 0};
  source_position at = engine_source_position_of(caret);
  raw_location point = at.start + at.offset;
  raw_range marked =
      engine_source_exact_characters((raw_range){place->range_begin, place->range_end, true});
  if (marked.begin > point || marked.end <= point)
    marked = engine_source_exact_characters((raw_range){point, point, true});
  source_presumed end = marked.end ? engine_source_presume(marked.end) : (source_presumed){};
  if (g_strcmp0(end.file, begin.file) == 0 && end.line >= begin.line) {
    span.end_line = end.line;
    span.end_column = character_column(marked.end);
  }
  return span;
}

struct span finding_home(struct span span, const struct job *job) {
  // Such as <command line>.
  if (span.path && span.path[0] != '<')
    return span;
  // The input of a later job is a temporary file.
  while (job && job->producers->len)
    job = job->producers->pdata[0];
  const char *input = job ? job->command.inputs[0] : NULL;
  return (struct span){input ? source_real_path(input) : source_root_first_input(), .line = 1};
}

const char *source_checksum(const char *text, size_t size) {
  g_autofree char *digest =
      g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const void *)text, size);
  return g_intern_string(digest);
}

static const char *refusal_of(source_position file, const char *real_path) {
  if (!g_path_is_absolute(real_path))
    return "it is not a file on disk";
  if (engine_compiler_is_overridden(current_compiler(), file.start))
    return "the text that was compiled is not the text on disk";
  if (engine_source_has(file.start, SOURCE_IN_SYSTEM_HEADER))
    return "it is a system header";
  return job_current()->producers->len ? "it is a preprocessed copy of the source" : NULL;
}

// What all edits to this file have in common. It is worked out once in each unit.
static struct source_edit edit_in(source_position file) {
  static GHashTable *known;
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&lock);
  if (!known)
    known = g_hash_table_new(g_str_hash, g_str_equal);
  g_autofree char *key = g_strdup_printf("%p:%u", (void *)job_current(), file.start);
  struct source_edit *edit = g_hash_table_lookup(known, key);
  if (!edit) {
    edit = g_new0(struct source_edit, 1);
    edit->path = source_real_path(file.path ?: "<generated>");
    edit->refusal = refusal_of(file, edit->path);
    edit->checksum = edit->refusal ? NULL : source_checksum(file.text, file.size);
    g_hash_table_insert(known, g_steal_pointer(&key), edit);
  }
  return *edit;
}

const char *source_refusal(raw_location location) {
  return edit_in(engine_source_position_of(location)).refusal;
}

static const char *line_ending_at(const char *source, size_t size, size_t offset) {
  const char *end = memchr(source + offset, '\n', size - offset) ?: memrchr(source, '\n', offset);
  return end && end > source && end[-1] == '\r' ? "\r\n" : "\n";
}

GString *text_for_source(const char *text, size_t size, const char *source, size_t source_size,
                         size_t offset) {
  NevercText rest = {text, size};
  GString *fitted = g_string_sized_new(size);
  const char *ending = NULL;
  for (const char *end; rest.Size && (end = memchr(rest.Data, '\n', rest.Size));) {
    size_t length = end - rest.Data;
    ending = ending ?: line_ending_at(source, source_size, offset);
    g_string_append_len(fitted, rest.Data, (gssize)length - (length && end[-1] == '\r'));
    g_string_append(fitted, ending);
    rest = (NevercText){end + 1, rest.Size - length - 1};
  }
  return g_string_append_len(fitted, rest.Data, (gssize)rest.Size);
}

bool fixits_move_to_file(fixit *fixits, size_t count) {
  for (size_t i = 0; i < count; i++) {
    fixits[i].range = engine_source_exact_characters(fixits[i].range);
    if (!fixits[i].range.begin || engine_source_has(fixits[i].range.begin, SOURCE_GENERATED))
      return false;
  }
  return true;
}

static void add_fixits(struct finding *self, const fixit *given, size_t count) {
  g_autofree fixit *fixits = g_memdup2(given, count * sizeof *given);
  if (!current_compiler() || !fixits_move_to_file(fixits, count))
    return;
  for (size_t i = 0; i < count; i++) {
    if (fixits[i].range.begin == fixits[i].range.end && fixits[i].size == 0)
      continue;
    source_position at = engine_source_position_of(fixits[i].range.begin);
    size_t start = bom_size(at.text, at.size);
    struct source_edit edit = edit_in(at);
    edit.offset = MAX(at.offset, start);
    edit.length = MAX(engine_source_position_of(fixits[i].range.end).offset, start) - edit.offset;
    edit.text = text_for_source(fixits[i].text, fixits[i].size, at.text, at.size, edit.offset);
    edit.shape = fixits[i].shape;
    finding_add_edit(self, edit);
  }
}

char *finding_rule_of(const diagnostic *report) {
  return diagnostic_tag(report) ?: g_strdup(report->option ?: "compiler");
}

// An error may hide code from the checkers, unless it has a fix-it: Clang then goes on as if the
// fix had been made.
static bool blocks_fixes(const diagnostic *report, const struct finding *finding) {
  return report->is_failure || report->level == SEVERITY_FATAL ||
         (report->is_hard_error && !report->plugin_id && finding->edits->len == 0);
}

static void take_fingerprint(struct finding *self, const source_place *place) {
  struct source_point point = source_point_of(place);
  self->fingerprint = fingerprint_of(point, self->rule, self->message);
  fingerprint_count(point, self->rule, self->message);
}

void findings_add(const diagnostic *report) {
  // A plugin can report between one of Clang's diagnostics and its notes.
  static thread_local struct finding *latest[2];
  if (!findings)
    return;
  struct finding **owner = &latest[report->from_clang];
  g_autofree char *rule = finding_rule_of(report);
  struct finding *self = NULL;
  if (report->level == SEVERITY_NOTE && *owner && (*owner)->job == job_current())
    g_ptr_array_add((*owner)->notes, self = finding_unlisted(report->level, rule, report->message));
  else
    self = *owner = finding_new(report->level, rule, report->message);
  self->span = finding_span_of(&report->place);
  self->is_step = report->is_step;
  if (self == *owner)
    take_fingerprint(self, &report->place);
  add_fixits(self, report->details.fixits, report->details.fixit_count);
  self->blocks_fixes = blocks_fixes(report, self);
}

void findings_add_fix(const char *plugin_id, const fixit *fixits, size_t count) {
  if (!findings) {
    lost_fixes++;
    return;
  }
  struct finding *self = finding_new(SEVERITY_IGNORED, plugin_id, "source edit");
  source_place place = {.location = fixits[0].range.begin};
  self->span = finding_span_of(&place);
  take_fingerprint(self, &place);
  add_fixits(self, fixits, count);
}

size_t findings_count_lost_fixes(void) {
  return lost_fixes;
}

static int compare_ranks(const void *left, const void *right, void *ranks) {
  int a = GPOINTER_TO_INT(g_hash_table_lookup(ranks, *(void *const *)left));
  return a - GPOINTER_TO_INT(g_hash_table_lookup(ranks, *(void *const *)right));
}

static int compare_workers(const void *left, const void *right, void *) {
  return (int)(*(struct finding *const *)left)->worker_number -
         (int)(*(struct finding *const *)right)->worker_number;
}

// The link's own thread waits while its workers run, so their findings are consecutive. Sorts each
// such run by worker.
static void order_workers(void) {
  struct finding **all = (struct finding **)findings->pdata;
  for (guint first = 0, end = 0; first < findings->len; first = ++end) {
    while (end < findings->len && all[end]->worker_number)
      end++;
    g_qsort_with_data((const void *)(all + first), (int)(end - first), sizeof(void *),
                      compare_workers, NULL);
  }
}

const GPtrArray *findings_in_order(void) {
  order_workers();
  g_autoptr(GHashTable) ranks = g_hash_table_new(NULL, NULL);
  for (guint i = 0; invocation.jobs && i < invocation.jobs->len; i++)
    g_hash_table_insert(ranks, invocation.jobs->pdata[i], GINT_TO_POINTER(i));
  // A finding that belongs to no job sorts after every finding that was reported before it.
  int highest = 0;
  for (guint i = 0; i < findings->len; i++) {
    struct finding *each = findings->pdata[i];
    bool has_job = each->job && g_hash_table_contains(ranks, each->job);
    int rank = has_job ? GPOINTER_TO_INT(g_hash_table_lookup(ranks, each->job)) : highest;
    highest = MAX(highest, rank);
    g_hash_table_insert(ranks, each, GINT_TO_POINTER(rank));
  }
  g_ptr_array_sort_with_data(findings, compare_ranks, ranks);
  return findings;
}
