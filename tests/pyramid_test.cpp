// What pyramids add to the sweeps of the detectors, which draw them too.

#include <map>

#include "harness/any_type.h"
#include "reference/selection.h"
#include "support/photos.h"

namespace keenpoint::test {
namespace {

const Grey& photo() { return photos().front().grey; }

std::map<int, int> sizes_of_levels(const Keypoints& points) {
  std::map<int, int> sizes;
  for (const int level : points.level) ++sizes[level];
  return sizes;
}

TEST(Pyramid, MatchesTheReferenceAtEveryKindOfScale) {
  const Batch<std::uint8_t> images{noise(411, 307)};
  Random random(1);
  for (const double scale : {1.0001, 1.05, 1.2, 1.5, 2.0, 2.02, 3.7, 40.0, 1e6}) {
    SCOPED_TRACE(scale);
    expect_detector(fast, reference::fast, images, {.threshold = 40, .levels = 12, .scale = scale},
                    {.has_levels = true}, random);
  }
}

// A GPU takes larger tiles where there are enough to fill it.
TEST(Pyramid, MatchesTheReferenceInLargeBatches) {
  Random random(1);
  for (const int batch : {50, 64}) {
    expect_detector(fast, reference::fast, any_pictures({150, 120, 1, batch}, random),
                    {.threshold = 60, .levels = 8}, {}, random);
  }
}

TEST(Pyramid, TakesItsGreatestNumberOfLevels) {
  Random random(1);
  expect_detector(
      harris,
      [](const Grid<float>& image, const CornerOptions& options, const auto& around) {
        return reference::Detectors<float>::corners(image, 1, CornerMethod::harris, options,
                                                    around);
      },
      Batch<float>{convert<float>(noise(150, 100))}, {.levels = kMaxLevels, .scale = 1.05},
      {.selection = {.max_points = 2000, .min_distance = 1.5, .cell = 9, .per_cell = 20},
       .has_levels = true},
      random);
}

TEST(Pyramid, SharesMaxPointsByScale) {
  const Keypoints points =
      fast(noise(400, 400).view(), {.selection = {.max_points = 70}, .levels = 3, .scale = 2});
  EXPECT_EQ(sizes_of_levels(points), (std::map<int, int>{{0, 40}, {1, 20}, {2, 10}}));
}

TEST(Pyramid, PassesOnAQuotaThatALevelCannotFill) {
  // Single pixels of this contrast are corners only at full size.
  const auto dots =
      generate<std::uint8_t>(200, 200, [](int x, int y) { return x % 8 + y % 8 == 0 ? 60 : 0; });
  on_every_engine([&](Context& context) {
    Keypoints points;
    fast(context, dots.view(), points, {.selection = {.max_points = 70}, .levels = 3, .scale = 2});
    EXPECT_EQ(sizes_of_levels(points), (std::map<int, int>{{0, 70}}));
  });
}

TEST(Pyramid, HoldsAnyMaskOnEveryLevel) {
  const auto mask_of = [](int on) {
    return generate<std::uint8_t>(photo().width, photo().height,
                                  [=](int x, int y) { return (x / 37 + y / 53) % 2 * on; });
  };
  const Grey ones = mask_of(1);
  const Keypoints expected =
      fast(photo().view(), {.selection = {.mask = ones.view()}, .levels = 8});
  EXPECT_EQ(sizes_of_levels(expected).size(), 8);
  for (const Point point : expected.xy) {
    // A point midway between two pixels takes the later.
    ASSERT_EQ(ones.at(static_cast<int>(point.x + 0.5001F), static_cast<int>(point.y + 0.5001F)), 1);
  }
  Random random(1);
  expect_lists({photo().view()}, {.masks = {mask_of(255)}}, {expected}, random,
               call_with(fast, FastOptions{.levels = 8}));
}

TEST(Pyramid, GivesNoPointsOnTinyImages) {
  Random random(1);
  for (const Grey& image : {noise(1, 1), noise(1, 64), noise(64, 1)}) {
    expect_lists({image.view()}, {}, {{}}, random, call_with(fast, FastOptions{.levels = 8}));
    expect_lists({image.view()}, {}, {{}}, random, call_with(harris, CornerOptions{.levels = 8}));
    expect_lists({image.view()}, {}, {{}}, random, call_with(orb, OrbOptions{}));
  }
}

TEST(Pyramid, DoesNotDriftUnderAHalfTurn) {
  Random random(3);
  Grey blobs(333, 251);
  for (int i = 0; i < 150; ++i) {
    const int x = random.between(5, 310);
    const int y = random.between(5, 230);
    blobs.fill(x, y, x + random.between(2, 14), y + random.between(2, 14), random.between(60, 255));
  }
  Grey turned = blobs;
  std::ranges::reverse(turned.values);
  on_every_engine([&](Context& context) {
    std::map<int, std::pair<double, double>> means;
    for (const Grey* image : {&blobs, &turned}) {
      Keypoints points;
      fast(context, image->view(), points, {.ties = Ties::all, .levels = 8});
      const std::map<int, int> sizes = sizes_of_levels(points);
      for (std::size_t i = 0; i < points.size(); ++i) {
        means[points.level[i]].first += double{points.xy[i].x} / sizes.at(points.level[i]);
        means[points.level[i]].second += double{points.xy[i].y} / sizes.at(points.level[i]);
      }
    }
    EXPECT_EQ(means.size(), 8);
    for (const auto& [level, sums] : means) {
      EXPECT_NEAR(sums.first, blobs.width - 1, 0.05) << "level " << level;
      EXPECT_NEAR(sums.second, blobs.height - 1, 0.05) << "level " << level;
    }
  });
}

}  // namespace
}  // namespace keenpoint::test
