#include "gpu/search.h"

#include "gpu/kernels/cells.h"
#include "gpu/kernels/mask.h"

namespace keenpoint::gpu {
namespace {

static_assert(kLevelSlots == kMaxLevels);

u32 tile_count(Shape shape) { return tiles_of(shape).x * tiles_of(shape).y; }

ArrayArg<u32> take_bits(const Launcher& gpu, Shape shape) {
  return gpu.scratch<u32>(std::size_t{tile_count(shape)} * kWordsPerTileRow * kTileHeight,
                          shape.batch);
}

PlaneArg<const u8> level_mask(const Launcher& gpu, const SelectionPlan& plan, int level) {
  if (!plan.avoid && (level == 0 || !plan.mask)) return gpu.mask(plan.mask);
  const ImageView out = gpu.padded_image(PixelType::u8, plan.level_shape(level));
  LevelMaskArgs args{
      gpu.mask(plan.mask), gpu.plane<u8>(out),      {}, static_cast<u32>(plan.avoided()),
      plan.spacing,        plan.levels[level].scale};
  if (args.avoided > 0) args.avoid = gpu.array<const float>(plan.avoid->data, 2 * plan.avoided());
  gpu.launch("mask_level", tiles_of(out.shape), args);
  return gpu.plane<const u8>(out);
}

}  // namespace

Search::Search(const Launcher& gpu, const SelectionPlan& plan, Marker mark)
    : state(gpu.scratch<ListState>(1, plan.frame.batch)) {
  for (int level = 0; level < plan.level_count(); ++level) {
    levels_[level].first_count = counts_size;
    counts_size += tile_count(plan.level_shape(level)) * kBandsPerTile;
  }
  counts = gpu.scratch<u32>(counts_size, plan.frame.batch);
  gpu.for_each_level(plan.level_count(), [&](int level) {
    LevelMarks& own = levels_[level];
    own.marks = {.bits = take_bits(gpu, plan.level_shape(level)),
                 .counts = counts.after(own.first_count),
                 .state = state,
                 .mask = level_mask(gpu, plan, level),
                 .border = plan.border};
    own.marked = mark(level, own.marks);
    most_marks_ += own.marked.most;
  });
  if (plan.strong_floor) fall_back(gpu, plan);
}

void Search::fall_back(const Launcher& gpu, const SelectionPlan& plan) const {
  const ArrayArg<u32> has_strong = gpu.zeros(plan.cell_count(), plan.frame.batch);
  for (const char* const kernel : {"cells_note_strong", "cells_drop_weak"}) {
    gpu.for_each_level(plan.level_count(), [&](int level) {
      const MarksArg& marks = levels_[level].marks;
      const Marked& marked = levels_[level].marked;
      gpu.launch(
          kernel, tiles_of(marked.scores.shape),
          FallbackArgs{marks.bits, marks.counts, gpu.plane<const u8>(marked.scores),
                       marked.scores.type, *plan.strong_floor, marked.floor.greatest,
                       marked.floor.quality, plan.levels[level].scale, plan.cells, has_strong});
    });
  }
}

MarksArg make_marks(const Launcher& gpu, Shape shape) {
  return {.bits = take_bits(gpu, shape),
          .counts = gpu.scratch<u32>(std::size_t{tile_count(shape)} * kBandsPerTile, shape.batch),
          .state = gpu.scratch<ListState>(1, shape.batch),
          .mask = {},
          .border = 0};
}

u32 most_peaks(Shape shape, int radius, TieRule ties) {
  const u32 side = ties.beats_later != 0 ? 1 : radius + 1;
  return divide_up<u32>(shape.width, side) * divide_up<u32>(shape.height, side);
}

}  // namespace keenpoint::gpu
