// --editor-headers=: headers with which Clang's own parser understands a unit's extensions.
#pragma once

// The unit has been parsed.
void editor_headers_write(void);
