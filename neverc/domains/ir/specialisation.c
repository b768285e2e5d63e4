#include "domains/ir/specialisation.h"

#include "domains/ir/addresses.h"
#include "domains/ir/attribute_lists.h"
#include "domains/ir/linking.h"
#include "host/task.h"

// Attributes of parameters. Being in the IR, they follow a function into its clones and its
// bitcode.
static const char ASSUMED[] = "neverc-assumed", UNREAD[] = "neverc-unread";

typedef struct surveyed {
  // Null if LLVM may have changed the function's type before the survey.
  LLVMTypeRef type;
  bool was_local, was_writable, is_plugins;
  unsigned fate;
} surveyed;

typedef struct survey {
  // From names, which outlast the functions that LLVM rebuilds, to `surveyed`.
  GHashTable *symbols;
  bool is_awaiting_pipeline;
  enum { NOT_KNOWN, NOT_OPTIMISED, OPTIMISED } state;
} survey;

static void release(void *state) {
  g_clear_pointer(&((survey *)state)->symbols, g_hash_table_unref);
}

static survey *the_survey(void) {
  static const task_local_type type = {sizeof(survey), release};
  return task_local(&type);
}

static surveyed *add_entry(const char *name, surveyed entry) {
  survey *self = the_survey();
  if (!self->symbols)
    self->symbols = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  surveyed *copy = g_memdup2(&entry, sizeof entry);
  g_hash_table_insert(self->symbols, g_strdup(name), copy);
  return copy;
}

static surveyed *find_entry(const char *name) {
  GHashTable *symbols = the_survey()->symbols;
  return symbols ? g_hash_table_lookup(symbols, name) : NULL;
}

// LLVM adds a suffix to what it splits, specialises or promotes.
static surveyed *find_origin(LLVMValueRef symbol) {
  g_autofree char *name = g_strdup(ir_name(symbol));
  surveyed *entry;
  for (char *dot; !(entry = find_entry(name)) && (dot = strrchr(name, '.'));)
    *dot = '\0';
  return entry;
}

// ThinLTO makes a static symbol global, under a new name, for other modules to share.
static bool is_static(LLVMValueRef symbol) {
  return ir_is_local(symbol) || strstr(ir_name(symbol), ".llvm.");
}

// LLVM's first pass over the whole module gives nearly all functions an unnamed address: a global
// one if they are static, along with a faster convention, and otherwise a local one. Clang itself
// gives a global one to C++'s constructors, destructors and virtual functions.
static bool shows_optimisation(LLVMValueRef function) {
  if (LLVMGetUnnamedAddress(function) != LLVMGlobalUnnamedAddr)
    return LLVMGetUnnamedAddress(function) == LLVMLocalUnnamedAddr;
  return is_static(function) && LLVMGetFunctionCallConv(function) == LLVMFastCallConv;
}

bool ir_is_optimised(LLVMModuleRef module) {
  survey *self = the_survey();
  if (self->state == NOT_KNOWN) {
    self->state = NOT_OPTIMISED;
    ir_each_function (function, module)
      if (!LLVMIsDeclaration(function) && !ir_is_helper(function) && shows_optimisation(function)) {
        self->state = OPTIMISED;
        break;
      }
  }
  return self->state == OPTIMISED;
}

void ir_doubt_unoptimised(void) {
  if (the_survey()->state == NOT_OPTIMISED)
    the_survey()->state = NOT_KNOWN;
}

void ir_remove_false_traces(LLVMModuleRef module) {
  if (ir_is_optimised(module))
    return;
  ir_each_function (function, module)
    if (ir_is_local(function) && !ir_is_helper(function))
      LLVMSetUnnamedAddress(function, LLVMNoUnnamedAddr);
}

static bool has_seen_all_uses(LLVMValueRef symbol) {
  if (!is_static(symbol) || !ir_is_optimised(LLVMGetGlobalParent(symbol)))
    return false;
  const surveyed *entry = the_survey()->is_awaiting_pipeline ? find_origin(symbol) : NULL;
  return !entry || entry->was_local;
}

// LLVM gives up a function's address as it finds that it is only ever called.
static bool has_seen_all_calls(LLVMValueRef function) {
  return LLVMGetUnnamedAddress(function) == LLVMGlobalUnnamedAddr && has_seen_all_uses(function);
}

static surveyed *survey_symbol(LLVMValueRef symbol) {
  surveyed *entry = find_entry(ir_name(symbol));
  if (entry)
    return entry;
  bool is_doubtful = LLVMIsAFunction(symbol) && has_seen_all_calls(symbol);
  return add_entry(ir_name(symbol), (surveyed){.type = is_doubtful ? NULL : ir_value_type(symbol),
                                               .was_local = is_static(symbol),
                                               .was_writable = LLVMIsAGlobalVariable(symbol) &&
                                                               !LLVMIsGlobalConstant(symbol)});
}

void ir_note_plugins_variable(LLVMValueRef variable) {
  survey_symbol(variable)->is_plugins = true;
}

bool ir_is_plugins_variable(LLVMValueRef value) {
  const surveyed *entry = LLVMIsAGlobalVariable(value) ? find_entry(ir_name(value)) : NULL;
  return entry && entry->is_plugins;
}

void ir_survey_symbols(LLVMModuleRef module) {
  g_autoptr(GPtrArray) symbols = ir_defined_symbols(module);
  for (guint i = 0; i < symbols->len; i++)
    survey_symbol(symbols->pdata[i]);
}

void ir_set_awaiting_pipeline(bool is_awaiting) {
  the_survey()->is_awaiting_pipeline = is_awaiting;
}

void ir_inherit_specialisation(const char *name, const char *heir) {
  const surveyed *entry = find_entry(name);
  if (entry)
    add_entry(heir, *entry);
}

static bool has_old_use(const ir_changes *changes, LLVMValueRef value) {
  ir_each_use (use, value)
    if (!changes || !(ir_history_of(changes, LLVMGetUser(use)) & (IR_IS_NEW | IR_WAS_REWIRED)))
      return true;
  return false;
}

const char *ir_parameter_assumption(const ir_changes *changes, LLVMValueRef function,
                                    unsigned index) {
  if (index >= LLVMCountParams(function))
    return NULL;
  LLVMAttributeRef attribute = ir_find_attribute(function, index + 1, ASSUMED);
  unsigned length = 0;
  if (attribute) {
    const char *text = LLVMGetStringAttributeValue(attribute, &length);
    g_autofree char *copy = g_strndup(text, length);
    return length ? g_intern_string(copy) : NULL;
  }
  if (!has_seen_all_calls(function))
    return NULL;
  // A constant argument leaves no other trace.
  if (!has_old_use(changes, LLVMGetParam(function, index)))
    return g_intern_static_string(IR_UNUSED_PARAMETER);
  attribute = ir_find_attribute(function, index + 1, "range");
  attribute = attribute ? attribute : ir_find_attribute(function, index + 1, "nonnull");
  g_autofree char *text = attribute ? engine_ir_attribute_text(attribute) : NULL;
  return g_intern_string(text);
}

bool ir_is_parameter_unread(LLVMValueRef function, unsigned index) {
  static const char *const TRACES[] = {UNREAD, "initializes", "writeonly", "readnone"};
  if (!ir_is_pointer(LLVMGetParam(function, index)) || !LLVMGetFirstUse(function))
    return false;
  for (size_t i = 0; i < G_N_ELEMENTS(TRACES); i++)
    if (ir_find_attribute(function, index + 1, TRACES[i]))
      return true;
  return false;
}

bool ir_is_result_dropped(LLVMValueRef function) {
  if (!is_static(function) || LLVMIsDeclaration(function))
    return false;
  ir_each_block (block, function) {
    LLVMValueRef end = LLVMIsAReturnInst(LLVMGetBasicBlockTerminator(block));
    if (end)
      return ir_operand_count(end) && LLVMIsPoison(LLVMGetOperand(end, 0));
  }
  return false;
}

static bool has_changed_type(LLVMValueRef function) {
  const surveyed *entry = has_seen_all_uses(function) ? find_origin(function) : NULL;
  return entry && entry->type != ir_value_type(function);
}

bool ir_has_lost_parameters(LLVMValueRef function) {
  for (unsigned i = 0; i < LLVMCountParams(function); i++)
    if (g_strcmp0(ir_parameter_assumption(NULL, function, i), IR_UNUSED_PARAMETER) == 0)
      return true;
  return has_changed_type(function);
}

bool ir_is_function_specialised(const ir_changes *changes, LLVMValueRef function) {
  for (unsigned i = 0; i < LLVMCountParams(function); i++)
    if (ir_parameter_assumption(changes, function, i))
      return true;
  return has_changed_type(function) || ir_is_result_dropped(function);
}

static void record(LLVMValueRef function, unsigned index, const char *name, const char *text) {
  ir_add_attribute(function, index + 1,
                   LLVMCreateStringAttribute(LLVMGetValueContext(function), name, strlen(name),
                                             text, strlen(text)));
}

void ir_record_specialisation(const ir_changes *changes, LLVMValueRef function) {
  if (!ir_is_optimised(LLVMGetGlobalParent(function)))
    return;
  for (unsigned i = 0; i < LLVMCountParams(function); i++) {
    const char *assumption = ir_parameter_assumption(changes, function, i);
    if (assumption)
      record(function, i, ASSUMED, assumption);
    if (ir_is_parameter_unread(function, i))
      record(function, i, UNREAD, "");
  }
}

static bool is_scalar(LLVMValueRef variable) {
  LLVMTypeKind kind = LLVMGetTypeKind(ir_value_type(variable));
  return kind != LLVMArrayTypeKind && kind != LLVMStructTypeKind;
}

// A second user could be a comparison, from which LLVM would learn a range.
static bool has_one_use(LLVMValueRef value) {
  return LLVMGetFirstUse(value) && !LLVMGetNextUse(LLVMGetFirstUse(value));
}

static bool can_be_any_number(LLVMValueRef value, LLVMValueRef variable) {
  if (LLVMGetTypeKind(LLVMTypeOf(value)) != LLVMIntegerTypeKind || LLVMIsAConstant(value) ||
      !has_one_use(value))
    return false;
  if (LLVMIsAArgument(value))
    return !is_static(ir_function_of(value));
  LLVMValueRef old = engine_ir_opcode(value) == IR_Add ? LLVMGetOperand(value, 0) : NULL;
  return LLVMIsALoadInst(old) && LLVMGetOperand(old, 0) == variable && has_one_use(old) &&
         LLVMIsAConstantInt(LLVMGetOperand(value, 1));
}

// Such as a counter, or what a public function sets. LLVM cannot have bounded that.
static bool holds_any_number(const ir_changes *changes, LLVMValueRef variable) {
  ir_each_use (use, variable) {
    LLVMValueRef store = LLVMIsAStoreInst(LLVMGetUser(use));
    if (store && !(changes && ir_history_of(changes, store)) &&
        can_be_any_number(LLVMGetOperand(store, 0), variable))
      return true;
  }
  return false;
}

static unsigned find_fate(const ir_changes *changes, LLVMValueRef variable, bool had_uses) {
  // A literal has no name by which the program could expect it to change.
  if (LLVMIsDeclaration(variable) || LLVMGetLinkage(variable) == LLVMPrivateLinkage ||
      LLVMIsExternallyInitialized(variable) || !ir_is_optimised(LLVMGetGlobalParent(variable)))
    return 0;
  // LLVM has not looked at it yet.
  if (ir_is_plugins_variable(variable) && LLVMGetUnnamedAddress(variable) == LLVMNoUnnamedAddr)
    return 0;
  if (LLVMIsGlobalConstant(variable)) {
    const surveyed *entry = find_origin(variable);
    return IR_LOADS_FOLDED | (entry && entry->was_writable ? 0 : IR_CONSTANT_IN_SOURCE);
  }
  if (!has_seen_all_uses(variable))
    return 0;
  // LLVM shrinks a variable of two values to one bit. C has no such variable.
  if (ir_value_type(variable) == LLVMInt1TypeInContext(LLVMGetValueContext(variable)))
    return IR_LOADS_FOLDED | IR_STORES_DROPPED;
  unsigned accesses = IR_USE_READ | IR_USE_WRITE;
  unsigned opaque = IR_USE_ESCAPE | IR_USE_NUMBER | IR_USE_VOLATILE;
  unsigned uses = ir_old_uses_of(changes, variable, opaque | (is_scalar(variable) ? 0 : accesses));
  if (uses & opaque)
    return 0;
  if (!(uses & accesses) && !had_uses)
    return IR_STORES_DROPPED;
  return is_scalar(variable) && !holds_any_number(changes, variable) ? IR_LOADS_FOLDED : 0;
}

unsigned ir_variable_fate_of(const ir_changes *changes, LLVMValueRef variable, bool had_uses) {
  surveyed *entry = find_entry(ir_name(variable));
  if (entry && entry->fate)
    return entry->fate;
  unsigned fate = find_fate(changes, variable, had_uses);
  if (fate)
    survey_symbol(variable)->fate = fate;
  return fate;
}

void ir_forget_variable_fate(LLVMValueRef variable) {
  surveyed *entry = find_entry(ir_name(variable));
  if (entry)
    entry->fate = 0;
}
