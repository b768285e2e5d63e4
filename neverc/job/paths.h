// Where the running compiler is installed. The strings last as long as the process.
#pragma once

const char *paths_program(void);
const char *paths_program_folder(void);

// A link to the compiler under the name that makes it act as LLD.
const char *paths_built_in_linker(void);
