// FAST, corner responses and their stages, and good features.

#include <algorithm>
#include <cmath>
#include <memory>
#include <opencv2/features2d.hpp>
#include <opencv2/imgproc.hpp>

#include "cpu_ipp.h"
#include "cpu_sides.h"

namespace keenpoint::bench {
namespace {

Contest response_contest(const Grey& image, int depth, const ResponseOptions& options) {
  const Mat pixels = widened(image, depth);
  const Mat responses = mat_like(image, CV_32F);
  const bool is_harris = options.method == CornerMethod::harris;
  Contest contest = map_contest(
      pixels, responses,
      [=](Context& context, Out in, Out out) { corner_response(context, in, out, options); },
      [=](const Mat& in, const Mat& out) {
        is_harris ? cv::cornerHarris(in, out, options.block, options.size, options.k)
                  : cv::cornerMinEigenVal(in, out, options.block, options.size);
      },
      1e-3);
  if (is_harris && depth == CV_8U)
    contest.ipp = ipp_harris(pixels, options.block, options.size, responses);
  return contest;
}

Contest harris_stages_contest(const Grey& image, bool by_tensor, std::optional<int> timed) {
  const Mat in = widened(image, CV_8U);
  const Image gx(PixelType::s16, image.shape());
  const Image gy(PixelType::s16, image.shape());
  const Mat ours = mat_like(image, CV_32F);
  const Mat theirs = mat_like(image, CV_32F);
  const TensorResponseOptions options{.scale = std::pow(255.0 * 3 * 4, -4)};
  Steps steps{
      [=](Context& context) { sobel(context, view_of(in), gx, gy); },
      [=](Context& context) { response_from_gradients(context, gx, gy, view_of(ours), options); }};
  if (by_tensor) {
    const Image xx(PixelType::s64, image.shape());
    const Image xy(PixelType::s64, image.shape());
    const Image yy(PixelType::s64, image.shape());
    steps.back() = [=](Context& context) { structure_tensor(context, gx, gy, xx, xy, yy); };
    steps.emplace_back([=](Context& context) {
      response_from_tensor(context, xx, xy, yy, view_of(ours), options);
    });
  }
  return chain_contest(steps, timed,
                       {{},
                        [=] { cv::cornerHarris(in, theirs, 3, 3, 0.04); },
                        [=] { return near(ours, theirs, 1e-3); },
                        ipp_harris(in, 3, 3, ours)});
}

Contest good_features_contest(const Grey& image, CornerMethod method, bool is_masked) {
  const Mat in = widened(image, CV_8U);
  const Mat mask = is_masked ? Mat(in > 60) : Mat();
  const bool is_harris = method == CornerMethod::harris;
  CornerOptions options{.selection = {.max_points = 1000, .min_distance = 10}};
  if (is_masked) options.selection.mask = view_of(mask);
  const auto ours = std::make_shared<Keypoints>();
  const auto theirs = std::make_shared<std::pair<std::vector<cv::Point2f>, std::vector<float>>>();
  return {[=](Context& context) {
            is_harris ? harris(context, view_of(in), *ours, options)
                      : shi_tomasi(context, view_of(in), *ours, options);
          },
          [=] {
            cv::goodFeaturesToTrack(in, theirs->first, 1000, 0.01, 10, mask, theirs->second, 3, 3,
                                    is_harris);
          },
          [=] { return score_alike(ours->score, theirs->second); }};
}

Contest fast_contest(const Grey& image, const FastOptions& options) {
  const Mat in = widened(image, CV_8U);
  const auto ours = std::make_shared<Keypoints>();
  const auto theirs = std::make_shared<std::vector<cv::KeyPoint>>();
  const std::optional<std::int64_t> best = options.selection.max_points;
  return {[=](Context& context) { fast(context, view_of(in), *ours, options); },
          [=] {
            cv::FAST(in, *theirs, static_cast<int>(options.threshold), options.nms);
            if (best) cv::KeyPointsFilter::retainBest(*theirs, static_cast<int>(*best));
          },
          [=] {
            if (best) {
              // OpenCV also keeps those that tie with the last.
              std::ranges::sort(*theirs, std::greater(), &cv::KeyPoint::response);
              theirs->resize(std::min<std::size_t>(theirs->size(), *best));
              return std::ranges::equal(ours->score, *theirs, {}, {}, &cv::KeyPoint::response);
            }
            // Our default keeps one point of a tie, and OpenCV keeps none.
            return std::ranges::includes(
                ours->xy, *theirs, {}, [](Point p) { return std::pair(p.y, p.x); },
                [](const cv::KeyPoint& p) { return std::pair(p.pt.y, p.pt.x); });
          },
          options.nms && !best && options.threshold == 20 ? ipp_fast(in, ours) : Job{}};
}

Contest wide_fast_contest(const Grey& image, PixelType type) {
  return against_u8<Keypoints>(
      image, type,
      [](Context& context, const ImageView& in, Keypoints& out) { fast(context, in, out); },
      [](const Keypoints& a, const Keypoints& b) { return a.xy == b.xy; });
}

Contest wide_response_contest(const Grey& image, PixelType type) {
  const auto run = [](Context& context, const ImageView& in, Mat& out) {
    out.create(in.shape.height, in.shape.width, CV_32F);
    corner_response(context, in, view_of(out));
  };
  const double scale = std::pow((type == PixelType::u16 ? 65535 : 1) / 255.0, 4);
  return against_u8<Mat>(image, type, run,
                         [=](const Mat& a, const Mat& b) { return near(a * scale, b, 1e-5); });
}

}  // namespace

std::vector<Operation> corner_operations() {
  using enum CornerMethod;
  using enum PixelType;
  constexpr int kFloatCorner = 4 * (kSobel3 + kBlock3 + kResponse);
  const FastOptions best{.ties = Ties::strict, .selection = {.max_points = 1000}};
  return {
      aiming_at(7, {"fast", with(fast_contest, {}), {1, 0, kPreTest}}),
      aiming_at(6, {"harris_response", with(response_contest, CV_8U, {}), {1, 4, kCorner3}}),
      aiming_at(
          7, {"good_features", with(good_features_contest, shi_tomasi, false), {1, 0, kCorner3}}),
      {"fast_threshold_7", with(fast_contest, {.threshold = 7}), {1, 0, kPreTest}},
      {"fast_without_nms", with(fast_contest, {.nms = false}), {1, 0, kPreTest}},
      {"fast_best_1000", with(fast_contest, best), {1, 0, kPreTest}},
      {"harris_block_7", with(response_contest, CV_8U, {.block = 7}), {1, 4, kCorner3}},
      {"harris_size_5_block_5",
       with(response_contest, CV_8U, {.block = 5, .size = 5}),
       {1, 4, 2 * kSobel5 + 8 * kBlock3 + 4 * kResponse}},
      {"shi_tomasi_response", with(response_contest, CV_8U, {shi_tomasi}), {1, 4, kCorner3}},
      {"harris_list", with(good_features_contest, harris, false), {1, 0, kCorner3}},
      {"good_features_masked", with(good_features_contest, shi_tomasi, true), {2, 0, kCorner3}},
      {"harris_stages", with(harris_stages_contest, false, {}), {5, 8, kCorner3}},
      {"response_from_gradients",
       with(harris_stages_contest, false, 1),
       {4, 4, 4 * (kBlock3 + kResponse)}},
      {"structure_tensor", with(harris_stages_contest, true, 1), {4, 24, 4 * kBlock3}},
      {"response_from_tensor", with(harris_stages_contest, true, 2), {24, 4, 4 * kResponse}},
      {"fast_u16_vs_u8", with(wide_fast_contest, u16), {2, 0, 2 * kPreTest}, "ours, u8"},
      {"fast_f32_vs_u8", with(wide_fast_contest, f32), {4, 0, 4 * kPreTest}, "ours, u8"},
      {"harris_u16_vs_u8",
       with(wide_response_contest, u16),
       {2, 4, kFloatCorner + 4 * kBlock3},
       "ours, u8"},
      {"harris_f32_vs_u8", with(wide_response_contest, f32), {4, 4, kFloatCorner}, "ours, u8"},
      {"harris_f32", with(response_contest, CV_32F, {}), {4, 4, kFloatCorner}},
  };
}

}  // namespace keenpoint::bench
