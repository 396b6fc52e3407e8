// Sobel, Canny and its stages.

#include <array>
#include <opencv2/imgproc.hpp>

#include "cpu_ipp.h"
#include "cpu_sides.h"

namespace keenpoint::bench {
namespace {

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

Contest wide_canny_contest(const Grey& image, PixelType type) {
  const auto run = [](Context& context, const ImageView& in, Mat& out) {
    out.create(in.shape.height, in.shape.width, CV_8U);
    canny(context, in, view_of(out));
  };
  return against_u8<Mat>(image, type, run, same);
}

Contest grey_canny_contest(const Grey& image, const CannyOptions& options) {
  return canny_contest(widened(image, CV_8U), options);
}
Contest colour_canny_contest(const Grey& image) { return canny_contest(in_colour(image), {}); }

}  // namespace

std::vector<Operation> edge_operations() {
  using enum PixelType;
  // The work of Canny is counted as far as the magnitude.
  constexpr int kMagnitude = 4;
  constexpr int kSobel7 = 28;
  constexpr int kWideEdge = 4 * (kSobel3 + kMagnitude);
  return {
      aiming_at(
          9,
          {"canny_3", with(grey_canny_contest, {50, 150, 3}), {1, 1, 2 * (kSobel3 + kMagnitude)}}),
      aiming_at(
          5,
          {"canny_5", with(grey_canny_contest, {50, 150, 5}), {1, 1, 2 * (kSobel5 + kMagnitude)}}),
      aiming_at(
          5,
          {"canny_7", with(grey_canny_contest, {50, 150, 7}), {1, 1, 4 * (kSobel7 + kMagnitude)}}),
      aiming_at(2, {"sobel", with(sobel_contest, CV_8U, 3), {1, 4, 2 * kSobel3}}),
      {"canny_l2",
       with(grey_canny_contest, {50, 150, 3, Norm::l2}),
       {1, 1, 2 * kSobel3 + 4 * kMagnitude}},
      {"canny_colour", colour_canny_contest, {3, 1, 6 * (kSobel3 + kMagnitude)}},
      {"canny_batch", canny_batch_contest, {1, 1, 2 * (kSobel3 + kMagnitude)}},
      {"sobel_5", with(sobel_contest, CV_8U, 5), {1, 4, 2 * kSobel5}},
      {"sobel_7", with(sobel_contest, CV_8U, 7), {1, 8, 4 * kSobel7}},
      {"canny_stages", with(canny_stages_contest, {}), {7, 7, 2 * (kSobel3 + kMagnitude)}},
      {"gradient", with(canny_stages_contest, 0), {1, 5, 2 * (kSobel3 + kMagnitude)}},
      {"edge_classes", with(canny_stages_contest, 1), {5, 1, 4}},
      {"hysteresis", with(canny_stages_contest, 2), {1, 1, 2}},
      {"canny_u16_vs_u8", with(wide_canny_contest, u16), {2, 1, kWideEdge}, "ours, u8"},
      {"canny_f32_vs_u8", with(wide_canny_contest, f32), {4, 1, kWideEdge}, "ours, u8"},
      {"canny_bf16_vs_u8", with(wide_canny_contest, bf16), {2, 1, kWideEdge}, "ours, u8"},
      {"sobel_u16", with(sobel_contest, CV_16U, 3), {2, 8, 4 * kSobel3}},
      {"sobel_f16", with(sobel_contest, CV_16F, 3), {2, 8, 4 * kSobel3}},
      {"sobel_f32", with(sobel_contest, CV_32F, 3), {4, 8, 4 * kSobel3}},
      {"sobel_f64", with(sobel_contest, CV_64F, 3), {8, 8, 4 * kSobel3}},
  };
}

}  // namespace keenpoint::bench
