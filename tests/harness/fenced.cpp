#include "harness/fenced.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <map>
#include <new>
#include <vector>

namespace keenpoint::test {

std::shared_ptr<void> fenced_bytes(std::size_t bytes, Fence fence) {
  // Mapping anew would take longer than most of the calls that are tested.
  thread_local std::map<std::size_t, std::vector<std::byte*>> spare_by_size;
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  const std::size_t size = std::bit_ceil(std::max(bytes, page));
  std::vector<std::byte*>& spare = spare_by_size[size];
  if (spare.empty()) {
    void* all = mmap(nullptr, size + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (all == MAP_FAILED) throw std::bad_alloc();
    std::byte* inner = static_cast<std::byte*>(all) + page;
    if (mprotect(inner, size, PROT_READ | PROT_WRITE) != 0) throw std::bad_alloc();
    spare.push_back(inner);
  }
  std::byte* first = spare.back();
  spare.pop_back();
  return {fence == Fence::before ? first : first + size - bytes,
          [&spare, first](void* /*bytes*/) { spare.push_back(first); }};
}

}  // namespace keenpoint::test
