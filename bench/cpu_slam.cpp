// The steps of a SLAM front end.

#include <algorithm>
#include <cmath>
#include <memory>
#include <opencv2/features2d.hpp>
#include <opencv2/imgproc.hpp>
#include <utility>

#include "cpu_sides.h"

namespace keenpoint::bench {
namespace {

using KeyPoints = std::vector<cv::KeyPoint>;

constexpr int kLevels = 8;
constexpr double kScale = 1.2;

// Whether OpenCV gives nearly the same bits at our points and angles, on the first level.
bool describes_alike(const Mat& image, const Keypoints& points) {
  KeyPoints first_level;
  Mat ours;
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (points.level[i] != 0) continue;
    first_level.emplace_back(points.xy[i].x, points.xy[i].y, 31, points.angle[i]);
    ours.push_back(Mat(points.binary_descriptors).reshape(1, points.size()).row(i));
  }
  if (ours.empty()) return true;
  Mat theirs;
  cv::ORB::create()->compute(image, first_level, theirs);
  return cv::norm(ours, theirs, cv::NORM_HAMMING) <= 4 * ours.rows;
}

Contest orb_contest(const Grey& image) {
  const Mat in = widened(image, CV_8U);
  const auto peer = cv::ORB::create(1000, kScale, kLevels);
  const auto ours = std::make_shared<Keypoints>();
  const auto theirs = std::make_shared<std::pair<KeyPoints, Mat>>();
  return {[=](Context& context) { orb(context, view_of(in), *ours); },
          [=] { peer->detectAndCompute(in, {}, theirs->first, theirs->second); },
          [=] {
            // OpenCV exceeds its limit where points tie.
            const std::size_t expected = std::min<std::size_t>(theirs->first.size(), 1000);
            return 10 * ours->size() >= 9 * expected && describes_alike(in, *ours);
          }};
}

// As in VINS-Fusion. A third of the tracks are lost, and new corners keep away from the others.
Contest top_up_contest(const Grey& image) {
  constexpr int kTracks = 150;
  constexpr int kDistance = 30;
  const Mat in = widened(image, CV_8U);
  const auto tracks = std::make_shared<std::vector<Point>>();
  const Keypoints all =
      shi_tomasi(view_of(in), {.selection = {.max_points = kTracks, .min_distance = kDistance}});
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (i % 3 != 0) tracks->push_back(all.xy[i]);
  }
  const int wanted = kTracks - static_cast<int>(tracks->size());
  const Mat mask = mat_like(image, CV_8U);
  const auto ours = std::make_shared<Keypoints>();
  const auto theirs = std::make_shared<std::pair<std::vector<cv::Point2f>, std::vector<float>>>();
  return {[=](Context& context) {
            shi_tomasi(
                context, view_of(in), *ours,
                {.selection = {.max_points = wanted, .min_distance = kDistance, .avoid = *tracks}});
          },
          [=] {
            Mat(mask).setTo(255);
            for (const Point track : *tracks)
              cv::circle(mask, cv::Point2f(track.x, track.y), kDistance, 0, cv::FILLED);
            cv::goodFeaturesToTrack(in, theirs->first, wanted, 0.01, kDistance, mask,
                                    theirs->second);
          },
          [=] { return score_alike(ours->score, theirs->second); }};
}

Contest refine_contest(const Grey& image) {
  const Mat in = widened(image, CV_8U);
  std::vector<Point> corners =
      shi_tomasi(view_of(in), {.selection = {.max_points = 1000, .min_distance = 10}}).xy;
  if (corners.empty()) corners.push_back({32, 32});  // OpenCV refuses an empty list.
  const auto ours = std::make_shared<std::vector<Point>>(corners.size());
  const auto theirs = std::make_shared<std::vector<cv::Point2f>>();
  return {[=](Context& context) { refine(context, view_of(in), corners, *ours); },
          [=] {
            theirs->clear();
            for (const Point corner : corners) theirs->emplace_back(corner.x, corner.y);
            cv::cornerSubPix(in, *theirs, {5, 5}, {-1, -1},
                             {cv::TermCriteria::COUNT + cv::TermCriteria::EPS, 30, 0.01});
          },
          [=] {
            std::size_t apart = 0;
            for (std::size_t i = 0; i < corners.size(); ++i) {
              const cv::Point2f our((*ours)[i].x, (*ours)[i].y);
              apart += cv::norm(our - (*theirs)[i]) > 0.02 ? 1 : 0;
            }
            return 20 * apart <= corners.size();
          }};
}

// The best FAST corner of each cell.
Contest cells_contest(const Grey& image) {
  constexpr int kCell = 32;
  const Mat in = widened(image, CV_8U);
  const Mat best(image.height / kCell + 1, image.width / kCell + 1, CV_32F);
  const auto ours = std::make_shared<Keypoints>();
  const auto theirs = std::make_shared<KeyPoints>();
  return {[=](Context& context) {
            fast(context, view_of(in), *ours,
                 {.ties = Ties::strict, .selection = {.cell = kCell, .per_cell = 1}});
          },
          [=] {
            cv::FAST(in, *theirs, 20);
            cv::Mat_<float> scores = best;
            scores = 0;
            for (const cv::KeyPoint& point : *theirs) {
              float& score = scores(cv::Point(point.pt).y / kCell, cv::Point(point.pt).x / kCell);
              score = std::max(score, point.response);
            }
          },
          [=] {
            return std::cmp_equal(ours->size(), cv::countNonZero(best)) &&
                   cv::sum(ours->score) == cv::sum(best);
          }};
}

Contest pyramid_contest(const Grey& image) {
  const auto levels = std::make_shared<std::vector<Mat>>(kLevels);
  const Mat in = levels->front() = widened(image, CV_8U);
  const auto ours = std::make_shared<Keypoints>();
  const auto theirs = std::make_shared<std::vector<KeyPoints>>(kLevels);
  return {[=](Context& context) {
            fast(context, view_of(in), *ours, {.ties = Ties::strict, .levels = kLevels});
          },
          [=] {
            for (int n = 0; n < kLevels; ++n) {
              const auto side = [=](int full) { return cvRound(full / std::pow(kScale, n)); };
              if (n > 0) {
                cv::resize((*levels)[n - 1], (*levels)[n], {side(in.cols), side(in.rows)}, 0, 0,
                           cv::INTER_LINEAR_EXACT);
              }
              cv::FAST((*levels)[n], (*theirs)[n], 20);
            }
          },
          [=] {
            std::vector<float> scores;
            for (const KeyPoints& points : *theirs)
              std::ranges::transform(points, std::back_inserter(scores), &cv::KeyPoint::response);
            return score_alike(ours->score, scores);
          }};
}

}  // namespace

std::vector<Operation> slam_operations() {
  // The levels have three times the image's pixels, and making one takes about ten steps of 16
  // bits.
  constexpr Work kPyramid{3, 2, 3 * kPreTest + 2 * 2 * 10};
  return {
      aiming_at(4, {"orb", orb_contest, kPyramid}),
      aiming_at(6, {"top_up_tracks", top_up_contest, {1, 0, kCorner3}}),
      {"refine_1000", refine_contest},
      {"fast_cells", cells_contest, {1, 0, kPreTest}},
      {"fast_8_levels", pyramid_contest, kPyramid},
  };
}

}  // namespace keenpoint::bench
