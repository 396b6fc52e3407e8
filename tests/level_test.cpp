#include "rules/level.h"
#include "harness/sweep.h"

namespace keenpoint::test {
namespace {

template <typename T>
void expect_levels(const Batch<T>& images, LevelMethod method, Random& random) {
  std::vector<double> levels;
  Batch<T> thresholded;
  for (const Grid<T>& image : images) {
    const reference::Histogram bins = reference::histogram(image);
    levels.push_back(method == LevelMethod::otsu ? reference::otsu(bins)
                                                 : reference::triangle(bins));
    thresholded.push_back(reference::threshold(image, ThresholdMode::binary, levels.back(), 200));
  }
  expect_map(images, thresholded, random,
             [&](Context& context, const auto& image, const auto& out) {
               std::vector<double> found(images.size());
               threshold_level(context, image, found, method);
               EXPECT_EQ(found, levels);
               threshold(context, image, out, {.level = method, .max_value = 200.0});
             });
}

const Property kLevel("threshold_level", [](Shape shape, Random& random) {
  const auto pictures = any_pictures(shape, random);
  if (!random.one_in(8)) {
    expect_levels(pictures, random.pick({LevelMethod::otsu, LevelMethod::triangle}), random);
    return;
  }
  const int grain = random.pick({0, 255});
  const auto deepen = [&](const Grey& picture) {
    return generate<std::uint16_t>(shape.width, shape.height, [&](int x, int y) {
      return picture.at(x, y) * 256 + random.between(0, grain);
    });
  };
  expect_levels(map_batch(pictures, deepen), LevelMethod::otsu, random);
});

TEST(Level, MatchesTheReference) { for_each_shape(kLevel); }

void expect_level(const Grey& image, LevelMethod method, double expected) {
  on_every_engine([&](Context& context) {
    double level = -7;
    threshold_level(context, image.view(), {&level, 1}, method);
    EXPECT_EQ(level, expected);
  });
}

TEST(Level, OtsuTakesTheLowestOfEqualMerits) {
  expect_level(Grey(16, 16).fill(0, 0, 8, 16, 50).fill(8, 0, 16, 16, 200), LevelMethod::otsu, 50);
  expect_level(generate<std::uint8_t>(3, 7, [](int x, int) { return 10 + 77 * x; }),
               LevelMethod::otsu, 10);
  expect_level(Grey(5, 5).fill(0, 0, 5, 5, 99), LevelMethod::otsu, 0);
}

TEST(Level, TriangleCanLieOutsideTheRange) {
  expect_level(Grey(11, 1).fill(0, 0, 5, 1, 1).fill(5, 0, 11, 1, 2), LevelMethod::triangle, -1);
  expect_level(Grey(11, 1).fill(0, 0, 5, 1, 254).fill(5, 0, 11, 1, 253), LevelMethod::triangle,
               256);
}

// No test image is large enough for these counts, so the rule is asked directly.
TEST(Level, OtsuSeesOnePixelAmongFourBillion) {
  const auto level_of = [](std::uint32_t dark, std::uint32_t middle, std::uint32_t bright) {
    std::vector<std::uint32_t> bins(65536);
    bins[1] = dark;
    bins[32768] = middle;
    bins[65535] = bright;
    return rules::best_split(bins.data(), 0, 65536, {0, 0}, rules::mass_of(bins.data(), 0, 65536))
        .level;
  };
  // The larger of the two outer classes is the one to split off.
  constexpr std::uint32_t kThird = 1'431'655'764;
  EXPECT_EQ(level_of(kThird, kThird, kThird), 1);
  EXPECT_EQ(level_of(kThird + 1, kThird, kThird), 1);
  EXPECT_EQ(level_of(kThird, kThird, kThird + 1), 32768);
}

}  // namespace
}  // namespace keenpoint::test
