// Reads the safetensors format: a length, a JSON table of tensors, and their bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "core/check.h"

namespace keenpoint {

template <typename... Parts>
[[noreturn]] void refuse_weights(const Parts&... cause) {
  throw InvalidArgument(concat("SuperPoint: ", cause...));
}

using Extents = std::vector<std::uint64_t>;

class Safetensors {
 public:
  struct Tensor {
    std::string type;
    Extents extents;
    std::span<const std::byte> bytes;
  };

  // The bytes must outlive it.
  explicit Safetensors(std::span<const std::byte> file);

  // Those not yet taken.
  [[nodiscard]] const std::map<std::string, Tensor>& tensors() const { return tensors_; }

  // Refuses a tensor that is missing, of another shape, not of floats or not finite.
  std::vector<float> take(const std::string& name, const Extents& extents);

 private:
  std::map<std::string, Tensor> tensors_;
};

}  // namespace keenpoint
