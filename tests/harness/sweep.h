// Runs an operation over many sizes, layouts and engines, against the reference's result.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <type_traits>

#include "harness/engines.h"
#include "harness/placed.h"
#include "harness/property.h"
#include "reference/reference.h"
#include "support/halves.h"
#include "support/pictures.h"

namespace keenpoint::test {

// Calls `test` with every small size, with every width and every height to past two GPU tiles, and
// with widths of several CPU strips. Some shapes are batches. The draws depend only on the shape.
//
// KEENPOINT_TEST_SIZES=all pairs every such width with every such height. =few takes a sample, for
// runs under a sanitizer.
void for_each_shape(const std::function<void(Shape, Random&)>& test);

// Whether KEENPOINT_TEST_SIZES is "few".
bool tests_few();

// The value of an environment variable.
std::uint64_t number_in(const char* variable, std::uint64_t otherwise);

// Mostly one of `values`, and at times anything from a half of it to one and a half.
double any_near(std::initializer_list<double> values, Random& random);

inline ColorOrder any_order(Random& random) {
  return random.pick({ColorOrder::rgb, ColorOrder::bgr});
}

Batch<std::uint8_t> any_pictures(Shape shape, Random& random);

template <typename T, typename Operation>
auto map_batch(const Batch<T>& images, const Operation& operation) {
  std::vector<std::invoke_result_t<Operation, const Grid<T>&>> results;
  for (const Grid<T>& image : images) results.push_back(operation(image));
  return results;
}

template <typename To, typename From>
Grid<To> convert(const Grid<From>& grid) {
  Grid<To> converted(grid.width, grid.height, grid.channels);
  for (std::size_t i = 0; i < grid.values.size(); ++i)
    converted.values[i] = nearly<To>(value_of(grid.values[i]));
  return converted;
}

using MapCall = std::function<void(Context&, const ImageView&, const MutableImageView&)>;

void expect_map(const std::vector<ImageView>& images, const std::vector<ImageView>& expected,
                Random& random, const MapCall& call);

template <typename In, typename Out>
void expect_map(const Batch<In>& images, const Batch<Out>& expected, Random& random,
                const MapCall& call) {
  expect_map(views_of(images), views_of(expected), random, call);
}

template <typename In, typename Out>
void expect_map(const Grid<In>& image, const Grid<Out>& expected, const MapCall& call) {
  Random random(1);
  expect_map(std::vector{image.view()}, std::vector{expected.view()}, random, call);
}

// A selection, the masks that go with it, and the room in the output.
struct ListSetup {
  Selection selection{};
  Batch<std::uint8_t> masks{};                // None, one for all images, or one for each.
  std::optional<std::size_t> capacity{};      // Without it the lists grow as needed.
  std::optional<std::vector<Point>> avoid{};  // An equal share for each image.
  int batch = 1;
  // Which further arrays the detector fills.
  bool described = false;
  bool has_levels = false;
  bool is_orb = false;

  // `fallback` is below the detector's threshold.
  static ListSetup draw(Shape shape, Random& random, std::optional<double> fallback = {});

  template <typename Options>
  void draw_pyramid(Options& options, Random& random) {
    has_levels = random.one_in(3);
    if (has_levels) options.levels = random.pick({2, 3, 8, random.between(2, kMaxLevels)});
    options.scale = 1 + any_near({0.02, 0.2, 0.2, 0.5, 1.0, 2.1}, random);
  }

  [[nodiscard]] reference::Surroundings around(std::size_t image) const;
};

using ListCall =
    std::function<void(Context&, const ImageView&, const PointsOutput&, const Selection&)>;

void expect_lists(const std::vector<ImageView>& images, const ListSetup& setup,
                  const std::vector<Keypoints>& expected, Random& random, const ListCall& call);

void expect_same_points(const Keypoints& actual, const Keypoints& expected);

void append(Keypoints& list, const Keypoints& more);

// A detector's options with another selection.
template <typename Options>
ListCall call_with(void (*detect)(Context&, const ImageView&, const PointsOutput&, const Options&),
                   Options options) {
  return [=](Context& context, const ImageView& image, const PointsOutput& out,
             const Selection& selection) mutable {
    options.selection = selection;
    detect(context, image, out, options);
  };
}

// Compares a detector with its reference, `expected(image, options, surroundings)`.
template <typename T, typename Options, typename Expected>
void expect_detector(void (*detect)(Context&, const ImageView&, const PointsOutput&,
                                    const Options&),
                     const Expected& expected, const Batch<T>& images, Options options,
                     const ListSetup& setup, Random& random) {
  options.selection = setup.selection;
  std::vector<Keypoints> lists;
  for (std::size_t i = 0; i < images.size(); ++i) {
    lists.push_back(expected(images[i], options, setup.around(i)));
  }
  expect_lists(views_of(images), setup, lists, random, call_with(detect, options));
}

inline Ties any_ties(Random& random) { return random.pick({Ties::last, Ties::strict, Ties::all}); }

}  // namespace keenpoint::test
