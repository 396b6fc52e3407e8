// Reads what the build made of a kernel file for OpenCL: a SPIR-V module for each kernel, one after
// another. So a driver builds only the kernels that are used, and never sees one that it cannot
// run.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "gpu/runtime.h"

namespace keenpoint::gpu {

struct SpirvKernel {
  std::string_view name;
  std::string_view bytes;
  std::size_t threads = 0;
  bool needs_f64 = false;
};

std::optional<SpirvKernel> find_spirv_kernel(const Module& file, std::string_view name);

}  // namespace keenpoint::gpu
