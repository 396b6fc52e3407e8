#include "gpu/kernels/dialect.h"

#include "gpu/kernels/threshold.h"

namespace keenpoint::gpu {

KP_INLINE double value_of(const Block& block, const BatchValueArg& value) {
  return value.each.address != 0 ? *open(block, value.each) : value.all;
}

template <typename T>
KP_INLINE void threshold_rows(const Block& block, const ThresholdArgs<T>& args,
                              NoShared& /*shared*/) {
  constexpr int kCount = ThresholdArgs<T>::kValuesPerThread;
  const s64 x = (s64{block.x} * ThresholdArgs<T>::kThreads + block.thread) * kCount;
  if (x >= args.row_length) return;
  const Plane<const T> image = open(block, args.image);
  const Plane<T> out = open(block, args.out);
  ThresholdValues<T> values = args.values;
  if (args.level.each.address != 0 || args.max_value.each.address != 0) {
    values = rules::threshold_values<T>(value_of(block, args.level), value_of(block, args.max_value));
  }

  for (int y = block.y; y < image.height; y += block.count_y) {
    auto pack = Pack<T, kCount>::load(image.row(y) + x, args.row_length - x);
    rules::visit_mode(args.mode, [&](auto mode) {
      KP_UNROLL
      for (int i = 0; i < kCount; ++i) {
        pack.at[i] = rules::threshold<decltype(mode)::kMode>(pack.at[i], values);
      }
    });
    pack.store(out.row(y) + x, args.row_length - x);
  }
}

KP_KERNEL(threshold_u8, ThresholdArgs<u8>, NoShared, threshold_rows<u8>)
KP_KERNEL(threshold_u16, ThresholdArgs<u16>, NoShared, threshold_rows<u16>)
KP_KERNEL(threshold_s16, ThresholdArgs<s16>, NoShared, threshold_rows<s16>)
KP_KERNEL(threshold_u32, ThresholdArgs<u32>, NoShared, threshold_rows<u32>)
KP_KERNEL(threshold_s32, ThresholdArgs<s32>, NoShared, threshold_rows<s32>)
KP_KERNEL(threshold_f32, ThresholdArgs<float>, NoShared, threshold_rows<float>)
KP_KERNEL(threshold_f64, ThresholdArgs<double>, NoShared, threshold_rows<double>)

}  // namespace keenpoint::gpu
