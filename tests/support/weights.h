// Seeded SuperPoint weights, and safetensors files of them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace keenpoint::test {

struct Tensor {
  std::vector<int> shape;
  std::vector<float> values;
};
using Tensors = std::map<std::string, Tensor>;

enum class Naming { magic_leap, hugging_face, rpautrat };

// Of the twelve layers, in order.
std::vector<std::string> layer_names(Naming naming);

// Values keep their size from layer to layer. The same seed gives each naming the same
// convolutions; only rpautrat's has batch norms, some of which change the sign.
Tensors random_weights(Naming naming, std::uint64_t seed = 1);

std::vector<std::byte> safetensors_of(const Tensors& tensors);

}  // namespace keenpoint::test
