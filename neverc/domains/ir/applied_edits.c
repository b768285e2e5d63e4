// Each operand of the metadata is a pair: a record, and hashes of the names of the functions that
// the module exported then. The hashes tell when other IR has been joined to it since.
#include "domains/ir/applied_edits.h"

#include "domains/ir/linking.h"
#include "domains/ir/values.h"
#include "host/scope.h"
#include "job/obstacles.h"
#include "job/steps.h"

#include <llvm-c/Core.h>
#include <string.h>

static const char RECORDS[] = "neverc.applied";

typedef struct editors {
  // The plugins that have changed the IR in a pass, and those that did so around the pipeline.
  GSList *in_passes, *of_pipeline;
} editors;

static void release_editors(void *state) {
  g_slist_free(((editors *)state)->in_passes);
  g_slist_free(((editors *)state)->of_pipeline);
}

static editors *task_editors(void) {
  static const task_local_type type = {sizeof(editors), release_editors};
  return task_local(&type);
}

static void add_once(GSList **set, plugin *member) {
  if (!g_slist_find(*set, member))
    *set = g_slist_prepend(*set, member);
}

static bool has_passes(phase_id phase) {
  return phase_is_in(phase, GROUP_IR_PASS | GROUP_LTO);
}

void ir_note_editor(void) {
  phase_id phase = current_scope->event->phase;
  if (has_passes(phase))
    add_once(&task_editors()->in_passes, current_scope->plugin);
  else if (phase == PHASE_IR_OPTIMIZE)
    add_once(&task_editors()->of_pipeline, current_scope->plugin);
}

bool ir_records_wanted(void) {
  const struct job *job = job_current();
  if (!job || !(job_makes_ir(job) || job_reads_ir(job)))
    return false;
  g_autofree char *records = edit_records_of_all(edits_front_end, "", "");
  return records != NULL;
}

// A plugin's passes work together, so once one has changed the module all count as applied.
static bool is_applied_pass(const subscription *each) {
  return each->role == ROLE_EDITOR && has_passes(each->phase) &&
         g_slist_find(task_editors()->in_passes, each->plugin);
}

static bool belongs_to_link(const subscription *each) {
  phase_in_lto part = phase_infos[each->phase].in_lto;
  return part == IN_LTO_ONLY || part == IN_LTO_DEFERRED;
}

static bool is_applied_in_compile(const subscription *each) {
  if (each->phase == PHASE_IR_OPTIMIZE)
    return each->role != ROLE_OBSERVER && g_slist_find(task_editors()->of_pipeline, each->plugin);
  return is_applied_pass(each) && !belongs_to_link(each);
}

static bool is_applied_in_link(const subscription *each) {
  return is_applied_pass(each) && belongs_to_link(each);
}

// The optimiser adds no such function.
static bool is_exported(LLVMValueRef function) {
  return !LLVMIsDeclaration(function) && LLVMGetLinkage(function) == LLVMExternalLinkage &&
         !ir_is_helper(function);
}

static char *hash_of(LLVMValueRef function) {
  return g_strdup_printf("%x", g_str_hash(ir_name(function)));
}

static char *hash_exports(LLVMModuleRef module) {
  GString *hashes = g_string_new("");
  for (LLVMValueRef each = LLVMGetFirstFunction(module); each; each = LLVMGetNextFunction(each)) {
    g_autofree char *hash = is_exported(each) ? hash_of(each) : NULL;
    if (hash)
      g_string_append_printf(hashes, "%s ", hash);
  }
  return g_string_free(hashes, false);
}

static void write_records(LLVMModuleRef module, subscription_test *was_applied) {
  LLVMContextRef context = LLVMGetModuleContext(module);
  for (size_t i = 0; i < plugin_count(); i++) {
    g_autofree char *record = edit_record_of(plugin_at(i), was_applied);
    if (!record)
      continue;
    g_autofree char *hashes = hash_exports(module);
    LLVMMetadataRef pair[] = {LLVMMDStringInContext2(context, record, strlen(record)),
                              LLVMMDStringInContext2(context, hashes, strlen(hashes))};
    LLVMMetadataRef node = LLVMMDNodeInContext2(context, pair, G_N_ELEMENTS(pair));
    LLVMAddNamedMetadataOperand(module, RECORDS, LLVMMetadataAsValue(context, node));
  }
}

void ir_write_records(LLVMModuleRef module, bool from_source) {
  if (from_source)
    write_records(module, edits_front_end);
  write_records(module, is_applied_in_compile);
}

void ir_write_link_records(LLVMModuleRef module) {
  write_records(module, is_applied_in_link);
}

// Handwritten IR may have anything here.
static char *text_at(LLVMValueRef node, int index) {
  LLVMValueRef operand = index < LLVMGetNumOperands(node) ? LLVMGetOperand(node, index) : NULL;
  unsigned length = 0;
  const char *text = operand ? LLVMGetMDString(operand, &length) : NULL;
  return g_strndup(text ?: "", length);
}

static LLVMValueRef first_uncovered(LLVMModuleRef module, const char *hashes) {
  g_auto(GStrv) words = g_strsplit(hashes, " ", -1);
  g_autoptr(GHashTable) covered = g_hash_table_new(g_str_hash, g_str_equal);
  for (char **word = words; *word; word++)
    g_hash_table_add(covered, *word);
  for (LLVMValueRef each = LLVMGetFirstFunction(module); each; each = LLVMGetNextFunction(each)) {
    g_autofree char *hash = is_exported(each) ? hash_of(each) : NULL;
    if (hash && !g_hash_table_contains(covered, hash))
      return each;
  }
  return NULL;
}

static void read_records_of(const plugin *owner, LLVMModuleRef module,
                            subscription_test *concerns) {
  unsigned count = LLVMGetNamedMetadataNumOperands(module, RECORDS);
  g_autofree LLVMValueRef *pairs = g_new(LLVMValueRef, count);
  LLVMGetNamedMetadataOperands(module, RECORDS, pairs);
  g_autoptr(GString) records = g_string_new("");
  g_autoptr(GString) hashes = g_string_new("");
  for (unsigned i = 0; i < count; i++) {
    g_autofree char *record = text_at(pairs[i], 0);
    if (!edit_record_is_of(record, owner))
      continue;
    g_autofree char *exports = text_at(pairs[i], 1);
    g_string_append_printf(records, "%s\n", record);
    g_string_append(hashes, exports);
  }
  if (!obstacles_leave_out_applied(current_task->name, records->str, concerns))
    return;
  LLVMValueRef missed = first_uncovered(module, hashes->str);
  if (missed)
    obstacle_meet(OBSTACLE_PARTLY_EDITED_INPUT,
                  (encounter){.name = ir_name(missed), .plugin = owner});
}

static void read_records(LLVMModuleRef module, subscription_test *concerns) {
  for (size_t i = 0; LLVMGetNamedMetadataNumOperands(module, RECORDS) && i < plugin_count(); i++)
    read_records_of(plugin_at(i), module, concerns);
}

static bool belongs_to_compile(const subscription *each) {
  return phase_infos[each->phase].in_lto != IN_LTO_ONLY;
}

void ir_read_records(const ir_compile *compile) {
  if (compile->from_source || compile->is_lto_backend)
    return;
  read_records(compile->module, belongs_to_compile);
  // IR that names no compiler is handwritten, and has no more source than assembly has.
  if (job_current()->producers->len == 0 &&
      LLVMGetNamedMetadataNumOperands(compile->module, "llvm.ident"))
    obstacle_meet(OBSTACLE_COMPILED_INPUT, (encounter){.name = current_task->name});
}

void ir_read_link_records(LLVMModuleRef module) {
  read_records(module, belongs_to_link);
}
