// Agreement with OpenCV on pyramids, ORB and sub-pixel corners. Each test prints its figure.

#include <fstream>
#include <iostream>
#include <opencv2/features2d.hpp>
#include <opencv2/imgproc.hpp>

#include "core/check.h"
#include "harness/data.h"
#include "harness/sweep.h"
#include "keenpoint/opencv.h"
#include "support/opencv.h"

namespace keenpoint::test {
namespace {

TEST(OpenCvSlam, GivesTheSamePyramid) {
  for (const Photo& photo : photos()) {
    const Keypoints all = fast(photo.grey.view(), {.levels = 5, .scale = 1.3});
    cv::Mat level = as_mat(photo.grey).clone();
    std::vector<float> scores;
    for (int n = 0; n < 5; ++n) {
      const auto side = [=](int full) { return cvRound(full / std::pow(1.3, n)); };
      cv::resize(level.clone(), level, {side(photo.grey.width), side(photo.grey.height)}, 0, 0,
                 cv::INTER_LINEAR_EXACT);
      std::ranges::copy(fast(view_of(level)).score, std::back_inserter(scores));
    }
    EXPECT_TRUE(all.score == scores) << photo.name;
  }
}

TEST(OpenCvSlam, RefinesAsCornerSubPixDoes) {
  for (const int radius : {3, 5, 10, 15}) {
    std::size_t total = 0;
    std::size_t near = 0;
    for (const Photo& photo : photos()) {
      const Keypoints corners = shi_tomasi(
          photo.grey.view(), {.selection = {.max_points = 3000 / radius, .min_distance = 5}});
      std::vector<cv::Point2f> theirs;
      cv::KeyPoint::convert(to_opencv(corners), theirs);
      cv::cornerSubPix(as_mat(photo.grey), theirs, {radius, radius}, {-1, -1},
                       {cv::TermCriteria::COUNT + cv::TermCriteria::EPS, 30, 0.01});
      const std::vector<Point> ours = refine(photo.grey.view(), corners.xy, {radius});
      for (std::size_t i = 0; i < ours.size(); ++i) {
        near += std::hypot(ours[i].x - theirs[i].x, ours[i].y - theirs[i].y) <= 0.02 ? 1 : 0;
      }
      total += ours.size();
    }
    std::cout << "radius " << radius << ": " << near << " of " << total
              << " corners are within 0.02 px\n";
    // In a wide window more points never settle, and then rounding decides where they end.
    EXPECT_GE(near * 100, total * (radius <= 5 ? 99 : 90));
  }
}

TEST(OpenCvSlam, DescribesItsKeypointsAsItDoes) {
  for (const Photo& photo : photos()) {
    std::vector<cv::KeyPoint> keypoints;
    cv::Mat theirs;
    cv::ORB::create(1000, 1.2F, 1)->detectAndCompute(as_mat(photo.grey), {}, keypoints, theirs);
    Keypoints points;
    for (const cv::KeyPoint& point : keypoints) {
      points.xy.push_back({point.pt.x, point.pt.y});
      points.angle.push_back(point.angle);
    }
    const cv::Mat ours = descriptors_to_opencv(describe_orb(photo.grey.view(), points));
    const double bits = cv::norm(ours, theirs, cv::NORM_HAMMING) / theirs.rows;
    std::cout << photo.name << ": " << bits << " bits differ\n";
    EXPECT_LE(bits, 2);

    const Keypoints measured = describe_orb(photo.grey.view(), {points.xy, {}});
    for (std::size_t i = 0; i < points.size(); ++i) {
      ASSERT_NEAR(std::remainder(measured.angle[i] - points.angle[i], 360), 0, 0.02);
    }
  }
}

struct Features {
  std::vector<cv::KeyPoint> points;
  cv::Mat descriptors;
};

struct Matches {
  int ours = 0;
  int theirs = 0;

  // Counts the mutual nearest neighbours that the homography takes to within 3 pixels.
  void add(const cv::Mat& first, const cv::Mat& second, const cv::Matx33d& homography) {
    const auto correct = [&](const auto& detect) {
      const Features a = detect(first);
      const Features b = detect(second);
      std::vector<cv::DMatch> matches;
      if (a.points.empty() || b.points.empty()) return 0;
      cv::BFMatcher(cv::NORM_HAMMING, true).match(a.descriptors, b.descriptors, matches);
      return static_cast<int>(std::ranges::count_if(matches, [&](const cv::DMatch& match) {
        const cv::Point2d from = a.points[match.queryIdx].pt;
        const cv::Vec3d to = homography * cv::Vec3d(from.x, from.y, 1);
        return cv::norm(cv::Point2d(to[0], to[1]) / to[2] -
                        cv::Point2d(b.points[match.trainIdx].pt)) <= 3;
      }));
    };
    ours += correct([](const cv::Mat& image) {
      const Keypoints points = orb(view_of(image));
      return Features{to_opencv(points, 31), descriptors_to_opencv(points)};
    });
    theirs += correct([](const cv::Mat& image) {
      Features features;
      cv::ORB::create(1000)->detectAndCompute(image, {}, features.points, features.descriptors);
      return features;
    });
  }

  void expect_no_fewer(const std::string& what) const {
    std::cout << what << ": " << ours << " correct matches, and OpenCV " << theirs << "\n";
    EXPECT_GE(ours, theirs) << what;
  }
};

TEST(OpenCvSlam, MatchesTurnedAndScaledPhotosAsWell) {
  for (const auto& [angle, scale] :
       {std::pair(10.0, 1.0), {45.0, 0.8}, {120.0, 1.3}, {200.0, 0.6}}) {
    Matches matches;
    for (const Photo& photo : photos()) {
      const cv::Mat image = as_mat(photo.grey);
      const cv::Mat homography = cv::Mat::eye(3, 3, CV_64F);
      cv::getRotationMatrix2D(cv::Point2f(image.size()) / 2, angle, scale)
          .copyTo(homography.rowRange(0, 2));
      cv::Mat warped;
      cv::warpAffine(image, warped, homography.rowRange(0, 2), image.size());
      matches.add(image, warped, homography);
    }
    matches.expect_no_fewer(concat(angle, " degrees, scale ", scale));
  }
}

using OpenCvSlamData = WithData;

TEST_F(OpenCvSlamData, MatchesGrafAsWell) {
  cv::Matx33d homography;
  std::ifstream file(data() / "pairs/graf/H_1_3");
  for (double& value : homography.val) file >> value;
  Matches matches;
  matches.add(as_mat(read_png(data() / "pairs/graf/1.png")),
              as_mat(read_png(data() / "pairs/graf/3.png")), homography);
  matches.expect_no_fewer("graf");
}

}  // namespace
}  // namespace keenpoint::test
