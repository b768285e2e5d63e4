#include "domains/target/names.h"

#include "host/results.h"
#include "host/session.h"

// One kind of name of one target, indexed at first use.
typedef struct name_index {
  // To the name's number plus one.
  GHashTable *numbers;
  const char **names;
} name_index;

typedef struct name_space {
  const char *what;
  unsigned (*count)(const target_tables *tables);
  const char *(*name)(const target_tables *tables, unsigned number);
  name_index indices[ARCHITECTURE_COUNT];
} name_space;

static name_space opcodes = {"opcode", engine_target_opcode_count, engine_target_opcode_name, {}};
static name_space registers = {
    "register", engine_target_register_count, engine_target_register_name, {}};
static name_space classes = {
    "register class", engine_target_class_count, engine_target_class_name, {}};

static const name_index *index_of(name_space *space, const target_tables *tables) {
  name_index *index = &space->indices[architecture_index(architecture_of(tables))];
  if (g_once_init_enter(&index->names)) {
    const char **names = g_new(const char *, space->count(tables));
    index->numbers = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned number = 0; number < space->count(tables); number++) {
      names[number] = space->name(tables, number);
      if (*names[number])
        g_hash_table_insert(index->numbers, (char *)names[number], GUINT_TO_POINTER(number + 1));
    }
    g_once_init_leave(&index->names, names);
  }
  return index;
}

static NevercStatus find(name_space *space, const target_tables *tables, const char *name,
                         unsigned *number) {
  const name_index *index = index_of(space, tables);
  unsigned found = GPOINTER_TO_UINT(g_hash_table_lookup(index->numbers, name));
  if (!found)
    return unknown_name(space->what, name, index->names, space->count(tables));
  *number = found - 1;
  return OK;
}

const target_spec *current_target_spec(void) {
  return current_task && current_task->target.triple ? &current_task->target : &session_target;
}

NevercStatus target_current(const target_tables **tables) {
  const char *triple = current_target_spec()->triple;
  if (!triple)
    return fail(NEVERC_STATUS_INVALID_STATE, "the target is not known yet");
  *tables = target_tables_for(triple);
  if (!*tables)
    return fail(NEVERC_STATUS_INVALID_STATE, "the architecture of '%s' is not supported", triple);
  return OK;
}

NevercStatus target_find_opcode(const target_tables *tables, const char *name, unsigned *opcode) {
  return find(&opcodes, tables, name, opcode);
}

NevercStatus target_find_register(const target_tables *tables, const char *name, unsigned *reg) {
  g_autofree char *upper = g_ascii_strup(name, -1);
  return find(&registers, tables, upper, reg);
}

NevercStatus target_find_class(const target_tables *tables, const char *name,
                               unsigned *register_class) {
  return find(&classes, tables, name, register_class);
}

NevercStatus target_check_opcode_name(const char *name) {
  for (size_t i = 0; i < ARCHITECTURE_COUNT; i++) {
    const target_tables *tables = target_tables_for(architectures[i]->names[0]);
    if (g_hash_table_contains(index_of(&opcodes, tables)->numbers, name))
      return OK;
  }
  unsigned opcode = 0;
  return target_find_opcode(target_tables_for(architectures[0]->names[0]), name, &opcode);
}

NevercNameList target_opcode_flags(const target_tables *tables, unsigned opcode) {
  RESULT_LIST(NevercName) names = {};
  for (uint64_t bits = engine_target_describe_opcode(tables, opcode).flags; bits;
       bits &= bits - 1) {
    const char *name = engine_target_opcode_flag_name(__builtin_ctzll(bits));
    if (name)
      list_add(&names, name);
  }
  return (NevercNameList){names.items, names.count};
}
