// Thresholds, grey and shrinking.

#include <cstring>
#include <memory>
#include <opencv2/imgproc.hpp>

#include "cpu_sides.h"

namespace keenpoint::bench {
namespace {

Contest threshold_contest(const Grey& image, int depth, ThresholdOptions options, int flags) {
  options.max_value = 255.0;
  return map_contest(
      widened(image, depth), mat_like(image, depth),
      [=](Context& context, Out in, Out out) { threshold(context, in, out, options); },
      [=](const Mat& in, const Mat& out) { cv::threshold(in, out, 127, 255, flags); });
}

Contest copy_contest(const Grey& image, PixelType type) {
  const Image in = as_type(image, type);
  const Image out(type, image.shape());
  const std::size_t bytes = image.values.size() * size_of(type);
  return {[=](Context& context) { threshold(context, in, out, {.max_value = 255.0}); },
          [=] { std::memcpy(out.row<char>(0), in.row<char>(0), bytes); },
          [=, &image] {
            Grey expected = image;
            for (auto& value : expected.values) value = value > 127 ? 255 : 0;
            return std::memcmp(out.row<char>(0), as_type(expected, type).row<char>(0), bytes) == 0;
          }};
}

Contest level_contest(const Grey& image) {
  const Mat in = widened(image, CV_8U);
  const auto level = std::make_shared<double>();
  const Mat histogram(256, 1, CV_32F);
  return {[=](Context& context) { threshold_level(context, view_of(in), {level.get(), 1}); },
          [=] { cv::calcHist(std::vector{in}, {0}, {}, histogram, {256}, {0, 256}); },
          [=] {
            Mat theirs;
            cv::threshold(in, theirs, 0, 255, cv::THRESH_OTSU);
            return same(in > *level, theirs);
          }};
}

Contest grey_contest(const Grey& image, int depth, int channels, ColorOrder order) {
  const int code = order == ColorOrder::rgb ? cv::COLOR_RGB2GRAY : cv::COLOR_BGR2GRAY;
  return map_contest(
      widened(in_colour(image, channels), depth), mat_like(image, depth),
      [=](Context& context, Out in, Out out) { to_grey(context, in, out, order); },
      [=](const Mat& in, const Mat& out) { cv::cvtColor(in, out, code); },
      depth == CV_32F ? 1e-6 : 0);
}

Contest shrink_contest(const Grey& image) {
  return map_contest(
      widened(image, CV_8U), Mat(image.height * 2 / 5, image.width * 2 / 5, CV_8U), shrink,
      [](const Mat& in, const Mat& out) { cv::resize(in, out, out.size(), 0, 0, cv::INTER_AREA); },
      0.02);
}

}  // namespace

std::vector<Operation> pixel_operations() {
  using enum PixelType;
  using enum ThresholdMode;
  const auto mode = [](ThresholdMode chosen, int flags) {
    return with(threshold_contest, CV_8U, {.mode = chosen}, flags);
  };
  const auto threshold_of = [](int depth) {
    return with(threshold_contest, depth, {}, cv::THRESH_BINARY);
  };
  return {
      {"threshold", with(threshold_contest, CV_8U, {}, cv::THRESH_BINARY), {1, 1, 2}},
      aiming_at(0.9,
                {"threshold_vs_memcpy", with(copy_contest, PixelType::u8), {1, 1, 2}, "memcpy"}),
      {"otsu", with(threshold_contest, CV_8U, {LevelMethod::otsu}, cv::THRESH_OTSU), {1, 1, 2, 1}},
      {"to_grey", with(grey_contest, CV_8U, 3, ColorOrder::rgb), {3, 1, 2 * 13}},
      {"threshold_binary_inv", mode(binary_inv, cv::THRESH_BINARY_INV), {1, 1, 2}},
      {"threshold_trunc", mode(trunc, cv::THRESH_TRUNC), {1, 1, 1}},
      {"threshold_to_zero", mode(to_zero, cv::THRESH_TOZERO), {1, 1, 2}},
      {"threshold_to_zero_inv", mode(to_zero_inv, cv::THRESH_TOZERO_INV), {1, 1, 2}},
      {"triangle",
       with(threshold_contest, CV_8U, {LevelMethod::triangle}, cv::THRESH_TRIANGLE),
       {1, 1, 2, 1}},
      {"threshold_level", level_contest, {1, 0, 0, 1}},
      {"to_grey_bgra", with(grey_contest, CV_8U, 4, ColorOrder::bgr), {4, 1, 2 * 13}},
      {"shrink", shrink_contest, {1, 0, 2}},
      {"threshold_u16", threshold_of(CV_16U), {2, 2, 4}},
      {"threshold_s16", threshold_of(CV_16S), {2, 2, 4}},
      {"threshold_f32", threshold_of(CV_32F), {4, 4, 8}},
      {"threshold_f64", threshold_of(CV_64F), {8, 8, 16}},
      {"threshold_u32", with(copy_contest, u32), {4, 4, 8}, "memcpy"},
      {"threshold_s32", with(copy_contest, s32), {4, 4, 8}, "memcpy"},
      {"threshold_f16", with(copy_contest, f16), {2, 2, 4}, "memcpy"},
      {"threshold_bf16", with(copy_contest, bf16), {2, 2, 4}, "memcpy"},
      {"otsu_u16",
       with(threshold_contest, CV_16U, {LevelMethod::otsu}, cv::THRESH_OTSU),
       {2, 2, 4, 1}},
      {"to_grey_u16", with(grey_contest, CV_16U, 3, ColorOrder::rgb), {6, 2, 4 * 7}},
      {"to_grey_f32", with(grey_contest, CV_32F, 3, ColorOrder::rgb), {12, 4, 4 * 5}},
  };
}

}  // namespace keenpoint::bench
