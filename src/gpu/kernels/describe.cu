// SuperPoint's descriptors. 32 threads take a point, each of them every 32nd value.

#include "gpu/kernels/dialect.h"

#include "gpu/kernels/decode.h"

namespace keenpoint::gpu {

using rules::kNormParts;
using rules::Taps;
constexpr int kValues = kDescriptorSize / kNormParts;

KP_INLINE float sum_of_squares(const float* values) {
  float sum = 0;
  KP_UNROLL
  for (int i = 0; i < kValues; ++i) sum += values[i] * values[i];
  return sum;
}

// Completes two sums over the point's threads.
KP_INLINE void add_parts(const Block& block, float& first, float& second) {
  static_assert(kNormParts <= 32);
  KP_UNROLL_BARRIERS
  for (int distance = kNormParts / 2; distance > 0; distance /= 2) {
    const u64 other =
        block.exchange(u64{bits_as<u32>(second)} << 32 | bits_as<u32>(first), distance);
    first += bits_as<float>(static_cast<u32>(other));
    second += bits_as<float>(static_cast<u32>(other >> 32));
    block.rejoin();
  }
}

template <typename T>
KP_INLINE void describe_points(const Block& block, const DescribeArgs& args, NoShared& /*shared*/) {
  const CellsArg& cells = args.descriptors;
  const Plane<const u8> plane = open(block, cells.plane);
  const u32 size = *open(block, args.points.size);
  const int part = block.thread % kNormParts;
  const s64 own_offset = part / 8 * cells.group_stride + part % 8 * cells.channel_stride;
  for (u64 first = u64{DescribeArgs::kPoints} * block.x; first < size;
       first += DescribeArgs::kPoints * block.count_x) {
    // Threads past the list repeat its last point, to keep their place in the exchanges.
    const u64 own = first + block.thread / kNormParts;
    const auto point = static_cast<s64>(rules::Min<u64>(own, size - 1));
    const float* const xy = open(block, args.points.xy) + 2 * point;
    const Taps taps(xy[0], xy[1], plane.width, plane.height, args.taps);

    float values[Taps::kCount][kValues];
    float sums[Taps::kCount];
    KP_UNROLL
    for (int tap = 0; tap < Taps::kCount; ++tap) {
      const u8* const cell = args.are_taps != 0
                                 ? plane.row(0) + (point * Taps::kCount + tap) * cells.cell_stride
                                 : plane.row(taps.y(tap)) + taps.x(tap) * cells.cell_stride;
      KP_UNROLL
      for (int i = 0; i < kValues; ++i)
        values[tap][i] =
            rules::read_as<T>(cell + own_offset + i * (kNormParts / 8) * cells.group_stride);
    }
    KP_UNROLL
    for (int tap = 0; tap < Taps::kCount; ++tap) sums[tap] = sum_of_squares(values[tap]);
    add_parts(block, sums[0], sums[1]);
    add_parts(block, sums[2], sums[3]);

    float blend[kValues] = {};
    KP_UNROLL
    for (int tap = 0; tap < Taps::kCount; ++tap) {
      const float weight = rules::over_length(taps.weight(tap), sums[tap]);
      KP_UNROLL
      for (int i = 0; i < kValues; ++i) blend[i] += weight * values[tap][i];
    }
    float sum = sum_of_squares(blend);
    add_parts(block, sum, sums[0]);
    const float scale = rules::over_length(1, sum);
    float* const out = open(block, args.out) + point * kDescriptorSize + part;
    KP_UNROLL
    for (int i = 0; i < kValues; ++i) {
      if (own < size) out[i * kNormParts] = rules::canonical(blend[i] * scale);
    }
    block.rejoin();
  }
}

KP_KERNEL(describe_f32, DescribeArgs, NoShared, describe_points<float>)
KP_KERNEL(describe_f16, DescribeArgs, NoShared, describe_points<Half>)
KP_KERNEL(describe_bf16, DescribeArgs, NoShared, describe_points<BFloat16>)

}  // namespace keenpoint::gpu
