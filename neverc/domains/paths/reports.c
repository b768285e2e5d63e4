#include "domains/paths/reports.h"

#include "domains/ast/kinds.h"
#include "domains/ast/values.h"
#include "domains/paths/places.h"
#include "domains/paths/summaries.h"
#include "host/diagnostics.h"
#include "slots/ast.h"

// A longer path is shown without the branches in its middle.
enum { MAX_BRANCHES = 12, MAX_CONDITION_LENGTH = 60 };

typedef struct shown_step {
  const char *message;
  source_place place;
} shown_step;

struct path_report {
  const plugin *owner;
  diagnostic head;
  GArray *steps;
};

static thread_local GPtrArray *drafts, *submitted;
static thread_local GHashTable *known;

static void free_report(void *report) {
  g_array_unref(((path_report *)report)->steps);
  g_free(report);
}

void reports_begin(void) {
  drafts = g_ptr_array_new_with_free_func(free_report);
  submitted = g_ptr_array_new();
  known = g_hash_table_new(NULL, NULL);
}

source_place place_of_node(const ast_node *node) {
  source_place place = {};
  if (node_is(node, NODE_CompoundStmt))
    place.location = node_value(node, AST_RANGE).range.end;
  else
    ast_node_locate((ast_node *)node, &place);
  return place;
}

unsigned line_of_node(const ast_node *node) {
  return engine_source_presume(place_of_node(node).location).line;
}

GArray *path_steps(const execution_path *path) {
  g_autoptr(GArray) backwards = g_array_new(false, false, sizeof(path_step));
  engine_path_steps(backwards);
  GArray *steps = g_array_new(false, false, sizeof(path_step));
  for (guint i = backwards->len; i-- > 0;)
    g_array_append_val(steps, g_array_index(backwards, path_step, i));
  for (guint i = 0; path->notes && i < path->notes->len; i++)
    g_array_append_val(steps, ((path_step){.kind = STEP_NOTE, .note = path->notes->pdata[i]}));
  return steps;
}

static bool is_telling(const path_step *step, const void *subject) {
  if (step->kind == STEP_NOTE)
    return !((path_note *)step->note)->subject || ((path_note *)step->note)->subject == subject;
  return step->kind != STEP_BRANCH ||
         (step->condition && !node_values(step->condition, AST_CONSTANT).count);
}

// Leaves out the calls in which nothing was noted, and the branches before the first note.
static GPtrArray *telling_steps(GArray *steps, const void *subject) {
  GPtrArray *kept = g_ptr_array_new();
  g_autoptr(GArray) open_calls = g_array_new(false, false, sizeof(guint));
  guint first_note_end = 0, last_note_end = 0;
  for (guint i = 0; i < steps->len; i++) {
    path_step *step = &g_array_index(steps, path_step, i);
    if (!is_telling(step, subject))
      continue;
    if (step->kind == STEP_CALL)
      g_array_append_val(open_calls, kept->len);
    g_ptr_array_add(kept, step);
    if (step->kind == STEP_NOTE) {
      last_note_end = kept->len;
      first_note_end = first_note_end ?: kept->len;
    } else if (step->kind == STEP_RETURN && open_calls->len) {
      guint start = g_array_index(open_calls, guint, open_calls->len - 1);
      g_array_set_size(open_calls, open_calls->len - 1);
      if (last_note_end <= start)
        g_ptr_array_set_size(kept, (int)start);
    }
  }
  for (guint i = kept->len, later = 0; i-- > 0;)
    if (((path_step *)kept->pdata[i])->kind == STEP_BRANCH &&
        (i < first_note_end || ++later > MAX_BRANCHES))
      g_ptr_array_remove_index(kept, i);
  return kept;
}

static const char *branch_text(const path_step *step) {
  if (node_is(step->node, NODE_SwitchStmt))
    return step->label ? unique_text("going to the case at line %u", line_of_node(step->label))
                       : "no case is taken";
  const char *condition = node_text(step->condition);
  const char *outcome = step->is_true ? "true" : "false";
  return strlen(condition) <= MAX_CONDITION_LENGTH ? unique_text("'%s' is %s", condition, outcome)
                                                   : unique_text("the condition is %s", outcome);
}

static shown_step show(const path_step *step) {
  if (step->kind == STEP_NOTE) {
    const path_note *note = step->note;
    return (shown_step){note->message, place_of_node(note->at)};
  }
  if (step->kind == STEP_BRANCH)
    return (shown_step){branch_text(step), place_of_node(step->condition)};
  const char *action = step->kind == STEP_CALL ? "calling" : "returning from";
  return (shown_step){unique_text("%s '%s'", action, node_name(step->function) ?: "block"),
                      place_of_node(step->node)};
}

static path_report *new_report(void) {
  path_report *self = g_new0(path_report, 1);
  self->steps = g_array_new(false, false, sizeof(shown_step));
  g_ptr_array_add(drafts, self);
  return self;
}

path_report *report_draft(const execution_path *path, const void *subject) {
  path_report *self = new_report();
  g_autoptr(GArray) steps = path_steps(path);
  g_autoptr(GPtrArray) telling = telling_steps(steps, subject);
  for (guint i = 0; i < telling->len; i++) {
    shown_step step = show(telling->pdata[i]);
    report_add_step(self, step.message, step.place);
  }
  return self;
}

void report_add_step(path_report *self, const char *message, source_place place) {
  g_array_append_val(self->steps, ((shown_step){message, place}));
}

static const char *key_of(const rule *broken, source_place place, const char *message) {
  return unique_text("%p %u %s:%u:%u %s", (void *)broken, place.location, place.file ?: "",
                     place.line, place.column, message);
}

bool report_is_known(const rule *broken, source_place place, const char *message) {
  return summaries_are_being_made() || g_hash_table_contains(known, key_of(broken, place, message));
}

void report_submit(path_report *self, const plugin *owner, const rule *broken, source_place place,
                   const char *message) {
  if (report_is_known(broken, place, message))
    return;
  g_hash_table_add(known, (void *)key_of(broken, place, message));
  self->owner = owner;
  self->head = (diagnostic){.level = SEVERITY_WARNING,
                            .message = unique_text("%s", message),
                            .place = place,
                            .plugin_id = owner->descriptor.Id,
                            .rule = broken};
  g_ptr_array_add(submitted, self);
}

void path_report_now(const execution_path *path, const plugin *owner, const rule *broken,
                     source_place place, const char *message, const void *subject) {
  if (!report_is_known(broken, place, message))
    report_submit(report_draft(path, subject), owner, broken, place, message);
}

#define TOO_MANY_PATHS "too-many-paths"

static const rule *limit_rule(const plugin *owner) {
  return rule_with_tag(result_printf("%s:" TOO_MANY_PATHS, owner->descriptor.Id));
}

NevercStatus reports_register_rule(const plugin *owner) {
  NevercRuleDescriptor limit = {.Name = TOO_MANY_PATHS,
                                .Help = "Names the functions that were checked only in part",
                                .Severity = NEVERC_RULE_REMARK};
  return limit_rule(owner) ? OK : rule_register(owner, &limit);
}

void report_too_many_paths(const plugin *owner, const ast_node *function) {
  report_submit(new_report(), owner, limit_rule(owner), place_of_node(function),
                unique_text("'%s' has too many paths to check all", node_name(function)));
}

// What is in other units comes last.
static int compare_places(const void *left, const void *right) {
  raw_location a = (*(path_report *const *)left)->head.place.location;
  raw_location b = (*(path_report *const *)right)->head.place.location;
  if (!a || !b || a == b)
    return !a - !b;
  return engine_source_is_before(a, b) ? -1 : 1;
}

void reports_end(void) {
  g_ptr_array_sort(submitted, compare_places);
  for (guint i = 0; i < submitted->len; i++) {
    const path_report *each = submitted->pdata[i];
    if (!report_finding(each->head))
      continue;
    for (guint k = 0; k < each->steps->len; k++) {
      const shown_step *step = &g_array_index(each->steps, shown_step, k);
      report_step(each->owner, step->message, &step->place);
    }
  }
  g_ptr_array_unref(submitted);
  g_ptr_array_unref(drafts);
  g_hash_table_unref(known);
}
