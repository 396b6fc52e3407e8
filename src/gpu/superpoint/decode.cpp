#include "gpu/kernels/decode.h"

#include "gpu/backend.h"
#include "gpu/peaks.h"
#include "gpu/selection.h"

namespace keenpoint::gpu {
namespace {

bool fits_in_tiles(const PeakPlan& plan) {
  return plan.radius <= kMaxDecodeRadius && (2 * s64{plan.rounds} - 1) * plan.radius <= kDecodeHalo;
}

void write_scores(const Launcher& gpu, const ImageView& logits, const MutableImageView& out) {
  gpu.launch("decode_scores", tiles_of(out.shape),
             ScoresArgs{cells_arg(gpu, logits), gpu.plane<float>(out)});
}

Marked mark_points(const Launcher& gpu, const ImageView& logits, const PeakPlan& plan,
                   const MarksArg& marks) {
  const Shape shape = pixels_of_cells(logits.shape);
  const MutableImageView scores = gpu.workspace().take_image(PixelType::f32, shape);
  const char* const kernel = plan.radius == 4 ? "decode_tiles_4" : "decode_tiles";
  if (!fits_in_tiles(plan) || !gpu.runtime().has_kernel(kernel)) {
    write_scores(gpu, logits, scores);
    return mark_peaks(gpu, scores, plan, {}, marks);
  }
  gpu.launch(kernel, tiles_of(shape),
             DecodeTilesArgs{cells_arg(gpu, logits), gpu.plane<float>(scores), plan, marks});
  return {scores, most_peaks(shape, plan.radius, plan.ties)};
}

const char* describing_kernel(PixelType type) {
  if (type == PixelType::f32) return "describe_f32";
  return type == PixelType::f16 ? "describe_f16" : "describe_bf16";
}

}  // namespace

Cells GpuBackend::superpoint_network(const Model& model, const ImageView& image,
                                     const LumaPlan& plan) {
  return Network(gpu_, model, best_convolver_).run(image, plan);
}

void GpuBackend::superpoint_scores(const ImageView& logits, const MutableImageView& out) {
  write_scores(gpu_, logits, out);
}

void GpuBackend::superpoint_points(const Cells& cells, const DecodePlan& plan,
                                   const SelectionPlan& selection, const PointSink& sink) {
  runtime_->forget_bindings();
  Destination list = select(gpu_, selection, sink, [&](int /*level*/, const MarksArg& marks) {
    return mark_points(gpu_, cells.logits, plan.peaks, marks);
  });
  if (sink.wants(kDescriptors)) {
    DescribeArgs args{cells_arg(gpu_, cells.descriptors), 0, plan.taps, list.points(),
                      list.take_descriptors()};
    if (cells.model != nullptr)
      Network(gpu_, *cells.model, best_convolver_)
          .run_descriptor_head(cells.descriptors, list, args);
    const u32 blocks = divide_up<u32>(list.limit(), DescribeArgs::kPoints);
    gpu_.launch(describing_kernel(args.descriptors.type),
                blocks_for(blocks, cells.logits.shape.batch), args);
  }
  list.deliver();
}

}  // namespace keenpoint::gpu
