#include "gpu/superpoint/weights.h"

#include <limits>
#include <span>
#include <vector>

#include "gpu/kernels/network.h"
#include "keenpoint/context.h"

namespace keenpoint::gpu {
namespace {

Activation activation_of(const Layer& layer, int output) {
  if (output >= layer.spec.outputs) return {};
  return {layer.bias[output], layer.spec.side == 1 ? -std::numeric_limits<float>::infinity() : 0,
          layer.scale[output], layer.shift[output]};
}

std::vector<Activation> activations_of(const Layer& layer) {
  std::vector<Activation> activations(round_up(layer.spec.outputs, kChunk));
  for (int i = 0; i < std::ssize(activations); ++i) activations[i] = activation_of(layer, i);
  return activations;
}

std::vector<FirstGroup> first_groups(const Layer& layer) {
  std::vector<FirstGroup> groups(layer.spec.outputs / kGroup);
  for (int output = 0; output < layer.spec.outputs; ++output) {
    FirstGroup& group = groups[output / kGroup];
    for (int tap = 0; tap < kTaps; ++tap)
      group.weights[tap][output % kGroup] = layer.weight(output, 0, tap);
    group.activations[output % kGroup] = activation_of(layer, output);
  }
  return groups;
}

std::array<TensorFirstLayer, 1> tensor_first_layer(const Layer& layer) {
  TensorFirstLayer first{};
  for (int output = 0; output < layer.spec.outputs; ++output) {
    double centre = 0;
    Half* neighbour = first.neighbours[output];
    for (int tap = 0; tap < kTaps; ++tap) {
      const float weight = layer.weight(output, 0, tap) / TensorFirstLayer::kWhite;
      centre += weight;
      if (tap != kTaps / 2) *neighbour++ = rules::to_half(weight);
    }
    first.channels[output] = {layer.bias[output], static_cast<float>(centre), layer.scale[output],
                              layer.shift[output]};
  }
  return {first};
}

// Puts each weight at `place(output, index, count)`, where `index` counts the `count` inputs of all
// chunks and taps.
template <typename T, typename Place>
std::vector<T> arrange(const Layer& layer, T (*convert)(float), const Place& place) {
  const int taps = layer.spec.side * layer.spec.side;
  const int count = layer.spec.inputs * taps;
  std::vector<T> weights(round_up(layer.spec.outputs, kChunk) * count);
  for (int output = 0; output < layer.spec.outputs; ++output) {
    for (int index = 0; index < count; ++index) {
      const int input = index / kChunk / taps * kChunk + index % kChunk;
      weights[place(output, index, count)] =
          convert(layer.weight(output, input, index / kChunk % taps));
    }
  }
  return weights;
}

int portable_place(int output, int index, int count) {
  return (output / kGroup * count + index) * kGroup + output % kGroup;
}

int tensor_place(int output, int index, int count) {
  const int row = output % kChunk / 16 * 16 + output % 2 * 8 + output % 16 / 2;
  return output / kChunk * kChunk * count + (index / kGroup * kChunk + row) * kGroup +
         index % kGroup;
}

DeviceWeights upload(const Model& model, Device device, bool for_tensor_cores) {
  std::vector<std::byte> bytes;
  const auto append = [&](const auto& values) {
    const std::ptrdiff_t offset = std::ssize(bytes);
    const auto more = std::as_bytes(std::span(values));
    bytes.append_range(more);
    return offset;
  };
  DeviceWeights weights{};
  weights.layers[0].weights = for_tensor_cores ? append(tensor_first_layer(model.layer(0)))
                                               : append(first_groups(model.layer(0)));
  for (int i = 1; i < std::ssize(kLayers); ++i) {
    const Layer& layer = model.layer(i);
    weights.layers[i] = {
        for_tensor_cores
            ? append(arrange(
                  layer, +[](float value) { return rules::to_half(value); }, tensor_place))
            : append(arrange(
                  layer, +[](float value) { return value; }, portable_place)),
        append(activations_of(layer))};
  }
  weights.buffer = Buffer(bytes.size(), device);
  // On a stream of its own, since the caller's may be being captured.
  Context context(device);
  copy(context, {bytes.data()}, weights.buffer.address(), bytes.size());
  return weights;
}

}  // namespace

const DeviceWeights& device_weights(const Model& model, Device device, bool for_tensor_cores) {
  return model.prepared(device, for_tensor_cores ? 1 : 0,
                        [&] { return upload(model, device, for_tensor_cores); });
}

}  // namespace keenpoint::gpu
