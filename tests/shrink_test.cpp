#include "harness/sweep.h"
#include "reference/superpoint.h"

namespace keenpoint::test {
namespace {

// The CPU's result is near the exact mean, and every engine's is the CPU's.
template <typename T, typename Out>
void expect_shrunk(Shape shape, Random& random) {
  const int width = random.between(1, shape.width);
  const int height = random.one_in(4) ? shape.height : random.between(1, shape.height);
  const double white = std::is_same_v<T, std::uint16_t> ? 65535 : 255;
  Batch<T> images(shape.batch, {shape.width, shape.height, shape.channels});
  Batch<Out> outs(shape.batch, {width, height, shape.channels});
  for (int i = 0; i < shape.batch; ++i) {
    for (T& value : images[i].values)
      value = nearly<T>(white * random.between(0, 4) / 4 / (random.one_in(2) ? 1 : 3));
    shrink(default_context(), images[i].view(), outs[i].out());
    const Grid<double> exact = reference::shrink(convert<double>(images[i]), width, height);
    for (std::size_t j = 0; j < exact.values.size(); ++j) {
      ASSERT_NEAR(outs[i].values[j], exact.values[j],
                  white * 2e-6 + (std::is_integral_v<Out> ? 0.5 : 0));
    }
  }
  expect_map(images, outs, random, [](Context& context, const auto& image, const auto& out) {
    shrink(context, image, out);
  });
}

const Property kShrink("shrink", [](Shape shape, Random& random) {
  shape.channels = random.between(1, 4);
  switch (random.between(0, 7)) {
    case 0: return expect_shrunk<std::uint8_t, std::uint8_t>(shape, random);
    case 1: return expect_shrunk<std::uint8_t, float>(shape, random);
    case 2: return expect_shrunk<std::uint16_t, std::uint16_t>(shape, random);
    case 3: return expect_shrunk<float, float>(shape, random);
    case 4: return expect_shrunk<Half, float>(shape, random);
    case 5: return expect_shrunk<double, float>(shape, random);
    case 6: return expect_shrunk<std::int16_t, float>(shape, random);
    default: return expect_shrunk<BFloat16, float>(shape, random);
  }
});

TEST(Shrink, MatchesTheReference) { for_each_shape(kShrink); }

template <typename T>
void expect_read_exactly(const Grid<T>& image) {
  const auto expected = generate<float>(image.width, image.height, [&](int x, int y) {
    const auto value = static_cast<float>(value_of(image.at(x, y)));
    return std::isnan(value) ? std::numeric_limits<float>::quiet_NaN() : value + 0;
  });
  expect_map(image, expected,
             [](Context& context, const auto& in, const auto& out) { shrink(context, in, out); });
}

TEST(Shrink, ReadsEveryKindOfFloatAsTheNearestF32) {
  Grid<Half> halves(256, 256);
  Grid<BFloat16> bfloats(256, 256);
  Grid<double> doubles(256, 256);
  Random random(1);
  for (int i = 0; i < 65536; ++i) {
    halves.values[i].bits = bfloats.values[i].bits = i;
    const std::uint64_t exponent =
        random.one_in(50) ? random.pick({0, 2047}) : 1023 + random.between(-155, 130);
    const std::uint64_t fraction =
        (random.one_in(9) ? ~0ULL : random.bits()) >> 12 & ~0ULL << random.between(0, 52);
    doubles.values[i] = std::bit_cast<double>(random.bits() << 63 | exponent << 52 | fraction);
  }
  expect_read_exactly(halves);
  expect_read_exactly(bfloats);
  expect_read_exactly(doubles);
}

TEST(Shrink, KeepsTheAspectAndMapsCentresBack) {
  EXPECT_EQ(shrunk_shape({4000, 3000, 3, 2}, 1024), (Shape{1024, 768, 3, 2}));
  EXPECT_EQ(shrunk_shape({604, 960}, 640), (Shape{403, 640}));
  EXPECT_EQ(shrunk_shape({5000, 1}, 100), (Shape{100, 1}));
  EXPECT_EQ(shrunk_shape({640, 480}, 641), (Shape{640, 480}));
  EXPECT_EQ(unshrink({0, 9}, {10, 10}, {40, 20}), (Point{1.5, 18.5}));
}

}  // namespace
}  // namespace keenpoint::test
