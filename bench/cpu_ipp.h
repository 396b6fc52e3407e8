// Intel IPP's own detectors, as further peers. Each job is empty in a build without IPP, and checks
// its result against the one of ours that it is given.
#pragma once

#include <memory>
#include <opencv2/core.hpp>

#include "keenpoint/canny.h"
#include "keenpoint/keypoints.h"
#include "timing.h"

namespace keenpoint::bench {

Job ipp_canny(const cv::Mat& image, const CannyOptions& options, const cv::Mat& ours);
Job ipp_harris(const cv::Mat& image, int block, int size, const cv::Mat& ours);
Job ipp_fast(const cv::Mat& image, const std::shared_ptr<const Keypoints>& ours);

// Empty without IPP.
std::string ipp_version();

}  // namespace keenpoint::bench
