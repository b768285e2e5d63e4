// Changes to the user's source files.
//
// A fix is a list of edits that belong together. It never changes what is being compiled. The user
// sees the fixes with `--diff-fixes` and has them made with `--apply-fixes`. Equal fixes count
// once.
#ifndef NEVERC_SOURCE_REWRITE_H
#define NEVERC_SOURCE_REWRITE_H

#include "neverc/ast/handles.h"
#include "neverc/source/handles.h"

/// An edit as a plugin asks for it.
typedef struct NevercFixIt {
  /// What to replace: a range, a node or a token. At a location the text is inserted.
  NevercHandle At;
  /// Its lines get the line ending that the file has there. Empty text deletes. In place of an
  /// expression or a statement, it gets the parentheses, braces or `;` that it needs, and so does
  /// the text of a node that it holds.
  NevercText Text;
} NevercFixIt;
NEVERC_LIST(NevercFixItList, NevercFixIt);

/// An edit that has been collected, in bytes of a file on disk.
NEVERC_HANDLE(NevercSourceEdit, SourceEdit, CALLBACK);
NEVERC_LIST(NevercSourceEditList, NevercSourceEdit);

/// Source edits, as a diff or applied.
NEVERC_TABLE(NevercRewriteAPI, REWRITE, source.REWRITE, 1) {
  NevercTableHeader Header;

  /// Adds one fix without a diagnostic. It fails if an edit covers only a part of a macro's
  /// expansion; the `spelling` of a location is in the macro's definition, which can be edited.
  NEVERC_METHOD(rewrite)
  NevercStatus (*AddFix)(NevercScope scope, NevercFixItList edits);

  /// At `source.rewrite`, the edits of all fixes that have not been dropped, in the order given.
  NEVERC_PROPERTY(source_edits)
  NevercStatus (*GetEdits)(NevercFrame frame, NevercSourceEditList *edits);
  /// The file, without symbolic links.
  NEVERC_PROPERTY(path)
  NevercStatus (*GetEditPath)(NevercSourceEdit edit, NevercPath *path);
  /// The distance in bytes from the start of the file.
  NEVERC_PROPERTY(offset)
  NevercStatus (*GetEditOffset)(NevercSourceEdit edit, uint32_t *offset);
  /// The text that it replaces. An edit with a `refusal` has none.
  NEVERC_PROPERTY(old_text)
  NevercStatus (*GetOldText)(NevercSourceEdit edit, NevercText *text);
  /// The text that it puts there.
  NEVERC_PROPERTY(text)
  NevercStatus (*GetEditText)(NevercSourceEdit edit, NevercText *text);
  /// Who asked for it: a plugin's ID with any code, a warning's option, or "compiler".
  NEVERC_PROPERTY(rule)
  NevercStatus (*GetEditRule)(NevercSourceEdit edit, const char **rule);
  /// Why its file cannot be edited, or its rename not be made. Unless such an edit is dropped, no
  /// fix is made.
  NEVERC_PROPERTY(refusal)
  NevercStatus (*GetEditRefusal)(NevercSourceEdit edit, NEVERC_OPTIONAL const char **reason);

  /// Changes the text that it puts there.
  NEVERC_METHOD(set_text)
  NEVERC_EDITS
  NevercStatus (*SetEditText)(NevercSourceEdit edit, NevercText text);
  /// Leaves out the whole fix that the edit belongs to.
  NEVERC_METHOD(drop)
  NEVERC_EDITS
  NevercStatus (*DropFix)(NevercSourceEdit edit);

  /// Adds a fix that renames declarations of one name, with all their uses in the unit. With a
  /// `message` it is the fix of a warning, under `code` or `rule`. It needs the whole unit, as a
  /// visitor has it. If the program could change, it fails with NEVERC_STATUS_CONFLICT and says why
  /// and where; no other unit then renames them either.
  NEVERC_METHOD(rename)
  NEVERC_BLOCKS
  NevercStatus (*Rename)(NevercScope scope, NevercASTNodeList declarations, const char *name,
                         NEVERC_OPTIONAL const char *message, NEVERC_OPTIONAL uint32_t code,
                         NEVERC_OPTIONAL const char *rule);
};

#endif
