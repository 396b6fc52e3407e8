#include "gpu/pyramid.h"

#include "gpu/kernels/pyramid.h"

namespace keenpoint::gpu {
namespace {

// Whether a block's regions of these levels fit its shared memory.
bool fits_a_chain(std::span<const Level> levels) {
  s64 width = ChainArgs::kWidth;
  s64 height = ChainArgs::kHeight;
  for (std::size_t i = levels.size() - 1; i > 0; --i) {
    const auto widen = [](s64 length, s64 source, s64 size) {
      return std::min(divide_up(length * source, size) + 2, source);
    };
    width = widen(width, levels[i - 1].row.width, levels[i].row.width);
    height = widen(height, levels[i - 1].height, levels[i].height);
    if (width * height > ChainArgs::kMaxRegion) return false;
  }
  return levels.size() <= ChainArgs::kMaxSteps;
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
  gpu.runtime().overlap_launches();
  for (int first = 1, length = 1; first < count; first += std::exchange(length, 1)) {
    while (first + length < count && fits_a_chain(levels.subspan(first, length + 1))) ++length;
    launch_chain(gpu, first, first + length - 1);
  }
}

void Pyramid::launch_chain(const Launcher& gpu, int first, int last) const {
  constexpr std::array kKernels{"pyramid_u8", "pyramid_u16", "pyramid_f32"};
  ChainArgs args{gpu.plane<const u8>(pixels(first - 1)),
                 gpu.array<u8>(memory_, image_bytes_),
                 {},
                 last - first + 1};
  for (int i = first; i <= last; ++i) {
    const Shape source = shape_of(levels_[i - 1]);
    const Shape shape = shape_of(levels_[i]);
    args.steps[i - first] = {rules::LevelAxis::between(source.width, shape.width),
                             rules::LevelAxis::between(source.height, shape.height), offsets_[i]};
  }
  const Shape shape = shape_of(levels_[last]);
  const u32 tiles = divide_up<u32>(shape.width, ChainArgs::kWidth) *
                    divide_up<u32>(shape.height, ChainArgs::kHeight);
  gpu.launch(kKernels[size_of(image_.type) / 2], {tiles, 1, static_cast<u32>(image_.shape.batch)},
             args);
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
