// The linked image, between the linker and the commit.
#pragma once

#include "domains/link/state.h"

// Both read the staged file at their first call.
NevercStatus link_image_bytes(link_state *link, GBytes **bytes);
NevercStatus link_image(link_state *link, object_file **image);
// Drops the cached bytes and model, after the file has been rewritten.
void link_forget_image(link_state *link);

// Call it when the linker has written the image.
void link_note_linked(link_state *link);

// Whether the staged file is there to be read.
bool link_has_image(const link_state *link);

// Fires link.post_emit and link.image_verify. Failures are reported.
bool link_finish_image(link_state *link);
