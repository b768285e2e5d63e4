// Keeping the code that a replacement reuses in one piece.
#pragma once

#include "engine/source.h"

// `text` is to replace a range of characters. Where it holds the text of a node that the plugin has
// read, that gets the parentheses, braces or semicolon that its new place asks for.
void operands_fit(GString *text, raw_range replaced);
