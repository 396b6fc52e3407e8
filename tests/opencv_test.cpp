// Agreement with OpenCV, which judges with IPP off.

#include "support/opencv.h"

#include <opencv2/features2d.hpp>
#include <opencv2/imgproc.hpp>
#include <set>

#include "harness/sweep.h"
#include "keenpoint/opencv.h"
#include "support/photos.h"

namespace keenpoint::test {
namespace {

template <typename T>
Grid<T> as_grid(const cv::Mat& mat) {
  Grid<T> grid(mat.cols, mat.rows, mat.channels());
  mat.convertTo(as_mat(grid), cv::DataType<T>::depth);
  return grid;
}

class OpenCv : public testing::Test {
 protected:
  void SetUp() override { cv::ipp::setUseIPP(false); }

  static std::vector<Grey> pictures() {
    Random random(1);
    std::vector<Grey> all{noise(1, 1), noise(2, 9), noise(9, 3), noise(131, 67)};
    for (int i = 0; i < 12; ++i) all.push_back(any_picture(97, 61, random));
    for (const Photo& photo : photos()) all.push_back(photo.grey);
    return all;
  }
};

TEST_F(OpenCv, GivesTheSameGrey) {
  // Every colour once.
  Grey colours(4096, 4096, 3);
  for (std::size_t i = 0; i < colours.values.size(); ++i) colours.values[i] = i / 3 >> (i % 3 * 8);
  for (const ColorOrder order : {ColorOrder::rgb, ColorOrder::bgr}) {
    cv::Mat grey;
    cv::cvtColor(as_mat(colours), grey,
                 order == ColorOrder::rgb ? cv::COLOR_RGB2GRAY : cv::COLOR_BGR2GRAY);
    const Grey expected = as_grid<std::uint8_t>(grey);
    on_every_engine([&](Context& context) {
      Grey actual(4096, 4096);
      to_grey(context, colours.view(), actual.out(), order);
      EXPECT_TRUE(actual == expected);
    });
  }
}

template <typename T>
void expect_same_thresholds(double scale, double shift) {
  cv::Mat values;
  as_mat(noise(67, 31)).convertTo(values, cv::DataType<T>::depth, scale, shift);
  for (int mode = 0; mode < 5; ++mode) {
    for (const double level : {-3.5, 0.0, 99.9, 127.0, 300.0}) {
      cv::Mat expected;
      cv::threshold(values, expected, level, 200.5, mode);
      expect_map(as_grid<T>(values), as_grid<T>(expected),
                 [&](Context& context, const auto& image, const auto& out) {
                   threshold(context, image, out, {level, 200.5, static_cast<ThresholdMode>(mode)});
                 });
    }
  }
}

TEST_F(OpenCv, GivesTheSameThresholds) {
  expect_same_thresholds<std::uint8_t>(1, 0);
  expect_same_thresholds<std::uint16_t>(2, 0);
  expect_same_thresholds<std::int16_t>(3, -300);
  expect_same_thresholds<float>(2.1, -100.05);
  expect_same_thresholds<double>(2.1, -100.05);
}

TEST_F(OpenCv, GivesTheSameLevelsOnPhotos) {
  for (const Photo& photo : photos()) {
    cv::Mat unused;
    EXPECT_EQ(threshold_level(photo.grey.view(), LevelMethod::otsu),
              cv::threshold(as_mat(photo.grey), unused, 0, 255, cv::THRESH_OTSU));
    EXPECT_EQ(threshold_level(photo.grey.view(), LevelMethod::triangle),
              cv::threshold(as_mat(photo.grey), unused, 0, 255, cv::THRESH_TRIANGLE));
  }
}

template <typename T>
void expect_same_sobel(const Grey& image, SobelOptions options, int border) {
  cv::Mat gx;
  cv::Mat gy;
  cv::Sobel(as_mat(image), gx, CV_64F, 1, 0, options.size, 1, 0, border);
  cv::Sobel(as_mat(image), gy, CV_64F, 0, 1, options.size, 1, 0, border);
  const std::pair expected(as_grid<T>(gx), as_grid<T>(gy));
  on_every_engine([&](Context& context) {
    std::pair actual(Grid<T>(image.width, image.height), Grid<T>(image.width, image.height));
    sobel(context, image.view(), actual.first.out(), actual.second.out(), options);
    EXPECT_TRUE(actual == expected) << "size " << options.size << ", border " << border;
  });
}

TEST_F(OpenCv, GivesTheSameSobel) {
  for (const Grey& image : pictures()) {
    for (const auto& [ours, theirs] : {std::pair(Border::reflect101, cv::BORDER_REFLECT_101),
                                       {Border::reflect, cv::BORDER_REFLECT},
                                       {Border::replicate, cv::BORDER_REPLICATE},
                                       {Border::zeros, cv::BORDER_CONSTANT}}) {
      expect_same_sobel<std::int16_t>(image, {3, ours}, theirs);
      expect_same_sobel<std::int16_t>(image, {5, ours}, theirs);
      expect_same_sobel<std::int32_t>(image, {7, ours}, theirs);
    }
  }
}

TEST_F(OpenCv, GivesTheSameCanny) {
  std::vector<Grey> images = pictures();
  for (const Photo& photo : photos()) {
    if (photo.pixels.channels > 1) images.push_back(photo.pixels);
  }
  images.emplace_back(70, 40, 4).values = noise(4 * 70, 40).values;
  for (const Grey& image : images) {
    for (CannyOptions options : {CannyOptions{50, 150, 3}, {1800, 600.5, 5}, {8000, 24001, 7}}) {
      for (const Norm norm : {Norm::l1, Norm::l2}) {
        options.norm = norm;
        cv::Mat edges;
        cv::Canny(as_mat(image), edges, options.low, options.high, options.size, norm == Norm::l2);
        expect_map(image, as_grid<std::uint8_t>(edges),
                   [&](Context& context, const auto& in, const auto& out) {
                     canny(context, in, out, options);
                   });
      }
    }
  }
}

TEST_F(OpenCv, GivesTheSameFastListUnderStrictTies) {
  for (const Grey& image : pictures()) {
    for (const auto& [level, suppress] :
         {std::pair(0, true), {20, true}, {20, false}, {90, true}}) {
      std::vector<cv::KeyPoint> theirs;
      cv::FAST(as_mat(image), theirs, level, suppress);
      Keypoints expected;
      expected.found = theirs.size();
      for (const cv::KeyPoint& point : theirs) {
        expected.xy.push_back({point.pt.x, point.pt.y});
        expected.score.push_back(point.response);
      }
      const FastOptions options{1.0 * level, suppress, Ties::strict};
      on_every_engine([&](Context& context) {
        Keypoints ours;
        fast(context, image.view(), ours, options);
        // Without suppression OpenCV gives no scores.
        if (!options.nms) std::ranges::fill(ours.score, 0);
        expect_same_points(ours, expected);
      });
    }
  }
}

TEST_F(OpenCv, TakesAndGivesItsOwnTypes) {
  const cv::Mat region = as_mat(photos().front().grey)(cv::Rect(31, 17, 200, 150));
  cv::Mat expected;
  cv::Canny(region.clone(), expected, 50, 150);
  cv::Mat edges(region.size(), CV_8U);
  canny(default_context(), view_of(region), view_of(edges));
  EXPECT_EQ(cv::norm(edges, expected, cv::NORM_INF), 0);

  std::vector<cv::KeyPoint> theirs;
  cv::FAST(region, theirs, 20);
  ASSERT_FALSE(theirs.empty());
  EXPECT_TRUE(std::ranges::equal(to_opencv(fast(view_of(region), {.ties = Ties::strict})), theirs,
                                 {}, &cv::KeyPoint::hash, &cv::KeyPoint::hash));
  EXPECT_EQ(view_of(cv::Mat(2, 2, CV_32FC3)).type, PixelType::f32);
  EXPECT_THROW(view_of(cv::Mat(2, 2, CV_8S)), InvalidType);
  EXPECT_THROW(fast(view_of(cv::Mat())), InvalidArgument);
}

TEST_F(OpenCv, GivesResponsesWithinTheTolerance) {
  for (const Grey& image : pictures()) {
    for (const auto& window : {std::pair(3, 3), {2, 3}, {7, 3}, {3, 5}, {15, 5}, {4, 7}}) {
      const int block = window.first;
      const int size = window.second;
      cv::Mat eigen;
      cv::cornerEigenValsAndVecs(as_mat(image), eigen, block, size);
      double trace = 0;
      for (const auto& values : cv::Mat_<cv::Vec6f>(eigen))
        trace = std::max<double>(trace, values[0] + values[1]);
      cv::Mat harris_map;
      cv::Mat eigenvalue_map;
      cv::cornerHarris(as_mat(image), harris_map, block, size, 0.04);
      cv::cornerMinEigenVal(as_mat(image), eigenvalue_map, block, size);

      const auto error = [&](CornerMethod method, const cv::Mat& theirs) {
        Grid<float> ours(image.width, image.height);
        corner_response(default_context(), image.view(), ours.out(), {method, block, size});
        return cv::norm(as_mat(ours), theirs, cv::NORM_INF);
      };
      EXPECT_LE(error(CornerMethod::harris, harris_map), 1e-5 * trace * trace);
      EXPECT_LE(error(CornerMethod::shi_tomasi, eigenvalue_map), 1e-5 * trace);
    }
  }
}

TEST_F(OpenCv, SharesItsGoodFeaturesOnPhotos) {
  std::size_t total = 0;
  std::size_t unshared = 0;
  for (const Photo& photo : photos()) {
    for (const bool use_harris : {false, true}) {
      for (const double distance : {0, 3, 10}) {
        std::vector<cv::Point2f> theirs;
        cv::goodFeaturesToTrack(as_mat(photo.grey), theirs, 1000, 0.01, distance, {}, 3,
                                use_harris);
        const CornerOptions options{.ties = Ties::all,
                                    .selection = {.max_points = 1000, .min_distance = distance}};
        const Keypoints ours = use_harris ? harris(photo.grey.view(), options)
                                          : shi_tomasi(photo.grey.view(), options);
        std::set<std::pair<float, float>> either;
        for (const cv::Point2f& point : theirs) either.emplace(point.x, point.y);
        for (const Point point : ours.xy) either.emplace(point.x, point.y);
        const std::size_t missing = either.size() - std::min(ours.size(), theirs.size());
        EXPECT_LE(missing * 1000, theirs.size() * 7) << photo.name << " at distance " << distance;
        total += theirs.size();
        unshared += missing;
      }
    }
  }
  EXPECT_LE(unshared * 10'000, total) << unshared << " of " << total;
}

}  // namespace
}  // namespace keenpoint::test
