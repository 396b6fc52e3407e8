#include "allocator.h"

#include <malloc.h>

#include <cstdint>
#include <cstring>
#include <new>

void keenpoint::cli::keep_freed_memory() {
#ifdef __GLIBC__
  mallopt(M_MMAP_THRESHOLD, 32 << 20);  // The most that it allows.
  mallopt(M_TRIM_THRESHOLD, 128 << 20);
#endif
}

// glibc's aligned allocation looks for a gap larger than the block, so it cannot use the gap that
// an image of the same size has left. A long run would hold hundreds of megabytes of such gaps.
void* operator new(std::size_t size, std::align_val_t alignment) {
  const auto step = static_cast<std::size_t>(alignment);
  const std::size_t padding = sizeof(void*) + step;
  if (size > SIZE_MAX - padding) throw std::bad_alloc();
  auto* block = static_cast<char*>(operator new(size + padding));
  char* aligned = block + padding - reinterpret_cast<std::uintptr_t>(block + padding) % step;
  std::memcpy(aligned - sizeof block, static_cast<void*>(&block), sizeof block);
  return aligned;
}

void operator delete(void* aligned, std::align_val_t /*unused*/) noexcept {
  if (aligned == nullptr) return;
  void* block = nullptr;
  std::memcpy(static_cast<void*>(&block), static_cast<char*>(aligned) - sizeof block, sizeof block);
  operator delete(block);
}

void operator delete(void* aligned, std::size_t /*unused*/, std::align_val_t alignment) noexcept {
  operator delete(aligned, alignment);
}
