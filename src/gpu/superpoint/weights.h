// SuperPoint's weights on a GPU, in the orders that kernels/network.h gives.
#pragma once

#include <array>
#include <cstddef>

#include "keenpoint/array.h"
#include "superpoint/model.h"

namespace keenpoint::gpu {

struct DeviceWeights {
  struct Offsets {
    std::ptrdiff_t weights;  // The first layer has all its values here.
    std::ptrdiff_t activations;
  };

  Buffer buffer;
  std::array<Offsets, kLayers.size()> layers;
};

// Uploaded by the device's first call.
const DeviceWeights& device_weights(const Model& model, Device device, bool for_tensor_cores);

}  // namespace keenpoint::gpu
