#include "allocator.h"

#include <malloc.h>

void keenpoint::cli::keep_freed_memory() {
#ifdef __GLIBC__
  mallopt(M_MMAP_THRESHOLD, 32 << 20);  // The most that it allows.
  mallopt(M_TRIM_THRESHOLD, 128 << 20);
#endif
}
