#include "support/photos.h"
#include "harness/sweep.h"

namespace keenpoint::test {
namespace {

// Real pictures, at a size that has many tiles, strips and bands.
Batch<std::uint8_t> tiled_photos() {
  Batch<std::uint8_t> tiled;
  for (const Photo& photo : photos()) tiled.push_back(mirror_tiled(photo.grey, 752, 480));
  return tiled;
}

TEST(Photos, GiveTheReferencesEdges) {
  Random random(1);
  const auto images = tiled_photos();
  expect_map(
      images, map_batch(images, [](const Grey& image) { return reference::canny(image, {}); }),
      random,
      [](Context& context, const auto& image, const auto& out) { canny(context, image, out); });
}

TEST(Photos, GiveTheReferencesFastCorners) {
  Random random(1);
  expect_detector(fast, reference::fast, tiled_photos(), {}, {}, random);
}

TEST(Photos, GiveTheReferencesGoodFeatures) {
  Random random(1);
  const auto expected = [](const Grey& image, const auto& options, const auto& around) {
    return reference::corners(image, CornerMethod::shi_tomasi, options, around);
  };
  expect_detector(shi_tomasi, expected, tiled_photos(), {},
                  {.selection = {.max_points = 1000, .min_distance = 10}}, random);
}

}  // namespace
}  // namespace keenpoint::test
