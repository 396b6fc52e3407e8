// Suppression, as a map and as a list.

#include <algorithm>
#include <memory>
#include <opencv2/imgproc.hpp>

#include "cpu_sides.h"

namespace keenpoint::bench {
namespace {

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
  const Mat window = Mat::ones(side, side, CV_8U);
  Mat best;
  cv::dilate(live, best, window);
  Mat kept = (live == best) & (live > -FLT_MAX);
  if (ties == Ties::all) return kept;
  window.reshape(1, 1).colRange(0, side * side / 2 + 1) = 0;
  cv::dilate(live, best, window);
  kept &= live > best;
  return kept;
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

}  // namespace

std::vector<Operation> peak_operations() {
  return {
      {"nms_3x3_f32", with(suppression_contest, CV_32F, {1, Ties::all}), {4, 4, 4 * 6}},
      aiming_at(2,
                {"nms_9x9_f32", with(suppression_contest, CV_32F, {4, Ties::all}), {4, 4, 4 * 10}}),
      {"peaks_3x3_f32", with(peaks_contest, 1), {4, 0, 4 * 7}},
      {"nms_3x3_f32_last", with(suppression_contest, CV_32F, {1}), {4, 4, 4 * 6}},
      {"nms_9x9_f32_last", with(suppression_contest, CV_32F, {4}), {4, 4, 4 * 10}},
      {"nms_9x9_f32_3_rounds",
       with(suppression_contest, CV_32F, {4, Ties::last, 3}),
       {4, 4, 4 * 10}},
      {"nms_17x17_f32", with(suppression_contest, CV_32F, {8, Ties::all}), {4, 4, 4 * 10}},
      {"peaks_9x9_f32", with(peaks_contest, 4), {4, 0, 4 * 11}},
      {"nms_3x3_u8", with(suppression_contest, CV_8U, {1, Ties::all}), {1, 1, 6}},
      {"nms_9x9_u8", with(suppression_contest, CV_8U, {4, Ties::all}), {1, 1, 10}},
      {"nms_9x9_u16", with(suppression_contest, CV_16U, {4, Ties::all}), {2, 2, 2 * 10}},
      {"nms_9x9_s16", with(suppression_contest, CV_16S, {4, Ties::all}), {2, 2, 2 * 10}},
      {"nms_9x9_f16", with(suppression_contest, CV_16F, {4, Ties::all}), {2, 2, 2 * 10}},
  };
}

}  // namespace keenpoint::bench
