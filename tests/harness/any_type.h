// Pictures of every type that the filters take.
#pragma once

#include "harness/sweep.h"
#include "reference/stages.h"

namespace keenpoint::test {

using reference::kWhite, reference::widened;

template <typename T>
using Plain = reference::Stages<reference::Wide<T>>;

// A sample of for_each_shape's, for tests that are swept once more for each type.
inline void for_some_shapes(const std::function<void(Shape, Random&)>& test) {
  int turn = 0;
  for_each_shape([&](Shape shape, Random& random) {
    if (turn++ % 3 == 0) test(shape, random);
  });
}

// Calls `visit` with a zero of a type that a filter works in.
template <typename Visit>
void with_any_type(Random& random, const Visit& visit) {
  switch (random.between(0, 4)) {
    case 0: return visit(std::uint8_t{});
    case 1:
    case 2: return visit(std::uint16_t{});
    default: return visit(float{});
  }
}

// From black to white, with or without grain in the last bits. Some floats are not finite.
template <typename T>
Batch<T> any_pictures_of(Shape shape, Random& random) {
  Batch<T> images(shape.batch, Grid<T>(shape.width, shape.height, shape.channels));
  const int grain = random.pick({0, 1});
  const bool has_oddities = !std::is_integral_v<T> && random.one_in(3);
  for (Grid<T>& image : images) {
    for (int channel = 0; channel < shape.channels; ++channel) {
      const Grey picture = any_picture(shape.width, shape.height, random);
      for (std::size_t i = 0; i < picture.values.size(); ++i) {
        const int level = std::max(picture.values[i] * 257 - grain * random.between(0, 200), 0);
        double value = level * reference::kWhite<T> / 65535;
        if (has_oddities && random.one_in(300)) {
          value = random.pick<double>({NAN, -NAN, INFINITY, -INFINITY, 3e38, -0.0, -2, 1e-42});
        }
        image.values[i * shape.channels + channel] = nearly<T>(value);
      }
    }
  }
  return images;
}

// Exact, unlike `convert`, for integers of any size.
template <typename To, typename From>
Grid<To> cast(const Grid<From>& grid) {
  return generate<To>(grid.width, grid.height, [&](int x, int y) { return grid.at(x, y); });
}

// Maps of whatever type a call gives, to be placed and compared.
class Maps {
 public:
  template <typename W>
  void add(const Grid<W>& grid, PixelType type) {
    images_.emplace_back(type, grid.shape());
    const auto fill = [&]<typename T>(T) {
      std::ranges::copy(cast<T>(grid).values, images_.back().row<T>(0));
    };
    switch (type) {
      case PixelType::u8: return fill(std::uint8_t{});
      case PixelType::s16: return fill(std::int16_t{});
      case PixelType::s32: return fill(std::int32_t{});
      case PixelType::s64: return fill(std::int64_t{});
      default: return fill(float{});
    }
  }

  [[nodiscard]] std::vector<ImageView> views() const { return {images_.begin(), images_.end()}; }

 private:
  std::vector<Image> images_;
};

using Views = std::vector<MutableImageView>;

// As expect_map, for any number of inputs and outputs. `call` gets the views of both, in order.
inline void expect_maps(const std::vector<std::vector<ImageView>>& inputs,
                        const std::vector<Maps>& expected, Random& random,
                        const std::function<void(Context&, const Views&)>& call) {
  on_every_engine([&](Context& context) {
    std::vector<Placed> placed;
    for (const auto& input : inputs)
      placed.emplace_back(context, input, Placed::Role::input, random);
    for (const Maps& maps : expected)
      placed.emplace_back(context, maps.views(), Placed::Role::output, random);
    Views views;
    for (const Placed& each : placed) views.push_back(each.view());
    call(context, views);
    for (const Placed& each : placed) each.expect();
  });
}

}  // namespace keenpoint::test
