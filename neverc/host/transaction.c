#include "host/transaction.h"

#include "host/scope.h"
#include "host/usage.h"

typedef struct undo_entry {
  void (*undo)(void *record);
  // In words of `records`.
  size_t offset;
} undo_entry;

typedef struct journal {
  transaction *innermost;
  GArray *entries, *records;
} journal;

static NevercStatus free_journal(void *state) {
  journal *log = state;
  g_clear_pointer(&log->entries, g_array_unref);
  g_clear_pointer(&log->records, g_array_unref);
  return OK;
}

static journal *current_journal(void) {
  static const scope_local_type type = {sizeof(journal), free_journal};
  return scope_local(&type);
}

void *transaction_begin(const transaction_type *type) {
  journal *log = current_journal();
  if (!log->entries) {
    log->entries = g_array_new(false, false, sizeof(undo_entry));
    log->records = g_array_new(false, false, sizeof(uint64_t));
  }
  transaction *self = scope_alloc(type->size);
  *self = (transaction){type, log->innermost, log->entries->len, true};
  log->innermost = self;
  return self;
}

transaction *transaction_current(void) {
  return current_journal()->innermost;
}

NevercStatus transaction_require(const transaction *self) {
  if (!self->open)
    return fail(NEVERC_STATUS_INVALID_STATE, "this transaction has ended; begin another");
  if (self != transaction_current())
    return fail(NEVERC_STATUS_INVALID_STATE,
                "a later transaction is still open; use that one, or end it first");
  return OK;
}

void undo_log(void (*undo)(void *record), const void *record, size_t size) {
  journal *log = current_journal();
  undo_entry entry = {undo, log->records->len};
  g_array_append_val(log->entries, entry);
  g_array_set_size(log->records, entry.offset + ((size + sizeof(uint64_t) - 1) / sizeof(uint64_t)));
  if (size)
    memcpy(&g_array_index(log->records, uint64_t, entry.offset), record, size);
}

static void drop_entries(journal *log, size_t first) {
  if (first < log->entries->len)
    g_array_set_size(log->records, g_array_index(log->entries, undo_entry, first).offset);
  g_array_set_size(log->entries, first);
}

static void end(transaction *self, bool committed) {
  journal *log = current_journal();
  for (size_t i = log->entries->len; !committed && i > self->first_record; i--) {
    undo_entry entry = g_array_index(log->entries, undo_entry, i - 1);
    entry.undo(&g_array_index(log->records, uint64_t, entry.offset));
  }
  if (!committed || !self->outer)
    drop_entries(log, self->first_record);
  self->open = false;
  log->innermost = self->outer;
  if (self->type->ended)
    self->type->ended(self, committed);
}

static bool has_changes(const transaction *self) {
  return self->type->has_changes ? self->type->has_changes(self)
                                 : current_journal()->entries->len > self->first_record;
}

NevercStatus transaction_commit(transaction *self) {
  TRY(transaction_require(self));
  NevercStatus status = self->type->verify ? self->type->verify(self) : OK;
  if (status == OK && !self->outer && has_changes(self))
    usage_note_change();
  end(self, status == OK);
  return status;
}

// What began later and is still open goes too, as when an exception unwinds through it.
NevercStatus transaction_rollback(transaction *self) {
  if (!self->open)
    return transaction_require(self);
  while (self->open)
    end(transaction_current(), false);
  return OK;
}

NevercStatus transactions_abandon(void) {
  if (!transaction_current())
    return OK;
  while (transaction_current())
    end(transaction_current(), false);
  return fail(NEVERC_STATUS_INVALID_STATE,
              "it left a transaction open, whose edits were undone; commit it or roll it back");
}
