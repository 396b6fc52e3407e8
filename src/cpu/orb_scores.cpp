// ORB ranks every FAST corner by its Harris response. Each block of a vector takes one corner, and
// each of its lanes a column of the corner's window.

#include <algorithm>
#include <array>

#include "cpu/candidates.h"
#include "cpu/orb.h"
#include "rules/orb.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/orb_scores.cpp"
#include <hwy/foreach_target.h>

#include "cpu/blocks-inl.h"
#include "cpu/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace keenpoint::cpu::HWY_NAMESPACE {
namespace {

constexpr int kReach = rules::kOrbBlock / 2;

// Calls `add(gx, gy)` for each row of the window, which `pixels_in(y)(dx)` reads.
template <typename PixelsIn, typename Add>
KP_INLINE void for_each_gradient(const PixelsIn& pixels_in, const Add& add) {
  using lane_rules::derive, lane_rules::smooth;
  KP_UNROLL
  for (int y = -kReach; y <= kReach; ++y) {
    add(smooth<3>([&](int dy) KP_LAMBDA { return derive<3>(pixels_in(y + dy)); }),
        derive<3>([&](int dy) KP_LAMBDA { return smooth<3>(pixels_in(y + dy)); }));
  }
}

// `starts` are the offsets of the pixels left of each window's middle row.
#if HWY_TARGET == HWY_SCALAR
constexpr int kCorners = 1;
using Sums = Tag<s32>;

template <typename V>
KP_INLINE void sum_products(Plane<const u8> level, const std::ptrdiff_t* starts, V& xx, V& xy,
                            V& yy) {
  for (int x = 1; x <= rules::kOrbBlock; ++x) {
    const auto pixels_in = [&](int y) KP_LAMBDA {
      return [=](int dx) KP_LAMBDA { return load_as(Sums(), level.row(y) + *starts + x + dx); };
    };
    for_each_gradient(pixels_in, [&](V gx, V gy) KP_LAMBDA {
      xx = lane_rules::AddProduct(xx, gx, gx);
      xy = lane_rules::AddProduct(xy, gx, gy);
      yy = lane_rules::AddProduct(yy, gy, gy);
    });
  }
}
#else
constexpr int kCorners = hn::MaxLanes(Blocks()) / kBlockBytes;
using Sums = hn::Repartition<s32, Blocks>;

// These widen the window's columns, from a block that starts one before them, shifted by -1, 0 and
// 1. The lane that is left over gets 0.
alignas(kBlockBytes) constexpr auto kWidenings = [] {
  std::array<std::array<u8, kBlockBytes>, 3> shuffles{};
  for (int shift = 0; shift < 3; ++shift) {
    shuffles[shift].fill(0x80);
    for (int x = 0; x < rules::kOrbBlock; ++x) shuffles[shift][2 * x] = static_cast<u8>(shift + x);
  }
  return shuffles;
}();

// Every lane of a block gets that corner's sums.
template <typename V>
KP_INLINE void sum_products(Plane<const u8> level, const std::ptrdiff_t* starts, V& xx, V& xy,
                            V& yy) {
  const Blocks bytes;
  const auto pixels_in = [&](int y) KP_LAMBDA {
    return [=](int dx) KP_LAMBDA {
      return hn::BitCast(hn::Repartition<s16, Blocks>(),
                         hn::TableLookupBytesOr0(load_blocks(bytes, level.row(y), starts),
                                                 hn::LoadDup128(bytes, kWidenings[dx + 1].data())));
    };
  };
  const auto add_products = [](V& sum, auto a, auto b) KP_LAMBDA {
    V rest = hn::Zero(Sums());
    sum = hn::ReorderWidenMulAccumulate(Sums(), a, b, sum, rest);
    sum = hn::RearrangeToOddPlusEven(sum, rest);
  };
  for_each_gradient(pixels_in, [&](auto gx, auto gy) KP_LAMBDA {
    add_products(xx, gx, gx);
    add_products(xy, gx, gy);
    add_products(yy, gy, gy);
  });
  const auto add_lanes = [](V& sum) KP_LAMBDA {
    sum = hn::Add(sum, hn::Shuffle1032(sum));
    sum = hn::Add(sum, hn::Shuffle2301(sum));
  };
  add_lanes(xx);
  add_lanes(xy);
  add_lanes(yy);
}
#endif

void score_level(Plane<const u8> pixels, Level level, ResponsePlan plan,
                 std::span<rules::Key> keys) {
  const Sums d;
  const hn::RebindToFloat<Sums> df;
  constexpr std::size_t kLanes = hn::MaxLanes(Sums());
  // Short loops over a few corners overlap their steps better than one long loop does.
  constexpr std::size_t kGroup = 64;
  std::array<std::ptrdiff_t, kGroup> starts{};
  std::array<s32, kGroup * kLanes / kCorners> orders{};
  for (; !keys.empty(); keys = keys.subspan(std::min(keys.size(), kGroup))) {
    const std::size_t count = std::min(keys.size(), kGroup);
    for (std::size_t i = 0; i < round_up<std::size_t>(count, kCorners); ++i) {
      const rules::Candidate point = rules::read_key(keys[std::min(i, count - 1)], level);
      starts[i] = point.y * pixels.stride + point.x - kReach - 1;
      prefetch(pixels.row(kReach + 1 + kPrefetchedRows), starts[i]);
    }
    for (std::size_t i = 0; i < count; i += kCorners) {
      auto xx = hn::Zero(d);
      auto xy = xx;
      auto yy = xx;
      sum_products(pixels, &starts[i], xx, xy, yy);
      const auto response = lane_rules::corner_response<CornerMethod::harris>(
          hn::ConvertTo(df, xx), hn::ConvertTo(df, xy), hn::ConvertTo(df, yy), plan);
      hn::StoreU(lane_rules::score_order(hn::BitCast(d, response)), d,
                 &orders[i * kLanes / kCorners]);
    }
    for (std::size_t i = 0; i < count; ++i) {
      keys[i] = rules::make_key(orders[i * kLanes / kCorners], static_cast<u32>(keys[i]));
    }
  }
}

}  // namespace
}  // namespace keenpoint::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace keenpoint::cpu {

HWY_EXPORT(score_level);

void score_by_harris(const Team& team, const Pyramid& pyramid, const ResponsePlan& plan,
                     std::span<rules::Key> keys) {
  constexpr double kNanosecondsEach = 12;
  const std::span<const Level> levels = pyramid.levels();
  team.for_each_share(keys.size(), kNanosecondsEach,
                      [&](std::size_t begin, std::size_t end, Worker& /*worker*/) {
                        for (int i = 0; i < std::ssize(levels); ++i) {
                          HWY_DYNAMIC_DISPATCH(score_level)(
                              Plane<const u8>(pyramid.pixels(i)), levels[i], plan,
                              keys_on_level(keys.subspan(begin, end - begin), levels, i));
                        }
                      });
}

}  // namespace keenpoint::cpu
#endif
