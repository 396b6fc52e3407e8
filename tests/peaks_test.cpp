#include <limits>

#include "harness/sweep.h"

namespace keenpoint::test {
namespace {

template <typename T>
Grid<T> any_floats(const Grey& picture, Random& random) {
  using Limits = std::numeric_limits<float>;
  const int rarity = random.pick({2, 30, 1000});
  const float offset = random.pick({0.0F, -40.0F, -300.0F});
  const auto values = generate<float>(picture.width, picture.height, [&](int x, int y) {
    if (!random.one_in(rarity)) return static_cast<float>(picture.at(x, y)) + offset;
    return random.pick({Limits::quiet_NaN(), -Limits::quiet_NaN(), Limits::infinity(),
                        -Limits::infinity(), Limits::denorm_min(), -0.0F, 0.0F});
  });
  return convert<T>(values);
}

template <typename T>
Grid<T> any_scores(const Grey& picture, Random& random) {
  if constexpr (std::is_integral_v<T>) {
    using Limits = std::numeric_limits<T>;
    return generate<T>(picture.width, picture.height, [&](int x, int y) {
      return Limits::min() + picture.at(x, y) * (sizeof(T) == 1 ? 1 : 257);
    });
  } else {
    return any_floats<T>(picture, random);
  }
}

int any_rounds(Random& random) { return random.pick({1, 1, 1, 1, 2, 3, 5, 6, 7, 0}); }

int any_radius(Random& random) {
  return random.pick({0, 1, 1, 1, 2, 3, 4, 4, 6, 7, 12, 14, 24, random.between(5, 70), kMaxSide});
}

// Calls `test` with a batch of scores of any type.
template <typename Test>
void with_any_scores(Shape shape, Random& random, const Test& test) {
  const auto pictures = any_pictures(shape, random);
  const auto as = [&]<typename T>(T) {
    test(map_batch(pictures, [&](const Grey& picture) { return any_scores<T>(picture, random); }));
  };
  switch (random.between(0, 9)) {
    case 0: return as(std::uint16_t{});
    case 1: return as(std::int16_t{});
    case 2: return as(Half{});
    case 3: return as(BFloat16{});
    default: return random.one_in(2) ? as(std::uint8_t{}) : as(float{});
  }
}

// The reference takes very long over the plateaus of a large map.
int affordable(int radius, Shape shape) {
  return shape.width * shape.height > 3000 ? std::min(radius, 14) : radius;
}

MapCall nms_with(NmsOptions options) {
  return [=](Context& context, const auto& scores, const auto& out) {
    nms(context, scores, out, options);
  };
}

const Property kNms("nms", [](Shape shape, Random& random) {
  with_any_scores(shape, random, [&]<typename T>(const Batch<T>& maps) {
    const NmsOptions options{affordable(any_radius(random), shape), any_ties(random),
                             any_rounds(random)};
    SCOPED_TRACE(testing::Message() << "radius " << options.radius);
    const auto expected = map_batch(maps, [&](const Grid<T>& map) {
      const Grey kept =
          reference::survivors(convert<float>(map), options.radius, options.ties, options.rounds);
      return generate<T>(map.width, map.height,
                         [&](int x, int y) { return kept.at(x, y) != 0 ? map.at(x, y) : T{0}; });
    });
    expect_map(maps, expected, random, nms_with(options));
  });
});

TEST(Nms, MatchesTheReference) { for_each_shape(kNms); }

TEST(Nms, KeepsAPeakNextToTheBorder) {
  const Grey peak = Grey(32, 32).fill(1, 1, 2, 2, 9);
  for (int radius = 1; radius <= 4; ++radius) expect_map(peak, peak, nms_with({radius}));
}

TEST(Nms, SettlesAPlateauUnderAHugeRadius) {
  const Grey plateau = Grey(900, 600).fill(0, 0, 900, 600, 5);
  expect_map(plateau, plateau, nms_with({500, Ties::all}));
  expect_map(plateau, Grey(900, 600), nms_with({500, Ties::strict}));
  expect_map(plateau, Grey(900, 600).fill(899, 599, 900, 600, 5), nms_with({500, Ties::last}));
}

TEST(Nms, PlaysASlopeToTheEnd) {
  const auto slope = generate<float>(1500, 70, [](int x, int y) { return 1 + x + y / 100.0; });
  const auto expected = generate<float>(1500, 70, [&](int x, int y) {
    return (1499 - x) % 3 == 0 && (69 - y) % 3 == 0 ? slope.at(x, y) : 0;
  });
  expect_map(slope, expected, nms_with({.radius = 2, .rounds = 0}));
}

TEST(Nms, RetiresAPlateauUnderAHugeRadius) {
  const Grey plateau = Grey(830, 200).fill(0, 0, 500, 200, 5);
  const Grey rest = Grey(plateau).fill(700, 9, 701, 10, 3).fill(829, 9, 830, 10, 2);
  expect_map(rest, Grey(plateau).fill(829, 9, 830, 10, 2), nms_with({300, Ties::all, 0}));
}

// The CPU writes so large a map past its caches, if the rows are aligned.
TEST(Nms, SettlesTiesInAHugeMap) {
  const auto pairs = [](int x, int y) { return y % 3 == 0 ? x / 2 % 2 : 0; };
  const auto scores = generate<float>(4100, 1540, pairs);
  const auto expected =
      generate<float>(4100, 1540, [&](int x, int y) { return x % 2 * pairs(x, y); });
  const Image padded(PixelType::f32, {4112, 1540});
  const MutableImageView out = padded.crop(0, 0, 4100, 1540);
  on_every_engine([&](Context& context) {
    if (!context.device().is_cpu()) return;
    nms(context, scores.view(), out);
    Grid<float> actual(4100, 1540);
    copy(context, out, actual.out());
    EXPECT_TRUE(actual == expected);
  });
}

const Property kPeaks("peaks", [](Shape shape, Random& random) {
  with_any_scores(shape, random, [&]<typename T>(const Batch<T>& maps) {
    const PeakOptions options{.radius = affordable(any_radius(random), shape),
                              .threshold = random.pick({-1e300, -1.0, 0.0, 0.0, 39.5, 80.0, 255.0}),
                              .ties = any_ties(random),
                              .rounds = any_rounds(random)};
    SCOPED_TRACE(testing::Message() << "radius " << options.radius);
    const auto expected = [](const Grid<T>& map, const auto& with, const auto& around) {
      return reference::peaks(convert<float>(map), with, around);
    };
    const double fallback = options.threshold - std::abs(options.threshold) / 2 - 0.25;
    expect_detector(peaks, expected, maps, options, ListSetup::draw(shape, random, fallback),
                    random);
  });
});

TEST(Peaks, MatchTheReference) { for_each_shape(kPeaks); }

}  // namespace
}  // namespace keenpoint::test
