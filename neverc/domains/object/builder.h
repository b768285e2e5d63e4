// Transactions on an object file. Every change goes through these functions, which log its undoing.
#pragma once

#include "domains/object/model.h"
#include "host/transaction.h"

typedef struct object_builder {
  transaction base;
  object_file *file;
  // What the transaction has touched, for the commit to check.
  GPtrArray *sections, *symbols, *removed_relocations;
} object_builder;

// Fails unless the builder is the innermost open one, and `owner` is its file.
NevercStatus builder_require(const object_builder *builder, const object_file *owner);
NevercStatus builder_require_name(const char *name);

// Logs the bytes of a field of at most a word, and assigns it.
void builder_log_field(void *field, size_t size);
#define BUILDER_SET(field, value)                                                                  \
  (builder_log_field((void *)&(field), sizeof(typeof(field))), (field) = (value))

// The first marks a section, symbol or relocation as removed, and invalidates its handles. The
// second is for a new one, which a rollback then removes.
void builder_remove(void *part, bool *removed);
void builder_added(void *part, bool *removed);

// Notes that the file's tables must be written anew.
void builder_restructure(object_builder *builder);

void builder_drop_symbol(object_builder *builder, object_symbol *symbol);
void builder_drop_relocation(object_builder *builder, object_relocation *relocation);
// With its symbols, its relocations and the sections that are ordered after it.
void builder_drop_section(object_builder *builder, object_section *section);
// Removes the records and tables that have lost what they were for. That waits for the commit, so
// that the plugin can still retarget or remove them itself.
void builder_follow_removals(object_builder *builder);
