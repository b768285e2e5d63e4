// tcmalloc asks for memory through a C++ interface.
#include "engine/heap.h"

#include <gperftools/malloc_extension.h>
#include <new>

static SysAllocator *System;

void *engine_system_memory(size_t Size, size_t *Given, size_t Alignment) {
  return System->Alloc(Size, Given, Alignment);
}

SysAllocator *tc_get_sysalloc_override(SysAllocator *Default) {
  struct Source : SysAllocator {
    void *Alloc(size_t Size, size_t *Given, size_t) override { return heap_grow(Size, Given); }
  };
  // It is needed before constructors run and after destructors have.
  alignas(Source) static char Place[sizeof(Source)];
  System = Default;
  return new (Place) Source;
}
