// What the contests build their two sides from.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <memory>
#include <opencv2/core.hpp>
#include <optional>
#include <vector>

#include "cpu_contests.h"
#include "keenpoint/keenpoint.h"
#include "support/halves.h"
#include "support/opencv.h"

namespace keenpoint::bench {

// Both sides use the same kind of memory: OpenCV's own, aligned to 64 bytes.
inline MutableImageView view_of(const cv::Mat& mat) {
  using enum PixelType;
  // By OpenCV's depth.
  constexpr std::array kTypes{u8, u8, u16, s16, s32, f32, f64, f16};
  const PixelType type = kTypes.at(mat.depth());
  const Shape shape{mat.cols, mat.rows, mat.channels()};
  return {MutableAddress{mat.data}, type, shape, Strides::interleaved(type, shape)};
}

using cv::Mat;
using test::as_mat;
using Out = const MutableImageView&;

inline Mat mat_like(const Grey& image, int depth) { return Mat(image.height, image.width, depth); }

// Wider pixels hold the picture's own values, so they give the results that u8 does.
inline Mat widened(const Mat& image, int depth) {
  Mat wide;
  image.convertTo(wide, depth);
  return wide;
}
inline Mat widened(const Grey& image, int depth) { return widened(as_mat(image), depth); }

// The same for the types that OpenCV lacks too.
inline Image as_type(const Grey& image, PixelType type) {
  const Image wide(type, image.shape());
  visit_type(type, [&]<typename T>(T) {
    std::ranges::transform(image.values, wide.row<T>(0), test::nearly<T>);
  });
  return wide;
}

inline Mat in_colour(const Grey& image, int channels = 3) {
  const Mat grey = as_mat(image);
  const std::array<Mat, 4> planes{grey, 255 - grey, grey / 2, grey};
  Mat colour;
  cv::merge(planes.data(), channels, colour);
  return colour;
}

// To within a share of the greatest value.
inline bool near(const Mat& ours, const Mat& theirs, double share) {
  return cv::norm(widened(ours, theirs.depth()), theirs, cv::NORM_INF) <=
         share * cv::norm(theirs, cv::NORM_INF);
}
inline bool same(const Mat& ours, const Mat& theirs) { return near(ours, theirs, 0); }

// Mirrored copies tie, and rounding noise orders OpenCV's, so only the scores of two lists compare.
inline bool score_alike(const std::vector<float>& ours, const std::vector<float>& theirs) {
  const double expected = cv::sum(theirs)[0];
  return std::abs(cv::sum(ours)[0] - expected) <= 0.05 * expected;
}

// `ours(context, image, out)` and `peer(image, out)` give maps like `out`, and near each other.
template <typename Ours, typename Peer>
Contest map_contest(const Mat& image, const Mat& out, Ours ours, Peer peer, double share = 0) {
  const Mat theirs(out.size(), out.type());
  return {[=, in_view = view_of(image), out_view = view_of(out)](Context& context) {
            ours(context, in_view, out_view);
          },
          [=] { peer(image, theirs); }, [=] { return near(out, theirs, share); }};
}

// Times a chain of steps in the place of `whole`'s own call, or only one step, which has no peer.
using Steps = std::vector<std::function<void(Context&)>>;
inline Contest chain_contest(const Steps& steps, std::optional<int> timed, Contest whole) {
  const auto run = [=](Context& context, std::size_t first, std::size_t end) {
    for (std::size_t i = first; i < end; ++i) steps[i](context);
  };
  whole.ours = [=](Context& context) { run(context, 0, steps.size()); };
  if (!timed) return whole;
  run(default_context(), 0, *timed);
  return {steps[*timed], {}, [=] {
            run(default_context(), *timed + 1, steps.size());
            whole.peer();
            return whole.agree();
          }};
}

// OpenCV's Canny and FAST take only u8, and its corner responses no u16. The peer of those is
// therefore Keenpoint on u8 pixels, with as many threads.

template <typename Result, typename Run, typename Agree>
Contest against_u8(const Grey& image, PixelType type, Run run, Agree agree) {
  const auto results = std::make_shared<std::pair<Result, Result>>();
  const auto peer = std::make_shared<Context>(ContextOptions{.threads = cv::getNumThreads()});
  return {[=, in = as_type(image, type)](Context& context) { run(context, in, results->first); },
          [=, in = as_type(image, PixelType::u8)] { run(*peer, in, results->second); },
          [=] { return agree(results->first, results->second); }};
}

// A contest's function, with its arguments after the picture.
template <typename... Parameters>
auto with(Contest (*prepare)(const Grey&, Parameters...),
          std::remove_cvref_t<Parameters>... arguments) {
  return [=](const Grey& image) { return prepare(image, arguments...); };
}

inline Operation aiming_at(double target, Operation operation) {
  operation.target = target;
  return operation;
}

// The operations that each pixel needs. Those of FAST are its pre-test.
constexpr int kSobel3 = 8;
constexpr int kSobel5 = 18;
constexpr int kPreTest = 10;
constexpr int kBlock3 = 15;
constexpr int kResponse = 8;
constexpr int kCorner3 = 2 * kSobel3 + 4 * (kBlock3 + kResponse);  // In bytes of lanes.

}  // namespace keenpoint::bench
