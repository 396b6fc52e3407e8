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
constexpr KernelsBySize kMarkLive{"peaks_live_8", "peaks_live_16", "peaks_live_32"};

template <typename Args>
void launch_on_scores(const Launcher& gpu, const KernelsBySize& kernels, const ImageView& scores,
                      const Args& args) {
  gpu.launch(kernels[size_of(scores.type) / 2], tiles_of(scores.shape), args);
}

// The summaries that a radius too wide to search needs. Their memory serves every round.
class Windows {
 public:
  Windows(const Launcher& gpu, const ImageView& scores, int radius)
      : gpu_(gpu), scores_(scores), radius_(radius > kMaxSearchedRadius ? radius : 0) {
    if (radius_ == 0) return;
    for (ArrayArg<WindowBest>& plane : planes_)
      plane = gpu.scratch<WindowBest>(pixel_count(scores.shape), scores.shape.batch);
  }

  [[nodiscard]] ArrayArg<WindowBest> summarise(ArrayArg<u32> retired) const {
    WidenArgs args{gpu_.plane<const u8>(scores_), scores_.type, {}, {}, retired, 0};
    for (int pass = 0, reached = 0; reached < radius_; ++pass, reached += args.step) {
      args.from = std::exchange(args.to, planes_[pass % 2]);
      args.step = std::min(2 * reached + 1, radius_ - reached);
      launch_on_scores(gpu_, kWiden, scores_, args);
    }
    return args.to;
  }

 private:
  const Launcher& gpu_;
  const ImageView& scores_;
  int radius_;
  std::array<ArrayArg<WindowBest>, 2> planes_{};
};

// Returns the marks that all rounds keep.
ArrayArg<u32> play_rounds(const Launcher& gpu, const ImageView& scores, const Windows& windows,
                          PeaksArgs peaks) {
  constexpr u32 kBlocksPerTile = 4;
  constexpr u32 kMostBlocks = 4096;
  const Shape shape = scores.shape;
  const PeakPlan plan = peaks.plan;
  const Grid tiles = tiles_of(shape);
  const Grid grid{std::min(tiles.x * tiles.y * kBlocksPerTile, kMostBlocks), 1, tiles.images};
  const std::size_t words = std::size_t{tiles.x} * tiles.y * kWordsPerTileRow * kTileHeight;
  const ArrayArg<u32> zeros = gpu.zeros(2 * words + RoundsArgs::kCounters, shape.batch);
  peaks.marks = make_marks(gpu, shape);
  RoundsArgs args{.scores = peaks.scores,
                  .type = scores.type,
                  .plan = plan,
                  .fresh = peaks.marks.bits,
                  .kept = zeros,
                  .retired = zeros.after(words),
                  .counters = zeros.after(2 * words),
                  .list = gpu.scratch<u32>(most_peaks(shape, plan.radius, plan.ties), shape.batch),
                  .round = 0};
  while (args.round < std::min(plan.rounds, kLastWideRound)) {
    if (args.round > 0) {
      gpu.launch("rounds_retire", grid, args);
      peaks.retired = args.retired;
    }
    peaks.windows = windows.summarise(peaks.retired);
    launch_on_scores(gpu, args.round > 0 ? kMarkLive : kMark, scores, peaks);
    ++args.round;
    gpu.launch("rounds_list", blocks_for(divide_up<u64>(words, args.kThreads), shape.batch), args);
  }
  if (plan.rounds > kLastWideRound) gpu.launch("rounds_finish", {1, 1, tiles.images}, args);
  return args.kept;
}

// Runs all that comes before the kernel that writes the result.
PeaksArgs prepare(const Launcher& gpu, const ImageView& scores, const PeakPlan& plan) {
  const Windows windows(gpu, scores, plan.radius);
  PeaksArgs args{};
  args.scores = gpu.plane<const u8>(scores);
  args.type = scores.type;
  args.plan = plan;
  if (plan.rounds > 1) {
    args.kept = play_rounds(gpu, scores, windows, args);
    // The rounds have done the searching, so the last kernel needs no halo.
    args.plan.radius = 0;
  } else {
    args.windows = windows.summarise({});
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
