#include <cstring>
#include <limits>

#include "harness/sweep.h"

namespace keenpoint::test {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

double any_level(Random& random) {
  return random.pick({127.0, 0.0, 0.1, -0.5, -1.0, 2.5, 3.5, 254.9, 255.0, 300.0, -32768.0,
                      -32769.0, 65535.0, 2147483648.0, -2147483649.0, 1e-42, 1e300, kInfinity,
                      -kInfinity});
}

template <typename T>
Grid<T> any_values(Shape shape, Random& random) {
  using Limits = std::numeric_limits<T>;
  Grid<T> grid(shape.width, shape.height, shape.channels);
  for (T& value : grid.values) {
    const std::uint64_t bits = random.bits();
    if (bits % 3 == 0) {
      value = random.pick<T>({0, 2, 3, 127, 128, static_cast<T>(0.1), static_cast<T>(-0.0),
                              Limits::lowest(), Limits::max(), Limits::quiet_NaN(),
                              Limits::infinity(), Limits::denorm_min()});
    } else {
      value = Limits::is_integer ? static_cast<T>(bits >> 8)
                                 : static_cast<T>(random.between(-3000, 3000) / 8.0);
    }
  }
  return grid;
}

// Per-image values, on the context's device or on the host.
Array<double> place(Context& context, const std::vector<double>& values, Random& random) {
  Array<double> array(values.size(), random.one_in(2) ? context.device() : Device::cpu());
  copy(context, {values.data()}, array.view().data, values.size() * sizeof(double));
  return array;
}

template <typename T>
void expect_threshold(Shape shape, Random& random) {
  const auto mode = static_cast<ThresholdMode>(random.between(0, 4));
  const bool each_level = random.one_in(2);
  const bool each_maximum = random.one_in(2);
  std::vector<double> levels;
  std::vector<double> maxima;
  Batch<T> images;
  Batch<T> expected;
  for (int i = 0; i < shape.batch; ++i) {
    levels.push_back(each_level || i == 0 ? any_level(random) : levels[0]);
    maxima.push_back(each_maximum || i == 0 ? any_level(random) : maxima[0]);
    images.push_back(any_values<T>(shape, random));
    expected.push_back(reference::threshold(images[i], mode, levels[i], maxima[i]));
  }
  SCOPED_TRACE(testing::Message() << name_of(pixel_type_of<T>()) << ", mode "
                                  << static_cast<int>(mode) << ", level " << levels[0]);

  on_every_engine([&](Context& context) {
    if (std::is_same_v<T, double> && lacks_f64(context.device())) return;
    const Array<double> placed_levels = place(context, levels, random);
    const Array<double> placed_maxima = place(context, maxima, random);
    ThresholdOptions options{levels[0], maxima[0], mode};
    if (each_level) options.level = PerImage(placed_levels);
    if (each_maximum) options.max_value = PerImage(placed_maxima);
    const Placed in = Placed::input(context, images, random);
    const Placed out = Placed::output(context, expected, random);
    const Placed& target = random.one_in(3) ? in : out;
    threshold(context, in.view(), target.view(), options);
    target.expect(views_of(expected));
  });
}

MapCall threshold_with(const ThresholdOptions& options) {
  return [=](Context& context, const auto& image, const auto& out) {
    threshold(context, image, out, options);
  };
}

const Property kThreshold("threshold", [](Shape shape, Random& random) {
  shape.channels = random.between(1, 4);
  visit_type(static_cast<PixelType>(random.between(0, 6)), [&]<typename T>(T) {
    if constexpr (std::is_arithmetic_v<T>) expect_threshold<T>(shape, random);
  });
});

TEST(Threshold, MatchesTheReference) { for_each_shape(kThreshold); }

TEST(Threshold, MatchesTheReferenceOnManyDrawsOfEveryType) {
  Random random(1);
  for (int round = 0; round < 700; ++round) {
    visit_type(static_cast<PixelType>(round % 7), [&]<typename T>(T) {
      if constexpr (std::is_arithmetic_v<T>) expect_threshold<T>({67, 2, 1, 2}, random);
    });
  }
}

// `level` is a value of the type, and is the maximum too.
template <typename T>
Grid<T> thresholded_as_f32(const Grid<T>& image, ThresholdMode mode, double level) {
  const auto floats = reference::threshold(convert<float>(image), mode, level, level);
  Grid<T> expected = convert<T>(floats);
  for (std::size_t i = 0; i < image.values.size(); ++i) {
    if (std::isnan(floats.values[i])) expected.values[i] = image.values[i];
  }
  return expected;
}

template <typename T>
void expect_any_16_bit_floats(Shape shape, Random& random) {
  const auto mode = static_cast<ThresholdMode>(random.between(0, 4));
  const double level = value_of(nearly<T>(any_level(random)));
  Batch<T> images(shape.batch, {shape.width, shape.height, random.between(1, 4)});
  for (Grid<T>& image : images) {
    for (T& value : image.values) value.bits = random.bits();
  }
  const auto expected = [&](const Grid<T>& image) {
    return thresholded_as_f32(image, mode, level);
  };
  expect_map(images, map_batch(images, expected), random, threshold_with({level, level, mode}));
}

const Property kHalves("threshold, 16-bit floats", OneIn{3}, [](Shape shape, Random& random) {
  if (random.one_in(2)) return expect_any_16_bit_floats<Half>(shape, random);
  expect_any_16_bit_floats<BFloat16>(shape, random);
});

// Every value of the type. `levels` are pairs of a level and the nearest value to it.
template <typename T>
void expect_16_bit_floats(std::initializer_list<std::pair<double, double>> levels) {
  Grid<T> image(256, 256);
  for (std::size_t i = 0; i < image.values.size(); ++i) image.values[i].bits = i;
  Random random(1);
  for (const auto& level : levels) {
    for (int i = 0; i < 5; ++i) {
      const auto mode = static_cast<ThresholdMode>(i);
      const Grid<T> expected = thresholded_as_f32(image, mode, level.second);
      expect_map(image, expected, [&](Context& context, const auto& in, const auto& out) {
        const Array<double> placed = place(context, {level.first}, random);
        ThresholdOptions options{level.first, level.first, mode};
        if (random.one_in(2)) options.level = PerImage(placed);
        threshold(context, in, out, options);
      });
    }
  }
}

TEST(Threshold, RoundsItsValuesToA16BitFloat) {
  expect_16_bit_floats<Half>({{0.1, 0.0999755859375}, {0, 0}, {-2051, -2052}, {1e6, kInfinity}});
  expect_16_bit_floats<BFloat16>(
      {{0.1, 0.10009765625}, {0, 0}, {-257, -256}, {-1e300, -kInfinity}});
}

TEST(Threshold, ZeroesFloatsThatEqualTheLevel) {
  expect_map(Grid<float>(67, 4).fill(0, 0, 67, 4, 0.1F), Grid<float>(67, 4),
             threshold_with({.level = 0.1, .mode = ThresholdMode::to_zero}));
}

TEST(Threshold, DefaultsToTheTypesMaximumOrOne) {
  const auto expect_maximum = []<typename T>(T maximum) {
    expect_map(Grid<T>(3, 1), Grid<T>(3, 1).fill(0, 0, 3, 1, maximum),
               threshold_with({.level = -1.0}));
  };
  expect_maximum(std::uint8_t{255});
  expect_maximum(std::int16_t{32767});
  expect_maximum(std::uint32_t{4294967295});
  expect_maximum(1.0F);
}

TEST(Threshold, MatchesNothingWithANanOnTheDevice) {
  const Grey image = Grey(40, 3).fill(0, 0, 20, 3, 9);
  for (const Device device : tested_devices()) {
    if (device.is_cpu()) continue;
    const double nan = std::numeric_limits<double>::quiet_NaN();
    const Array<double> values(1, device);
    Context context(device);
    copy(context, {&nan}, values.view().data, sizeof nan);
    const auto result = [&](const ThresholdOptions& options) {
      Grey out(40, 3);
      threshold(context, image.view(), out.out(), options);
      return out;
    };
    EXPECT_EQ(result({.level = PerImage(values)}), Grey(40, 3));
    EXPECT_EQ(result({.level = PerImage(values), .mode = ThresholdMode::binary_inv}), Grey(40, 3));
    EXPECT_EQ(result({.level = PerImage(values), .mode = ThresholdMode::trunc}), image);
    EXPECT_EQ(result({.level = 0.0, .max_value = PerImage(values)}), Grey(40, 3));
  }
}

}  // namespace
}  // namespace keenpoint::test
