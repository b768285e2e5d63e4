// Stands in for what the configure script of TinyCC writes.
#define TCC_VERSION "0"
