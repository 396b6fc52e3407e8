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

#include "cpu/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace keenpoint::cpu::HWY_NAMESPACE {
namespace {

using rules::BlendTaps, rules::kWholeWeight, rules::LevelAxis;

constexpr int kBlockBytes = 16;
constexpr int kBlockColumns = kBlockBytes / 2;

#if HWY_HAVE_SCALABLE
using Bytes = hn::CappedTag<u8, kBlockBytes>;
#else
using Bytes = Tag<u8>;
#endif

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
template <typename D>
KP_INLINE hn::Vec<D> load_blocks(D d, const u8* row, const int* starts) {
  constexpr std::size_t kBlocks = hn::MaxLanes(D()) / kBlockBytes;
  if constexpr (kBlocks == 1) {
    return hn::LoadU(d, row + *starts);
  } else {
    const hn::Half<D> half;
    return hn::Combine(d, load_blocks(half, row, starts + kBlocks / 2),
                       load_blocks(half, row, starts));
  }
}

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
    const Bytes bytes;
    const hn::Repartition<u16, Bytes> d;
    const int* starts = starts_;
    const u8* const shuffles = shuffles_;
    const u16* const weights = weights_;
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

  // Writes whole vectors. The sums' upper bytes are blended apart, which keeps it all in 16 bits.
  void down(const u16* upper, const u16* lower, int weight, u8* out) const {
    const Tag<u16> d;
    const hn::RebindToSigned<decltype(d)> as_signed;
    const hn::Rebind<u8, decltype(d)> narrow;
    const auto upper_weight = hn::Set(d, static_cast<u16>(kWholeWeight - weight));
    const auto lower_weight = hn::Set(d, static_cast<u16>(weight));
    const auto blend = [&](auto first, auto second) KP_LAMBDA {
      return hn::Add(hn::Mul(first, upper_weight), hn::Mul(second, lower_weight));
    };
    for (std::ptrdiff_t x = 0, width = width_; x < width; x += lanes_of(d)) {
      const auto first = hn::Load(d, upper + x);
      const auto second = hn::Load(d, lower + x);
      const auto coarse = blend(hn::ShiftRight<8>(first), hn::ShiftRight<8>(second));
      // The products wrap, but what they lose is all in the coarse part.
      const auto fine = hn::Sub(blend(first, second), hn::ShiftLeft<8>(coarse));
      const auto sum = hn::Add(hn::Add(coarse, hn::Set(d, 0x80)), hn::ShiftRight<8>(fine));
      hn::StoreU(hn::DemoteTo(narrow, hn::BitCast(as_signed, hn::ShiftRight<8>(sum))), narrow,
                 out + x);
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
  constexpr std::ptrdiff_t kLongestStore = 32;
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
  team.for_shape(level.shape).for_each_band([&](const Band& band) {
    HWY_DYNAMIC_DISPATCH(build_band)(band, pixels(index - 1), level);
  });
}

}  // namespace keenpoint::cpu
#endif
