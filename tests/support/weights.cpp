#include "support/weights.h"

#include <array>
#include <cmath>
#include <span>

#include "support/random.h"

namespace keenpoint::test {

namespace {

std::string layer_name(Naming naming, int block, int half) {
  const char letter = half == 0 ? 'a' : 'b';
  const auto by_part = [&](const std::string& backbone, const char* detector,
                           const char* descriptor) {
    return block < 4 ? backbone : (block == 4 ? detector : descriptor);
  };
  const std::string number = std::to_string(block);
  if (naming == Naming::magic_leap) return std::string("conv") + "1234PD"[block] + letter;
  if (naming == Naming::hugging_face) {
    return by_part("encoder.conv_blocks." + number + ".conv_", "keypoint_decoder.conv_score_",
                   "descriptor_decoder.conv_descriptor_") +
           letter;
  }
  return by_part("backbone." + number + ".", "detector.", "descriptor.") + std::to_string(half);
}

}  // namespace

std::vector<std::string> layer_names(Naming naming) {
  std::vector<std::string> names;
  for (int i = 0; i < 12; ++i) names.push_back(layer_name(naming, i / 2, i % 2));
  return names;
}

Tensors random_weights(Naming naming, std::uint64_t seed) {
  constexpr std::array kInputs{1, 64, 64, 64, 64, 128, 128, 128, 128, 256, 128, 256};
  constexpr std::array kOutputs{64, 64, 64, 64, 128, 128, 128, 128, 256, 65, 256, 256};
  Tensors tensors;
  const std::vector<std::string> names = layer_names(naming);
  for (int i = 0; i < 12; ++i) {
    Random random(seed * 12 + i);
    const auto add = [&](const std::string& name, const std::vector<int>& shape, double middle,
                         double reach) {
      std::size_t count = 1;
      for (const int extent : shape) count *= extent;
      Tensor& tensor = tensors[names[i] + name] = {shape, std::vector<float>(count)};
      for (float& value : tensor.values)
        value = static_cast<float>(middle + reach * random.between(-9999, 9999) / 9999);
      return std::span(tensor.values);
    };
    const int side = i == 9 || i == 11 ? 1 : 3;
    const std::string convolution = naming == Naming::rpautrat ? ".conv" : "";
    add(convolution + ".weight", {kOutputs[i], kInputs[i], side, side}, 0,
        std::sqrt(6.0 / (kInputs[i] * side * side)));
    add(convolution + ".bias", {kOutputs[i]}, 0, 0.1);
    if (naming != Naming::rpautrat) continue;
    for (float& gain : add(".bn.weight", {kOutputs[i]}, 1, 0.3)) gain *= random.one_in(5) ? -1 : 1;
    add(".bn.bias", {kOutputs[i]}, 0, 0.1);
    add(".bn.running_mean", {kOutputs[i]}, 0.2, 0.2);
    add(".bn.running_var", {kOutputs[i]}, 0.8, 0.3);
  }
  return tensors;
}

std::vector<std::byte> safetensors_of(const Tensors& tensors) {
  std::string header;
  std::size_t offset = 0;
  for (const auto& [name, tensor] : tensors) {
    header.append(header.empty() ? "{\"" : ",\"")
        .append(name)
        .append(R"(":{"dtype":"F32","shape":[)");
    for (const int& extent : tensor.shape)
      header.append(&extent == tensor.shape.data() ? "" : ",").append(std::to_string(extent));
    header.append(R"(],"data_offsets":[)").append(std::to_string(offset));
    offset += tensor.values.size() * sizeof(float);
    header.append(",").append(std::to_string(offset)).append("]}");
  }
  header += header.empty() ? "{}" : "}";

  std::vector<std::byte> file;
  const auto append = [&](const auto& values) {
    for (const std::byte byte : std::as_bytes(std::span(values))) file.push_back(byte);
  };
  append(std::array<std::uint64_t, 1>{header.size()});
  append(header);
  for (const auto& [name, tensor] : tensors) append(tensor.values);
  return file;
}

}  // namespace keenpoint::test
