#include <gmock/gmock.h>

#include <limits>

#include "harness/refusal.h"
#include "harness/sweep.h"

namespace keenpoint::test {
namespace {

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

class Errors : public testing::Test {
 protected:
  void TearDown() override { EXPECT_EQ(out_, noise(20, 10, 2)) << "a refused call wrote"; }

  Context context_;
  Grey image_ = noise(20, 10);
  Grey out_ = noise(20, 10, 2);
  ImageView in_ = image_.view();
};

TEST_F(Errors, NameABadImage) {
  expect_refusal("fast: image.data is null", [] { fast(ImageView{}); });
  expect_refusal("canny: out.data is null", [&] { canny(context_, in_, {}); });
  const auto shaped = [&](Shape shape) { return ImageView(image_.values.data(), shape); };
  expect_refusal("sobel: image.width is 0; allowed: 1 to 1048576", [&] { sobel(shaped({0, 1})); });
  expect_refusal("image.height is 1048577", [&] { canny(shaped({1, kMaxSide + 1})); });
  expect_refusal("image is 65536x65536; allowed: up to 4294967295 pixels",
                 [&] { harris(shaped({65536, 65536})); });
  expect_refusal("image.batch is -1", [&] { threshold(shaped({1, 1, 1, -1}), {}); });
  expect_refusal("classes.channels is 3; allowed: 1", [&] { hysteresis(shaped({2, 2, 3})); });
  expect_refusal("image.channels is 2; allowed: 1, 3 or 4", [&] { to_grey(shaped({2, 2, 2})); });
  expect_refusal("image.batch is 2; allowed: 1", [&] { fast(shaped({2, 2, 1, 2})); });
  expect_refusal("image.strides is",
                 [&] { fast(ImageView(image_.values.data(), {2, 2}, PTRDIFF_MIN)); });
}

TEST_F(Errors, NameAWrongType) {
  Grid<float> floats(20, 10);
  const Grid<std::uint16_t> deep(20, 10);
  const Grid<std::int32_t> whole(20, 10);
  expect_refusal<InvalidType>("fast: image.type is s32; allowed: u8, u16, f16, bf16, f32 or f64",
                              [&] { fast(whole.view()); });
  expect_refusal<InvalidType>("scores.type is s32; allowed: u8,", [&] { nms(whole.view()); });
  expect_refusal<InvalidType>("out.type is f32; allowed: u8",
                              [&] { canny(context_, in_, floats.out()); });
  expect_refusal<InvalidType>("image.type is u16; allowed: u8",
                              [&] { threshold(deep.view(), {.level = LevelMethod::triangle}); });
}

TEST_F(Errors, NameABadOutput) {
  expect_refusal("out is 19x10; allowed: 20x10",
                 [&] { canny(context_, in_, out_.out().crop(0, 0, 19, 10)); });
  expect_refusal("out is memory that overlaps image",
                 [&] { canny(context_, out_.view(), out_.out()); });
  expect_refusal("out is memory that overlaps scores",
                 [&] { nms(context_, out_.view(), out_.out()); });
  expect_refusal("out is memory that overlaps image", [&] {
    threshold(context_, out_.view().crop(0, 0, 19, 10), out_.out().crop(1, 0, 19, 10), {});
  });
  expect_refusal("out.strides is {channel 1, pixel 1, row 5,",
                 [&] { canny(context_, in_, {out_.values.data(), {20, 10}, 5}); });
  Grid<std::int16_t> gradient(20, 10);
  expect_refusal("gy is memory that overlaps gx",
                 [&] { sobel(context_, in_, gradient.out(), gradient.out()); });
}

TEST_F(Errors, NameABadOption) {
  const auto run = [&](const CannyOptions& options) { canny(context_, in_, out_.out(), options); };
  expect_refusal("canny: low is nan; allowed: any number", [&] { run({.low = kNan}); });
  expect_refusal("canny: size is 4; allowed: 3, 5 or 7", [&] { run({.size = 4}); });
  expect_refusal("norm is 2; allowed: 0 to 1",
                 [&] { run({.norm = static_cast<Norm>(2)}); });  // NOLINT
  expect_refusal("fast: threshold is 256; allowed: 0 to 255",
                 [&] { fast(in_, {.threshold = 256}); });
  expect_refusal("block is 16; allowed: 1 to 15", [&] { corner_response(in_, {.block = 16}); });
  expect_refusal("harris: k is nan; allowed: 0 to 1", [&] { harris(in_, {.k = kNan}); });
  expect_refusal("quality is 1.5; allowed: 0 to 1", [&] { shi_tomasi(in_, {.quality = 1.5}); });
  expect_refusal("threshold is -1; allowed: 0 or more", [&] { harris(in_, {.threshold = -1}); });
  expect_refusal("radius is -1; allowed: 0 to 1048576", [&] { peaks(in_, {.radius = -1}); });
  expect_refusal("peaks: threshold is nan", [&] { peaks(in_, {.threshold = kNan}); });
  expect_refusal("threshold: level is nan", [&] { threshold(in_, {.level = kNan}); });
  const std::vector<double> values{kNan, 1};
  expect_refusal("level.size is 2; allowed: 1",
                 [&] { threshold(in_, {.level = PerImage(values)}); });
  expect_refusal("max_value[0] is nan",
                 [&] { threshold(in_, {.max_value = PerImage(values.data(), 1)}); });
}

TEST_F(Errors, NameABadArgumentOfAStage) {
  const Grid<float> floats(20, 10);
  const Grid<std::int16_t> shorts(20, 10);
  Grid<float> sums(20, 10);
  const ImageView map = floats.view();
  expect_refusal("threshold is 0.5; allowed: a whole number, for u8", [&] { fast(in_, {0.5}); });
  expect_refusal("fast: threshold is -1; allowed: 0 or more", [&] { fast(map, {-1}); });
  expect_refusal<InvalidType>("magnitude.type is u8; allowed: s32, s64 or f32",
                              [&] { edge_classes(in_, in_); });
  expect_refusal("sector is 5x5; allowed: 20x10", [&] { edge_classes(map, in_.crop(0, 0, 5, 5)); });
  expect_refusal("edge_classes: high is nan", [&] { edge_classes(map, in_, {0, kNan}); });
  expect_refusal("out is memory that overlaps classes",
                 [&] { hysteresis(context_, out_.view(), out_.out()); });
  expect_refusal<InvalidType>("gy.type is s16; allowed: f32",
                              [&] { structure_tensor(map, shorts.view()); });
  expect_refusal("structure_tensor: block is 0", [&] { structure_tensor(map, map, 0); });
  expect_refusal("xy is memory that overlaps xx",
                 [&] { structure_tensor(context_, map, map, sums.out(), sums.out(), sums.out()); });
  expect_refusal("yy is 5x5; allowed: 20x10",
                 [&] { response_from_tensor(map, map, map.crop(0, 0, 5, 5)); });
  expect_refusal("scale is nan", [&] { response_from_gradients(map, map, {.scale = kNan}); });
}

TEST_F(Errors, NameABadSelection) {
  const auto run = [&](const Selection& selection) { fast(in_, {.selection = selection}); };
  expect_refusal("max_points is 0; allowed: 1 or more", [&] { run({.max_points = 0}); });
  expect_refusal("min_distance is nan", [&] { run({.min_distance = kNan}); });
  expect_refusal("border is -1", [&] { run({.border = -1}); });
  expect_refusal("mask is 5x5; allowed: 20x10", [&] { run({.mask = in_.crop(0, 0, 5, 5)}); });
}

TEST_F(Errors, NameAnOptionThatCannotAct) {
  const auto run = [&](const Selection& selection) { fast(in_, {.selection = selection}); };
  const std::vector<Point> tracks(3);
  expect_refusal("min_distance is 0; allowed: above 0, with avoid",
                 [&] { run({.avoid = tracks}); });
  expect_refusal("cell is 8; allowed: none, without per_cell", [&] { run({.cell = 8}); });
  expect_refusal("cell is not given; allowed: 1 or more, with per_cell",
                 [&] { run({.per_cell = 1}); });
  expect_refusal("with fallback_threshold", [&] { run({.fallback_threshold = 7}); });
  expect_refusal("cell is 0", [&] { run({.cell = 0, .per_cell = 1}); });
  expect_refusal("per_cell is 0", [&] { run({.cell = 8, .per_cell = 0}); });
  expect_refusal("fallback_threshold is 20; allowed: less than the threshold, 20",
                 [&] { run({.cell = 8, .fallback_threshold = 20}); });
  expect_refusal("fallback_threshold is 0.5; allowed: a whole number",
                 [&] { run({.cell = 8, .fallback_threshold = 0.5}); });
  expect_refusal("peaks: fallback_threshold is nan",
                 [&] { peaks(in_, {.selection = {.cell = 8, .fallback_threshold = kNan}}); });
  expect_refusal("harris: fallback_threshold is -1",
                 [&] { harris(in_, {.selection = {.cell = 8, .fallback_threshold = -1}}); });
  std::vector<Keypoints> lists;
  expect_refusal("avoid.size is 3; allowed: a multiple of the batch, 2", [&] {
    fast(context_, {image_.values.data(), {10, 10, 1, 2}}, lists,
         {.selection = {.min_distance = 1, .avoid = tracks}});
  });
}

TEST_F(Errors, NameABadPyramidOrPoint) {
  expect_refusal("fast: levels is 0; allowed: 1 to 32", [&] { fast(in_, {.levels = 0}); });
  expect_refusal("orb: scale is 1; allowed: above 1", [&] { orb(in_, {.scale = 1}); });
  expect_refusal("harris: scale is nan", [&] { harris(in_, {.scale = kNan}); });
  expect_refusal("levels is 8; allowed: up to 1 here, since a pyramid has up to 4294967295 pixels",
                 [&] { orb(ImageView(image_.values.data(), {60'000, 60'000})); });
  expect_refusal<InvalidType>("orb: image.type is f32; allowed: u8",
                              [] { orb(Grid<float>(9, 9).view()); });
  expect_refusal("describe_orb: a point's level is 8; allowed: 0 to 7",
                 [&] { describe_orb(in_, {.xy = {{1, 1}}, .score = {}, .level = {8}}); });
  expect_refusal("points.angle.size is 2; allowed: 1",
                 [&] { describe_orb(in_, {.xy = {{1, 1}}, .score = {}, .angle = {1, 2}}); });
  std::vector<Point> xy(3);
  expect_refusal("refine: radius is 32; allowed: 1 to 31", [&] { refine(in_, xy, {32}); });
  expect_refusal("out is memory that overlaps xy",
                 [&] { refine(context_, in_, {xy.data(), 2}, {&xy[1], 2}); });
}

TEST_F(Errors, NameBadPointArrays) {
  std::vector<Point> xy(4);
  std::vector<float> score(4);
  std::vector<PointCount> counts(1);
  const auto run = [&](const PointsView& out) { fast(context_, in_, out); };
  expect_refusal("out.xy.size is 0", [&] { run({}); });
  expect_refusal("out.score.size is 3; allowed: 4", [&] { run({xy, {score.data(), 3}, counts}); });
  expect_refusal("out.counts.data is null", [&] { run({xy, score, {}}); });
  expect_refusal("out.score is memory that overlaps out.xy",
                 [&] { run({xy, {&xy[0].x, 4}, counts}); });
}

TEST_F(Errors, NameAMissingDevice) {
  expect_refusal<DeviceError>("device cuda:99 is missing", [] { Context(Device::cuda(99)); });
  expect_refusal<DeviceError>("available: cpu",
                              [] { Image(PixelType::u8, {1, 1}, Device::opencl(99)); });
  for (const char* name : {"gpu", "cuda:", "cuda:-1", "cuda:1x", "cpu:1", ""}) {
    expect_refusal("allowed: cpu, cuda, cuda:N", [&] { Device::parse(name); });
  }
  expect_refusal("threads is -1", [] { Context({.threads = -1}); });
  in_.data.device = Device::cuda();
  expect_refusal("image.device is cuda:0; allowed: cpu", [&] { canny(context_, in_, out_.out()); });
}

}  // namespace
}  // namespace keenpoint::test
