#include "gpu/kernels/orb.h"

#include "gpu/backend.h"
#include "gpu/fast.h"
#include "gpu/selection.h"

namespace keenpoint::gpu {

void GpuBackend::orb(const ImageView& image, const OrbPlan& plan, const SelectionPlan& selection,
                     const PointSink& sink) {
  const Pyramid pyramid(gpu_, image, selection.levels);
  const auto mark = [&](int level, const MarksArg& marks) {
    return mark_fast(gpu_, pyramid.pixels(level), plan.corners, marks);
  };
  const Rescoring by_harris{pyramid, plan.response};
  const Destination list = select(gpu_, selection, sink, mark, &by_harris);
  if (sink.wants(kAngle) || sink.wants(kBinaryDescriptors)) {
    gpu_.launch("orb_describe", blocks_for(list.limit(), image.shape.batch),
                OrbArgs{.pyramid = pyramid.argument(gpu_),
                        .xy = list.array<const float>(kXy),
                        .most = list.limit(),
                        .size = list.points().size,
                        .level = list.array<const s32>(kLevel),
                        .given_angle = {},
                        .angle = list.array<float>(kAngle),
                        .descriptors = list.array<u8>(kBinaryDescriptors)});
  }
  list.deliver();
}

void GpuBackend::describe_orb(const ImageView& image, std::span<const Level> levels,
                              const OrbPoints& points, const OrbDescriptions& out) {
  const int batch = image.shape.batch;
  const auto each = static_cast<u32>(points.xy.size / batch);
  const Pyramid pyramid(gpu_, image, levels);
  gpu_.launch("orb_describe", blocks_for(each, batch),
              OrbArgs{.pyramid = pyramid.argument(gpu_),
                      .xy = gpu_.shares<const float>(points.xy, batch),
                      .most = each,
                      .size = {},
                      .level = gpu_.shares<const s32>(points.level, batch),
                      .given_angle = gpu_.shares<const float>(points.angle, batch),
                      .angle = gpu_.shares<float>(out.angle, batch),
                      .descriptors = gpu_.shares<u8>(out.binary_descriptors, batch)});
}

}  // namespace keenpoint::gpu
