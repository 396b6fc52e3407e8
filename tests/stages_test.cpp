#include "harness/any_type.h"

namespace keenpoint::test {
namespace {

const Property kGradient("gradient, edge_classes", [](Shape shape, Random& random) {
  with_any_type(random, [&]<typename T>(T) {
    shape.channels = random.pick({1, 1, 3, 4});
    const GradientOptions options{random.pick({3, 5, 7}), random.pick({Norm::l1, Norm::l2})};
    const double unit = options.norm == Norm::l1 ? kWhite<T> : kWhite<T> * kWhite<T>;
    const EdgeClassOptions limits{unit * random.pick({-1e300, 0.0, 0.3, 5.0}),
                                  unit * random.pick({0.5, 3.0, 40.0, 1e300})};
    const Batch<T> images = any_pictures_of<T>(shape, random);
    std::vector<Maps> polar(2);
    std::vector<Maps> classes(1);
    for (const Grid<T>& image : images) {
      const auto expected = Plain<T>::gradient(widened(image), options, kWhite<T>);
      polar[0].add(expected.magnitude, magnitude_type(pixel_type_of<T>()));
      polar[1].add(expected.sector, PixelType::u8);
      classes[0].add(Plain<T>::edge_classes(expected, limits), PixelType::u8);
    }
    expect_maps({views_of(images)}, polar, random, [&](Context& context, const Views& v) {
      gradient(context, v[0], v[1], v[2], options);
    });
    expect_maps(
        {polar[0].views(), polar[1].views()}, classes, random,
        [&](Context& context, const Views& v) { edge_classes(context, v[0], v[1], v[2], limits); });
  });
});

TEST(Stages, GradientAndClassesMatchTheReference) { for_some_shapes(kGradient); }

TEST(Stages, ClassesTakeAnyMagnitudeAndSector) {
  Random random(1);
  const reference::Polar<std::int64_t> polar{
      generate<std::int64_t>(70, 20,
                             [&](int, int) {
                               return random.pick<std::int64_t>(
                                   {INT64_MIN, -3, -2, 0, 5, INT64_MAX - 1, INT64_MAX});
                             }),
      generate<std::uint8_t>(70, 20, [&](int, int) { return random.pick({0, 1, 2, 3, 4, 255}); })};
  const EdgeClassOptions limits{-2.5, 0x1p62};
  std::vector<Maps> classes(1);
  classes[0].add(Plain<int>::edge_classes(polar, limits), PixelType::u8);
  expect_maps(
      {{polar.magnitude.view()}, {polar.sector.view()}}, classes, random,
      [&](Context& context, const Views& v) { edge_classes(context, v[0], v[1], v[2], limits); });
}

const Property kHysteresis("hysteresis", [](Shape shape, Random& random) {
  const int weak_share = random.pick({20, 42, 70});
  Batch<std::uint8_t> classes(shape.batch);
  for (Grey& map : classes) {
    map = generate<std::uint8_t>(shape.width, shape.height, [&](int, int) {
      if (random.between(1, 100) > weak_share) return 0;
      return random.one_in(60) ? 255 : random.pick({1, 127, 127, 254});
    });
  }
  expect_map(
      classes, map_batch(classes, reference::hysteresis), random,
      [](Context& context, const auto& in, const auto& out) { hysteresis(context, in, out); });
});

TEST(Stages, HysteresisMatchesTheReference) { for_some_shapes(kHysteresis); }

const Property kTensor("structure_tensor", [](Shape shape, Random& random) {
  with_any_type(random, [&]<typename T>(T) {
    const int size = random.pick({3, 5, 7});
    const int block = random.one_in(2) ? 3 : random.between(1, kMaxBlock);
    TensorResponseOptions options{random.pick({CornerMethod::harris, CornerMethod::shi_tomasi}),
                                  block, random.pick({0.04, 0.15}), random.pick({1.0, 1e-9})};
    if (random.one_in(3)) options.threshold = 0;
    const PixelType type = sobel_type(size, pixel_type_of<T>());
    std::vector<Maps> gradients(2);
    std::vector<Maps> products(3);
    std::vector<Maps> sums(3);
    std::vector<Maps> responses(1);
    for (const Grid<T>& image : any_pictures_of<T>(shape, random)) {
      const auto g = Plain<T>::sobel(widened(image), size, Border::reflect101);
      const auto bare = Plain<T>::structure_tensor(g, 1);
      const auto summed = Plain<T>::structure_tensor(g, block);
      for (int i = 0; i < 3; ++i) {
        if (i < 2) gradients[i].add(g[i], type);
        products[i].add(bare[i], tensor_type(type));
        sums[i].add(summed[i], tensor_type(type));
      }
      responses[0].add(Plain<T>::response(summed, options), PixelType::f32);
    }
    const std::vector inputs{gradients[0].views(), gradients[1].views()};
    switch (random.between(0, 2)) {
      case 0:
        return expect_maps(inputs, sums, random, [&](Context& context, const Views& v) {
          structure_tensor(context, v[0], v[1], v[2], v[3], v[4], block);
        });
      case 1:
        return expect_maps(inputs, responses, random, [&](Context& context, const Views& v) {
          response_from_gradients(context, v[0], v[1], v[2], options);
        });
      default:
        expect_maps({products[0].views(), products[1].views(), products[2].views()}, responses,
                    random, [&](Context& context, const Views& v) {
                      response_from_tensor(context, v[0], v[1], v[2], v[3], options);
                    });
    }
  });
});

TEST(Stages, TensorsAndResponsesMatchTheReference) { for_some_shapes(kTensor); }

// The CPU sums in narrow lanes until it meets a gradient that is too long for them.
TEST(Stages, TensorsTakeLongGradientsBelowShortOnes) {
  Random random(1);
  const auto any_gradient = [&](int /*x*/, int y) {
    return y < 20 ? random.pick({-15446, 15446, 15446}) : random.pick({-32768, 15447, 32767});
  };
  const std::array g{generate<std::int64_t>(400, 40, any_gradient),
                     generate<std::int64_t>(400, 40, any_gradient)};
  const std::array narrow{cast<std::int16_t>(g[0]), cast<std::int16_t>(g[1])};
  const auto summed = Plain<int>::structure_tensor(g, 3);
  std::vector<Maps> expected(4);
  for (int i = 0; i < 3; ++i) expected[i].add(summed[i], PixelType::s64);
  expected[3].add(Plain<int>::response(summed, {}), PixelType::f32);
  expect_maps({{narrow[0].view()}, {narrow[1].view()}}, expected, random,
              [](Context& context, const Views& v) {
                structure_tensor(context, v[0], v[1], v[2], v[3], v[4]);
                response_from_gradients(context, v[0], v[1], v[5]);
              });
}

TEST(Stages, ResponsesRoundHugeSumsOnce) {
  Random random(1);
  const auto any_sum = [&](int /*x*/, int /*y*/) {
    // Just past halfway between two floats, by less than an f64 may hold.
    const std::int64_t power = std::int64_t{1} << random.pick({30, 50, 51, 52, 60});
    return random.pick({-1, 1}) * (power + (power >> 24) + random.between(-1, 1));
  };
  const std::array sums{generate<std::int64_t>(90, 20, any_sum), Grid<std::int64_t>(90, 20),
                        generate<std::int64_t>(90, 20, any_sum)};
  std::vector<Maps> expected(1);
  expected[0].add(Plain<int>::response(sums, {}), PixelType::f32);
  expect_maps({{sums[0].view()}, {sums[1].view()}, {sums[2].view()}}, expected, random,
              [](Context& context, const Views& v) {
                response_from_tensor(context, v[0], v[1], v[2], v[3]);
              });
}

template <typename T>
Grid<T> on_host(const Image& image) {
  Grid<T> grid(image.shape.width, image.shape.height);
  copy(default_context(image.device()), image, grid.out());
  return grid;
}

TEST(Stages, ChainedGiveWhatTheFusedCallsGive) {
  const Grey picture = noise(150, 70);
  const Grey edges = on_host<std::uint8_t>(canny(picture.view(), {300, 700, 3, Norm::l2}));
  const auto response = on_host<float>(corner_response(picture.view()));
  const double s = 1.0 / (255 * 3 * 4);
  const TensorResponseOptions options{.scale = (s * s) * (s * s)};
  for (const Device device : tested_devices()) {
    const Image image = copy_to(picture.view(), device);
    const PolarGradient polar = gradient(image, {.norm = Norm::l2});
    const Image classes = edge_classes(polar.magnitude, polar.sector, {300 * 300, 700 * 700});
    EXPECT_EQ(on_host<std::uint8_t>(hysteresis(classes)), edges);
    const Gradients g = sobel(image);
    const StructureTensor tensor = structure_tensor(g.gx, g.gy);
    EXPECT_EQ(on_host<float>(response_from_gradients(g.gx, g.gy, options)), response);
    EXPECT_EQ(on_host<float>(response_from_tensor(tensor.xx, tensor.xy, tensor.yy, options)),
              response);
  }
}

}  // namespace
}  // namespace keenpoint::test
