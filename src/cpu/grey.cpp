#include "cpu/operations.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/grey.cpp"
#include <hwy/foreach_target.h>

#include "cpu/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace keenpoint::cpu::HWY_NAMESPACE {
namespace {

template <typename D, typename V = hn::Vec<D>>
KP_INLINE V weigh_whole(D d, V red, V green, V blue) {
  using T = hn::TFromD<D>;
#if HWY_TARGET == HWY_SCALAR
  return hn::Set(
      d, static_cast<T>(rules::grey<u32>(hn::GetLane(red), hn::GetLane(green), hn::GetLane(blue))));
#else
  // Even and odd pixels take turns in lanes of twice the width, which needs no shuffle.
  constexpr int kBits = 8 * sizeof(T);
  const hn::RepartitionToWide<D> wide;
  const auto even = [&](V v)
                        KP_LAMBDA { return hn::And(hn::BitCast(wide, v), hn::Set(wide, T(~0U))); };
  const auto odd = [&](V v) KP_LAMBDA { return hn::ShiftRight<kBits>(hn::BitCast(wide, v)); };
  const auto grey = [&](const auto& half) KP_LAMBDA {
    return lane_rules::grey<decltype(half(red)), 2 * sizeof(T)>(half(red), half(green), half(blue));
  };
  return hn::BitCast(d, hn::Or(grey(even), hn::ShiftLeft<kBits>(grey(odd))));
#endif
}

template <typename D, typename V = hn::Vec<D>>
KP_INLINE V weigh([[maybe_unused]] D d, V red, V green, V blue) {
  if constexpr (kIsFloat<hn::TFromD<D>>) {
    return lane_rules::float_grey(red, green, blue);
  } else {
    return weigh_whole(d, red, green, blue);
  }
}

template <typename T, int Channels, ColorOrder Order>
void convert_rows(Range rows, Plane<const T> image, Plane<T> out) {
  constexpr int kBytesAhead = 2048;
  const Tag<T> d;
  const std::ptrdiff_t lanes = lanes_of(d);
  const auto convert = [&](const T* pixels) KP_LAMBDA {
    auto first = hn::Undefined(d);
    auto green = first;
    auto third = first;
    if constexpr (Channels == 3) {
      hn::LoadInterleaved3(d, pixels, first, green, third);
    } else {
      auto alpha = first;
      hn::LoadInterleaved4(d, pixels, first, green, third, alpha);
    }
    return Order == ColorOrder::rgb ? weigh(d, first, green, third) : weigh(d, third, green, first);
  };

  for (int y = rows.begin; y < rows.end; ++y) {
    const T* const from = image.row(y);
    T* const to = out.row(y);
    std::ptrdiff_t x = 0;
    for (; x + lanes <= image.width; x += lanes) {
      for (int line = 0; line < Channels * lanes * int{sizeof(T)}; line += kVectorBytes) {
        prefetch(from + x * Channels, kBytesAhead + line);
      }
      prefetch(to + x, kBytesAhead);
      hn::StoreU(convert(from + x * Channels), d, to + x);
    }
    if (x == image.width) continue;
    if (x > 0) {
      x = image.width - lanes;
      hn::StoreU(convert(from + x * Channels), d, to + x);
    } else {
      T narrow[kVectorBytes * Channels] = {};
      std::copy_n(from, image.width * Channels, narrow);
      store_up_to(convert(narrow), d, to, image.width);
    }
  }
}

template <typename T>
void convert_by_channels(Range rows, const ImageView& image, const MutableImageView& out,
                         ColorOrder order) {
  using enum ColorOrder;
  const auto convert = image.shape.channels == 3
                           ? (order == rgb ? convert_rows<T, 3, rgb> : convert_rows<T, 3, bgr>)
                           : (order == rgb ? convert_rows<T, 4, rgb> : convert_rows<T, 4, bgr>);
  convert(rows, Plane<const T>(image), Plane<T>(out));
}

void grey_rows(Range rows, const ImageView& image, const MutableImageView& out, ColorOrder order) {
  if (image.type == PixelType::u8) {
    convert_by_channels<u8>(rows, image, out, order);
  } else if (image.type == PixelType::u16) {
    convert_by_channels<u16>(rows, image, out, order);
  } else {
    convert_by_channels<float>(rows, image, out, order);
  }
}

// Compilers make vectors of this loop. Highway's own conversion from f16 loses infinities on some
// targets.
template <typename T>
void round_rows(Range rows, Plane<const T> image, Plane<float> out) {
  for (int y = rows.begin; y < rows.end; ++y) {
    const T* const from = image.row(y);
    float* const to = out.row(y);
    for (int x = 0; x < image.width; ++x) to[x] = rules::canonical(rules::to_float(from[x]));
  }
}

void f32_rows(Range rows, const ImageView& image, Plane<float> out) {
  switch (image.type) {
    case PixelType::f16: return round_rows(rows, Plane<const Half>(image), out);
    case PixelType::bf16: return round_rows(rows, Plane<const BFloat16>(image), out);
    default: return round_rows(rows, Plane<const double>(image), out);
  }
}

}  // namespace
}  // namespace keenpoint::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace keenpoint::cpu {

HWY_EXPORT(grey_rows);
HWY_EXPORT(f32_rows);

void to_f32(const Team& team, const ImageView& image, const MutableImageView& out) {
  team.for_each_band([&](const Band& band) {
    HWY_DYNAMIC_DISPATCH(f32_rows)(band.rows, image, Plane<float>(out));
  });
}

void to_grey(const Team& team, const ImageView& image, const MutableImageView& out,
             ColorOrder order) {
  team.for_each_band(
      [&](const Band& band) { HWY_DYNAMIC_DISPATCH(grey_rows)(band.rows, image, out, order); });
}

}  // namespace keenpoint::cpu
#endif
