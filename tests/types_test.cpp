// The filters and detectors on pixels other than grey u8.

#include "harness/any_type.h"

namespace keenpoint::test {
namespace {

template <typename T>
auto grey_of(const Grid<T>& image, ColorOrder order) {
  return Plain<T>::to_grey(widened(image), order);
}

template <typename T>
void expect_sobel(const Batch<T>& images, Random& random) {
  const SobelOptions options{random.pick({3, 5, 7}), static_cast<Border>(random.between(0, 3)),
                             any_order(random)};
  const PixelType type = sobel_type(options.size, pixel_type_of<T>());
  std::vector<Maps> expected(2);
  for (const Grid<T>& image : images) {
    const auto gradients =
        Plain<T>::sobel(grey_of(image, options.color), options.size, options.border);
    for (const int axis : {0, 1}) expected[axis].add(gradients[axis], type);
  }
  expect_maps({views_of(images)}, expected, random,
              [&](Context& context, const Views& v) { sobel(context, v[0], v[1], v[2], options); });
}

// Returns the number of edge pixels in the first image.
template <typename T>
std::ptrdiff_t expect_canny(const Batch<T>& images, const CannyOptions& options, Random& random) {
  const auto edges = map_batch(images, [&](const Grid<T>& image) {
    return Plain<T>::canny(widened(image), options, kWhite<T>);
  });
  expect_map(images, edges, random, [&](Context& context, const auto& image, const auto& out) {
    canny(context, image, out, options);
  });
  return std::ranges::count(edges[0].values, 255);
}

template <typename T>
void expect_fast(const Batch<T>& images, const FastOptions& options, const ListSetup& setup,
                 Random& random) {
  const auto expected = [](const Grid<T>& image, const FastOptions& own, const auto& around) {
    return reference::Detectors<reference::Wide<T>>::fast(grey_of(image, own.color), own, around);
  };
  expect_detector(fast, expected, images, options, setup, random);
}

template <typename Test>
void with_any_pictures(Shape shape, Random& random, const Test& test) {
  with_any_type(random, [&]<typename T>(T) {
    shape.channels = sizeof(T) == 1 || random.one_in(3) ? random.pick({3, 4}) : 1;
    test(any_pictures_of<T>(shape, random));
  });
}

const Property kSobel("sobel, any type", [](Shape shape, Random& random) {
  with_any_pictures(shape, random, [&](const auto& images) { expect_sobel(images, random); });
});

TEST(Types, SobelMatchesTheReference) { for_some_shapes(kSobel); }

// A GPU takes other steps where all rows are aligned, which few drawn layouts are.
TEST(Types, SobelMatchesTheReferenceOnAlignedRows) {
  Random random(1);
  for (int draw = 0; draw < (tests_few() ? 40 : 200); ++draw) {
    const Shape shape{8 * random.between(1, 35), random.between(1, 41)};
    expect_sobel(any_pictures_of<std::uint8_t>(shape, random), random);
    expect_sobel(any_pictures_of<std::uint16_t>(shape, random), random);
    expect_sobel(any_pictures_of<float>(shape, random), random);
  }
}

const Property kCanny("canny, any type", [](Shape shape, Random& random) {
  with_any_type(random, [&]<typename T>(T) {
    shape.channels = random.pick({sizeof(T) == 1 ? 3 : 1, 1, 3, 4});
    const int size = random.pick({3, 3, 5, 7});
    const double unit = (size == 3 ? 1 : (size == 5 ? 12 : 160)) * kWhite<T> / 255;
    const CannyOptions options{unit * any_near({-5.0, 0.0, 50.0, 50.5, 200.0}, random),
                               unit * any_near({50.0, 150.0, 400.3, 900.0, 1e30}, random), size,
                               random.pick({Norm::l1, Norm::l2})};
    expect_canny(any_pictures_of<T>(shape, random), options, random);
  });
});

TEST(Types, CannyMatchesTheReference) { for_some_shapes(kCanny); }

const Property kFast("fast, any type", [](Shape shape, Random& random) {
  with_any_pictures(shape, random, [&]<typename T>(const Batch<T>& images) {
    double threshold =
        random.pick({0, 1, 100, 5000, random.between(0, 40000), 65534, 65535}) * kWhite<T> / 65535;
    if (std::is_integral_v<T>) threshold = std::floor(threshold);
    FastOptions options{threshold, !random.one_in(3), any_ties(random), {}, any_order(random)};
    std::optional<double> fallback;
    if (threshold > 0) fallback = std::is_integral_v<T> ? std::floor(threshold / 3) : threshold / 3;
    ListSetup setup = ListSetup::draw(shape, random, fallback);
    setup.draw_pyramid(options, random);
    expect_fast(images, options, setup, random);
  });
});

TEST(Types, FastMatchesTheReference) { for_some_shapes(kFast); }

const Property kCorners("corners, any type", [](Shape shape, Random& random) {
  with_any_pictures(shape, random, [&]<typename T>(const Batch<T>& images) {
    ResponseOptions options{random.pick({CornerMethod::harris, CornerMethod::shi_tomasi}),
                            random.one_in(2) ? 3 : random.between(1, kMaxBlock),
                            random.pick({3, 3, 5, 7})};
    options.color = any_order(random);
    if (random.one_in(4)) options.threshold = random.pick({-1e-3, 0.0, 1e-4});
    const auto respond = [&](const Grid<T>& image) {
      return Plain<T>::corner_response(grey_of(image, options.color), options, kWhite<T>);
    };
    if (random.one_in(2)) {
      return expect_map(images, map_batch(images, respond), random,
                        [&](Context& context, const auto& image, const auto& out) {
                          corner_response(context, image, out, options);
                        });
    }
    const auto expected = [&](const Grid<T>& image, const CornerOptions& own, const auto& around) {
      return reference::Detectors<reference::Wide<T>>::corners(grey_of(image, own.color), kWhite<T>,
                                                               options.method, own, around);
    };
    CornerOptions list{.block = options.block,
                       .size = options.size,
                       .ties = any_ties(random),
                       .color = options.color};
    if (random.one_in(4)) list.threshold = 1e-5;
    ListSetup setup = ListSetup::draw(shape, random, 1e-6);
    setup.draw_pyramid(list, random);
    if (options.method == CornerMethod::harris)
      return expect_detector(harris, expected, images, list, setup, random);
    expect_detector(shi_tomasi, expected, images, list, setup, random);
  });
});

TEST(Types, CornersMatchTheReference) { for_some_shapes(kCorners); }

// A GPU lowers its tiles until they fill it, so small images never reach the full ones of a large
// GPU.
TEST(Types, CornersMatchTheReferenceInTilesOfEveryHeight) {
  Random random(1);
  const auto test = [&]<typename T>(T, int height) {
    const Batch<T> images = any_pictures_of<T>({1030, height}, random);
    const auto expected = [](const Grid<T>& image, const CornerOptions& own, const auto& around) {
      return reference::Detectors<reference::Wide<T>>::corners(
          grey_of(image, own.color), kWhite<T>, CornerMethod::shi_tomasi, own, around);
    };
    expect_detector(shi_tomasi, expected, images, CornerOptions{}, {}, random);
  };
  for (const int height : {261, 549}) {
    test(std::uint16_t{}, height);
    test(float{}, height);
  }
}

template <typename T>
void expect_read_as_f32(Shape shape, Random& random) {
  Batch<T> images = any_pictures_of<T>(shape, random);
  images.front().values.front() = nearly<T>(INFINITY);
  images.back().values.back() = nearly<T>(NAN);
  const ColorOrder order = any_order(random);
  auto greys = map_batch(images, [&](const Grid<T>& image) { return grey_of(image, order); });
  if constexpr (std::is_same_v<T, float>) {
    if (shape.channels == 1) greys = images;  // A copy keeps the bits of a NaN.
  }
  expect_map(images, greys, random, [&](Context& context, const auto& image, const auto& out) {
    to_grey(context, image, out, order);
  });
  expect_sobel(images, random);
  expect_canny(images, {0.2, 0.6}, random);
  expect_fast(images, {0.1}, {}, random);
}

constexpr std::array kFloatChecks{expect_read_as_f32<Half>, expect_read_as_f32<BFloat16>,
                                  expect_read_as_f32<float>, expect_read_as_f32<double>};

const Property kFloats("any float as f32", OneIn{3}, [](Shape shape, Random& random) {
  shape.channels = random.pick({1, 3, 4});
  kFloatChecks[random.between(0, 3)](shape, random);
});

TEST(Types, EveryFloatIsReadAsF32) {
  Random random(1);
  for (const auto check : kFloatChecks) {
    for (const int channels : {1, 3, 4}) check({random.between(1, 150), 40, channels, 2}, random);
  }
}

TEST(Types, CannyTakesPlanesOfColour) {
  Random random(1);
  const Shape shape{131, 37, 3};
  const Grid<Half> image = any_pictures_of<Half>(shape, random)[0];
  const Grey expected = Plain<Half>::canny(widened(image), {0.2, 0.6}, 1);
  std::vector<Half> values(image.values.size());
  const MutableImageView planes({values.data()}, PixelType::f16, shape,
                                Strides::planar(PixelType::f16, shape));
  copy(default_context(), image.view(), planes);
  on_every_engine([&](Context& context) {
    Grey edges(shape.width, shape.height);
    canny(context, planes, edges.out(), {0.2, 0.6});
    EXPECT_EQ(edges, expected);
  });
}

TEST(Types, CannyFindsAFaintStepInDeepPixels) {
  Random random(1);
  const auto image =
      Grid<std::uint16_t>(64, 64).fill(0, 0, 64, 64, 8000).fill(16, 16, 48, 48, 8040);
  EXPECT_EQ(expect_canny(Batch<std::uint16_t>{image}, {50, 100}, random), 124);
}

TEST(Types, ANanLeavesTheCornersAwayFromIt) {
  Grid<float> image = Grid<float>(64, 64).fill(16, 16, 48, 48, 255);
  image.at(16, 2) = NAN;
  on_every_engine([&](Context& context) {
    Keypoints points;
    shi_tomasi(context, image.view(), points, {.selection = {.min_distance = 5}});
    EXPECT_EQ(points.xy, (std::vector<Point>{{47, 47}, {16, 47}, {47, 16}, {16, 16}}));
  });
}

TEST(Types, ResponsesHoldTheGreatestSumsOfU16) {
  const auto image = generate<std::uint16_t>(
      40, 36, [](int x, int y) { return (x + y / 18 * y) / 3 % 2 * 65535; });
  for (const int size : {5, 7}) {
    const ResponseOptions options{.block = kMaxBlock, .size = size};
    expect_map(image, Plain<std::uint16_t>::corner_response(widened(image), options, 65535),
               [&](Context& context, const auto& in, const auto& out) {
                 corner_response(context, in, out, options);
               });
  }
}

}  // namespace
}  // namespace keenpoint::test
