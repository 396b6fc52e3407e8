// Canny's gradient and its classes, for every pixel type and for colour.

#include "gpu/kernels/dialect.h"

#include "gpu/kernels/edges.h"
#include "gpu/kernels/strip.h"

namespace keenpoint::gpu {

// `V` holds the gradients and `M` the magnitudes. Grey pixels at size 3 have kernels of their own,
// which need far fewer registers.
template <typename Pixel, typename V, typename M, bool IsPlain = false>
KP_INLINE void measure_strip(const Block& block, const GradientArgs& args, StripPlaces& places) {
  const Plane<const u8> image = open(block, args.image);
  const Column column(block);
  places.find(block, column, image);
  if (!image.contains(column.x, column.top)) return;
  const int size = IsPlain ? 3 : args.plan.size;
  const int channels = IsPlain ? 1 : args.channels;
  V best_x[kStripHeight] = {};
  V best_y[kStripHeight] = {};
  M best[kStripHeight] = {};
  KP_NO_UNROLL
  for (int i = 0; i < channels; ++i) {
    const Channel<Pixel> channel{
        image.bytes + i * args.channel_stride, image.stride, IsPlain ? 1 : args.step,
        places.xs + StripPlaces::kReach + block.thread, places.ys + StripPlaces::kReach};
    V gx[kStripHeight];
    V gy[kStripHeight];
    sobel_column<Pixel, V>(channel, size, gx, gy);
    KP_UNROLL
    for (int row = 0; row < kStripHeight; ++row) {
      if constexpr (sizeof(Pixel) == 1) {
        if (size == 7) {
          gx[row] = rules::canny_gradient<7, V>(gx[row]);
          gy[row] = rules::canny_gradient<7, V>(gy[row]);
        }
      }
      const M magnitude = args.plan.norm == Norm::l1
                              ? rules::canny_magnitude<Norm::l1, V>(gx[row], gy[row])
                              : rules::canny_magnitude<Norm::l2, M>(gx[row], gy[row]);
      if (i > 0 && !rules::is_stronger_channel<M>(magnitude, best[row])) continue;
      best_x[row] = gx[row];
      best_y[row] = gy[row];
      best[row] = magnitude;
    }
  }

  // A scalar Abs keeps the sign of a float's zero, which adding 0 drops.
  const auto magnitude = [&](int row) -> M { return best[row] + 0; };
  if (sizeof(M) == sizeof(s64) && args.writes_s64 != 0) {
    write_column<M>(open(block, args.magnitude), column, magnitude);
  } else {
    write_column<V>(open(block, args.magnitude), column, magnitude);
  }
  write_column<u8>(open(block, args.sector), column,
                   [&](int row) { return rules::canny_sector<V, V>(best_x[row], best_y[row]); });
}

template <typename M>
KP_INLINE void classify_strip(const Block& block, const EdgeClassArgs& args, NoShared& /*shared*/) {
  const Plane<const u8> plane = open(block, args.magnitude);
  const Plane<const u8> sectors = open(block, args.sector);
  const Column column(block);
  if (!plane.contains(column.x, column.top)) return;
  // Every load is of a pixel that exists, so that none waits for a test.
  M magnitudes[kStripHeight + 2][3];
  u8 sector[kStripHeight + 2];
  KP_UNROLL
  for (int row = 0; row < kStripHeight + 2; ++row) {
    const int y = column.top - 1 + row;
    const int near_y = rules::Min<int>(rules::Max<int>(y, 0), plane.height - 1);
    sector[row] = sectors.row(near_y)[column.x];
    KP_UNROLL
    for (int i = 0; i < 3; ++i) {
      const int x = column.x - 1 + i;
      const int near_x = rules::Min<int>(rules::Max<int>(x, 0), plane.width - 1);
      const M value = reinterpret_cast<const M*>(plane.row(near_y))[near_x];
      magnitudes[row][i] = x == near_x && y == near_y ? value : 0;
    }
  }
  const M low = args.limits.low.as<M>();
  const M high = args.limits.high.as<M>();
  write_column<u8>(open(block, args.out), column, [&](int row) -> int {
    const auto magnitude = [&](int dx, int dy) -> M { return magnitudes[row + 1 + dy][1 + dx]; };
    const bool is_edge = rules::And<bool>(magnitude(0, 0) > low,
                                          rules::is_ridge_along<M>(sector[row + 1], magnitude));
    return is_edge ? (magnitude(0, 0) > high ? int{kStrongEdge} : int{kWeakEdge}) : 0;
  });
}

KP_KERNEL(edges_gradient_u8_3, GradientArgs, StripPlaces, measure_strip<u8, s32, s32, true>)
KP_KERNEL(edges_gradient_u16_3, GradientArgs, StripPlaces, measure_strip<u16, s32, s64, true>)
KP_KERNEL(edges_gradient_f32_3, GradientArgs, StripPlaces, measure_strip<float, float, float, true>)
KP_KERNEL(edges_gradient_u8, GradientArgs, StripPlaces, measure_strip<u8, s32, s32>)
KP_KERNEL(edges_gradient_u16, GradientArgs, StripPlaces, measure_strip<u16, s32, s64>)
KP_KERNEL(edges_gradient_f32, GradientArgs, StripPlaces, measure_strip<float, float, float>)
KP_KERNEL(edges_classes_s32, EdgeClassArgs, NoShared, classify_strip<s32>)
KP_KERNEL(edges_classes_s64, EdgeClassArgs, NoShared, classify_strip<s64>)
KP_KERNEL(edges_classes_f32, EdgeClassArgs, NoShared, classify_strip<float>)

}  // namespace keenpoint::gpu
