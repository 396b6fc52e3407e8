#include "harness/sweep.h"

namespace keenpoint::test {
namespace {

CornerOptions any_window(Random& random) {
  if (random.one_in(2)) return {};
  return {.block = random.between(1, kMaxBlock),
          .size = random.pick({3, 5, 7}),
          .k = any_near({0.0, 0.04, 0.15}, random)};
}

void expect_response(const Batch<std::uint8_t>& images, const ResponseOptions& options,
                     Random& random) {
  SCOPED_TRACE(testing::Message() << "size " << options.size << ", block " << options.block);
  const auto expected = map_batch(
      images, [&](const Grey& image) { return reference::corner_response(image, options); });
  expect_map(images, expected, random, [&](Context& context, const auto& image, const auto& out) {
    corner_response(context, image, out, options);
  });
}

Keypoints reference_harris(const Grey& image, const CornerOptions& options,
                           const reference::Surroundings& around) {
  return reference::corners(image, CornerMethod::harris, options, around);
}

Keypoints reference_shi_tomasi(const Grey& image, const CornerOptions& options,
                               const reference::Surroundings& around) {
  return reference::corners(image, CornerMethod::shi_tomasi, options, around);
}

const Property kResponse("corner_response", [](Shape shape, Random& random) {
  const CornerOptions window = any_window(random);
  ResponseOptions options{random.pick({CornerMethod::harris, CornerMethod::shi_tomasi}),
                          window.block, window.size, window.k};
  if (random.one_in(4)) options.threshold = random.pick({-1e-3, 0.0, 1e-4});
  expect_response(any_pictures(shape, random), options, random);
});

TEST(CornerResponse, MatchesTheReference) { for_each_shape(kResponse); }

TEST(CornerResponse, HoldsTheGreatestSumsOfEverySizeAndBlock) {
  Random random(1);
  const auto stripes = [](int period) {
    return generate<std::uint8_t>(
        40, 36, [=](int x, int y) { return (x + y / 18 * y) / period % 2 * 255; });
  };
  for (const int size : {3, 5, 7}) {
    for (int block = 1; block <= kMaxBlock; ++block) {
      for (const CornerMethod method : {CornerMethod::harris, CornerMethod::shi_tomasi}) {
        expect_response({stripes(2), stripes(3), stripes(5)}, {method, block, size}, random);
      }
    }
  }
}

const Property kCorners("corners", [](Shape shape, Random& random) {
  CornerOptions options = any_window(random);
  options.ties = any_ties(random);
  options.quality = random.pick({0.0, 0.01, 0.01, 0.3, 1.0});
  if (random.one_in(4)) options.threshold = random.pick({0.0, 1e-5, 1e-2});
  const auto images = any_pictures(shape, random);
  std::optional<double> fallback;
  if (options.threshold.value_or(options.quality) > 0) {
    fallback = options.threshold.value_or(1e-2) * random.pick({0.0, 0.01, 0.5});
  }
  ListSetup setup = ListSetup::draw(shape, random, fallback);
  setup.draw_pyramid(options, random);
  if (random.one_in(2)) {
    expect_detector(harris, reference_harris, images, options, setup, random);
  } else {
    expect_detector(shi_tomasi, reference_shi_tomasi, images, options, setup, random);
  }
});

TEST(Corners, MatchTheReference) { for_each_shape(kCorners); }

TEST(Corners, MatchTheReferenceAcrossTheTilesOfAWideImage) {
  Random random(1);
  const Batch<std::uint8_t> images{noise(2100, 135)};
  for (const int block : {2, 3}) {
    expect_response(images, {.block = block}, random);
    expect_detector(harris, reference_harris, images, {.block = block}, {}, random);
  }
}

TEST(Corners, TakeTheirQualityFromUnderTheMask) {
  const Grey image = Grey(128, 64).fill(16, 16, 48, 48, 255).fill(80, 16, 112, 48, 10);
  on_every_engine([&](Context& context) {
    for (const std::uint8_t on : {1, 255}) {
      const Grey mask = Grey(128, 64).fill(64, 0, 128, 64, on);
      Keypoints points;
      shi_tomasi(context, image.view(), points,
                 {.selection = {.min_distance = 5, .mask = mask.view()}});
      EXPECT_EQ(points.xy, (std::vector<Point>{{111, 47}, {80, 47}, {111, 16}, {80, 16}}));
    }
  });
}

TEST(Corners, AreSpacedOnACheckerboardAsTheGreedyWalkGives) {
  Random random(1);
  expect_detector(shi_tomasi, reference_shi_tomasi,
                  Batch<std::uint8_t>{checkerboard(1920, 1080, 10)}, {},
                  {.selection = {.min_distance = 15}}, random);
}

TEST(Corners, AreTheSameAtDistancesZeroAndOne) {
  const Grey image = noise(1280, 720);
  const Keypoints expected = reference_shi_tomasi(image, {}, {});
  ASSERT_GT(expected.size(), 32 * 1024);
  Random random(1);
  for (const double distance : {0, 1}) {
    expect_lists({image.view()}, {.selection = {.min_distance = distance}}, {expected}, random,
                 call_with(shi_tomasi, CornerOptions{}));
  }
}

}  // namespace
}  // namespace keenpoint::test
