// Adapters for OpenCV's types. keenpoint.h leaves this out, so only its users need OpenCV.
#pragma once

#include <cmath>
#include <opencv2/core.hpp>
#include <string>
#include <vector>

#include "keenpoint/error.h"
#include "keenpoint/image.h"
#include "keenpoint/keypoints.h"

namespace keenpoint {

namespace detail {

inline MutableImageView view_of_mat(const cv::Mat& mat) {
  if (mat.dims > 2) {
    throw InvalidArgument("view_of: mat.dims is " + std::to_string(mat.dims) + "; allowed: 2");
  }
  const auto view_as = [&]<typename T>(T) {
    return MutableImageView(reinterpret_cast<T*>(mat.data), {mat.cols, mat.rows, mat.channels()},
                            static_cast<std::ptrdiff_t>(mat.step[0]));
  };
  switch (mat.depth()) {
    case CV_8U: return view_as(std::uint8_t{});
    case CV_16U: return view_as(std::uint16_t{});
    case CV_16S: return view_as(std::int16_t{});
    case CV_32S: return view_as(std::int32_t{});
    case CV_32F: return view_as(float{});
    case CV_64F: return view_as(double{});
    default:
      throw InvalidType("view_of: mat.depth is " + std::string(cv::depthToString(mat.depth())) +
                        "; allowed: CV_8U, CV_16U, CV_16S, CV_32S, CV_32F or CV_64F");
  }
}

}  // namespace detail

/// Views a matrix's pixels. OpenCV's colour images need `ColorOrder::bgr`. Unlike in OpenCV, a
/// region of a larger matrix has a border of its own.
inline ImageView view_of(const cv::Mat& mat) { return detail::view_of_mat(mat); }
inline MutableImageView view_of(cv::Mat& mat) { return detail::view_of_mat(mat); }

/// A point's diameter is `size` times `scale` to the power of its level, which becomes its octave.
/// OpenCV's ORB has a size of 31. Scores become responses.
inline std::vector<cv::KeyPoint> to_opencv(const Keypoints& points, float size = 7,
                                           float scale = 1.2F) {
  std::vector<cv::KeyPoint> converted;
  converted.reserve(points.size());
  for (std::size_t i = 0; i < points.size(); ++i) {
    const int level = points.level.empty() ? 0 : points.level[i];
    converted.emplace_back(points.xy[i].x, points.xy[i].y,
                           size * std::pow(scale, static_cast<float>(level)),
                           points.angle.empty() ? -1 : points.angle[i], points.score[i], level);
  }
  return converted;
}

/// A copy of the descriptors of either kind, with a row for each point, for OpenCV's matchers.
inline cv::Mat descriptors_to_opencv(const Keypoints& points) {
  const cv::Mat column = points.descriptors.empty() ? cv::Mat(points.binary_descriptors, true)
                                                    : cv::Mat(points.descriptors, true);
  return column.empty() ? column : column.reshape(1, static_cast<int>(points.size()));
}

}  // namespace keenpoint
