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

const Property kGrey("to_grey", [](Shape shape, Random& random) {
  const ColorOrder order = any_order(random);
  if (random.one_in(3)) {
    expect_grey(any_colours<std::uint16_t>(shape, random), order, random);
  } else {
    expect_grey(any_colours<std::uint8_t>(shape, random), order, random);
  }
});

TEST(Grey, MatchesTheReference) { for_each_shape(kGrey); }

TEST(Grey, IsWhatOtherOperationsMakeOfColour) {
  Random random(1);
  Grey colour(70, 40, 3);
  colour.values = noise(3 * 70, 40).values;
  const Grey grey = reference::to_grey(colour, ColorOrder::bgr);
  const auto with_mask = ListSetup{.masks = {checkerboard(70, 40, 9)}};
  expect_lists({colour.view()}, with_mask, {reference::fast(grey, {}, with_mask.around(0))}, random,
               call_with(fast, FastOptions{.color = ColorOrder::bgr}));
  expect_lists({colour.view()}, {}, {reference::corners(grey, CornerMethod::harris, {})}, random,
               call_with(harris, CornerOptions{.color = ColorOrder::bgr}));
  expect_map(colour, reference::corner_response(grey, {}),
             [](Context& context, const auto& image, const auto& out) {
               corner_response(context, image, out, {.color = ColorOrder::bgr});
             });
  expect_map(colour, convert<std::int16_t>(reference::sobel(grey, {}).gx),
             [](Context& context, const auto& image, const auto& out) {
               sobel(context, image, out, Image(PixelType::s16, out.shape),
                     {.color = ColorOrder::bgr});
             });
}

}  // namespace
}  // namespace keenpoint::test
