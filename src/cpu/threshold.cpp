#include <cstdint>

#include "core/layout.h"
#include "cpu/operations.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/threshold.cpp"
#include <hwy/foreach_target.h>

#include "cpu/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace keenpoint::cpu::HWY_NAMESPACE {
namespace {

template <ThresholdMode Mode, typename T>
HWY_NOINLINE void threshold_run(const T* from, T* to, std::ptrdiff_t count,
                                ThresholdValues<T> values) {
  using Lane = std::conditional_t<kIsHalf<T>, s16, T>;
  const Tag<Lane> d;
  const std::ptrdiff_t lanes = lanes_of(d);
  const auto apply = [&](std::ptrdiff_t i, std::ptrdiff_t size) KP_LAMBDA {
    const auto pixels = load_up_to(d, reinterpret_cast<const Lane*>(from + i), size);
    store_up_to(lane_rules::threshold<Mode>(pixels, values), d, reinterpret_cast<Lane*>(to + i),
                size);
  };
  // A short first step aligns the stores, which pays only on a long run.
  constexpr std::ptrdiff_t kLongRun = 64;
  std::ptrdiff_t i = 0;
  if (count > kLongRun * lanes) {
    i = lanes -
        static_cast<std::ptrdiff_t>(reinterpret_cast<std::uintptr_t>(to) / sizeof(T) % lanes);
    apply(0, i);
  }
#pragma GCC unroll 4
  for (; i + lanes <= count; i += lanes) apply(i, lanes);
  if (i < count) apply(i, count - i);
}

void threshold_rows(Range rows, const ImageView& image, const MutableImageView& out,
                    ThresholdMode mode, double level, double max_value) {
  std::ptrdiff_t count = std::ptrdiff_t{image.shape.width} * image.shape.channels;
  if (has_packed_images(image) && has_packed_images(out)) {
    count *= rows.size();
    rows.end = rows.begin + 1;
  }
  visit_type(image.type, [&]<typename T>(T) {
    if constexpr (!std::is_same_v<T, s64>) {
      const ThresholdValues<T> values = rules::threshold_values<T>(level, max_value);
      rules::visit_mode(mode, [&]<ThresholdMode Mode>(rules::ModeConstant<Mode>) {
        for (int y = rows.begin; y < rows.end; ++y) {
          threshold_run<Mode>(image.row<T>(y), out.row<T>(y), count, values);
        }
      });
    }
  });
}

}  // namespace
}  // namespace keenpoint::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace keenpoint::cpu {

HWY_EXPORT(threshold_rows);

void threshold(const Team& team, const ImageView& image, const MutableImageView& out,
               ThresholdMode mode, double level, double max_value) {
  team.for_each_band([&](const Band& band) {
    HWY_DYNAMIC_DISPATCH(threshold_rows)(band.rows, image, out, mode, level, max_value);
  });
}

}  // namespace keenpoint::cpu
#endif
