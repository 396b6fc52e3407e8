#include "support/pictures.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace keenpoint::test {
namespace {

Grey rectangles(int width, int height, Random& random, int grain) {
  Grey picture(width, height);
  for (int i = 0; i < 2 + width * height / 150; ++i) {
    const int left = random.between(0, width - 1);
    const int top = random.between(0, height - 1);
    const int right = std::min(left + random.between(1, 40), width);
    const int bottom = std::min(top + random.between(1, 25), height);
    picture.fill(left, top, right, bottom, random.between(0, 255 - grain));
  }
  for (auto& value : picture.values) value += random.between(0, grain);
  return picture;
}

// Long, winding edges whose strength rises and falls.
Grey waves(int width, int height, Random& random) {
  const double across = random.between(5, 60) / 100.0;
  const double down = random.between(5, 60) / 100.0;
  return generate<std::uint8_t>(width, height, [&](int x, int y) {
    const double phase = x * across + 3 * std::sin(y * down) + y * 0.1;
    return 128 + (60 + 50 * std::sin(x * 0.03 + y * 0.07)) * std::sin(phase);
  });
}

}  // namespace

Grey noise(int width, int height, std::uint64_t seed) {
  Random random(seed);
  return generate<std::uint8_t>(width, height, [&](int, int) { return random.bits(); });
}

Grey checkerboard(int width, int height, int square) {
  return generate<std::uint8_t>(width, height,
                                [&](int x, int y) { return (x / square + y / square) % 2 * 255; });
}

Grey spiral(int width, int height) {
  constexpr int kStroke = 4;
  constexpr int kPitch = 2 * kStroke;
  Grey picture(width, height);
  if (std::min(width, height) <= 3 * kStroke) return picture;
  int x = kStroke;
  int y = kStroke;
  int across = width - 3 * kStroke;
  int down = height - 3 * kStroke;
  for (int leg = 0;; ++leg) {
    int& length = leg % 2 == 0 ? across : down;
    if (leg > 2) length -= kPitch;
    if (length <= 0) break;
    const int step = leg % 4 < 2 ? length : -length;
    const int from_x = std::exchange(x, x + (leg % 2 == 0 ? step : 0));
    const int from_y = std::exchange(y, y + (leg % 2 == 0 ? 0 : step));
    picture.fill(std::min(x, from_x), std::min(y, from_y), std::max(x, from_x) + kStroke,
                 std::max(y, from_y) + kStroke, 20);
  }
  for (int i = 0; i < kPitch; ++i) {
    picture.fill(kStroke + i, kStroke, kStroke + i + 1, kPitch, 60 - 5 * i);
  }
  return picture;
}

Grey any_picture(int width, int height, Random& random) {
  const auto drawn_from = [&](int levels, int step) {
    return generate<std::uint8_t>(width, height,
                                  [&](int, int) { return random.between(0, levels - 1) * step; });
  };
  switch (random.between(0, 9)) {
    case 0: return drawn_from(2, 255);
    case 1: return drawn_from(4, 40);
    case 2: return checkerboard(width, height, random.between(1, 9));
    case 3: return rectangles(width, height, random, 0);
    case 4:
    case 5: return rectangles(width, height, random, 30);
    case 6: return waves(width, height, random);
    case 7: return random.one_in(3) ? drawn_from(1, 0) : spiral(width, height);
    default: return drawn_from(256, 1);
  }
}

Grey mirror_tiled(const Grey& picture, int width, int height) {
  const auto fold = [](int index, int size) {
    return index / size % 2 == 0 ? index % size : size - 1 - index % size;
  };
  return generate<std::uint8_t>(width, height, [&](int x, int y) {
    return picture.at(fold(x, picture.width), fold(y, picture.height));
  });
}

}  // namespace keenpoint::test
