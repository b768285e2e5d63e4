// Transactions as undo logs. They nest: an inner one that commits can still be undone by the outer.
// One that is open when its callback returns is rolled back, and the callback fails.
#pragma once

#include "host/errors.h"

typedef struct transaction transaction;

typedef struct transaction_type {
  // The size of the domain's struct, which starts with a `transaction`.
  size_t size;
  // Checks the edits at commit. On failure they are rolled back.
  NevercStatus (*verify)(transaction *self);
  // Runs once the transaction has committed or rolled back. It may be null.
  void (*ended)(transaction *self, bool committed);
  // For a domain with a journal of its own: whether that has grown. Null asks the undo log.
  bool (*has_changes)(const transaction *self);
} transaction_type;

struct transaction {
  const transaction_type *type;
  transaction *outer;
  size_t first_record;
  bool open;
};

// The zeroed struct lives until the scope closes or is renewed, so a handle can refer to it.
void *transaction_begin(const transaction_type *type);
// The innermost open transaction of this scope, or null.
transaction *transaction_current(void);
// Fails unless `self` is the innermost open transaction. Call it before each edit.
NevercStatus transaction_require(const transaction *self);
NevercStatus transaction_commit(transaction *self);
NevercStatus transaction_rollback(transaction *self);

// Logs how to undo one step. The record is copied, and must own no memory. Rollback calls `undo` on
// the records, newest first.
void undo_log(void (*undo)(void *record), const void *record, size_t size);

// Rolls back what is still open, and says so. Scopes call it as they end.
NevercStatus transactions_abandon(void);
