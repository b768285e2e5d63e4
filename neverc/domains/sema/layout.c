// Sizes and offsets, and the layouts that plugins provide.
#include "domains/sema/layout.h"

#include "domains/ast/kinds.h"
#include "domains/ast/subject.h"
#include "domains/ast/values.h"
#include "domains/ast/walk.h"
#include "engine/sema.h"
#include "slots/sema.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>

static const uint64_t MAX_SIZE = UINT64_C(1) << 48;
static const uint64_t MAX_ALIGNMENT = UINT64_C(1) << 28;
// Code reaches more widely aligned objects with vector instructions, which trap on a bad address.
static const uint64_t MAX_PACKABLE_ALIGNMENT = 8;

typedef struct record_state {
  // Its offsets are null while the usual layout stands.
  sema_layout provided;
  // Its provider has yet to answer. Asking for its size now would make Clang cache its own layout.
  bool undecided;
  // Whether one of its fields cannot be packed, found at first need.
  enum { PACKING_UNKNOWN, PACKING_ALLOWED, PACKING_FORBIDDEN } packing;
} record_state;

typedef struct placed_field {
  ast_node *field;
  uint64_t offset, width;
  size_t position;
} placed_field;

static void free_record_state(void *data) {
  g_clear_pointer(&((record_state *)data)->provided.offsets, g_hash_table_unref);
  g_free(data);
}

static void release_records(void *state) {
  g_hash_table_unref(*(GHashTable **)state);
}

static GHashTable *task_records(void) {
  static const task_local_type type = {sizeof(GHashTable *), release_records};
  GHashTable **records = task_local(&type);
  if (!*records)
    *records = g_hash_table_new_full(NULL, NULL, NULL, free_record_state);
  return *records;
}

// The struct or union that an object of the type is made of, if any.
static ast_node *record_in(ast_type *type) {
  for (ast_type *element; (element = type_value(type, AST_ELEMENT).type);)
    type = element;
  return type_value(type_value(type, AST_CANONICAL).type, AST_TYPE_DECLARATION).node;
}

static void decide_layout(ast_node *record) {
  if (!record || !node_is(record, NODE_RecordDecl) || !node_flag(record, AST_IS_DEFINITION) ||
      g_hash_table_contains(task_records(), record))
    return;
  record_state *state = g_new0(record_state, 1);
  g_hash_table_insert(task_records(), record, state);
  // The compiler's own records, such as that of va_list, are fixed by the ABI.
  if (node_flag(record, AST_IS_INVALID) || node_flag(record, AST_IS_IMPLICIT))
    return;
  size_t mark = results_mark();
  ast_values fields = node_values(record, AST_FIELDS);
  for (size_t i = 0; i < fields.count; i++)
    decide_layout(record_in(node_type(fields.items[i].node)));
  phase_event event = ast_named_event(PHASE_SEMA_RECORD_LAYOUT, record);
  state->undecided = true;
  bool decided = phase_before(&event) && phase_provide(&event);
  state->undecided = false;
  if (decided)
    phase_after(&event);
  results_release(mark);
}

static bool decide_if_record(void *, ast_node *node) {
  decide_layout(node);
  return true;
}

void layouts_decide(ast_node *root) {
  if (!phase_active(PHASE_SEMA_RECORD_LAYOUT) || !engine_sema_is_plain_c())
    return;
  node_walk(root, true, decide_if_record, NULL);
}

const sema_layout *sema_on_layout(ast_node *record) {
  decide_layout(record);
  const record_state *state = g_hash_table_lookup(task_records(), record);
  return state && state->provided.offsets ? &state->provided : NULL;
}

static NevercStatus require_decided(const ast_node *record) {
  const record_state *state = g_hash_table_lookup(task_records(), record);
  if (state && state->undecided)
    return fail(NEVERC_STATUS_INVALID_STATE, "the layout of '%s' is still being decided",
                type_text(node_type(record)));
  return OK;
}

static NevercStatus measure(c_type_ref type, ast_property property, uint64_t *bytes) {
  if (!type_flag(type, AST_HAS_SIZE))
    return bad_argument("type", "a type whose size is a known constant", "'%s'", type_text(type));
  TRY(require_decided(record_in(type)));
  *bytes = type_value(type, property).number;
  return OK;
}

NevercStatus sema_get_type_size(c_type_ref type, uint64_t *bytes) {
  return measure(type, AST_SIZE, bytes);
}

NevercStatus sema_get_type_alignment(c_type_ref type, uint64_t *bytes) {
  // An array without a size, such as a flexible member, is aligned like its elements.
  while (type_flag(type, AST_IS_ARRAY) && !type_flag(type, AST_HAS_SIZE))
    type = type_value(type, AST_ELEMENT).type;
  return measure(type, AST_ALIGNMENT, bytes);
}

static NevercStatus measure_field(ast_node_ref field, ast_property property, uint64_t *bits) {
  ast_value value = node_value(field, property);
  if (value.kind == AST_VALUE_NONE)
    return bad_argument("field", "a field of a complete and valid struct or union", "this %s",
                        node_kind_text(field));
  *bits = value.number;
  return OK;
}

NevercStatus sema_get_field_offset(ast_node_ref field, uint64_t *bits) {
  TRY(require_decided(node_part(field, AST_RECORD)));
  return measure_field(field, AST_BIT_OFFSET, bits);
}

NevercStatus sema_get_field_width(ast_node_ref field, uint64_t *bits) {
  return measure_field(field, AST_BIT_WIDTH, bits);
}

static NevercStatus misplaced(const placed_field *placed, const char *problem) {
  const char *name = node_name(placed->field);
  return fail(NEVERC_STATUS_INVALID_ARGUMENT, "the field '%s' at bit %" PRIu64 " %s",
              name ? name : "(unnamed)", placed->offset, problem);
}

static int compare_places(const void *left, const void *right) {
  const placed_field *a = left;
  const placed_field *b = right;
  if (a->offset != b->offset)
    return a->offset < b->offset ? -1 : 1;
  return (a->position > b->position) - (a->position < b->position);
}

static bool has_bits(const placed_field *placed) {
  return node_flag(placed->field, AST_IS_BIT_FIELD) && placed->width > 0;
}

// The fields are in the order of their offsets.
static NevercStatus check_struct(const placed_field *fields, size_t count) {
  uint64_t end = 0;
  for (size_t i = 0; i < count; i++) {
    const placed_field *placed = &fields[i];
    if (placed->offset < end)
      return misplaced(placed, "overlaps the one before it");
    bool continues_run = i > 0 && has_bits(placed) && has_bits(placed - 1) && placed->offset == end;
    if (placed->offset % CHAR_BIT != 0 && !continues_run)
      return misplaced(placed, "neither starts a byte nor directly follows a bit-field");
    if (i + 1 < count && !type_flag(node_type(placed->field), AST_HAS_SIZE))
      return misplaced(placed, "is a flexible array, and must come last");
    end = placed->offset + placed->width;
  }
  return OK;
}

static bool holds_strict_field(ast_node *record);

// Whether code may trap, or stop being atomic, if the field is less aligned than usual.
static bool is_strict(ast_node *field) {
  sema_field_alignment alignment = engine_sema_alignment_of_field(field);
  if (alignment.requested || node_flag(field, AST_IS_BIT_FIELD))
    return alignment.requested;
  return alignment.is_type_strict || alignment.usual > MAX_PACKABLE_ALIGNMENT ||
         holds_strict_field(record_in(node_type(field)));
}

static bool holds_strict_field(ast_node *record) {
  record_state *state = g_hash_table_lookup(task_records(), record);
  if (state && state->packing == PACKING_UNKNOWN) {
    state->packing = PACKING_ALLOWED;
    ast_values fields = node_values(record, AST_FIELDS);
    for (size_t i = 0; i < fields.count; i++)
      if (is_strict(fields.items[i].node))
        state->packing = PACKING_FORBIDDEN;
  }
  return state && state->packing == PACKING_FORBIDDEN;
}

// A record that is less aligned than a plain field packs it, as `#pragma pack` does.
static NevercStatus check_alignment(const placed_field *placed, uint64_t record_alignment) {
  sema_field_alignment alignment = engine_sema_alignment_of_field(placed->field);
  uint64_t needed = alignment.usual;
  if (node_flag(placed->field, AST_IS_BIT_FIELD))
    needed = MIN(needed, alignment.requested);
  if (!is_strict(placed->field))
    needed = MIN(needed, record_alignment);
  if (needed && placed->offset % (needed * CHAR_BIT) != 0)
    return misplaced(placed, result_printf("must be aligned to %" PRIu64 " bytes", needed));
  if (needed > record_alignment)
    return misplaced(placed, result_printf("needs a record that is aligned to %" PRIu64
                                           " bytes, not %" PRIu64,
                                           needed, record_alignment));
  return OK;
}

static NevercStatus check_extent(const ast_node *record, uint64_t size, uint64_t alignment) {
  if (alignment == 0 || alignment > MAX_ALIGNMENT || (alignment & (alignment - 1)) != 0)
    return bad_argument("alignment", "a power of two, at most 2**28", "%" PRIu64, alignment);
  uint64_t requested = engine_sema_requested_alignment(record);
  if (alignment < requested)
    return bad_argument("alignment",
                        result_printf("at least the %" PRIu64 " of its attribute", requested),
                        "%" PRIu64, alignment);
  if (size > MAX_SIZE || size % alignment != 0)
    return bad_argument("size", "a multiple of the alignment, at most 2**48", "%" PRIu64, size);
  return OK;
}

// Code generation assumes that fields are declared in the order of their offsets.
static NevercStatus reorder_by_offset(ast_node *record, const placed_field *fields, size_t count) {
  ast_node_list order = {};
  bool moved = false;
  for (size_t i = 0; i < count; i++) {
    list_add(&order, fields[i].field);
    moved |= fields[i].position != i;
  }
  if (moved && !engine_sema_reorder_fields(record, order.items))
    return fail(NEVERC_STATUS_INVALID_STATE, "the order of these fields can no longer change");
  return OK;
}

NevercStatus sema_set_layout(scope_ref frame, bit_offset_list bit_offsets, uint64_t size,
                             uint64_t alignment) {
  TRY(require_phase(PHASES_WITH_SET_LAYOUT));
  ast_node *record = frame->event->subject;
  sema_layout *layout = &((record_state *)g_hash_table_lookup(task_records(), record))->provided;
  if (layout->offsets)
    return fail(NEVERC_STATUS_CONFLICT, "the layout has already been set");
  ast_values declared = node_values(record, AST_FIELDS);
  size_t count = declared.count;
  if (bit_offsets.count != count)
    return bad_argument("bit_offsets", result_printf("one offset for each of %zu fields", count),
                        "%zu", bit_offsets.count);
  TRY(check_extent(record, size, alignment));
  bool is_union = g_str_equal(node_value(record, AST_TAG).text, "union");
  placed_field *fields = result_alloc(count * sizeof *fields);
  for (size_t i = 0; i < count; i++) {
    fields[i] = (placed_field){declared.items[i].node, bit_offsets.items[i], 0, i};
    TRY(sema_get_field_width(fields[i].field, &fields[i].width));
    if (fields[i].offset > size * CHAR_BIT || fields[i].width > size * CHAR_BIT - fields[i].offset)
      return misplaced(&fields[i], "does not fit in the size");
    if (is_union && fields[i].offset != 0)
      return misplaced(&fields[i], "is not at the start of its union");
  }
  qsort(fields, count, sizeof *fields, compare_places);
  if (!is_union)
    TRY(check_struct(fields, count));
  for (size_t i = 0; i < count; i++)
    TRY(check_alignment(&fields[i], alignment));
  TRY(reorder_by_offset(record, fields, count));
  *layout = (sema_layout){size, alignment, g_hash_table_new_full(NULL, NULL, NULL, g_free)};
  for (size_t i = 0; i < count; i++)
    g_hash_table_insert(layout->offsets, fields[i].field,
                        g_memdup2(&fields[i].offset, sizeof(uint64_t)));
  return OK;
}
