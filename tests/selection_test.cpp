#include "rules/selection.h"

#include "gpu/kernels/sort.h"
#include "harness/sweep.h"

namespace keenpoint::test {
namespace {

Grey faint_dots_and_ten_strong() {
  Grey image(512, 512);
  for (int y = 4; y < 400; y += 4) {
    for (int x = 4; x < 508; x += 4) image.at(x, y) = 30;
  }
  for (int x = 16; x < 496; x += 48) image.at(x, 480) = 255;
  return image;
}

void expect_fast(const Grey& image, const ListSetup& setup, const Keypoints& expected) {
  Random random(1);
  expect_lists({image.view()}, setup, {expected}, random, call_with(fast, FastOptions{}));
}

TEST(Selection, KeepsTheStrongestUnderACapAndInASmallBuffer) {
  Keypoints strong{{}, std::vector<float>(10, 254), 12'484};
  for (int x = 16; x < 496; x += 48) strong.xy.push_back({static_cast<float>(x), 480});
  expect_fast(faint_dots_and_ten_strong(), {.capacity = 10}, strong);
  std::ranges::reverse(strong.xy);
  expect_fast(faint_dots_and_ten_strong(), {.selection = {.max_points = 10}}, strong);
}

TEST(Selection, DoesNotPadAShortList) {
  Grey image(64, 64);
  image.at(10, 10) = image.at(40, 20) = image.at(20, 50) = 255;
  expect_fast(image, {.selection = {.max_points = 100}},
              {{{20, 50}, {40, 20}, {10, 10}}, {254, 254, 254}, 3});
}

TEST(Selection, GivesTheSameBytesOnEveryRun) {
  const Grey image = noise(640, 480);
  const FastOptions options{.selection = {.max_points = 500}};
  const Keypoints expected = reference::fast(image, options);
  ASSERT_EQ(expected.size(), 500);
  on_every_engine([&](Context& context) {
    for (int run = 0; run < 100; ++run) {
      Keypoints points;
      fast(context, image.view(), points, options);
      ASSERT_EQ(points, expected) << "run " << run;
    }
  });
}

// At radius 0 every pixel is a candidate, which makes lists of any length.
void expect_every_pixel_selected(const Grid<float>& scores, const ListSetup& setup) {
  Random random(1);
  expect_detector(peaks, reference::peaks, Batch<float>{scores}, {.radius = 0, .threshold = -1},
                  setup, random);
}

TEST(Selection, RanksListsOfEveryNumberOfMergingPasses) {
  for (const int length : {95, 96, 1025, 32'767, 32'768, 32'769, 40'000}) {
    const Grid<float> scores = convert<float>(noise(length, 1));
    for (const int most : {1, 1000, 1500, 1 << 30}) {
      expect_every_pixel_selected(scores, {.selection = {.max_points = most}});
    }
  }
  const Grid<float> scores = convert<float>(noise(1100, 1000));
  expect_every_pixel_selected(scores, {.selection = {.max_points = 1 << 30}});
  expect_every_pixel_selected(scores, {.selection = {.max_points = 3000, .min_distance = 9}});
}

// A GPU then finds nearly all keys in one bucket, which it has no room for.
TEST(Selection, RanksAListWhoseSamplesAreAllWeak) {
  constexpr int kLength = 12'000;
  Grid<float> scores = convert<float>(noise(kLength, 1));
  for (u32 bins = 2; bins <= gpu::kMostBins; bins *= 2) {
    for (u32 i = 0; i < bins; ++i) scores.values[gpu::sample_place(i, bins, kLength)] = -0.5F;
  }
  for (const int most : {1, 7000, kLength}) {
    expect_every_pixel_selected(scores, {.selection = {.max_points = most}});
  }
}

TEST(Selection, TrimsALongListToAnyCapacity) {
  const Grid<float> scores = convert<float>(noise(300, 200));
  for (const std::size_t capacity : {1, 234, 30'000, 59'999, 60'000}) {
    expect_every_pixel_selected(scores, {.capacity = capacity});
  }
}

TEST(Selection, SpacesAPlateauAtEveryKindOfDistance) {
  for (const double distance : {1.01, std::sqrt(2.0), 2.0, 5.0, 5.01, 64.0, 130.0, 1e9}) {
    expect_every_pixel_selected(Grid<float>(150, 90), {.selection = {.min_distance = distance}});
  }
}

TEST(Selection, SpacesCrowdsAndCapsTheirCells) {
  const Grid<float> scores = convert<float>(noise(90, 60));
  for (const double distance : {0.0, 3.0, 30.0}) {
    for (const int per_cell : {1, 5, 700}) {
      expect_every_pixel_selected(
          scores, {.selection = {.min_distance = distance, .cell = 40, .per_cell = per_cell}});
    }
  }
}

TEST(Selection, SharesAPyramidsPointsAmongItsLevels) {
  Random random(1);
  for (const double distance : {0, 2}) {
    expect_detector(fast, reference::fast, Batch<std::uint8_t>{noise(200, 150)}, {.levels = 6},
                    {.selection = {.max_points = 2500, .min_distance = distance}}, random);
  }
}

// So few points of so many make a GPU cull the list. The dots fade out on the coarser levels.
TEST(Selection, PassesOnTheQuotasOfEmptyLevelsInALongList) {
  Random random(1);
  for (const Grey& image : {noise(400, 300), faint_dots_and_ten_strong()}) {
    expect_detector(fast, reference::fast, Batch<std::uint8_t>{image}, {.levels = 6, .scale = 1.5},
                    {.selection = {.max_points = 60}}, random);
  }
}

// No test image is large enough for these positions, so the rule is asked directly.
TEST(Selection, ReadsPositionsUpToTheLimit) {
  Random random(6);
  for (int round = 0; round < 100'000; ++round) {
    const std::uint32_t width =
        random.pick({1, 2, 3, 4096, 65'535, kMaxSide, random.between(1, kMaxSide)});
    const auto rows = static_cast<int>(std::min<std::int64_t>(kMaxPixels / width, kMaxSide));
    const int x = random.one_in(2) ? 0 : static_cast<int>(width) - 1;
    const int y = random.pick({0, rows - 1, random.between(0, rows - 1)});
    const rules::Candidate point =
        rules::read_key(rules::make_key(0, y * width + x), RowLength::of(width));
    ASSERT_EQ(std::pair(point.x, point.y), std::pair(x, y)) << "width " << width;
  }
}

TEST(Selection, GivesAPrefixOfTheLongerList) {
  Random random(4);
  for (int round = 0; round < 30; ++round) {
    const Grey image = any_picture(200, 120, random);
    FastOptions options{.selection = {.min_distance = random.between(1, 90) / 10.0}};
    Keypoints all = fast(image.view(), options);
    options.selection.max_points = random.between(1, 300);
    all.xy.resize(std::min<std::size_t>(all.size(), *options.selection.max_points));
    all.score.resize(all.size());
    expect_same_points(fast(image.view(), options), all);
  }
}

}  // namespace
}  // namespace keenpoint::test
