#include "gpu/pyramid.h"

#include "gpu/kernels/pyramid.h"

namespace keenpoint::gpu {
namespace {

struct Tile {
  int width;
  int height;

  [[nodiscard]] u32 count_in(Shape shape) const {
    return divide_up<u32>(shape.width, width) * divide_up<u32>(shape.height, height);
  }
};

// Larger tiles repeat less of their neighbours' work, but there must be enough to fill the GPU.
// Chosen with gpu/orb.
Tile tile_for(Shape last_level) {
  constexpr u64 kLeastBlocks = 256;
  for (const Tile tile : {Tile{32, 24}, Tile{32, 12}}) {
    if (u64{tile.count_in(last_level)} * last_level.batch >= kLeastBlocks) return tile;
  }
  return {16, 8};
}

// Whether a block's regions of these levels fit its threads and its shared memory.
bool fits_a_chain(std::span<const Level> levels, Tile tile, PixelType type) {
  s64 width = tile.width;
  s64 height = tile.height;
  for (std::size_t i = levels.size() - 1; i > 0; --i) {
    const auto widen = [](s64 length, s64 source, s64 size) {
      return std::min(divide_up(length * source, size) + 2, source);
    };
    width = widen(width, levels[i - 1].row.width, levels[i].row.width);
    height = widen(height, levels[i - 1].height, levels[i].height);
  }
  return levels.size() <= ChainArgs::kMaxSteps && width <= ChainArgs::kThreads &&
         width * height * size_of(type) <= ChainArgs::kMaxRegionBytes;
}

}  // namespace

Pyramid::Pyramid(const Launcher& gpu, const ImageView& image, std::span<const Level> levels)
    : image_(image), levels_(levels) {
  const auto count = static_cast<int>(levels.size());
  if (count == 1) return;
  for (int i = 1; i < count; ++i) {
    offsets_[i] = image_bytes_;
    image_bytes_ += level_pitch(shape_of(levels[i]).width, size_of(image.type)) * levels[i].height;
  }
  // Every level takes several arrays, and an OpenCL kernel has room for few buffers.
  gpu.workspace().pack();
  memory_ = gpu.workspace().take_bytes(image_bytes_ * image.shape.batch);
  for (int first = 1; first < count;) first += launch_chain(gpu, first);
}

int Pyramid::launch_chain(const Launcher& gpu, int first) const {
  constexpr std::array kKernels{"pyramid_u8", "pyramid_u16", "pyramid_f32"};
  const int batch = image_.shape.batch;
  const auto last_of = [&](int length) { return shape_of(levels_[first + length - 1], batch); };
  const auto tile_of = [&](int length) {
    Shape shared = last_of(length);
    shared.batch *= gpu.runtime().crowd();
    return tile_for(shared);
  };
  int length = 1;
  while (first + length < std::ssize(levels_) &&
         fits_a_chain(levels_.subspan(first, length + 1), tile_of(length + 1), image_.type)) {
    ++length;
  }

  const Tile tile = tile_of(length);
  ChainArgs args{tile.width,
                 tile.height,
                 gpu.plane<const u8>(pixels(first - 1)),
                 gpu.array<u8>(memory_, image_bytes_),
                 {},
                 length};
  for (int i = first; i < first + length; ++i) {
    const Shape source = shape_of(levels_[i - 1]);
    const Shape shape = shape_of(levels_[i]);
    args.steps[i - first] = {rules::LevelAxis::between(source.width, shape.width),
                             rules::LevelAxis::between(source.height, shape.height), offsets_[i]};
  }
  gpu.launch(kKernels[size_of(image_.type) / 2],
             {tile.count_in(last_of(length)), 1, static_cast<u32>(batch)}, args);
  return length;
}

ImageView Pyramid::pixels(int index) const {
  if (index == 0) return image_;
  const Shape shape = shape_of(levels_[index], image_.shape.batch);
  const int size = size_of(image_.type);
  return {memory_ + offsets_[index],
          image_.type,
          shape,
          {size, size, level_pitch(shape.width, size), image_bytes_}};
}

PyramidArg Pyramid::argument(const Launcher& gpu) const {
  PyramidArg arg{gpu.plane<const u8>(image_), {}, {}, static_cast<int>(levels_.size())};
  if (arg.count > 1) arg.others = gpu.array<const u8>(memory_, image_bytes_);
  for (int i = 0; i < arg.count; ++i) {
    arg.levels[i] = {static_cast<u32>(offsets_[i] / kLevelAlignment), shape_of(levels_[i]).width,
                     levels_[i].height};
  }
  return arg;
}

}  // namespace keenpoint::gpu
