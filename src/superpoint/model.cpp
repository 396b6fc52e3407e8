#include "superpoint/model.h"

#include <cmath>
#include <optional>
#include <string>

#include "superpoint/safetensors.h"

namespace keenpoint {
namespace {

struct Naming {
  Family family;
  std::string prefix;  // Such as "module.", from a model that was saved inside another.

  [[nodiscard]] std::string layer(const LayerSpec& spec) const {
    return prefix + std::string(spec.names[static_cast<int>(family)]);
  }
  [[nodiscard]] std::string convolution(const LayerSpec& spec) const {
    return layer(spec) + (family == Family::rpautrat ? ".conv" : "");
  }
};

// Any layer's weight tells the family, so that a missing one can be named.
Naming recognise(const Safetensors& file) {
  for (const LayerSpec& spec : kLayers) {
    std::optional<Naming> found;
    for (const auto& [name, tensor] : file.tensors()) {
      for (int family = 0; family < kFamilies; ++family) {
        Naming naming{static_cast<Family>(family), ""};
        const std::string ending = naming.convolution(spec) + ".weight";
        if (name != ending && !name.ends_with("." + ending)) continue;
        if (found)
          refuse_weights("the weights hold two networks: ", found->convolution(spec),
                         ".weight and ", name);
        naming.prefix = name.substr(0, name.size() - ending.size());
        found = naming;
      }
    }
    if (found) return *found;
  }
  refuse_weights(
      "the weights are not SuperPoint's: they have no tensor conv1a.weight, "
      "encoder.conv_blocks.0.conv_a.weight or backbone.0.0.conv.weight, but ",
      file.tensors().empty() ? "none at all" : file.tensors().begin()->first);
}

void take_batch_norm(Safetensors& file, const std::string& name, Layer& layer) {
  constexpr double kEpsilon = 0.001;
  const Extents extents{layer.bias.size()};
  const std::vector<float> gain = file.take(name + ".weight", extents);
  const std::vector<float> offset = file.take(name + ".bias", extents);
  const std::vector<float> mean = file.take(name + ".running_mean", extents);
  const std::vector<float> variance = file.take(name + ".running_var", extents);
  for (std::size_t i = 0; i < gain.size(); ++i) {
    if (variance[i] < 0) refuse_weights("tensor ", name, ".running_var holds ", variance[i]);
    const double scale = gain[i] / std::sqrt(variance[i] + kEpsilon);
    layer.scale[i] = static_cast<float>(scale);
    layer.shift[i] = static_cast<float>(offset[i] - mean[i] * scale);
    if (!std::isfinite(layer.scale[i]) || !std::isfinite(layer.shift[i])) {
      refuse_weights("the batch norm ", name, " is too large for f32");
    }
  }
}

Layer take_layer(Safetensors& file, const Naming& naming, const LayerSpec& spec) {
  const auto outputs = static_cast<u64>(spec.outputs);
  const auto side = static_cast<u64>(spec.side);
  const std::string name = naming.convolution(spec);
  Layer layer{spec,
              file.take(name + ".weight", {outputs, static_cast<u64>(spec.inputs), side, side}),
              file.take(name + ".bias", {outputs}), std::vector<float>(outputs, 1),
              std::vector<float>(outputs, 0)};
  if (naming.family == Family::rpautrat) take_batch_norm(file, naming.layer(spec) + ".bn", layer);
  return layer;
}

}  // namespace

Model::Model(std::span<const std::byte> file) {
  Safetensors tensors(file);
  const Naming naming = recognise(tensors);
  family_ = naming.family;
  for (std::size_t i = 0; i < kLayers.size(); ++i)
    layers_[i] = take_layer(tensors, naming, kLayers[i]);

  // A variant with more layers would load, and give wrong points.
  for (const auto& [name, tensor] : tensors.tensors()) {
    if (name.starts_with(naming.prefix) && !name.ends_with(".num_batches_tracked")) {
      refuse_weights("tensor ", name,
                     " is not one of SuperPoint's: the weights are another network's");
    }
  }
}

}  // namespace keenpoint
