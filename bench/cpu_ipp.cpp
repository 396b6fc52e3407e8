#include "cpu_ipp.h"

#ifdef KEENPOINT_HAS_IPP
#include <ipp.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <vector>

namespace keenpoint::bench {
namespace {

void require(IppStatus status) {
  if (status < ippStsNoErr) throw std::runtime_error(ippGetStatusString(status));
}

IppiSize size_of(const cv::Mat& image) { return {image.cols, image.rows}; }
int step_of(const cv::Mat& image) { return static_cast<int>(image.step); }
IppiMaskSize mask_of(int size) { return size == 3 ? ippMskSize3x3 : ippMskSize5x5; }

}  // namespace

Job ipp_canny(const cv::Mat& image, const CannyOptions& options, const cv::Mat& ours) {
  if (options.size == 7 || image.channels() != 1) return {};
  const IppiMaskSize mask = mask_of(options.size);
  int bytes = 0;
  require(ippiCannyBorderGetSize(size_of(image), ippFilterSobel, mask, ipp8u, &bytes));
  const cv::Mat scratch(1, bytes, CV_8U);
  const cv::Mat out(image.size(), CV_8U);
  return {[=] {
            require(ippiCannyBorder_8u_C1R(
                image.data, step_of(image), out.data, step_of(out), size_of(image), ippFilterSobel,
                mask, ippBorderRepl, 0, static_cast<float>(options.low),
                static_cast<float>(options.high), options.norm == Norm::l1 ? ippNormL1 : ippNormL2,
                scratch.data));
          },
          [=] { return cv::countNonZero(out != ours) <= 0.02 * cv::countNonZero(ours); }};
}

Job ipp_harris(const cv::Mat& image, int block, int size, const cv::Mat& ours) {
  int bytes = 0;
  require(ippiHarrisCornerGetBufferSize(size_of(image), mask_of(size), block, ipp8u, 1, &bytes));
  const cv::Mat scratch(1, bytes, CV_8U);
  const cv::Mat out(image.size(), CV_32F);
  const auto scale = static_cast<float>(std::pow(255.0 * block * (1 << (size - 1)), -4));
  return {[=] {
            require(ippiHarrisCorner_8u32f_C1R(image.data, step_of(image),
                                               reinterpret_cast<float*>(out.data), step_of(out),
                                               size_of(image), ippFilterSobel, mask_of(size), block,
                                               0.04F, scale, ippBorderRepl, 0, scratch.data));
          },
          [=] {
            // It has no reflect101 border.
            const int margin = block / 2 + size / 2;
            const cv::Rect inside(margin, margin, out.cols - 2 * margin, out.rows - 2 * margin);
            return cv::norm(out(inside), ours(inside), cv::NORM_INF) <=
                   1e-3 * cv::norm(ours, cv::NORM_INF);
          }};
}

Job ipp_fast(const cv::Mat& image, const std::shared_ptr<const Keypoints>& ours) {
  constexpr int kOptions = IPP_FASTN_CIRCLE | IPP_FASTN_NMS | IPP_FASTN_SCORE_MODE0;
  const IppiSize size = size_of(image);
  int bytes = 0;
  require(ippiFastNGetSize(size, 3, 9, 0, kOptions, ipp8u, 1, &bytes));
  const cv::Mat state(1, bytes, CV_8U);
  const auto spec = [=] { return reinterpret_cast<IppiFastNSpec*>(state.data); };
  require(ippiFastNInit(size, 3, 9, 0, kOptions, 20, ipp8u, 1, spec()));
  require(ippiFastNGetBufferSize(spec(), size, &bytes));
  const cv::Mat scratch(1, bytes, CV_8U);
  const cv::Mat corners(image.size(), CV_8U);
  const cv::Mat scores(image.size(), CV_8U);
  const auto list = std::make_shared<std::vector<IppiCornerFastN>>();
  return {
      [=] {
        int count = 0;
        require(ippiFastN_8u_C1R(image.data, step_of(image), corners.data, step_of(corners),
                                 scores.data, step_of(scores), &count, {0, 0}, size, spec(),
                                 scratch.data));
        list->resize(count);
        if (count == 0) return;
        require(ippiFastN2DToVec_8u(corners.data, step_of(corners), scores.data, step_of(scores),
                                    list->data(), size, count, &count, spec()));
      },
      [=] {
        // It keeps every point of a tie, and our default one.
        return std::ranges::all_of(ours->xy, [&](Point p) {
          return corners.at<uchar>(static_cast<int>(p.y), static_cast<int>(p.x)) != 0;
        });
      }};
}

std::string ipp_version() {
  return std::string(ippcvGetLibVersion()->Name) + " " + ippcvGetLibVersion()->Version;
}

}  // namespace keenpoint::bench
#else
namespace keenpoint::bench {

Job ipp_canny(const cv::Mat&, const CannyOptions&, const cv::Mat&) { return {}; }
Job ipp_harris(const cv::Mat&, int, int, const cv::Mat&) { return {}; }
Job ipp_fast(const cv::Mat&, const std::shared_ptr<const Keypoints>&) { return {}; }
std::string ipp_version() { return ""; }

}  // namespace keenpoint::bench
#endif
