#include "cpu/superpoint/packed.h"

#include <algorithm>

namespace keenpoint::cpu {
namespace {

// A filter's values at 0, 1, -1, 2, -2, 1/2, -1/2 and infinity, scaled to suit the transforms in
// convolution.cpp.
std::array<double, kPatchSide> transform_taps(double a, double b, double c) {
  const auto at = [&](double x) { return a + (b + c * x) * x; };
  return {a,
          at(1) * (-2.0 / 9),
          at(-1) * (-2.0 / 9),
          at(2) * (1.0 / 90),
          at(-2) * (1.0 / 90),
          at(0.5) * (32.0 / 45),
          at(-0.5) * (32.0 / 45),
          c};
}

// What a pair of channels puts in each matrix.
std::array<float, kPatchPoints> entries_of(const Layer& layer, bool is_transformed, int output,
                                           int input) {
  const auto tap = [&](int index) { return layer.weight(output, input, index); };
  std::array<float, kPatchPoints> entries{};
  if (!is_transformed) {
    for (int i = 0; i < layer.spec.side * layer.spec.side; ++i) entries[i] = tap(i);
    return entries;
  }
  const auto row = [&](int y) {
    return transform_taps(tap(3 * y), tap(3 * y + 1), tap(3 * y + 2));
  };
  const std::array rows{row(0), row(1), row(2)};
  for (int x = 0; x < kPatchSide; ++x) {
    const auto column = transform_taps(rows[0][x], rows[1][x], rows[2][x]);
    for (int y = 0; y < kPatchSide; ++y)
      entries[y * kPatchSide + x] = static_cast<float>(column[y]);
  }
  return entries;
}

PackedLayer pack(const Layer& layer) {
  const LayerSpec& spec = layer.spec;
  const bool is_transformed = spec.side == 3 && spec.inputs > 1;
  const int count = is_transformed ? kPatchPoints : spec.side * spec.side;
  const int padded_outputs = round_up(spec.outputs, kOutputMultiple);
  const int matrix_size = spec.inputs * padded_outputs;
  const Buffer matrices(sizeof(float) * count * matrix_size);
  auto* line = matrices.address().as<float>();
  for (int first = 0; first < padded_outputs; first += kPanel) {
    for (int input = 0; input < spec.inputs; ++input, line += kPanel) {
      std::array<std::array<float, kPatchPoints>, kPanel> entries{};
      for (int i = 0; i < std::min(kPanel, spec.outputs - first); ++i) {
        entries[i] = entries_of(layer, is_transformed, first + i, input);
      }
      for (int matrix = 0; matrix < count; ++matrix) {
        for (int i = 0; i < kPanel; ++i) line[matrix * matrix_size + i] = entries[i][matrix];
      }
    }
  }
  return {spec, padded_outputs, matrices, &layer};
}

}  // namespace

const PackedModel& packed(const Model& model) {
  return model.prepared(Device::cpu(), 0, [&] {
    PackedModel layers{};
    for (int i = 0; i < std::ssize(layers); ++i) layers[i] = pack(model.layer(i));
    return layers;
  });
}

}  // namespace keenpoint::cpu
