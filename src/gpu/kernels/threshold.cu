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

// Values pass between the branches as words, or the compiler takes small ones apart.
template <typename V, typename T, typename Words>
KP_INLINE Words threshold_words(Words words, ThresholdMode mode, const ThresholdValues<T>& values) {
  using Lanes = Pack<V, sizeof words / sizeof(V)>;
  rules::visit_mode(mode, [&](auto chosen) {
    constexpr ThresholdMode kMode = decltype(chosen)::kMode;
    auto lanes = bits_as<Lanes, Words>(words);
    KP_UNROLL
    for (V& lane : lanes.at) {
      if constexpr (kIsHalf<T>) {
        lane = static_cast<V>(rules::threshold<kMode, s32>(lane, values));
      } else {
        lane = rules::threshold<kMode, V>(lane, values);
      }
    }
    words = bits_as<Words, Lanes>(lanes);
  });
  return words;
}

template <typename T, typename V = T>
KP_INLINE void threshold_rows(const Block& block, const ThresholdArgs<T>& args,
                              NoShared& /*shared*/) {
  using Args = ThresholdArgs<T>;
  using Values = Pack<T, Args::kValuesPerThread / Args::kPacks>;
  using Words = Pack<u32, 4>;
  using AllWords = Pack<Words, Args::kPacks>;
  constexpr int kCount = sizeof(Values) / sizeof(T);
  constexpr u32 kShare = Args::kThreads * Args::kValuesPerThread;
  const auto first = static_cast<s64>(u64{static_cast<u32>(block.x)} * kShare);
  const Plane<const T> image = open(block, args.image);
  const Plane<T> out = open(block, args.out);
  const auto find_values = [&]() -> ThresholdValues<T> {
    if ((args.level.each.address | args.max_value.each.address) == 0) return args.values;
    return rules::threshold_values<T, F64>(value_of(block, args.level),
                                           value_of(block, args.max_value));
  };
  const u64 misfit = (reinterpret_cast<u64>(image.bytes) | reinterpret_cast<u64>(out.bytes)) % 16;

  // A frame takes little longer than one thread does, so the usual case has a short way of its own.
  if (misfit == 0 && image.height == 1 && args.row_length % kCount == 0) {
    const u32 own = block.thread;
    const auto packs = static_cast<u32>(rules::Min<u64>(args.row_length - first, kShare)) / kCount;
    AllWords words{};
    KP_UNROLL
    for (u32 i = 0; i < Args::kPacks; ++i) {
      const u32 pack = own + i * Args::kThreads;
      if (pack < packs) words.at[i] = reinterpret_cast<const Words*>(image.row(0) + first)[pack];
    }
    words = threshold_words<V, T, AllWords>(words, args.mode, find_values());
    KP_UNROLL
    for (u32 i = 0; i < Args::kPacks; ++i) {
      const u32 pack = own + i * Args::kThreads;
      if (pack < packs) reinterpret_cast<Words*>(out.row(0) + first)[pack] = words.at[i];
    }
    return;
  }

  const ThresholdValues<T> values = find_values();
  const s64 end = rules::Min<s64>(first + kShare, args.row_length);
  for (int y = block.y; y < image.height; y += block.count_y) {
    KP_NO_UNROLL
    for (s64 x = first + block.thread * kCount; x < end; x += Args::kThreads * kCount) {
      const int count = static_cast<int>(end - x);
      const auto words = bits_as<Words, Values>(Values::load(image.row(y) + x, count));
      bits_as<Values, Words>(threshold_words<V, T, Words>(words, args.mode, values))
          .store(out.row(y) + x, count);
    }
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
