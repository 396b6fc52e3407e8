// Host memory that begins or ends at a page that faults when it is touched.
#pragma once

#include <cstddef>
#include <memory>

namespace keenpoint::test {

enum class Fence { before, after };

std::shared_ptr<void> fenced_bytes(std::size_t bytes, Fence fence);

}  // namespace keenpoint::test
