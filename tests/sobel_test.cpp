#include "harness/sweep.h"

namespace keenpoint::test {
namespace {

template <typename T>
void expect_sobel(const Batch<std::uint8_t>& images, const SobelOptions& options, Random& random) {
  Batch<T> gx;
  Batch<T> gy;
  for (const Grey& image : images) {
    const reference::Gradients expected = reference::sobel(image, options);
    gx.push_back(convert<T>(expected.gx));
    gy.push_back(convert<T>(expected.gy));
  }
  expect_map(images, gx, random, [&](Context& context, const auto& image, const auto& out_x) {
    const Placed out_y = Placed::output(context, gy, random);
    sobel(context, image, out_x, out_y.view(), options);
    out_y.expect();
  });
}

const Property kSobel("sobel", [](Shape shape, Random& random) {
  const auto images = any_pictures(shape, random);
  const Border border =
      random.pick({Border::reflect101, Border::reflect, Border::replicate, Border::zeros});
  expect_sobel<std::int16_t>(images, {random.pick({3, 5}), border}, random);
  expect_sobel<std::int32_t>(images, {7, border}, random);
});

TEST(Sobel, MatchesTheReference) { for_each_shape(kSobel); }

TEST(Sobel, DoesNotSaturateAtSize7) {
  const Grey step = Grey(16, 16).fill(8, 0, 16, 16, 255);
  on_every_engine([&](Context& context) {
    Grid<std::int32_t> gx(16, 16);
    Grid<std::int32_t> gy(16, 16);
    sobel(context, step.view(), gx.out(), gy.out(), {.size = 7});
    EXPECT_EQ(gx.at(7, 0), 163'200);
    EXPECT_EQ(gy, Grid<std::int32_t>(16, 16));
  });
}

TEST(Sobel, WritesBothAxesIntoTheChannelsOfOneImage) {
  const Grey image = noise(70, 9);
  const reference::Gradients expected = reference::sobel(image, {});
  on_every_engine([&](Context& context) {
    Grid<std::int16_t> both(70, 9, 2);
    sobel(context, image.view(), both.out().channel(0), both.out().channel(1));
    for (std::size_t i = 0; i < both.values.size(); ++i) {
      ASSERT_EQ(both.values[i], (i % 2 == 0 ? expected.gx : expected.gy).values[i / 2]);
    }
  });
}

}  // namespace
}  // namespace keenpoint::test
