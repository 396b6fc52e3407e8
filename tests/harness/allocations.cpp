#include "harness/allocations.h"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <new>

namespace keenpoint::test {
namespace {

thread_local std::size_t allocations = 0;
std::atomic<std::int64_t> remaining = INT64_MAX;

}  // namespace

std::size_t allocations_of_this_thread() { return allocations; }

void with_few_allocations(std::int64_t granted, const std::function<void()>& call) {
  struct Ration {
    ~Ration() { remaining = INT64_MAX; }
  } const ration;
  remaining = granted;
  call();
}

}  // namespace keenpoint::test

void* operator new(std::size_t bytes, std::align_val_t alignment) {
  ++keenpoint::test::allocations;
  if (keenpoint::test::remaining.fetch_sub(1, std::memory_order_relaxed) <= 0)
    throw std::bad_alloc();
  void* memory = nullptr;
  const std::size_t multiple = std::max(static_cast<std::size_t>(alignment), sizeof(void*));
  if (posix_memalign(&memory, multiple, bytes) != 0) throw std::bad_alloc();
  return memory;
}
void* operator new(std::size_t bytes) {
  return operator new(bytes, std::align_val_t{alignof(std::max_align_t)});
}
// Arrays are counted but never refused: oneTBB's threads allocate one to start each other, and
// abort if that fails.
void* operator new[](std::size_t bytes) {
  ++keenpoint::test::allocations;
  void* const memory = std::malloc(std::max<std::size_t>(bytes, 1));
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete[](void* memory) noexcept { operator delete(memory); }
void operator delete[](void* memory, std::size_t /*bytes*/) noexcept { operator delete(memory); }
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { operator delete(memory); }
void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept {
  operator delete(memory);
}
void operator delete(void* memory, std::size_t /*bytes*/, std::align_val_t /*alignment*/) noexcept {
  operator delete(memory);
}
