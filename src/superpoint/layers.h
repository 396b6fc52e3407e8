// SuperPoint's network, which the loader and every back end follow.
#pragma once

#include <array>
#include <string_view>

#include "keenpoint/image.h"
#include "rules/superpoint.h"

namespace keenpoint {

enum class Family { magic_leap, hugging_face, rpautrat };
constexpr int kFamilies = 3;

// A convolution of stride 1, padded with zeros. A 3x3 one ends in a ReLU, and a 1x1 one does not.
struct LayerSpec {
  int inputs;
  int outputs;
  int side;
  bool pools;  // A 2x2 maximum follows, which drops an odd last row or column.
  std::array<std::string_view, kFamilies> names;

  [[nodiscard]] int step() const { return pools ? 2 : 1; }
};

inline Shape output_of(Shape in, const LayerSpec& spec) {
  return {in.width / spec.step(), in.height / spec.step(), spec.outputs, in.batch};
}

// clang-format off
constexpr std::array<LayerSpec, 12> kLayers{{
    {  1,  64, 3, false, {"conv1a", "encoder.conv_blocks.0.conv_a", "backbone.0.0"}},
    { 64,  64, 3, true,  {"conv1b", "encoder.conv_blocks.0.conv_b", "backbone.0.1"}},
    { 64,  64, 3, false, {"conv2a", "encoder.conv_blocks.1.conv_a", "backbone.1.0"}},
    { 64,  64, 3, true,  {"conv2b", "encoder.conv_blocks.1.conv_b", "backbone.1.1"}},
    { 64, 128, 3, false, {"conv3a", "encoder.conv_blocks.2.conv_a", "backbone.2.0"}},
    {128, 128, 3, true,  {"conv3b", "encoder.conv_blocks.2.conv_b", "backbone.2.1"}},
    {128, 128, 3, false, {"conv4a", "encoder.conv_blocks.3.conv_a", "backbone.3.0"}},
    {128, 128, 3, false, {"conv4b", "encoder.conv_blocks.3.conv_b", "backbone.3.1"}},
    {128, 256, 3, false, {"convPa", "keypoint_decoder.conv_score_a", "detector.0"}},
    {256, kLogits, 1, false, {"convPb", "keypoint_decoder.conv_score_b", "detector.1"}},
    {128, 256, 3, false, {"convDa", "descriptor_decoder.conv_descriptor_a", "descriptor.0"}},
    {256, kDescriptorSize, 1, false, {"convDb", "descriptor_decoder.conv_descriptor_b", "descriptor.1"}},
}};
// clang-format on

// The backbone is a chain of the first layers. Each head is two layers that read its features, and
// is named by the first of them.
constexpr int kBackboneLayers = 8;
constexpr int kDetectorHead = 8;
constexpr int kDescriptorHead = 10;
constexpr int kFeatures = kLayers[kBackboneLayers - 1].outputs;

}  // namespace keenpoint
