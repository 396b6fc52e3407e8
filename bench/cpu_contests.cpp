#include "cpu_contests.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <memory>
#include <opencv2/features2d.hpp>
#include <opencv2/imgproc.hpp>

#include "cpu_ipp.h"
#include "keenpoint/keenpoint.h"
#include "support/halves.h"
#include "support/opencv.h"

namespace keenpoint::bench {
namespace {

using cv::Mat;
using test::as_mat;
using Out = const MutableImageView&;

Mat mat_like(const Grey& image, int depth) { return Mat(image.height, image.width, depth); }

// Wider pixels hold the picture's own values, so they give the results that u8 does.
Mat widened(const Mat& image, int depth) {
  Mat wide;
  image.convertTo(wide, depth);
  return wide;
}
Mat widened(const Grey& image, int depth) { return widened(as_mat(image), depth); }

// The same for the types that OpenCV lacks too.
Image as_type(const Grey& image, PixelType type) {
  const Image wide(type, image.shape());
  visit_type(type, [&]<typename T>(T) {
    std::ranges::transform(image.values, wide.row<T>(0), test::nearly<T>);
  });
  return wide;
}

Mat in_colour(const Grey& image, int channels = 3) {
  const Mat grey = as_mat(image);
  const std::array<Mat, 4> planes{grey, 255 - grey, grey / 2, grey};
  Mat colour;
  cv::merge(planes.data(), channels, colour);
  return colour;
}

// To within a share of the greatest value.
bool near(const Mat& ours, const Mat& theirs, double share) {
  return cv::norm(widened(ours, theirs.depth()), theirs, cv::NORM_INF) <=
         share * cv::norm(theirs, cv::NORM_INF);
}
bool same(const Mat& ours, const Mat& theirs) { return near(ours, theirs, 0); }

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
Contest chain_contest(const Steps& steps, std::optional<int> timed, Contest whole) {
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

// Thresholds, grey and shrinking.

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

// Gradients and edges.

// OpenCV has no s32 gradients, so there its side gives f32. It takes no f16.
Contest sobel_contest(const Grey& image, int depth, int size) {
  const Mat in = widened(image, depth);
  const PixelType type = sobel_type(size, view_of(in).type);
  const int their_depth = type == PixelType::s16 ? CV_16S : CV_32F;
  const int our_depth = type == PixelType::s32 ? CV_32S : their_depth;
  const std::array ours{mat_like(image, our_depth), mat_like(image, our_depth)};
  const std::array theirs{mat_like(image, their_depth), mat_like(image, their_depth)};
  const bool is_converted = depth == CV_16F || depth == CV_64F;
  const Mat source = is_converted ? mat_like(image, CV_32F) : in;
  return {[=](Context& context) {
            sobel(context, view_of(in), view_of(ours[0]), view_of(ours[1]), {size});
          },
          [=] {
            if (depth == CV_8U && size == 3) return cv::spatialGradient(in, theirs[0], theirs[1]);
            if (is_converted) in.convertTo(source, CV_32F);
            cv::Sobel(source, theirs[0], their_depth, 1, 0, size);
            cv::Sobel(source, theirs[1], their_depth, 0, 1, size);
          },
          [=] { return same(ours[0], theirs[0]) && same(ours[1], theirs[1]); }};
}

void their_canny(const Mat& in, const Mat& out, const CannyOptions& options) {
  cv::Canny(in, out, options.low, options.high, options.size, options.norm == Norm::l2);
}

Contest canny_contest(const Mat& image, const CannyOptions& options) {
  const Mat edges(image.size(), CV_8U);
  Contest contest = map_contest(
      image, edges, [=](Context& context, Out in, Out out) { canny(context, in, out, options); },
      [=](const Mat& in, const Mat& out) { their_canny(in, out, options); });
  contest.ipp = ipp_canny(image, options, edges);
  return contest;
}

// Of the picture's strips.
Contest canny_batch_contest(const Grey& image) {
  constexpr int kBatch = 8;
  const int height = image.height / kBatch;
  const Shape shape{image.width, height, 1, kBatch};
  const Mat strips = widened(image, CV_8U).rowRange(0, height * kBatch);
  return map_contest(
      strips, Mat(strips.size(), CV_8U),
      [=](Context& context, Out in, Out out) {
        canny(context, ImageView(in.row<const uchar>(0), shape), {out.row<uchar>(0), shape});
      },
      [=](const Mat& in, const Mat& out) {
        for (int top = 0; top < in.rows; top += height) {
          // A range of rows would let OpenCV read the rows around it.
          const Mat strip(height, in.cols, CV_8U, const_cast<uchar*>(in.ptr(top)));
          their_canny(strip, out.rowRange(top, top + height), {});
        }
      });
}

Contest canny_stages_contest(const Grey& image, std::optional<int> timed) {
  const Mat in = widened(image, CV_8U);
  const Image magnitude(PixelType::s32, image.shape());
  const Image sector(PixelType::u8, image.shape());
  const Image classes(PixelType::u8, image.shape());
  const Mat ours = mat_like(image, CV_8U);
  const Mat theirs = mat_like(image, CV_8U);
  return chain_contest(
      {[=](Context& context) { gradient(context, view_of(in), magnitude, sector); },
       [=](Context& context) { edge_classes(context, magnitude, sector, classes); },
       [=](Context& context) { hysteresis(context, classes, view_of(ours)); }},
      timed,
      {{},
       [=] { their_canny(in, theirs, {}); },
       [=] { return same(ours, theirs); },
       ipp_canny(in, {}, ours)});
}

// Corners.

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
          [=] {
            // Mirrored copies tie, and rounding noise orders OpenCV's, so only scores compare.
            const double expected = cv::sum(theirs->second)[0];
            return std::abs(cv::sum(ours->score)[0] - expected) <= 0.05 * expected;
          }};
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

// Suppression.

// Float scores are Harris responses, and others the pixels themselves.
Mat scores_of(const Grey& image, int depth) {
  if (depth != CV_32F) return widened(image, depth);
  const Mat scores = mat_like(image, CV_32F);
  corner_response(default_context(), image.view(), view_of(scores));
  return scores;
}

// 255 on the pixels that one round keeps. Pixels that are `retired` do not compete.
Mat kept_by_round(const Mat& scores, int radius, Ties ties, const Mat& retired = {}) {
  Mat live = widened(scores, CV_32F);
  if (!retired.empty()) live.setTo(-FLT_MAX, retired);
  const int side = 2 * radius + 1;
  Mat window = Mat::ones(side, side, CV_8U);
  Mat best;
  cv::dilate(live, best, window);
  const Mat kept = (live == best) & (live > -FLT_MAX);
  if (ties == Ties::all) return kept;
  window.reshape(1, 1).colRange(0, side * side / 2 + 1) = 0;
  cv::dilate(live, best, window);
  return kept & (live > best);
}

Mat kept_by(const Mat& scores, const NmsOptions& options) {
  Mat kept = kept_by_round(scores, options.radius, options.ties);
  for (int round = 1; round < options.rounds; ++round) {
    Mat retired;
    cv::dilate(kept, retired, Mat::ones(2 * options.radius + 1, 2 * options.radius + 1, CV_8U));
    kept |= kept_by_round(scores, options.radius, options.ties, retired);
  }
  return kept;
}

// The peer's way, which settles no ties and gives only a mask.
struct Dilation {
  Dilation(const Mat& map, int radius)
      : scores(map),
        window(Mat::ones(2 * radius + 1, 2 * radius + 1, CV_8U)),
        dilated(map.size(), map.type()),
        kept(map.size(), CV_8U) {}

  void operator()() const {
    cv::dilate(scores, dilated, window);
    cv::compare(scores, dilated, kept, cv::CMP_EQ);
  }

  Mat scores;
  Mat window;
  Mat dilated;
  Mat kept;
};

// It has no peer for several rounds, or for f16.
Contest suppression_contest(const Grey& image, int depth, const NmsOptions& options) {
  const Mat scores = scores_of(image, depth);
  const Mat ours = mat_like(image, depth);
  Contest contest{[=](Context& context) { nms(context, view_of(scores), view_of(ours), options); },
                  {},
                  [=] {
                    Mat expected;
                    widened(scores, CV_32F).copyTo(expected, kept_by(scores, options));
                    return same(ours, expected);
                  }};
  if (options.rounds == 1 && depth != CV_16F) contest.peer = Dilation(scores, options.radius);
  return contest;
}

Contest peaks_contest(const Grey& image, int radius) {
  constexpr float kThreshold = 1e-6F;
  const Mat scores = scores_of(image, CV_32F);
  const Dilation dilation(scores, radius);
  const Mat above = mat_like(image, CV_8U);
  const auto ours = std::make_shared<Keypoints>();
  const auto theirs = std::make_shared<std::vector<cv::Point>>();
  return {[=](Context& context) { peaks(context, view_of(scores), *ours, {radius, kThreshold}); },
          [=] {
            dilation();
            cv::compare(scores, kThreshold, above, cv::CMP_GT);
            cv::bitwise_and(dilation.kept, above, above);
            cv::findNonZero(above, *theirs);
          },
          [=] {
            cv::findNonZero(kept_by(scores, {radius}) & above, *theirs);
            return std::ranges::equal(
                ours->xy, *theirs, [](Point a, cv::Point2f b) { return a.x == b.x && a.y == b.y; });
          }};
}

// OpenCV's Canny and FAST take only u8, and its corner responses no u16. The peer of these is
// therefore Keenpoint on u8 pixels, with as many threads.

template <typename Result, typename Run, typename Agree>
Contest against_u8(const Grey& image, PixelType type, Run run, Agree agree) {
  const auto results = std::make_shared<std::pair<Result, Result>>();
  const auto peer = std::make_shared<Context>(ContextOptions{.threads = cv::getNumThreads()});
  return {[=, in = as_type(image, type)](Context& context) { run(context, in, results->first); },
          [=, in = as_type(image, PixelType::u8)] { run(*peer, in, results->second); },
          [=] { return agree(results->first, results->second); }};
}

Contest wide_canny_contest(const Grey& image, PixelType type) {
  const auto run = [](Context& context, const ImageView& in, Mat& out) {
    out.create(in.shape.height, in.shape.width, CV_8U);
    canny(context, in, view_of(out));
  };
  return against_u8<Mat>(image, type, run, same);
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

// A contest's function, with its arguments after the picture.
template <typename... Parameters>
auto with(Contest (*prepare)(const Grey&, Parameters...),
          std::remove_cvref_t<Parameters>... arguments) {
  return [=](const Grey& image) { return prepare(image, arguments...); };
}

Contest grey_canny_contest(const Grey& image, const CannyOptions& options) {
  return canny_contest(widened(image, CV_8U), options);
}
Contest colour_canny_contest(const Grey& image) { return canny_contest(in_colour(image), {}); }

// The operations that each pixel needs. Those of FAST are its pre-test, and those of Canny end at
// the magnitude.
constexpr int kSobel3 = 8;
constexpr int kSobel5 = 18;
constexpr int kSobel7 = 28;
constexpr int kMagnitude = 4;
constexpr int kPreTest = 10;
constexpr int kBlock3 = 15;
constexpr int kResponse = 8;
constexpr int kCorner3 = 2 * kSobel3 + 4 * (kBlock3 + kResponse);  // In bytes of lanes.

// The rows that have a target or are the most used.
std::vector<Operation> main_operations() {
  using enum CornerMethod;
  return {
      {"fast", with(fast_contest, {}), {1, 0, kPreTest}},
      {"canny_3", with(grey_canny_contest, {50, 150, 3}), {1, 1, 2 * (kSobel3 + kMagnitude)}},
      {"canny_5", with(grey_canny_contest, {50, 150, 5}), {1, 1, 2 * (kSobel5 + kMagnitude)}},
      {"canny_7", with(grey_canny_contest, {50, 150, 7}), {1, 1, 4 * (kSobel7 + kMagnitude)}},
      {"harris_response", with(response_contest, CV_8U, {}), {1, 4, kCorner3}},
      {"good_features", with(good_features_contest, shi_tomasi, false), {1, 0, kCorner3}},
      {"nms_3x3_f32", with(suppression_contest, CV_32F, {1, Ties::all}), {4, 4, 4 * 6}},
      {"nms_9x9_f32", with(suppression_contest, CV_32F, {4, Ties::all}), {4, 4, 4 * 10}},
      {"peaks_3x3_f32", with(peaks_contest, 1), {4, 0, 4 * 7}},
      {"sobel", with(sobel_contest, CV_8U, 3), {1, 4, 2 * kSobel3}},
      {"threshold", with(threshold_contest, CV_8U, {}, cv::THRESH_BINARY), {1, 1, 2}},
      {"threshold_vs_memcpy", with(copy_contest, PixelType::u8), {1, 1, 2}, "memcpy"},
      {"otsu", with(threshold_contest, CV_8U, {LevelMethod::otsu}, cv::THRESH_OTSU), {1, 1, 2, 1}},
      {"to_grey", with(grey_contest, CV_8U, 3, ColorOrder::rgb), {3, 1, 2 * 13}},
  };
}

std::vector<Operation> option_operations() {
  using enum CornerMethod;
  using enum ThresholdMode;
  const auto mode = [](ThresholdMode chosen, int flags) {
    return with(threshold_contest, CV_8U, {.mode = chosen}, flags);
  };
  const FastOptions best{.ties = Ties::strict, .selection = {.max_points = 1000}};
  return {
      {"fast_threshold_7", with(fast_contest, {.threshold = 7}), {1, 0, kPreTest}},
      {"fast_without_nms", with(fast_contest, {.nms = false}), {1, 0, kPreTest}},
      {"fast_best_1000", with(fast_contest, best), {1, 0, kPreTest}},
      {"canny_l2",
       with(grey_canny_contest, {50, 150, 3, Norm::l2}),
       {1, 1, 2 * kSobel3 + 4 * kMagnitude}},
      {"canny_colour", colour_canny_contest, {3, 1, 6 * (kSobel3 + kMagnitude)}},
      {"canny_batch", canny_batch_contest, {1, 1, 2 * (kSobel3 + kMagnitude)}},
      {"harris_block_7", with(response_contest, CV_8U, {.block = 7}), {1, 4, kCorner3}},
      {"harris_size_5_block_5",
       with(response_contest, CV_8U, {.block = 5, .size = 5}),
       {1, 4, 2 * kSobel5 + 8 * kBlock3 + 4 * kResponse}},
      {"shi_tomasi_response", with(response_contest, CV_8U, {shi_tomasi}), {1, 4, kCorner3}},
      {"harris_list", with(good_features_contest, harris, false), {1, 0, kCorner3}},
      {"good_features_masked", with(good_features_contest, shi_tomasi, true), {2, 0, kCorner3}},
      {"nms_3x3_f32_last", with(suppression_contest, CV_32F, {1}), {4, 4, 4 * 6}},
      {"nms_9x9_f32_last", with(suppression_contest, CV_32F, {4}), {4, 4, 4 * 10}},
      {"nms_9x9_f32_3_rounds",
       with(suppression_contest, CV_32F, {4, Ties::last, 3}),
       {4, 4, 4 * 10}},
      {"nms_17x17_f32", with(suppression_contest, CV_32F, {8, Ties::all}), {4, 4, 4 * 10}},
      {"peaks_9x9_f32", with(peaks_contest, 4), {4, 0, 4 * 11}},
      {"sobel_5", with(sobel_contest, CV_8U, 5), {1, 4, 2 * kSobel5}},
      {"sobel_7", with(sobel_contest, CV_8U, 7), {1, 8, 4 * kSobel7}},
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
  };
}

std::vector<Operation> stage_operations() {
  return {
      {"canny_stages", with(canny_stages_contest, {}), {7, 7, 2 * (kSobel3 + kMagnitude)}},
      {"gradient", with(canny_stages_contest, 0), {1, 5, 2 * (kSobel3 + kMagnitude)}},
      {"edge_classes", with(canny_stages_contest, 1), {5, 1, 4}},
      {"hysteresis", with(canny_stages_contest, 2), {1, 1, 2}},
      {"harris_stages", with(harris_stages_contest, false, {}), {5, 8, kCorner3}},
      {"response_from_gradients",
       with(harris_stages_contest, false, 1),
       {4, 4, 4 * (kBlock3 + kResponse)}},
      {"structure_tensor", with(harris_stages_contest, true, 1), {4, 24, 4 * kBlock3}},
      {"response_from_tensor", with(harris_stages_contest, true, 2), {24, 4, 4 * kResponse}},
  };
}

std::vector<Operation> type_operations() {
  using enum PixelType;
  const auto threshold_of = [](int depth) {
    return with(threshold_contest, depth, {}, cv::THRESH_BINARY);
  };
  constexpr int kWideEdge = 4 * (kSobel3 + kMagnitude);
  constexpr int kFloatCorner = 4 * (kSobel3 + kBlock3 + kResponse);
  return {
      {"fast_u16_vs_u8", with(wide_fast_contest, u16), {2, 0, 2 * kPreTest}, "ours, u8"},
      {"fast_f32_vs_u8", with(wide_fast_contest, f32), {4, 0, 4 * kPreTest}, "ours, u8"},
      {"canny_u16_vs_u8", with(wide_canny_contest, u16), {2, 1, kWideEdge}, "ours, u8"},
      {"canny_f32_vs_u8", with(wide_canny_contest, f32), {4, 1, kWideEdge}, "ours, u8"},
      {"canny_bf16_vs_u8", with(wide_canny_contest, bf16), {2, 1, kWideEdge}, "ours, u8"},
      {"harris_u16_vs_u8",
       with(wide_response_contest, u16),
       {2, 4, kFloatCorner + 4 * kBlock3},
       "ours, u8"},
      {"harris_f32_vs_u8", with(wide_response_contest, f32), {4, 4, kFloatCorner}, "ours, u8"},
      {"harris_f32", with(response_contest, CV_32F, {}), {4, 4, kFloatCorner}},
      {"sobel_u16", with(sobel_contest, CV_16U, 3), {2, 8, 4 * kSobel3}},
      {"sobel_f16", with(sobel_contest, CV_16F, 3), {2, 8, 4 * kSobel3}},
      {"sobel_f32", with(sobel_contest, CV_32F, 3), {4, 8, 4 * kSobel3}},
      {"sobel_f64", with(sobel_contest, CV_64F, 3), {8, 8, 4 * kSobel3}},
      {"nms_3x3_u8", with(suppression_contest, CV_8U, {1, Ties::all}), {1, 1, 6}},
      {"nms_9x9_u8", with(suppression_contest, CV_8U, {4, Ties::all}), {1, 1, 10}},
      {"nms_9x9_u16", with(suppression_contest, CV_16U, {4, Ties::all}), {2, 2, 2 * 10}},
      {"nms_9x9_s16", with(suppression_contest, CV_16S, {4, Ties::all}), {2, 2, 2 * 10}},
      {"nms_9x9_f16", with(suppression_contest, CV_16F, {4, Ties::all}), {2, 2, 2 * 10}},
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

}  // namespace

MutableImageView view_of(const Mat& mat) {
  using enum PixelType;
  // By OpenCV's depth.
  constexpr std::array kTypes{u8, u8, u16, s16, s32, f32, f64, f16};
  const PixelType type = kTypes.at(mat.depth());
  const Shape shape{mat.cols, mat.rows, mat.channels()};
  return {MutableAddress{mat.data}, type, shape, Strides::interleaved(type, shape)};
}

const std::vector<Operation>& cpu_operations() {
  static const std::vector<Operation> all = [] {
    std::vector<Operation> rows = main_operations();
    for (const auto list : {option_operations, stage_operations, type_operations}) {
      for (const Operation& operation : list()) rows.emplace_back(operation).at_every_size = false;
    }
    return rows;
  }();
  return all;
}

}  // namespace keenpoint::bench
