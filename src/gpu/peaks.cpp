#include "gpu/peaks.h"

#include <algorithm>
#include <array>
#include <utility>

#include "gpu/backend.h"
#include "gpu/kernels/peaks.h"
#include "gpu/kernels/rounds.h"
#include "gpu/selection.h"

namespace keenpoint::gpu {
namespace {

using KernelsBySize = std::array<const char*, 3>;
constexpr KernelsBySize kWiden{"peaks_widen_8", "peaks_widen_16", "peaks_widen_32"};
constexpr KernelsBySize kMap{"peaks_map_8", "peaks_map_16", "peaks_map_32"};
constexpr KernelsBySize kMark{"peaks_mark_8", "peaks_mark_16", "peaks_mark_32"};

template <typename Args>
void launch_on_scores(const Launcher& gpu, const KernelsBySize& kernels, const ImageView& scores,
                      const Args& args) {
  gpu.launch(kernels[size_of(scores.type) / 2], tiles_of(scores.shape), args);
}

ArrayArg<WindowBest> summarise_windows(const Launcher& gpu, const ImageView& scores, int radius) {
  const auto take = [&] {
    return gpu.scratch<WindowBest>(pixel_count(scores.shape), scores.shape.batch);
  };
  const std::array planes{take(), take()};
  WidenArgs args{gpu.plane<const u8>(scores), scores.type, {}, {}, 0};
  for (int pass = 0, reached = 0; reached < radius; ++pass, reached += args.step) {
    args.from = std::exchange(args.to, planes[pass % 2]);
    args.step = std::min(2 * reached + 1, radius - reached);
    launch_on_scores(gpu, kWiden, scores, args);
  }
  return args.to;
}

// Adds to the first round's marks.
void play_later_rounds(const Launcher& gpu, const ImageView& scores, const PeakPlan& plan,
                       ArrayArg<u32> kept) {
  constexpr u32 kBlocksPerTile = 4;
  constexpr u32 kMostBlocks = 4096;
  const Shape shape = scores.shape;
  const Grid tiles = tiles_of(shape);
  const Grid grid{std::min(tiles.x * tiles.y * kBlocksPerTile, kMostBlocks), 1, tiles.images};
  RoundsArgs args{
      gpu.plane<const u8>(scores),
      scores.type,
      plan,
      kept,
      gpu.zeros(RoundsArgs::kCounters + std::size_t{tiles.x} * kWordsPerTileRow * shape.height,
                shape.batch),
      gpu.scratch<u32>(most_peaks(shape, plan.radius, plan.ties), shape.batch),
      1};
  gpu.launch("rounds_list", grid, args);
  for (args.round = 2; args.round <= std::min(plan.rounds, kLastWideRound); ++args.round) {
    gpu.launch("rounds_retire", grid, args);
    gpu.launch("rounds_examine", grid, args);
  }
  if (plan.rounds > kLastWideRound) gpu.launch("rounds_finish", {1, 1, tiles.images}, args);
}

// Runs all that comes before the kernel that writes the result.
PeaksArgs prepare(const Launcher& gpu, const ImageView& scores, const PeakPlan& plan) {
  PeaksArgs args{};
  args.scores = gpu.plane<const u8>(scores);
  args.type = scores.type;
  args.plan = plan;
  if (plan.radius > kMaxSearchedRadius) args.windows = summarise_windows(gpu, scores, plan.radius);
  if (plan.rounds > 1) {
    args.marks = make_marks(gpu, scores.shape);
    launch_on_scores(gpu, kMark, scores, args);
    args.kept = args.marks.bits;
    play_later_rounds(gpu, scores, plan, args.kept);
  }
  return args;
}

}  // namespace

Marked mark_peaks(const Launcher& gpu, const ImageView& scores, const PeakPlan& plan,
                  RelativeFloor floor, const MarksArg& marks) {
  PeaksArgs args = prepare(gpu, scores, plan);
  args.greatest = floor.greatest;
  args.quality = floor.quality;
  args.marks = marks;
  ImageView listed = scores;
  if (size_of(scores.type) == 2) {
    listed = gpu.workspace().take_image(PixelType::f32, scores.shape);
    args.out = gpu.plane<u8>(listed);
  }
  launch_on_scores(gpu, kMark, scores, args);
  return {listed, most_peaks(scores.shape, plan.radius, plan.ties), floor};
}

void GpuBackend::nms(const ImageView& scores, const MutableImageView& out, const PeakPlan& plan) {
  PeaksArgs args = prepare(gpu_, scores, plan);
  args.out = gpu_.plane<u8>(out);
  launch_on_scores(gpu_, kMap, scores, args);
}

void GpuBackend::peaks(const ImageView& scores, const PeakPlan& plan,
                       const SelectionPlan& selection, const PointSink& sink) {
  const auto mark = [&](int /*level*/, const MarksArg& marks) {
    return mark_peaks(gpu_, scores, plan, {}, marks);
  };
  select(gpu_, selection, sink, mark).deliver();
}

}  // namespace keenpoint::gpu
