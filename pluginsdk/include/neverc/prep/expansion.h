// What plugin macros, pragmas, keywords and attributes have in common.
//
// Each turns the text of its arguments into C text. That text is scanned again for macros and
// keywords, and errors in it point at the use. It cannot hold directives; `_Pragma` works.
//
// Expansions nest 256 deep at most. Those inside one outermost use yield 4 MiB at most, where each
// counts as 16 bytes or more.
#ifndef NEVERC_PREP_EXPANSION_H
#define NEVERC_PREP_EXPANSION_H

#include "neverc/base.h"

/// One use of a macro, a pragma, a plugin keyword or a plugin attribute.
NEVERC_LOCATED_HANDLE(NevercExpansion, Expansion, CALLBACK);

/// The texts of arguments: their tokens, with one space wherever the source had any gap.
NEVERC_LIST(NevercArgumentTextList, NevercText);

/// Computes the text of a macro or a keyword.
typedef NevercStatus (*NevercExpansionCallback)(void *user_data, NevercFrame frame,
                                                NEVERC_SPREAD NevercArgumentTextList arguments,
                                                NevercText *text);

/// Handles a pragma or an attribute, and may give text. It gets one argument, which may be empty.
typedef NevercStatus (*NevercAnnotationCallback)(void *user_data, NevercFrame frame,
                                                 NEVERC_SPREAD NevercArgumentTextList arguments,
                                                 NEVERC_OPTIONAL NevercText *text);

#endif
