#include "gpu/selection.h"

#include <algorithm>
#include <cmath>
#include <string_view>
#include <type_traits>

#include "gpu/kernels/list_arg.h"

namespace keenpoint::gpu {
namespace {

// The host does not know a list's length, so grids are capped and their blocks loop. These fill an
// H100 once; a batch shares them, down to the least. Chosen with gpu/good_features.
constexpr u32 kEmitBlocks = 264;
constexpr u32 kSortBlocks = 264;
constexpr u32 kMergeBlocks = 528;
constexpr u32 kLeastShare = 8;

Grid capped_grid(u32 needed, u32 most, int batch) {
  const auto images = static_cast<u32>(batch);
  return {std::min(needed, most / std::min(images, kLeastShare)), 1, images};
}

// Calls `launch(kernel, threads)` with the wide kernel or, if the device cannot run that, with the
// narrow one. `threads` is an integral constant.
template <int WideThreads, typename Launch>
void with_widest(const Launcher& gpu, std::string_view wide, std::string_view narrow,
                 const Launch& launch) {
  if (gpu.runtime().has_kernel(wide)) {
    launch(wide, std::integral_constant<int, WideThreads>());
  } else {
    launch(narrow, std::integral_constant<int, kNarrowThreads>());
  }
}

void emit(const Launcher& gpu, const MarksArg& marks, const ImageView& scores,
          const ListArg& list) {
  const u32 bands = divide_up<u32>(scores.shape.height, kBandHeight);
  const u32 words_per_band = tiles_of(scores.shape).x * kWordsPerTileRow * kBandHeight;
  const auto launch = [&](std::string_view kernel, auto threads) {
    Grid grid = capped_grid(bands, kEmitBlocks, scores.shape.batch);
    const u32 bands_per_block = std::max(divide_up(bands, grid.x), threads() / words_per_band);
    grid.x = divide_up(bands, bands_per_block);
    gpu.launch(kernel, grid,
               EmitArgs<threads()>{marks, gpu.plane<const u8>(scores), scores.type,
                                   static_cast<int>(bands_per_block), list});
  };
  with_widest<kEmitThreads>(gpu, "emit_list_of_marks", "emit_narrow", launch);
}

void rank(const Launcher& gpu, const ListArg& list, u32 most_keys, int batch) {
  const auto sort = [&](std::string_view kernel, auto threads) {
    gpu.launch(kernel, capped_grid(divide_up<u32>(most_keys, kRunLength), kSortBlocks, batch),
               SortArgs<threads()>{list});
  };
  with_widest<kSortThreads>(gpu, "rank_sort", "rank_sort_narrow", sort);
  const Grid grid =
      capped_grid(divide_up<u32>(most_keys, MergeArgs::kKeysPerBlock), kMergeBlocks, batch);
  for (int pass = 0; run_length_before(pass) < most_keys; ++pass) {
    gpu.launch("rank_merge", grid, MergeArgs{list, pass});
  }
}

// The greatest whole offset whose square is below `spacing`, which is under 2^43.
int reach_of(s64 spacing) { return static_cast<int>(std::sqrt(static_cast<double>(spacing - 1))); }

// A square of this side holds only one spaced point.
u32 most_spaced(Shape shape, s64 spacing) {
  const int side = reach_of(divide_up<s64>(spacing, 2)) + 1;
  return divide_up<u32>(shape.width, side) * divide_up<u32>(shape.height, side);
}

template <int Threads>
bool is_long(const ListArg& list) {
  return list.limit > SpaceArgs<Threads>::kMaxSharedPoints;
}

void space(const Launcher& gpu, const ListArg& list, s64 spacing, int batch) {
  const auto launch = [&](std::string_view kernel, auto threads) {
    SpaceArgs<threads()> args{list, spacing, reach_of(spacing), {}, {}};
    if (is_long<threads()>(list)) {
      args.heads = gpu.scratch<u32>(list.limit, batch);
      args.nodes = gpu.scratch<PointNode>(list.limit, batch);
    }
    gpu.launch(kernel, {1, 1, static_cast<u32>(batch)}, args);
  };
  with_widest<kSpaceThreads>(
      gpu, is_long<kSpaceThreads>(list) ? "space_many" : "space_few",
      is_long<kNarrowThreads>(list) ? "space_many_narrow" : "space_few_narrow", launch);
}

}  // namespace

MarksArg make_marks(const Launcher& gpu, Shape shape, const SelectionPlan& plan) {
  const Grid tiles = tiles_of(shape);
  const std::size_t count = std::size_t{tiles.x} * tiles.y;
  return {.bits = gpu.scratch<u32>(count * kWordsPerTileRow * kTileHeight, shape.batch),
          .counts = gpu.scratch<u32>(count * kBandsPerTile, shape.batch),
          .state = gpu.scratch<ListState>(1, shape.batch),
          .mask = gpu.mask(plan.mask),
          .border = plan.border};
}

u32 most_peaks(Shape shape, int radius, TieRule ties) {
  const u32 side = ties.beats_later != 0 ? 1 : radius + 1;
  return divide_up<u32>(shape.width, side) * divide_up<u32>(shape.height, side);
}

Destination select(const Launcher& gpu, const MarksArg& marks, const ImageView& scores,
                   u32 most_marks, const SelectionPlan& plan, const PointSink& sink) {
  const Shape shape = scores.shape;
  const bool is_spaced = plan.spacing > 1;
  ListArg list{};
  list.state = marks.state;
  list.row = RowLength::of(shape.width);
  list.limit =
      std::min({plan.limit, most_marks, is_spaced ? most_spaced(shape, plan.spacing) : ~0U});
  list.is_ranked = plan.ranked ? 1 : 0;
  list.is_spaced = is_spaced ? 1 : 0;
  if (plan.ranked || list.limit < most_marks)
    list.keys[0] = gpu.scratch<u64>(most_marks, shape.batch);
  if (plan.ranked) list.keys[1] = gpu.scratch<u64>(most_marks, shape.batch);
  const Destination destination(gpu, sink, list.limit, shape.batch);
  list.out = destination.points();

  emit(gpu, marks, scores, list);
  if (plan.ranked) rank(gpu, list, most_marks, shape.batch);
  if (is_spaced) space(gpu, list, plan.spacing, shape.batch);
  return destination;
}

}  // namespace keenpoint::gpu
