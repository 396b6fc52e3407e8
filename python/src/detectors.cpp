// The operations that list points.

#include <string>

#include "module.h"
#include "point_lists.h"
#include "words.h"

// The arguments that make a Choice, and then those of a Where.
#define KP_CHOICE_PARAMETERS                                                                \
  std::optional<std::int64_t> max_points, double min_distance, nb::handle mask, int border, \
      bool padded, KP_WHERE_PARAMETERS
#define KP_CHOICE_KEYWORDS                                                                    \
  "max_points"_a = nb::none(), "min_distance"_a = 0.0, "mask"_a = nb::none(), "border"_a = 0, \
  "padded"_a = false, KP_WHERE_KEYWORDS
#define KP_CHOICE                                                                     \
  Choice {                                                                            \
    {max_points, min_distance, {}, border}, mask, padded, { layout, device, context } \
  }

namespace keenpoint::python {
namespace {

using namespace nb::literals;

struct Choice {
  Selection selection;
  nb::handle mask;
  bool padded;
  Where where;
};

template <typename Options>
nb::object run_detector(void (*detector)(Context&, const ImageView&, const PointsOutput&,
                                         const Options&),
                        Options options, const Check& check, const char* image_name,
                        nb::handle images, const Choice& choice) {
  return for_each_image(check, images, [&](nb::handle image, const auto& part) {
    Session session(check, image_name, image, choice.where);
    std::optional<Array> mask;
    ImageView mask_view;
    if (const nb::object given = part("mask", choice.mask); !given.is_none()) {
      mask_view = session.layout().view_of_mask(mask.emplace(check, "mask", given));
    }
    const auto detect = [&](Context& context, const ImageView& view, const PointsOutput& out) {
      options.selection = choice.selection;
      if (mask) options.selection.mask = session.input(*mask, mask_view);
      detector(context, view, out, options);
    };
    return (choice.padded ? padded_points : exact_points)(session, std::cref(detect),
                                                          choice.selection.max_points);
  });
}

nb::object call_fast(nb::handle image, int threshold, bool nms, Word ties, Word color,
                     KP_CHOICE_PARAMETERS) {
  const Check check("fast");
  return run_detector(fast, {threshold, nms, ties_of(check, ties), {}, color_of(check, color)},
                      check, "image", image, KP_CHOICE);
}

nb::object call_harris(nb::handle image, int block, int size, double k, double quality,
                       std::optional<double> threshold, Word ties, Word color,
                       KP_CHOICE_PARAMETERS) {
  const Check check("harris");
  return run_detector(
      harris,
      {block, size, k, quality, threshold, ties_of(check, ties), {}, color_of(check, color)}, check,
      "image", image, KP_CHOICE);
}

nb::object call_shi_tomasi(nb::handle image, int block, int size, double quality,
                           std::optional<double> threshold, Word ties, Word color,
                           KP_CHOICE_PARAMETERS) {
  const Check check("shi_tomasi");
  return run_detector(
      shi_tomasi,
      {block, size, 0, quality, threshold, ties_of(check, ties), {}, color_of(check, color)}, check,
      "image", image, KP_CHOICE);
}

nb::object call_peaks(nb::handle scores, int radius, double threshold, Word ties, int rounds,
                      KP_CHOICE_PARAMETERS) {
  const Check check("peaks");
  return run_detector(peaks, {radius, threshold, ties_of(check, ties), rounds}, check, "scores", scores,
                      KP_CHOICE);
}

std::string with_selection(const char* text) {
  return text + std::string(R"(

Of equal neighbours, `ties` keeps the "last" in raster order, "all", or with "strict" none. Points in
the `border` outermost pixels, or where `mask` is 0, are dropped. The rest are ranked by falling
score, kept `min_distance` apart, and cut to the best `max_points`.

Returns Keypoints, or a list of them for a batch. With `padded=True`, which needs `max_points`, it
returns PaddedKeypoints and a GPU never waits for the host.)");
}

}  // namespace

void bind_detectors(nb::module_& module) {
  module.def("fast", call_fast, "image"_a.none(), "threshold"_a = 20, nb::kw_only(), "nms"_a = true,
             "ties"_a = "last", "color"_a = "rgb", KP_CHOICE_KEYWORDS,
             with_selection(R"(Finds the FAST-9 corners of a uint8 image. Colour is turned to grey.

A score is the largest `threshold`, 0 to 255, at which the pixel is still a corner. `nms` keeps only
3x3 maxima. Points are in raster order unless `max_points` or `min_distance` is given.)")
                 .c_str());

  module.def("harris", call_harris, "image"_a.none(), nb::kw_only(), "block"_a = 3, "size"_a = 3,
             "k"_a = 0.04, "quality"_a = 0.01, "threshold"_a = nb::none(), "ties"_a = "last",
             "color"_a = "rgb", KP_CHOICE_KEYWORDS,
             with_selection(R"(Finds the Harris corners of a uint8 image, strongest first.

They are the 3x3 maxima of `corner_response` that are above `threshold` or, without one, above
`quality` times the greatest response under the mask. Colour is turned to grey.)")
                 .c_str());

  module.def("shi_tomasi", call_shi_tomasi, "image"_a.none(), nb::kw_only(), "block"_a = 3,
             "size"_a = 3, "quality"_a = 0.01, "threshold"_a = nb::none(), "ties"_a = "last",
             "color"_a = "rgb", KP_CHOICE_KEYWORDS,
             with_selection(R"(As `harris`, on the smaller eigenvalue: cv2.goodFeaturesToTrack.)")
                 .c_str());

  module.def(
      "peaks", call_peaks, "scores"_a.none(), "radius"_a = 1, nb::kw_only(), "threshold"_a = 0.0,
      "ties"_a = "last", "rounds"_a = 1, KP_CHOICE_KEYWORDS,
      with_selection(
          R"(Lists the scores of a map that `nms` keeps and that are above `threshold`.

Points are in raster order unless `max_points` or `min_distance` is given.)")
          .c_str());
}

}  // namespace keenpoint::python
