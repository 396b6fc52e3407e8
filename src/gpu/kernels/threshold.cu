#include "gpu/kernels/dialect.h"

#include "gpu/kernels/threshold.h"

namespace keenpoint::gpu {

KP_INLINE F64 value_of(const Block& block, const BatchValueArg& value) {
  return bits_as<F64, u64>(value.each.address != 0 ? *open(block, value.each) : value.all);
}

// Four u8 lanes. As a mask, each is all ones or all zeros.
struct Bytes4 {
  u32 bits;
};
// NOLINTBEGIN(readability-identifier-naming): lane operations keep Highway's names.
template <typename T>
KP_INLINE Bytes4 Splat(Bytes4 /*like*/, T value) {
  return {value * 0x01010101U};
}
KP_INLINE Bytes4 Gt(Bytes4 a, Bytes4 b) { return {bytes_greater(a.bits, b.bits)}; }
KP_INLINE Bytes4 Or(Bytes4 a, Bytes4 b) { return {a.bits | b.bits}; }
KP_INLINE Bytes4 Not(Bytes4 a) { return {~a.bits}; }
KP_INLINE Bytes4 IfThenElseZero(Bytes4 mask, Bytes4 yes) { return {mask.bits & yes.bits}; }
KP_INLINE Bytes4 IfThenElse(Bytes4 mask, Bytes4 yes, Bytes4 no) {
  return {(mask.bits & yes.bits) | (~mask.bits & no.bits)};
}
// NOLINTEND(readability-identifier-naming)

template <ThresholdMode Mode, typename V, typename T, int Count>
KP_INLINE Pack<T, Count> threshold_as(const Pack<T, Count>& pack,
                                      const ThresholdValues<T>& values) {
  constexpr int kLanes = sizeof pack / sizeof(V);
  auto lanes = bits_as<Pack<V, kLanes>, Pack<T, Count>>(pack);
  KP_UNROLL
  for (int i = 0; i < kLanes; ++i) {
    if constexpr (kIsHalf<T>) {
      lanes.at[i] = static_cast<V>(rules::threshold<Mode, s32>(lanes.at[i], values));
    } else {
      lanes.at[i] = rules::threshold<Mode, V>(lanes.at[i], values);
    }
  }
  return bits_as<Pack<T, Count>, Pack<V, kLanes>>(lanes);
}

template <typename T, typename V = T>
KP_INLINE void threshold_rows(const Block& block, const ThresholdArgs<T>& args,
                              NoShared& /*shared*/) {
  constexpr int kCount = ThresholdArgs<T>::kValuesPerThread;
  const s64 x = (s64{block.x} * ThresholdArgs<T>::kThreads + block.thread) * kCount;
  if (x >= args.row_length) return;
  const int count = rules::Min<s64>(args.row_length - x, kCount);
  const Plane<const T> image = open(block, args.image);
  const Plane<T> out = open(block, args.out);
  ThresholdValues<T> values = args.values;
  if (!usually(args.level.each.address == 0 && args.max_value.each.address == 0)) {
    values = rules::threshold_values<T, F64>(value_of(block, args.level),
                                             value_of(block, args.max_value));
  }

  for (int y = block.y; y < image.height; y += block.count_y) {
    auto pack = Pack<T, kCount>::load(image.row(y) + x, count);
    rules::visit_mode(args.mode, [&](auto mode) {
      pack = threshold_as<decltype(mode)::kMode, V, T, kCount>(pack, values);
    });
    pack.store(out.row(y) + x, count);
  }
}

KP_KERNEL(threshold_u8, ThresholdArgs<u8>, NoShared, threshold_rows<u8, Bytes4>)
KP_KERNEL(threshold_u16, ThresholdArgs<u16>, NoShared, threshold_rows<u16>)
KP_KERNEL(threshold_s16, ThresholdArgs<s16>, NoShared, threshold_rows<s16>)
KP_KERNEL(threshold_u32, ThresholdArgs<u32>, NoShared, threshold_rows<u32>)
KP_KERNEL(threshold_s32, ThresholdArgs<s32>, NoShared, threshold_rows<s32>)
KP_KERNEL(threshold_f16, ThresholdArgs<Half>, NoShared, threshold_rows<Half, s16>)
KP_KERNEL(threshold_bf16, ThresholdArgs<BFloat16>, NoShared, threshold_rows<BFloat16, s16>)
KP_KERNEL(threshold_f32, ThresholdArgs<float>, NoShared, threshold_rows<float>)
KP_KERNEL(threshold_f64, ThresholdArgs<double>, NoShared, threshold_rows<double>)

}  // namespace keenpoint::gpu
