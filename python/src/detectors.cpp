// The operations that list points.

#include "choice.h"
#include "module.h"

namespace keenpoint::python {
namespace {

using namespace nb::literals;

template <typename Options>
nb::object run_detector(void (*detector)(Context&, const ImageView&, const PointsOutput&,
                                         const Options&),
                        Options options, const Check& check, const char* image_name,
                        nb::handle images, const Choice& choice) {
  return for_each_image(check, images, [&](nb::handle image, const auto& part) {
    Session session(check, image_name, image, choice.where);
    const Chosen chosen(session, choice, part);
    const auto detect = [&](Context& context, const ImageView& view, const PointsOutput& out) {
      options.selection = chosen.selection();
      detector(context, view, out, options);
    };
    return chosen.run(std::cref(detect));
  });
}

nb::object call_fast(nb::handle image, double threshold, bool nms, Word ties, Word color,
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
  return run_detector(peaks, {radius, threshold, ties_of(check, ties), rounds}, check, "scores",
                      scores, KP_CHOICE);
}

}  // namespace

void bind_detectors(nb::module_& module) {
  module.def("fast", call_fast, "image"_a.none(), "threshold"_a = 20.0, nb::kw_only(),
             "nms"_a = true, "ties"_a = "last", "color"_a = "rgb", KP_CHOICE_KEYWORDS,
             with_selection(R"(Finds the FAST-9 corners of an image. Colour is turned to grey.

Pixels are uint8, uint16 or floats, and `threshold` is in their units. A score is the largest at
which the pixel is still a corner or, for floats, the least at which it no longer is. `nms` keeps
only 3x3 maxima. Points are in raster order unless `max_points` or `min_distance` is given.)")
                 .c_str());

  module.def("harris", call_harris, "image"_a.none(), nb::kw_only(), "block"_a = 3, "size"_a = 3,
             "k"_a = 0.04, "quality"_a = 0.01, "threshold"_a = nb::none(), "ties"_a = "last",
             "color"_a = "rgb", KP_CHOICE_KEYWORDS,
             with_selection(R"(Finds the Harris corners of an image, strongest first.

They are the 3x3 maxima of `corner_response` that are above `threshold` or, without one, above
`quality` times the greatest response under the mask. Colour is turned to grey.)")
                 .c_str());

  module.def("shi_tomasi", call_shi_tomasi, "image"_a.none(), nb::kw_only(), "block"_a = 3,
             "size"_a = 3, "quality"_a = 0.01, "threshold"_a = nb::none(), "ties"_a = "last",
             "color"_a = "rgb", KP_CHOICE_KEYWORDS,
             with_selection(R"(As `harris`, on the smaller eigenvalue: cv2.goodFeaturesToTrack.)")
                 .c_str());

  module.def("peaks", call_peaks, "scores"_a.none(), "radius"_a = 1, nb::kw_only(),
             "threshold"_a = 0.0, "ties"_a = "last", "rounds"_a = 1, KP_CHOICE_KEYWORDS,
             with_selection(
                 R"(Lists the scores of a map that `nms` keeps and that are above `threshold`.

Points are in raster order unless `max_points` or `min_distance` is given.)")
                 .c_str());
}

}  // namespace keenpoint::python
