// What the handles of the IO table point to.
#pragma once

typedef struct source_file *source_file_ref;
