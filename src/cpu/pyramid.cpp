// Each source row is blended across once, and two such rows then give a row of the level. For u8
// pixels, eight columns take their pairs of taps from 16 source bytes with one shuffle.

#include "cpu/pyramid.h"

#include <algorithm>
#include <span>
#include <type_traits>

#include "rules/pyramid.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/pyramid.cpp"
#include <hwy/foreach_target.h>

#include "cpu/blocks-inl.h"
#include "cpu/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace keenpoint::cpu::HWY_NAMESPACE {
namespace {

using rules::BlendTaps, rules::LevelAxis;

constexpr int kBlockColumns = kBlockBytes / 2;

// Blends any pixels, a column at a time.
template <typename Pixel>
class PlainBlender {
 public:
  using Sum = rules::BlendSum<Pixel>;

  PlainBlender(Workspace& scratch, LevelAxis across)
      : width_(across.size), taps_(scratch.take<BlendTaps>(width_)) {
    for (int x = 0; x < width_; ++x) taps_[x] = across.taps(x);
  }

  [[nodiscard]] Sum across(const Pixel* row, int x) const {
    return rules::blend<Sum>(row[taps_[x].first], row[taps_[x].second], taps_[x].weight);
  }

  void across(const Pixel* row, Sum* sums) const {
    for (int x = 0, width = width_; x < width; ++x) sums[x] = across(row, x);
  }

  void down(const Sum* upper, const Sum* lower, int weight, Pixel* out) const {
    for (int x = 0, width = width_; x < width; ++x) {
      out[x] = rules::blended_pixel<Pixel>(rules::blend(upper[x], lower[x], weight));
    }
  }

 protected:
  int width_;
  BlendTaps* taps_;
};

#if HWY_TARGET == HWY_SCALAR
using ByteBlender = PlainBlender<u8>;
#else
// For sources at least a block wide.
class ByteBlender : PlainBlender<u8> {
 public:
  using Sum = u16;

  ByteBlender(Workspace& scratch, LevelAxis across)
      : PlainBlender(scratch, across),
        starts_(RowRing<int>(scratch, 1, divide_up(width_, kBlockColumns))[0]),
        shuffles_(RowRing<u8>(scratch, 1, 2 * width_)[0]),
        weights_(RowRing<u16>(scratch, 1, width_)[0]),
        strays_(scratch.take<int>(width_)) {
    for (int x = 0; x < width_; ++x) {
      int& start = starts_[x / kBlockColumns];
      if (x % kBlockColumns == 0)
        start = std::min(taps_[x].first, across.source_size - kBlockBytes);
      weights_[x] = static_cast<u16>(taps_[x].weight);
      if (taps_[x].second - start >= kBlockBytes) {
        strays_[stray_count_++] = x;
        continue;
      }
      shuffles_[2 * x] = static_cast<u8>(taps_[x].first - start);
      shuffles_[2 * x + 1] = static_cast<u8>(taps_[x].second - start);
    }
  }

  void across(const u8* row, u16* sums) const {
    const Blocks bytes;
    const hn::Repartition<u16, Blocks> d;
    const int* starts = starts_;
    const u8* const shuffles = shuffles_;
    const u16* const weights = weights_;
#pragma GCC unroll 2
    for (std::ptrdiff_t x = 0, width = width_; x < width; x += lanes_of(d)) {
      const auto pairs = hn::BitCast(d, hn::TableLookupBytes(load_blocks(bytes, row, starts),
                                                             hn::Load(bytes, shuffles + 2 * x)));
      const auto rise = hn::Sub(hn::ShiftRight<8>(pairs), hn::And(pairs, hn::Set(d, 0xFF)));
      hn::Store(hn::Add(hn::ShiftLeft<8>(pairs), hn::Mul(rise, hn::Load(d, weights + x))), d,
                sums + x);
      starts += lanes_of(d) / kBlockColumns;
    }
    for (const int x : std::span(strays_, stray_count_)) {
      sums[x] = static_cast<u16>(PlainBlender::across(row, x));
    }
  }

  // Writes whole vectors. Rounding the rise down loses nothing, which keeps it all in 16 bits.
  void down(const u16* upper, const u16* lower, int weight, u8* out) const {
    const Blocks bytes;
    const hn::Repartition<u16, Blocks> d;
    const auto fraction = hn::Set(d, static_cast<u16>(weight << 8));
    const auto half = hn::Set(d, 0x80);
    const auto blend = [&](std::ptrdiff_t x) KP_LAMBDA {
      const auto first = hn::Load(d, upper + x);
      const auto second = hn::Load(d, lower + x);
      // A fall wraps, which adds the whole fraction to its product.
      const auto excess = hn::IfThenZeroElse(hn::Eq(hn::Max(first, second), second), fraction);
      const auto rise = hn::Sub(hn::MulHigh(hn::Sub(second, first), fraction), excess);
      return hn::BitCast(bytes, hn::Add(hn::Add(first, half), rise));
    };
    for (std::ptrdiff_t x = 0, width = width_; x < width; x += lanes_of(bytes)) {
      prefetch(out + x, kPrefetchedRows * width);
      hn::StoreU(hn::ConcatOdd(bytes, blend(x + lanes_of(d)), blend(x)), bytes, out + x);
    }
  }

 private:
  int* starts_;  // The source column of each block's first byte.
  u8* shuffles_;
  u16* weights_;
  int* strays_;  // The columns whose taps lie beyond their block.
  std::size_t stray_count_ = 0;
};
#endif

template <typename Blender, typename Pixel>
void blend_rows(const Band& band, Plane<const Pixel> source, Plane<Pixel> level) {
  const Blender blender(band.worker.scratch, LevelAxis::between(source.width, level.width));
  const RowRing<typename Blender::Sum> sums(band.worker.scratch, 2, level.width);
  const auto down = LevelAxis::between(source.height, level.height);
  int blended = -1;
  for (int y = band.rows.begin; y < band.rows.end; ++y) {
    const BlendTaps taps = down.taps(y);
    for (blended = std::max(blended, taps.first - 1); blended < taps.second; ++blended) {
      blender.across(source.row(blended + 1), sums[blended + 1]);
    }
    blender.down(sums[taps.first], sums[taps.second], taps.weight, level.row(y));
  }
}

void build_band(const Band& band, const ImageView& source, const MutableImageView& level) {
  if (source.type == PixelType::u16) {
    blend_rows<PlainBlender<u16>>(band, Plane<const u16>(source), Plane<u16>(level));
  } else if (source.type == PixelType::f32) {
    blend_rows<PlainBlender<float>>(band, Plane<const float>(source), Plane<float>(level));
  } else if (source.shape.width < kBlockBytes) {
    blend_rows<PlainBlender<u8>>(band, Plane<const u8>(source), Plane<u8>(level));
  } else {
    blend_rows<ByteBlender>(band, Plane<const u8>(source), Plane<u8>(level));
  }
}

}  // namespace
}  // namespace keenpoint::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace keenpoint::cpu {

HWY_EXPORT(build_band);

// NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): most calls use one level.
Pyramid::Pyramid(const Team& team, const ImageView& image, std::span<const Level> levels)
    : image_(image), levels_(levels) {
  std::ptrdiff_t bytes = 0;
  for (int i = 1; i < std::ssize(levels); ++i) {
    offsets_[i] = bytes;
    bytes += pitch(i) * levels[i].height;
  }
  if (bytes > 0) memory_ = team.lead().scratch.take_bytes(bytes);
}

std::ptrdiff_t Pyramid::pitch(int index) const {
  constexpr std::ptrdiff_t kLongestStore = HWY_NAMESPACE::kVectorBytes;
  return round_up(std::ptrdiff_t{levels_[index].row.width} * size_of(image_.type), kLongestStore);
}

MutableImageView Pyramid::room(int index) const {
  const Shape shape = shape_of(levels_[index]);
  return {memory_ + offsets_[index], image_.type, shape,
          Strides::interleaved(image_.type, shape, pitch(index))};
}

void Pyramid::build(const Team& team, int index) const {
  if (index == 0) return;
  const MutableImageView level = room(index);
  // All rows cost the same, and each band makes its own table of taps.
  constexpr Cost kCost{.nanoseconds_per_pixel = 0.4, .bands_per_thread = 1};
  team.for_job(level.shape, kCost).for_each_band([&](const Band& band) {
    HWY_DYNAMIC_DISPATCH(build_band)(band, pixels(index - 1), level);
  });
}

}  // namespace keenpoint::cpu
#endif
