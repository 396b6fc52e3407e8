// Launches SuperPoint's layers with the best kernels that a device has.
#pragma once

#include "core/backend.h"
#include "gpu/destination.h"
#include "gpu/kernels/decode.h"
#include "gpu/kernels/network.h"
#include "gpu/launcher.h"
#include "gpu/superpoint/weights.h"

namespace keenpoint::gpu {

// From the slowest.
enum class Convolver { portable, tensor, hopper };

inline CellsArg cells_arg(const Launcher& gpu, const ImageView& cells) {
  return {gpu.plane<const u8>(cells), cells.strides.pixel, cells.strides.channel,
          8 * cells.strides.channel, cells.type};
}

class Network {
 public:
  // Uses no kernels better than `best`.
  Network(const Launcher& gpu, const Model& model, Convolver best);

  [[nodiscard]] Cells run(const ImageView& image, const LumaPlan& luma) const;

  // The descriptors that these points need: those of all cells or, where that is less work, only
  // those of their taps.
  void run_descriptor_head(const ImageView& features, const Destination& list,
                           DescribeArgs& args) const;

 private:
  // A feature map for each image, in kernels/network.h's layout. The view has no other strides.
  [[nodiscard]] ImageView take_map(Shape shape) const;
  [[nodiscard]] ImageView map_at(Address memory, Shape shape) const;
  [[nodiscard]] LayerArg describe(int index, const ImageView& in, const ImageView& out) const;
  void launch_3x3(const LayerArg& layer, int batch) const;
  void launch_1x1(LayerArg layer, int batch) const;

  const Launcher& gpu_;
  const Model& model_;
  Convolver convolver_;
  PixelType type_;
  const DeviceWeights& weights_;
};

}  // namespace keenpoint::gpu
