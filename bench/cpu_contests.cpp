#include "cpu_contests.h"

#include <algorithm>
#include <cstring>
#include <memory>
#include <opencv2/features2d.hpp>
#include <opencv2/imgproc.hpp>

#include "keenpoint/keenpoint.h"
#include "support/opencv.h"

namespace keenpoint::bench {
namespace {

using test::as_mat;

// Both sides write to the same kind of memory: OpenCV's own, aligned to 64 bytes.
template <typename T>
cv::Mat mat_like(const Grey& image) {
  return cv::Mat_<T>(image.height, image.width);
}

template <typename T>
MutableImageView view_of(const cv::Mat& mat) {
  return {reinterpret_cast<T*>(mat.data), {mat.cols, mat.rows, mat.channels()}};
}

bool same(const cv::Mat& a, const cv::Mat& b) { return cv::norm(a, b, cv::NORM_INF) == 0; }

// `ours(context, image, out)` and `peer(image, out)` give the same u8 map.
template <typename Ours, typename Peer>
Contest same_map(const cv::Mat& image, Ours ours, Peer peer) {
  const cv::Mat out(image.size(), CV_8U);
  const cv::Mat theirs(image.size(), CV_8U);
  return {[=](Context& context) { ours(context, view_of<uchar>(image), view_of<uchar>(out)); },
          [=] { peer(image, theirs); }, [=] { return same(out, theirs); }};
}

Contest fast_contest(const Grey& image) {
  const auto ours = std::make_shared<Keypoints>();
  const auto theirs = std::make_shared<std::vector<cv::KeyPoint>>();
  return {[=, &image](Context& context) { fast(context, image.view(), *ours); },
          [=, &image] { cv::FAST(as_mat(image), *theirs, 20); },
          [=] {
            // Our default keeps one point of a tie, and OpenCV keeps none.
            return std::ranges::includes(
                ours->xy, *theirs, {}, [](Point p) { return std::pair(p.y, p.x); },
                [](const cv::KeyPoint& p) { return std::pair(p.pt.y, p.pt.x); });
          }};
}

Contest canny_contest(const Grey& image, CannyOptions options) {
  return same_map(
      as_mat(image), [=](Context& context, auto in, auto out) { canny(context, in, out, options); },
      [=](const auto& in, const auto& out) {
        cv::Canny(in, out, options.low, options.high, options.size);
      });
}

Contest response_contest(const Grey& image, int block, int size) {
  const cv::Mat ours = mat_like<float>(image);
  const cv::Mat theirs = mat_like<float>(image);
  return {[=, &image](Context& context) {
            corner_response(context, image.view(), view_of<float>(ours),
                            {.block = block, .size = size});
          },
          [=, &image] { cv::cornerHarris(as_mat(image), theirs, block, size, 0.04); },
          [=] {
            return cv::norm(ours, theirs, cv::NORM_INF) <= 1e-3 * cv::norm(theirs, cv::NORM_INF);
          }};
}

Contest good_features_contest(const Grey& image) {
  const auto ours = std::make_shared<Keypoints>();
  const auto theirs = std::make_shared<std::pair<std::vector<cv::Point2f>, std::vector<float>>>();
  return {[=, &image](Context& context) {
            shi_tomasi(context, image.view(), *ours,
                       {.selection = {.max_points = 1000, .min_distance = 10}});
          },
          [=, &image] {
            cv::goodFeaturesToTrack(as_mat(image), theirs->first, 1000, 0.01, 10, {},
                                    theirs->second);
          },
          [=] {
            // Mirrored copies tie, and rounding noise orders OpenCV's, so only scores compare.
            const double expected = cv::sum(theirs->second)[0];
            return std::abs(cv::sum(ours->score)[0] - expected) <= 0.05 * expected;
          }};
}

Contest suppression_contest(const Grey& image) {
  const cv::Mat scores = mat_like<float>(image);
  corner_response(default_context(), image.view(), view_of<float>(scores));
  const cv::Mat ours = mat_like<float>(image);
  const cv::Mat dilated = mat_like<float>(image);
  const cv::Mat kept = mat_like<uchar>(image);
  const cv::Mat window = cv::Mat::ones(9, 9, CV_8U);
  return {[=](Context& context) {
            nms(context, view_of<float>(scores), view_of<float>(ours), {4, Ties::all});
          },
          [=] {
            cv::dilate(scores, dilated, window);
            cv::compare(scores, dilated, kept, cv::CMP_EQ);
          },
          [=] {
            cv::Mat theirs;
            scores.copyTo(theirs, kept);
            return same(ours, theirs);
          }};
}

Contest sobel_contest(const Grey& image) {
  const std::array ours{mat_like<short>(image), mat_like<short>(image)};
  const std::array theirs{mat_like<short>(image), mat_like<short>(image)};
  return {[=, &image](Context& context) {
            sobel(context, image.view(), view_of<short>(ours[0]), view_of<short>(ours[1]));
          },
          [=, &image] { cv::spatialGradient(as_mat(image), theirs[0], theirs[1]); },
          [=] { return same(ours[0], theirs[0]) && same(ours[1], theirs[1]); }};
}

Contest threshold_contest(const Grey& image, const ThresholdOptions& options, int flags) {
  return same_map(
      as_mat(image),
      [=](Context& context, auto in, auto out) { threshold(context, in, out, options); },
      [=](const auto& in, const auto& out) { cv::threshold(in, out, 127, 255, flags); });
}

Contest copy_contest(const Grey& image) {
  const Contest contest = threshold_contest(image, {}, cv::THRESH_BINARY);
  const cv::Mat copied = mat_like<uchar>(image);
  return {contest.ours,
          [=, &image] { std::memcpy(copied.data, image.values.data(), image.values.size()); },
          [=] {
            contest.peer();
            return contest.agree();
          }};
}

Contest grey_contest(const Grey& image) {
  cv::Mat colour;
  cv::merge(std::vector<cv::Mat>{as_mat(image), 255 - as_mat(image), as_mat(image) / 2}, colour);
  return same_map(
      colour, [](Context& context, auto in, auto out) { to_grey(context, in, out); },
      [](const auto& in, const auto& out) { cv::cvtColor(in, out, cv::COLOR_RGB2GRAY); });
}

}  // namespace

const std::vector<Operation>& cpu_operations() {
  static const std::vector<Operation> all{
      {"fast", fast_contest},
      {"canny_3", [](const Grey& image) { return canny_contest(image, {50, 150, 3}); }},
      {"canny_5", [](const Grey& image) { return canny_contest(image, {50, 150, 5}); }},
      {"canny_7", [](const Grey& image) { return canny_contest(image, {50, 150, 7}); }},
      {"harris_response", [](const Grey& image) { return response_contest(image, 3, 3); }},
      {"harris_block_7", [](const Grey& image) { return response_contest(image, 7, 3); }},
      {"harris_size_5_block_5", [](const Grey& image) { return response_contest(image, 5, 5); }},
      {"good_features", good_features_contest},
      {"nms_9x9_f32", suppression_contest},
      {"sobel", sobel_contest},
      {"threshold",
       [](const Grey& image) { return threshold_contest(image, {}, cv::THRESH_BINARY); }},
      {"threshold_vs_memcpy", copy_contest},
      {"otsu",
       [](const Grey& image) {
         return threshold_contest(image, {LevelMethod::otsu}, cv::THRESH_OTSU);
       }},
      {"to_grey", grey_contest},
  };
  return all;
}

}  // namespace keenpoint::bench
