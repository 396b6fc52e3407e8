#include "harness/sweep.h"

namespace keenpoint::test {
namespace {

template <typename T>
void expect_grey(const Batch<T>& images, ColorOrder order, Random& random) {
  const auto expected =
      map_batch(images, [&](const Grid<T>& image) { return reference::to_grey(image, order); });
  expect_map(images, expected, random, [&](Context& context, const auto& image, const auto& out) {
    to_grey(context, image, out, order);
  });
}

template <typename T>
Batch<T> any_colours(Shape shape, Random& random) {
  Batch<T> images(shape.batch, Grid<T>(shape.width, shape.height, random.pick({1, 3, 3, 4, 4})));
  for (Grid<T>& image : images) {
    for (T& value : image.values) value = static_cast<T>(random.one_in(3) ? ~0ULL : random.bits());
  }
  return images;
}

TEST(Grey, MatchesTheReference) {
  for_each_shape([](Shape shape, Random& random) {
    const ColorOrder order = random.pick({ColorOrder::rgb, ColorOrder::bgr});
    if (random.one_in(3)) {
      expect_grey(any_colours<std::uint16_t>(shape, random), order, random);
    } else {
      expect_grey(any_colours<std::uint8_t>(shape, random), order, random);
    }
  });
}

}  // namespace
}  // namespace keenpoint::test
