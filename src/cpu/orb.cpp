// ORB works point by point, on the few pixels around each: no level is blurred or differentiated
// as a whole.

#include "cpu/orb.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <optional>

#include "rules/border.h"
#include "rules/orb.h"
#include "rules/orb_pattern.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/orb.cpp"
#include <hwy/foreach_target.h>

#include "cpu/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace keenpoint::cpu::HWY_NAMESPACE {

namespace lane_rules {
#include "rules/orb.inc"
}  // namespace lane_rules

namespace {

using rules::kOrbBits, rules::kOrbBlurReach, rules::kOrbDiscReach, rules::kOrbReach;

// Pixels around a centre.
struct Window {
  const u8* centre;
  std::ptrdiff_t stride;

  template <typename D>
  [[nodiscard]] KP_INLINE hn::Vec<D> load(D d, int x, int y) const {
    return load_as(d, centre + y * stride + x);
  }
};

// A patch's rows are three of these vectors wide.
using PatchTag = hn::CappedTag<u16, 16>;
constexpr int kPitch = 48;
constexpr int kReach = kOrbReach + kOrbBlurReach;
constexpr int kDiscWidth = 32;

// All ones in the disc, for each row from its centre.
alignas(64) constexpr auto kDisc = [] {
  std::array<std::array<s16, kDiscWidth>, kOrbDiscReach + 1> rows{};
  for (int v = 0; v <= kOrbDiscReach; ++v) {
    const int half = rules::orb_half_width(v);
    std::fill_n(rows[v].begin() + kOrbDiscReach - half, 2 * half + 1, -1);
  }
  return rows;
}();

// The pattern's first pixels, and then its second.
struct Samples {
  std::array<float, 2 * kOrbBits> u;
  std::array<float, 2 * kOrbBits> v;
};
alignas(64) constexpr Samples kSamples = [] {
  Samples samples{};
  for (int bit = 0; bit < kOrbBits; ++bit) {
    const rules::OrbPair pair = rules::kOrbPattern[bit];
    samples.u[bit] = pair.u1;
    samples.v[bit] = pair.v1;
    samples.u[kOrbBits + bit] = pair.u2;
    samples.v[kOrbBits + bit] = pair.v2;
  }
  return samples;
}();

float measure_angle(Window window) {
  const hn::RebindToSigned<PatchTag> d;
  alignas(64) std::array<s16, kDiscWidth> sums;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  alignas(64) std::array<s16, kDiscWidth>
      moments;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  for (int i = 0; i < kDiscWidth; i += lanes_of(d)) {
    auto sum = hn::And(window.load(d, i - kOrbDiscReach, 0), hn::Load(d, &kDisc[0][i]));
    // Summing the running sum counts each row as often as its distance from the centre.
    auto outer = hn::Zero(d);
    auto moment = outer;
    KP_NO_UNROLL
    for (int v = kOrbDiscReach; v > 0; --v) {
      const auto inside = hn::Load(d, &kDisc[v][i]);
      const auto below = hn::And(window.load(d, i - kOrbDiscReach, v), inside);
      const auto above = hn::And(window.load(d, i - kOrbDiscReach, -v), inside);
      sum = hn::Add(sum, hn::Add(below, above));
      outer = hn::Add(outer, hn::Sub(below, above));
      moment = hn::Add(moment, outer);
    }
    hn::Store(sum, d, &sums[i]);
    hn::Store(moment, d, &moments[i]);
  }
  int along_x = 0;
  int along_y = 0;
  for (s16 i = 0; i < kDiscWidth; ++i) {
    along_x += static_cast<s16>(i - kOrbDiscReach) * sums[i];
    along_y += moments[i];
  }
  return rules::angle_of(static_cast<float>(along_x), static_cast<float>(along_y));
}

class Describer {
 public:
  // The patch of a pixel: in place, or mirrored into a copy where it passes an edge.
  Window window_at(Plane<const u8> level, int x, int y) {
    if (x >= kReach && x - kReach + kPitch <= level.width && y >= kReach &&
        y + kReach < level.height) {
      return {level.row(y) + x, level.stride};
    }
    std::array<int, 2 * kReach + 1> columns;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    for (int i = 0; i <= 2 * kReach; ++i) {
      columns[i] = rules::fold(x - kReach + i, level.width, Border::reflect101);
    }
    for (int row = 0; row <= 2 * kReach; ++row) {
      const u8* const from =
          level.row(rules::fold(y - kReach + row, level.height, Border::reflect101));
      for (int i = 0; i <= 2 * kReach; ++i) copy_[row * kPitch + i] = from[columns[i]];
    }
    return {&copy_[kReach * kPitch + kReach], kPitch};
  }

  HWY_NOINLINE void blur(Window window) {
    const PatchTag d;
    for (int x = 0; x < kPitch; x += lanes_of(d)) {
      const auto pixel = [&](int y) KP_LAMBDA { return window.load(d, x - kReach, y - kOrbReach); };
      auto a = pixel(-3);
      auto b = pixel(-2);
      auto c = pixel(-1);
      auto centre = pixel(0);
      auto e = pixel(1);
      auto f = pixel(2);
#pragma GCC unroll 7
      for (int y = 0; y < kRows; ++y) {
        const auto g = pixel(y + 3);
        const auto tap = [&](int dy) KP_LAMBDA {
          if (dy < 0) return dy == -3 ? a : (dy == -2 ? b : c);
          return dy == 0 ? centre : (dy == 1 ? e : (dy == 2 ? f : g));
        };
        hn::Store(lane_rules::orb_blur_down(tap), d, &columns_[y * kPitch + x]);
        a = b, b = c, c = centre, centre = e, e = f, f = g;
      }
    }
    for (int y = 0; y < kRows; ++y) {
      // Far from the middle row, the pattern's disc is no wider than two vectors.
      const bool is_narrow = std::abs(y - kOrbReach) >= kNarrowRow;
      const int begin = y * kPitch + (is_narrow ? kOrbReach - kOrbDiscReach : 0);
      const int end = begin + (is_narrow ? kDiscWidth : kRows);
      for (int i = begin; i < end; i += lanes_of(d)) {
        const auto tap = [&](int dx)
                             KP_LAMBDA { return hn::LoadU(d, &columns_[i + kOrbBlurReach + dx]); };
        hn::StoreU(lane_rules::orb_blur_across(tap), d, &blurred_[i]);
      }
    }
  }

  HWY_NOINLINE void compare(float angle, u8* descriptor) {
    const Tag<float> d;
    const hn::RebindToUnsigned<decltype(d)> whole;
    const rules::Turn turn = rules::turn_by(angle);
    // Past 2^23 a float's low bits are its units, which takes one step where converting takes five.
    const auto centre = hn::Set(d, 0x1p23F + kOrbReach * kPitch + kOrbReach);
    const auto place_of = [&](int i) KP_LAMBDA {
      const auto offset = lane_rules::turned_offset<kPitch>(
          hn::Load(d, &kSamples.u[i]), hn::Load(d, &kSamples.v[i]), hn::Set(d, turn.cosine),
          hn::Set(d, turn.sine));
      return hn::BitCast(whole, hn::Add(offset, centre));
    };
    for (int i = 0; i < kOrbBits; i += lanes_of(d)) {
      hn::Store(hn::Or(hn::And(place_of(i), hn::Set(whole, 0xFFFF)),
                       hn::ShiftLeft<16>(place_of(kOrbBits + i))),
                whole, &places_[i]);
    }
    const u16* const blurred = blurred_.data();
    for (int first = 0; first < kOrbBits; first += 16) {
      u32 bits = 0;
      KP_UNROLL
      for (int bit = 0; bit < 16; ++bit) {
        // The upper half of a negative difference is all ones.
        const u32 pair = places_[first + bit];
        bits |= (u32{blurred[pair & 0xFFFF]} - blurred[pair >> 16]) & 0x10000U << bit;
      }
      descriptor[first / 8] = static_cast<u8>(bits >> 16);
      descriptor[first / 8 + 1] = static_cast<u8>(bits >> 24);
    }
  }

 private:
  static constexpr int kRows = 2 * kOrbReach + 1;
  static constexpr int kNarrowRow = 11;

  alignas(64) std::array<u16, (kRows + 1) * kPitch> columns_{};
  alignas(64) std::array<u16, kRows * kPitch> blurred_{};
  alignas(64) std::array<u32, kOrbBits> places_{};  // Of each bit's two pixels in `blurred_`.
  std::array<u8, (2 * kReach + 1) * kPitch> copy_{};
};

struct LevelPixel {
  Plane<const u8> level;
  int x;
  int y;
};

std::optional<LevelPixel> pixel_of(const Pyramid& pyramid, const OrbRows& rows, std::size_t i) {
  const Shape frame = shape_of(pyramid.levels()[0]);
  const Point point = rows.xy[i];
  if (!rules::is_on_image(point.x, point.y, frame.width, frame.height)) return std::nullopt;
  const int index = rows.level != nullptr ? rows.level[i] : 0;
  const Plane<const u8> level(pyramid.pixels(index));
  const PointScale scale = pyramid.levels()[index].scale;
  return LevelPixel{level, rules::shrunk_pixel(point.x, scale.x, level.width),
                    rules::shrunk_pixel(point.y, scale.y, level.height)};
}

void describe_range(const Pyramid& pyramid, const OrbRows& rows, std::size_t begin,
                    std::size_t end) {
  if (begin == end) return;
  Describer describer;
  std::optional<LevelPixel> next = pixel_of(pyramid, rows, begin);
  for (std::size_t i = begin; i < end; ++i) {
    const std::optional<LevelPixel> pixel = next;
    next = i + 1 < end ? pixel_of(pyramid, rows, i + 1) : std::nullopt;
    if (next) {
      const u8* const centre = next->level.row(next->y) + next->x;
      for (int y = -kReach; y <= kReach; ++y) {
        prefetch(centre, y * next->level.stride - kReach);
        prefetch(centre, y * next->level.stride - kReach + kPitch - 1);
      }
    }

    auto angle = bits_as<float>(rules::kNaN);
    u8* const descriptor =
        rows.descriptors != nullptr ? rows.descriptors + i * kBinaryDescriptorSize : nullptr;
    if (pixel) {
      const Window window = describer.window_at(pixel->level, pixel->x, pixel->y);
      const bool is_given = rows.given_angle != nullptr && rules::is_angle(rows.given_angle[i]);
      angle = is_given ? rows.given_angle[i] : measure_angle(window);
      if (descriptor != nullptr) {
        describer.blur(window);
        describer.compare(angle, descriptor);
      }
    } else if (descriptor != nullptr) {
      std::fill_n(descriptor, kBinaryDescriptorSize, 0);
    }
    if (rows.angle != nullptr) rows.angle[i] = angle;
  }
}

}  // namespace
}  // namespace keenpoint::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace keenpoint::cpu {

HWY_EXPORT(describe_range);

void describe_orb(const Team& team, const Pyramid& pyramid, const OrbRows& rows) {
  team.for_each_share(rows.xy.size(), kDescribingNanoseconds,
                      [&](std::size_t begin, std::size_t end, Worker& /*worker*/) {
                        HWY_DYNAMIC_DISPATCH(describe_range)(pyramid, rows, begin, end);
                      });
}

}  // namespace keenpoint::cpu
#endif
