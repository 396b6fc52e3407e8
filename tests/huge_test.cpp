// Every classical operation on huge images. These run only if KEENPOINT_TEST_HUGE gives the
// gigabytes that an image and its results may take.
//
// A huge image is black but for nine tiles: at its corners, the middles of its edges and its
// centre. Side by side they make a mosaic, on which a call must give the same values and the same
// points.

#include <chrono>
#include <cstring>
#include <iostream>
#include <thread>

#include "harness/sweep.h"

namespace keenpoint::test {
namespace {

constexpr int kTile = 192;
constexpr int kMosaic = 3 * kTile;
// Sizes and places are multiples of this, so that pyramids, cells and shrinking agree.
constexpr int kUnit = 8;
constexpr int kSquare = 12;

// Noise, with black towards the other tiles. It ends in the crossing of four squares.
Grey make_mosaic() {
  const Grey grain = noise(kMosaic, kMosaic);
  const auto is_lit = [](int at) { return at % 240 < 96; };
  constexpr int kCrossing = kMosaic - kSquare;
  return generate<std::uint8_t>(kMosaic, kMosaic, [&](int x, int y) -> int {
    if (std::min(x, y) >= kCrossing - kSquare) return (x < kCrossing) == (y < kCrossing) ? 255 : 0;
    return is_lit(x) && is_lit(y) ? grain.at(x, y) : 0;
  });
}

// Where tile 0, 1 or 2 begins along an axis.
int start_of(int tile, int size) { return (size - kTile) * tile / (2 * kUnit) * kUnit; }

// Calls `visit(of the huge view, of the mosaic's)` for each tile. Both may be shrunk.
void for_each_tile(Shape full, const MutableImageView& huge, const MutableImageView& mosaic,
                   const std::function<void(MutableImageView, MutableImageView)>& visit) {
  const int factor = full.width / huge.shape.width;
  const int side = kTile / factor;
  for (int i = 0; i < 9; ++i) {
    visit(huge.crop(start_of(i % 3, full.width) / factor, start_of(i / 3, full.height) / factor,
                    side, side),
          mosaic.crop(i % 3 * side, i / 3 * side, side, side));
  }
}

class Huge : public testing::TestWithParam<Shape> {
 protected:
  using MapsOf = std::vector<Image> (*)(const ImageView&);
  using PointsOf = Keypoints (*)(const ImageView&);

  void plant(Device device) {
    image_ = {};
    image_ = Image(PixelType::u8, shape_, device);
    Context context(device);
    const Grey black(shape_.width, kTile);
    const Image band = copy_to(black.view(), device);
    for (int top = 0; top < shape_.height; top += kTile) {
      copy(context, band,
           image_.crop(0, std::min(top, shape_.height - kTile), shape_.width, kTile));
    }
    for_each_tile(shape_, image_, mosaic_.out(),
                  [&](const auto& huge, const auto& small) { copy(context, small, huge); });
  }

  // `bytes` is what a pixel takes, with its results.
  void run(std::string_view name, double bytes, const std::function<void()>& test) const {
    std::cout << image_.device().name() << " " << name << ": " << std::flush;
    if (!fits(bytes)) {
      std::cout << "left out\n";
      return;
    }
    const auto start = std::chrono::steady_clock::now();
    // The thread's default context, and its scratch memory, end with it.
    std::jthread([&] { EXPECT_NO_THROW(test()) << name; }).join();
    std::cout << std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count()
              << " s\n";
  }

  void expect_maps(std::string_view name, double bytes, MapsOf maps_of) {
    run(name, bytes, [&] {
      const std::vector<Image> maps = maps_of(image_);
      const std::vector<Image> expected = maps_of(mosaic_.view());
      for (std::size_t i = 0; i < maps.size(); ++i) {
        const Image tiles(expected[i].type, expected[i].shape);
        for_each_tile(shape_, maps[i], tiles, [](const auto& huge, const auto& small) {
          copy(default_context(huge.device()), huge, small);
        });
        EXPECT_EQ(std::memcmp(tiles.data.base, expected[i].data.base, tiles.strides.image), 0)
            << name;
      }
    });
  }

  [[nodiscard]] Keypoints in_the_huge_image(Keypoints points) const {
    const auto move = [](float& at, int size) {
      const int tile = static_cast<int>(at) / kTile;
      at += static_cast<float>(start_of(tile, size) - tile * kTile);
    };
    for (Point& point : points.xy) {
      move(point.x, shape_.width);
      move(point.y, shape_.height);
    }
    return points;
  }

  void expect_points(std::string_view name, double bytes, PointsOf points_of) {
    run(name, bytes, [&] {
      SCOPED_TRACE(name);
      const Keypoints expected = points_of(mosaic_.view());
      ASSERT_GT(expected.size(), 50);
      expect_same_points(points_of(image_), in_the_huge_image(expected));
    });
  }

  void check_maps();
  void check_lists();
  void check_the_rest();

  [[nodiscard]] double pixels() const { return 1.0 * shape_.width * shape_.height; }
  [[nodiscard]] bool fits(double bytes) const {
    return bytes * pixels() <= 1e9 * static_cast<double>(number_in("KEENPOINT_TEST_HUGE", 0));
  }

  Shape shape_ = GetParam();
  Grey mosaic_ = make_mosaic();
  Image image_;
};

using Images = std::vector<Image>;

void Huge::check_maps() {
  expect_maps("threshold", 2, [](const ImageView& in) { return Images{threshold(in, {})}; });
  expect_maps("to_grey", 5, [](const ImageView& in) {
    ImageView colour = in;
    colour.shape.channels = 3;
    colour.strides.channel = 0;
    return Images{to_grey(colour)};
  });
  expect_maps("shrink", 1.1, [](const ImageView& in) {
    const Image out(PixelType::f32, {in.shape.width / kUnit, in.shape.height / kUnit}, in.device());
    shrink(default_context(in.device()), in, out);
    return Images{out};
  });
  expect_maps("sobel", 5, [](const ImageView& in) {
    const auto [gx, gy] = sobel(in);
    return Images{gx, gy};
  });
  expect_maps("canny", 2.3, [](const ImageView& in) { return Images{canny(in, {300, 900})}; });
  expect_maps("hysteresis", 2.3, [](const ImageView& in) { return Images{hysteresis(in)}; });
  expect_maps("gradient, edge_classes", 7, [](const ImageView& in) {
    const auto [magnitude, sector] = gradient(in);
    return Images{magnitude, sector, edge_classes(magnitude, sector)};
  });
  expect_maps("corner_response", 5,
              [](const ImageView& in) { return Images{corner_response(in)}; });
  expect_maps("response_from_gradients", 9, [](const ImageView& in) {
    const auto [gx, gy] = sobel(in);
    return Images{response_from_gradients(gx, gy)};
  });
  expect_maps("structure_tensor, response_from_tensor", 33, [](const ImageView& in) {
    const auto [gx, gy] = sobel(in);
    const auto [xx, xy, yy] = structure_tensor(gx, gy);
    return Images{xx, xy, yy, response_from_tensor(xx, xy, yy)};
  });
  expect_maps("nms", 2, [](const ImageView& in) { return Images{nms(in, {.radius = 2})}; });
}

void Huge::check_lists() {
  expect_points("fast", 1, [](const ImageView& in) { return fast(in); });
  expect_points("peaks", 2.2,
                [](const ImageView& in) { return peaks(in, {.radius = 3, .rounds = 2}); });
  expect_points("shi_tomasi, spaced", 1.2, [](const ImageView& in) {
    return shi_tomasi(in, {.selection = {.max_points = 1000, .min_distance = 5}});
  });
  expect_points("fast, masked, in cells", 1.1, [](const ImageView& in) {
    return fast(in,
                {.threshold = 90,
                 .selection = {.mask = in, .cell = kUnit, .per_cell = 1, .fallback_threshold = 9}});
  });
  if (1.25 * pixels() > kMaxPixels) return;
  expect_points("harris, on a pyramid", 1.3, [](const ImageView& in) {
    return harris(in, {.selection = {.max_points = 3000}, .levels = 2, .scale = 2});
  });
  expect_points("orb", 1.3, [](const ImageView& in) { return orb(in, {.levels = 2, .scale = 2}); });
}

void Huge::check_the_rest() {
  run("threshold_level", 1, [&] {
    reference::Histogram bins = reference::histogram(mosaic_);
    bins[0] += static_cast<std::int64_t>(pixels()) - std::ssize(mosaic_.values);
    EXPECT_EQ(threshold_level(image_), reference::otsu(bins));
  });
  run("describe_orb", 1, [&] {
    const Keypoints points = fast(mosaic_.view(), {.selection = {.max_points = 500}});
    expect_same_points(describe_orb(image_, in_the_huge_image(points)),
                       in_the_huge_image(describe_orb(mosaic_.view(), points)));
  });
  run("refine", 1, [&] {
    const Point start{static_cast<float>(shape_.width - kSquare),
                      static_cast<float>(shape_.height - kSquare)};
    const Point end = refine(image_, std::array{start})[0];
    EXPECT_NEAR(end.x, start.x - 0.5, 0.1);
    EXPECT_NEAR(end.y, start.y - 0.5, 0.1);
  });
}

TEST_P(Huge, ImagesGiveWhatTheirTilesGive) {
  if (!fits(1)) GTEST_SKIP() << "KEENPOINT_TEST_HUGE allows too little memory";
  for (const Device device : tested_devices()) {
    plant(device);
    check_maps();
    check_lists();
    check_the_rest();
  }
}

// The last two have just over 2^31 pixels, and just under 2^32.
INSTANTIATE_TEST_SUITE_P(
    , Huge,
    testing::Values(Shape{kMaxSide, kMosaic}, Shape{kMosaic, kMaxSide}, Shape{5064, 52224},
                    Shape{23000, 29000}, Shape{46400, 46400}, Shape{65536, 65528}),
    [](const auto& test) {
      return (testing::Message() << test.param.width << "x" << test.param.height).GetString();
    });

}  // namespace
}  // namespace keenpoint::test
