#include "gpu/peaks.h"

#include <array>
#include <utility>

#include "gpu/backend.h"
#include "gpu/kernels/peaks.h"
#include "gpu/selection.h"

namespace keenpoint::gpu {
namespace {

ArrayArg<WindowBest> summarise_windows(const Launcher& gpu, const ImageView& scores, int radius) {
  const auto take = [&] {
    return gpu.scratch<WindowBest>(pixel_count(scores.shape), scores.shape.batch);
  };
  const std::array planes{take(), take()};
  WidenArgs args{gpu.plane<const u8>(scores), {}, {}, 0};
  for (int pass = 0, reached = 0; reached < radius; ++pass, reached += args.step) {
    args.from = std::exchange(args.to, planes[pass % 2]);
    args.step = std::min(2 * reached + 1, radius - reached);
    gpu.launch(scores.type == PixelType::u8 ? "peaks_widen_u8" : "peaks_widen_f32",
               tiles_of(scores.shape), args);
  }
  return args.to;
}

PeaksArgs prepare(const Launcher& gpu, const ImageView& scores, const PeakPlan& plan) {
  PeaksArgs args{};
  args.scores = gpu.plane<const u8>(scores);
  args.plan = plan;
  if (plan.radius > kMaxSearchedRadius) args.windows = summarise_windows(gpu, scores, plan.radius);
  return args;
}

}  // namespace

void list_peaks(const Launcher& gpu, const ImageView& scores, const PeakPlan& plan,
                RelativeFloor floor, const SelectionPlan& selection, const PointSink& sink) {
  PeaksArgs args = prepare(gpu, scores, plan);
  args.greatest = floor.greatest;
  args.quality = floor.quality;
  args.marks = make_marks(gpu, scores.shape, selection);
  gpu.launch(scores.type == PixelType::u8 ? "peaks_mark_u8" : "peaks_mark_f32",
             tiles_of(scores.shape), args);
  select(gpu, args.marks, scores, most_peaks(scores.shape, plan.radius, plan.ties), selection,
         sink).deliver();
}

void GpuBackend::nms(const ImageView& scores, const MutableImageView& out, const PeakPlan& plan) {
  PeaksArgs args = prepare(gpu_, scores, plan);
  args.out = gpu_.plane<u8>(out);
  gpu_.launch(scores.type == PixelType::u8 ? "peaks_map_u8" : "peaks_map_f32",
              tiles_of(scores.shape), args);
}

void GpuBackend::peaks(const ImageView& scores, const PeakPlan& plan,
                       const SelectionPlan& selection, const PointSink& sink) {
  list_peaks(gpu_, scores, plan, {}, selection, sink);
}

}  // namespace keenpoint::gpu
