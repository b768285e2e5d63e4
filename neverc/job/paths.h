// Where the running compiler is installed. The strings last as long as the process.
#pragma once

const char *paths_program(void);
const char *paths_program_folder(void);

// It holds links to the compiler, under the names that make it act as LLD.
const char *paths_linker_folder(void);
