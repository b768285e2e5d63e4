// The parts of a link.
#ifndef NEVERC_LINK_OBJECTS_H
#define NEVERC_LINK_OBJECTS_H

#include "neverc/base.h"

/// One run of the linker: its inputs, the requests made of it, and then its results.
NEVERC_HANDLE(NevercLink, Link, TASK);
/// A file or library on the linker's command line, or a file that the linker loaded.
NEVERC_HANDLE(NevercLinkInput, LinkInput, TASK);
/// A section of the image.
NEVERC_HANDLE(NevercOutputSection, OutputSection, TASK);
/// A section of an input, or one that the linker made.
NEVERC_HANDLE(NevercInputSection, InputSection, TASK);
/// A symbol as the link resolved it.
NEVERC_HANDLE(NevercLinkSymbol, LinkSymbol, TASK);

NEVERC_LIST(NevercLinkInputList, NevercLinkInput);
NEVERC_LIST(NevercOutputSectionList, NevercOutputSection);
NEVERC_LIST(NevercInputSectionList, NevercInputSection);
NEVERC_LIST(NevercLinkSymbolList, NevercLinkSymbol);

#endif
