#include "cpu_contests.h"

#include <algorithm>
#include <cmath>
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
Contest same_map(const cv::Mat& image, const Ours& ours, const Peer& peer) {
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

cv::Mat in_colour(const Grey& image) {
  cv::Mat colour;
  cv::merge(std::vector<cv::Mat>{as_mat(image), 255 - as_mat(image), as_mat(image) / 2}, colour);
  return colour;
}

Contest colour_canny_contest(const Grey& image) {
  return same_map(
      in_colour(image), [](Context& context, auto in, auto out) { canny(context, in, out); },
      [](const auto& in, const auto& out) { cv::Canny(in, out, 50, 150); });
}

// Wider pixels hold the picture's own values, so they give the results that u8 does.
template <typename T>
cv::Mat widened(const Grey& image) {
  return cv::Mat_<T>(as_mat(image));
}

// OpenCV's Canny and FAST take only u8, and its corner responses no u16. The peer of a row whose
// name ends in _vs_u8 is therefore Keenpoint on u8 pixels, with as many threads.
template <typename Result, typename Run, typename Agree>
Contest against_u8(const Grey& image, const ImageView& wide, const cv::Mat& owner, Run run,
                   Agree agree) {
  const auto results = std::make_shared<std::pair<Result, Result>>();
  const auto peer = std::make_shared<Context>(ContextOptions{.threads = cv::getNumThreads()});
  return {[=, kept = owner](Context& context) { run(context, wide, results->first); },
          [=, &image] { run(*peer, image.view(), results->second); },
          [=] { return agree(results->first, results->second); }};
}

template <typename T>
Contest wide_canny_contest(const Grey& image) {
  const cv::Mat wide = widened<T>(image);
  const auto run = [](Context& context, const ImageView& in, cv::Mat& out) {
    out.create(in.shape.height, in.shape.width, CV_8U);
    canny(context, in, view_of<uchar>(out));
  };
  return against_u8<cv::Mat>(image, view_of<T>(wide), wide, run, same);
}

template <typename T>
Contest wide_fast_contest(const Grey& image) {
  const cv::Mat wide = widened<T>(image);
  return against_u8<Keypoints>(
      image, view_of<T>(wide), wide,
      [](Context& context, const ImageView& in, Keypoints& out) { fast(context, in, out); },
      [](const Keypoints& a, const Keypoints& b) { return a.xy == b.xy; });
}

template <typename T>
Contest wide_response_contest(const Grey& image) {
  const cv::Mat wide = widened<T>(image);
  const auto run = [](Context& context, const ImageView& in, cv::Mat& out) {
    out.create(in.shape.height, in.shape.width, CV_32F);
    corner_response(context, in, view_of<float>(out));
  };
  return against_u8<cv::Mat>(
      image, view_of<T>(wide), wide, run, [](const cv::Mat& a, const cv::Mat& b) {
        const double scale = std::pow((std::is_integral_v<T> ? 65535 : 1) / 255.0, 4);
        return cv::norm(a * scale, b, cv::NORM_INF) <= 1e-5 * cv::norm(b, cv::NORM_INF);
      });
}

// OpenCV has no s32 gradients, so its side gives f32.
template <typename T, typename Gradient>
Contest wide_sobel_contest(const Grey& image) {
  const cv::Mat wide = widened<T>(image);
  const std::array ours{mat_like<Gradient>(image), mat_like<Gradient>(image)};
  const std::array theirs{mat_like<float>(image), mat_like<float>(image)};
  return {[=](Context& context) {
            sobel(context, view_of<T>(wide), view_of<Gradient>(ours[0]),
                  view_of<Gradient>(ours[1]));
          },
          [=] {
            cv::Sobel(wide, theirs[0], CV_32F, 1, 0);
            cv::Sobel(wide, theirs[1], CV_32F, 0, 1);
          },
          [=] {
            return same(cv::Mat_<float>(ours[0]), theirs[0]) &&
                   same(cv::Mat_<float>(ours[1]), theirs[1]);
          }};
}

Contest canny_stages_contest(const Grey& image) {
  const Image magnitude(PixelType::s32, image.shape());
  const Image sector(PixelType::u8, image.shape());
  const Image classes(PixelType::u8, image.shape());
  return same_map(
      as_mat(image),
      [=](Context& context, auto in, auto out) {
        gradient(context, in, magnitude, sector);
        edge_classes(context, magnitude, sector, classes);
        hysteresis(context, classes, out);
      },
      [](const auto& in, const auto& out) { cv::Canny(in, out, 50, 150); });
}

Contest harris_stages_contest(const Grey& image) {
  const Image gx(PixelType::s16, image.shape());
  const Image gy(PixelType::s16, image.shape());
  const cv::Mat ours = mat_like<float>(image);
  const cv::Mat theirs = mat_like<float>(image);
  const TensorResponseOptions options{.scale = std::pow(255.0 * 3 * 4, -4)};
  return {[=, &image](Context& context) {
            sobel(context, image.view(), gx, gy);
            response_from_gradients(context, gx, gy, view_of<float>(ours), options);
          },
          [=, &image] { cv::cornerHarris(as_mat(image), theirs, 3, 3, 0.04); },
          [=] {
            return cv::norm(ours, theirs, cv::NORM_INF) <= 1e-3 * cv::norm(theirs, cv::NORM_INF);
          }};
}

Contest grey_contest(const Grey& image) {
  return same_map(
      in_colour(image), [](Context& context, auto in, auto out) { to_grey(context, in, out); },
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
      {"canny_colour", colour_canny_contest},
      {"canny_stages", canny_stages_contest},
      {"harris_stages", harris_stages_contest},
      {"sobel_u16", wide_sobel_contest<ushort, int>},
      {"sobel_f32", wide_sobel_contest<float, float>},
      {"canny_u16_vs_u8", wide_canny_contest<ushort>},
      {"canny_f32_vs_u8", wide_canny_contest<float>},
      {"fast_u16_vs_u8", wide_fast_contest<ushort>},
      {"fast_f32_vs_u8", wide_fast_contest<float>},
      {"harris_u16_vs_u8", wide_response_contest<ushort>},
      {"harris_f32_vs_u8", wide_response_contest<float>},
  };
  return all;
}

}  // namespace keenpoint::bench
