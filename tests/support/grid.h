// A plain image in a vector, for tests and benchmarks.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "keenpoint/image.h"

namespace keenpoint::test {

template <typename T>
struct Grid {
  using Value = T;

  int width = 0;
  int height = 0;
  int channels = 1;
  std::vector<T> values;

  Grid() = default;
  Grid(int columns, int rows, int depth = 1)
      : width(columns),
        height(rows),
        channels(depth),
        values(static_cast<std::size_t>(columns) * rows * depth) {}

  [[nodiscard]] T& at(int x, int y, int channel = 0) { return values[index(x, y, channel)]; }
  [[nodiscard]] T at(int x, int y, int channel = 0) const { return values[index(x, y, channel)]; }
  [[nodiscard]] bool contains(int x, int y) const {
    return x >= 0 && y >= 0 && x < width && y < height;
  }

  // Sets columns left..right-1 of rows top..bottom-1.
  Grid& fill(int left, int top, int right, int bottom, T value) {
    for (int y = top; y < bottom; ++y) {
      for (int x = left; x < right; ++x) at(x, y) = value;
    }
    return *this;
  }

  [[nodiscard]] Shape shape() const { return {width, height, channels}; }
  [[nodiscard]] ImageView view() const { return {values.data(), shape()}; }
  [[nodiscard]] MutableImageView out() { return {values.data(), shape()}; }

  friend bool operator==(const Grid&, const Grid&) = default;

 private:
  [[nodiscard]] std::size_t index(int x, int y, int channel) const {
    return (static_cast<std::size_t>(y) * width + x) * channels + channel;
  }
};

using Grey = Grid<std::uint8_t>;

// A one-channel grid of `value(x, y)`.
template <typename T, typename Value>
Grid<T> generate(int width, int height, const Value& value) {
  Grid<T> grid(width, height);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) grid.at(x, y) = static_cast<T>(value(x, y));
  }
  return grid;
}

}  // namespace keenpoint::test
