// The levels of a batch.
#pragma once

#include <array>
#include <span>

#include "core/levels.h"
#include "gpu/kernels/orb.h"
#include "gpu/launcher.h"

namespace keenpoint::gpu {

class Pyramid {
 public:
  // The first level is the image itself. This launches what makes the others, in the workspace.
  Pyramid(const Launcher& gpu, const ImageView& image, std::span<const Level> levels);

  [[nodiscard]] ImageView pixels(int index) const;
  [[nodiscard]] PyramidArg argument(const Launcher& gpu) const;

 private:
  // Makes as many levels from `first` on as one launch can, and returns how many.
  [[nodiscard]] int launch_chain(const Launcher& gpu, int first) const;

  ImageView image_;
  std::span<const Level> levels_;
  MutableAddress memory_;
  s64 image_bytes_ = 0;
  std::array<s64, kMaxLevels> offsets_{};
};

}  // namespace keenpoint::gpu
