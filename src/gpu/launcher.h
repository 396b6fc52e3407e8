// Typed kernel arguments and launches, over a runtime and a workspace.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string_view>

#include "core/layout.h"
#include "core/workspace.h"
#include "gpu/kernels/arguments.h"
#include "gpu/kernels/copy.h"
#include "gpu/merging_runtime.h"

namespace keenpoint::gpu {

constexpr int kMaxBlocksDown = 65535;

// A block for each tile.
inline Grid tiles_of(Shape shape) {
  return {divide_up<u32>(shape.width, kTileWidth), divide_up<u32>(shape.height, kTileHeight),
          static_cast<u32>(shape.batch)};
}

// A block for each strip. A tile's lie side by side in the grid, whose height is limited.
inline Grid strips_of(Shape shape) {
  Grid grid = tiles_of(shape);
  grid.x *= kStripsPerTile;
  return grid;
}

// For kernels whose blocks loop over pieces of work, such as points.
inline Grid blocks_for(u64 pieces, int batch) {
  constexpr u64 kMostBlocks = 4096;
  return {static_cast<u32>(std::clamp<u64>(pieces, 1, kMostBlocks)), 1, static_cast<u32>(batch)};
}

class Deliveries;

class Launcher {
 public:
  Launcher(MergingRuntime& runtime, Workspace& workspace, Deliveries& deliveries)
      : runtime_(runtime), workspace_(workspace), deliveries_(deliveries) {}

  [[nodiscard]] MergingRuntime& runtime() const { return runtime_; }
  [[nodiscard]] Deliveries& deliveries() const { return deliveries_; }
  [[nodiscard]] Workspace& workspace() const { return workspace_; }

  template <typename T>
  [[nodiscard]] PlaneArg<T> plane(const ImageView& view) const {
    return {runtime_.bind(view.data), view.strides.row, view.strides.image, view.shape.width,
            view.shape.height};
  }

  [[nodiscard]] PlaneArg<const u8> mask(const std::optional<ImageView>& view) const {
    return view ? plane<const u8>(*view) : PlaneArg<const u8>{};
  }

  // `count` values for each image.
  template <typename T>
  [[nodiscard]] ArrayArg<T> array(Address data, std::size_t count) const {
    return {runtime_.bind(data), static_cast<s64>(count * sizeof(T))};
  }

  // The caller's array, in an equal share for each image. An empty one gives none.
  template <typename T, typename Value>
  [[nodiscard]] ArrayArg<T> shares(ArrayView<Value> values, int batch) const {
    if (values.size == 0) return {};
    return {runtime_.bind(values.data), static_cast<s64>(values.size / batch * sizeof(Value))};
  }

  // Scratch memory whose rows all take wide accesses.
  [[nodiscard]] MutableImageView padded_image(PixelType type, Shape shape) const {
    Shape padded = shape;
    padded.width = round_up(shape.width, 4);
    MutableImageView image = workspace_.take_image(type, padded);
    image.shape = shape;
    return image;
  }

  template <typename T>
  [[nodiscard]] ArrayArg<T> scratch(std::size_t count, int batch) const {
    return array<T>(workspace_.take_bytes(count * sizeof(T) * batch), count);
  }

  [[nodiscard]] ArrayArg<u32> zeros(std::size_t count, int batch) const {
    const MutableAddress words = workspace_.take_bytes(count * sizeof(u32) * batch);
    copy_words({}, words, count * batch);
    return array<u32>(words, count);
  }

  template <typename Args>
  void launch(std::string_view kernel, Grid grid, const Args& args,
              int extra_shared_bytes = 0) const {
    runtime_.launch({kernel, grid, Args::kThreads, extra_shared_bytes},
                    std::as_bytes(std::span(&args, 1)));
  }

  // Without `from`, zeros. Unlike a driver's copy or fill, a kernel can overlap and be merged.
  void copy_words(ArrayArg<const u32> from, MutableAddress to, std::size_t count) const {
    launch("copy_words", blocks_for(divide_up<u64>(count, CopyWordsArgs::kThreads), 1),
           CopyWordsArgs{from, array<u32>(to, 0), count});
  }

  // Launches side by side what `launch_for(level)` does for each.
  void for_each_level(int count, Task<int> launch_for) const {
    runtime_.side_by_side(count, [&](std::size_t level) { launch_for(static_cast<int>(level)); });
  }

  // For kernels that treat each pixel alone. `args.row_length` is what a row holds.
  template <typename Args>
  void launch_on_rows(std::string_view kernel, const ImageView& image, const ImageView& out,
                      Args args) const {
    if (has_packed_images(image) && has_packed_images(out)) {
      args.row_length *= args.image.height;
      args.image.height = 1;
    }
    const s64 across = divide_up<s64>(args.row_length, Args::kThreads * Args::kValuesPerThread);
    launch(kernel,
           {static_cast<u32>(across), static_cast<u32>(std::min(args.image.height, kMaxBlocksDown)),
            static_cast<u32>(image.shape.batch)},
           args);
  }

 private:
  MergingRuntime& runtime_;
  Workspace& workspace_;
  Deliveries& deliveries_;
};

}  // namespace keenpoint::gpu
