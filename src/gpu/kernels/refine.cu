#include "gpu/kernels/dialect.h"

#include "gpu/kernels/refine.h"
#include "rules/refine.h"

namespace keenpoint::gpu {

constexpr int kThreads = RefineArgs::kThreads;

struct RefineShared {
  float window[(kThreads + 2) * (kThreads + 2)];
  float sums[rules::kRefineSums][kThreads];
};

template <typename Pixel>
KP_INLINE void refine_points(const Block& block, const RefineArgs& args, RefineShared& shared) {
  const Plane<const u8> image = open(block, args.image);
  const int radius = args.plan.radius;
  const int side = 2 * radius + 4;
  const int column = block.thread;
  for (u64 point = block.x; point < args.size; point += block.count_x) {
    const float* const xy = open(block, args.xy) + 2 * point;
    rules::Refinement refinement(xy[0], xy[1], image.width, image.height);
    while (refinement.is_moving()) {
#pragma unroll 4
      for (int i = block.thread; i < side * side; i += kThreads) {
        const auto within = [&](int index, int size) {
          return rules::Min<int>(rules::Max<int>(index - radius - 1, 0), size - 1);
        };
        const u8* const row = image.row(within(refinement.row() + i / side, image.height));
        shared.window[i] = reinterpret_cast<const Pixel*>(
            row)[within(refinement.column() + i % side, image.width)];
      }
      block.barrier();
      if (column <= 2 * radius) {
        const float* const middle = shared.window + (radius + 1) * side + column + 1;
        rules::refine_column<float>(
            args.plan, refinement.fraction(), static_cast<float>(column - radius),
            args.plan.weights[rules::Abs<int>(column - radius)],
            [&](int dx, int dy) { return middle[dy * side + dx]; },
            [&](int i, float sum) { shared.sums[i][column] = sum; });
      }
      block.barrier();
      refinement.step(2 * radius + 1, [&](int i, int other) { return shared.sums[i][other]; });
      block.rejoin();
    }
    const Place place = refinement.result(radius);
    // The output may be the input, which every thread has to read first.
    block.barrier();
    if (block.thread < 2)
      open(block, args.out)[2 * point + block.thread] = block.thread == 0 ? place.x : place.y;
    block.rejoin();
  }
}

KP_KERNEL(refine_u8, RefineArgs, RefineShared, refine_points<u8>)
KP_KERNEL(refine_u16, RefineArgs, RefineShared, refine_points<u16>)
KP_KERNEL(refine_f32, RefineArgs, RefineShared, refine_points<float>)

}  // namespace keenpoint::gpu
