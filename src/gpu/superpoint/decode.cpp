#include "gpu/kernels/decode.h"

#include <algorithm>

#include "gpu/backend.h"
#include "gpu/kernels/shrink.h"
#include "gpu/peaks.h"
#include "gpu/selection.h"

namespace keenpoint::gpu {
namespace {

constexpr u32 kMostDescribingBlocks = 4096;

bool fits_in_tiles(const PeakPlan& plan) {
  return plan.radius <= kMaxDecodeRadius && (2 * s64{plan.rounds} - 1) * plan.radius <= kDecodeHalo;
}

void write_scores(const Launcher& gpu, const ImageView& logits, const MutableImageView& out) {
  gpu.launch("decode_scores", tiles_of(out.shape),
             ScoresArgs{cells_arg(gpu, logits), gpu.plane<float>(out)});
}

Destination list_points(const Launcher& gpu, const ImageView& logits, const PeakPlan& plan,
                        const SelectionPlan& selection, const PointSink& sink) {
  const Shape shape = pixels_of_cells(logits.shape);
  const MutableImageView scores = gpu.workspace().take_image(PixelType::f32, shape);
  const char* const kernel = plan.radius == 4 ? "decode_tiles_4" : "decode_tiles";
  if (!fits_in_tiles(plan) || !gpu.runtime().has_kernel(kernel)) {
    write_scores(gpu, logits, scores);
    return list_peaks(gpu, scores, plan, {}, selection, sink);
  }
  const MarksArg marks = make_marks(gpu, shape, selection);
  gpu.launch(kernel, tiles_of(shape),
             DecodeTilesArgs{cells_arg(gpu, logits), gpu.plane<float>(scores), plan, marks});
  return select(gpu, marks, scores, most_peaks(shape, plan.radius, plan.ties), selection, sink);
}

const char* describing_kernel(PixelType type) {
  if (type == PixelType::f32) return "describe_f32";
  return type == PixelType::f16 ? "describe_f16" : "describe_bf16";
}

}  // namespace

Cells GpuBackend::superpoint_network(const Model& model, const ImageView& image,
                                     const LumaPlan& plan) {
  runtime_->overlap_launches();
  return Network(gpu_, model, best_convolver_).run(image, plan);
}

void GpuBackend::superpoint_scores(const ImageView& logits, const MutableImageView& out) {
  write_scores(gpu_, logits, out);
}

void GpuBackend::superpoint_points(const Cells& cells, const DecodePlan& plan,
                                   const SelectionPlan& selection, const PointSink& sink) {
  runtime_->overlap_launches();
  runtime_->forget_bindings();
  const auto batch = static_cast<u32>(cells.logits.shape.batch);
  Destination list = list_points(gpu_, cells.logits, plan.peaks, selection, sink);
  if (sink.wants_descriptors()) {
    DescribeArgs args{cells_arg(gpu_, cells.descriptors), 0, plan.sampling, list.points(),
                      list.take_descriptors()};
    if (cells.model != nullptr)
      Network(gpu_, *cells.model, best_convolver_)
          .run_descriptor_head(cells.descriptors, list, args);
    const u32 blocks =
        std::min(divide_up<u32>(list.limit(), DescribeArgs::kPoints), kMostDescribingBlocks);
    gpu_.launch(describing_kernel(args.descriptors.type), {blocks, 1, batch}, args);
  }
  if (!plan.scale.is_one()) {
    gpu_.launch("shrink_points_back",
                {divide_up<u32>(list.limit(), UnshrinkArgs::kThreads), 1, batch},
                UnshrinkArgs{list.points(), plan.scale});
  }
  list.deliver();
}

}  // namespace keenpoint::gpu
