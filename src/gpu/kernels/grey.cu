#include "gpu/kernels/dialect.h"

#include "gpu/kernels/grey.h"

namespace keenpoint::gpu {

template <typename T, int Channels>
KP_INLINE void grey_rows(const Block& block, const GreyArgs<T>& args, NoShared& /*shared*/) {
  constexpr int kCount = GreyArgs<T>::kValuesPerThread;
  const s64 x = (s64{block.x} * GreyArgs<T>::kThreads + block.thread) * kCount;
  if (x >= args.row_length) return;
  const int count = rules::Min<s64>(args.row_length - x, kCount);
  const Plane<const T> image = open(block, args.image);
  const Plane<T> out = open(block, args.out);
  const bool is_rgb = args.order == ColorOrder::rgb;

  for (int y = block.y; y < image.height; y += block.count_y) {
    const auto pixels =
        Pack<T, kCount * Channels>::load(image.row(y) + x * Channels, count * Channels);
    Pack<T, kCount> grey;
    KP_UNROLL
    for (int i = 0; i < kCount; ++i) {
      const T first = pixels.at[i * Channels];
      const T green = pixels.at[i * Channels + 1];
      const T third = pixels.at[i * Channels + 2];
      if constexpr (kIsFloat<T>) {
        grey.at[i] = rules::float_grey<T>(is_rgb ? first : third, green, is_rgb ? third : first);
      } else {
        grey.at[i] = rules::grey<u32>(is_rgb ? first : third, green, is_rgb ? third : first);
      }
    }
    grey.store(out.row(y) + x, count);
  }
}

KP_INLINE void round_rows(const Block& block, const ToF32Args& args, NoShared& /*shared*/) {
  const Plane<const u8> image = open(block, args.image);
  const Plane<float> out = open(block, args.out);
  const int size = args.type == PixelType::f64 ? 8 : 2;
  for (int y = block.y; y < image.height; y += block.count_y) {
    KP_UNROLL
    for (int i = 0; i < ToF32Args::kValuesPerThread; ++i) {
      const s64 x =
          (s64{block.x} * ToF32Args::kValuesPerThread + i) * ToF32Args::kThreads + block.thread;
      if (x >= args.row_length) continue;
      out.row(y)[x] = rules::canonical(rules::read_value(image.row(y) + x * size, args.type));
    }
  }
}

KP_KERNEL(grey_to_f32, ToF32Args, NoShared, round_rows)
KP_KERNEL(grey_f32_3, GreyArgs<float>, NoShared, grey_rows<float, 3>)
KP_KERNEL(grey_f32_4, GreyArgs<float>, NoShared, grey_rows<float, 4>)
KP_KERNEL(grey_u8_3, GreyArgs<u8>, NoShared, grey_rows<u8, 3>)
KP_KERNEL(grey_u8_4, GreyArgs<u8>, NoShared, grey_rows<u8, 4>)
KP_KERNEL(grey_u16_3, GreyArgs<u16>, NoShared, grey_rows<u16, 3>)
KP_KERNEL(grey_u16_4, GreyArgs<u16>, NoShared, grey_rows<u16, 4>)

}  // namespace keenpoint::gpu
