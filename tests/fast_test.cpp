#include "harness/sweep.h"

namespace keenpoint::test {
namespace {

void expect_fast(const Grey& image, const FastOptions& options, const Keypoints& expected) {
  Random random(1);
  expect_lists({image.view()}, {options.selection}, {expected}, random, call_with(fast, options));
}

const Property kFast("fast", [](Shape shape, Random& random) {
  FastOptions options{.threshold = random.pick<double>(
                          {0, 1, 10, 20, 20, 1.0 * random.between(2, 253), 127, 128, 254, 255}),
                      .nms = !random.one_in(3),
                      .ties = any_ties(random)};
  const auto images = any_pictures(shape, random);
  std::optional<double> fallback;
  if (options.threshold > 0) fallback = std::floor(options.threshold / 3);
  ListSetup setup = ListSetup::draw(shape, random, fallback);
  setup.draw_pyramid(options, random);
  expect_detector(fast, reference::fast, images, options, setup, random);
});

TEST(Fast, MatchesTheReference) { for_each_shape(kFast); }

TEST(Fast, FindsTheFourCornersOfACleanSquare) {
  const Grey square = Grey(64, 64).fill(16, 16, 48, 48, 255);
  expect_fast(square, {}, {{{16, 18}, {47, 18}, {18, 47}, {47, 47}}, {254, 254, 254, 254}, 4});
  expect_fast(square, {.ties = Ties::strict}, {});
}

TEST(Fast, ReachesPastRow65535) {
  Grey tall(32, 70000);
  tall.at(16, 69990) = 255;
  expect_fast(tall, {}, {{{16, 69990}}, {254}, 1});
}

TEST(Fast, ReachesPastColumn65535) {
  Grey wide(70000, 32);
  wide.at(69990, 16) = 255;
  expect_fast(wide, {}, {{{69990, 16}}, {254}, 1});
}

TEST(Fast, GivesNoPointsOnTinyOrBlankImages) {
  for (const Grey& image : {noise(1, 1), noise(1, 64), noise(64, 1), Grey(200, 100)}) {
    expect_fast(image, {}, {});
  }
}

TEST(Fast, FindsTheSamePointsInTheNegative) {
  Random random(2);
  for (int round = 0; round < 30; ++round) {
    Grey image = any_picture(90, 50, random);
    const FastOptions options{.threshold = 1.0 * random.between(0, 60), .ties = any_ties(random)};
    const Keypoints points = fast(image.view(), options);
    for (auto& value : image.values) value = 255 - value;
    expect_same_points(fast(image.view(), options), points);
  }
}

}  // namespace
}  // namespace keenpoint::test
