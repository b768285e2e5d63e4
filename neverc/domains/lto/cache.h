// The plugins' part of the ThinLTO cache's key.
#pragma once

// Code generation is starting: the key takes no more additions.
void lto_cache_freeze(void);
