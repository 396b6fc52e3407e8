// The operations that list points.

#include "module.h"
#include "point_lists.h"

#define KP_PYRAMID_PARAMETERS int levels, double scale, Word ties, Word color
#define KP_PYRAMID_KEYWORDS(levels) \
  "levels"_a = (levels), "scale"_a = 1.2, "ties"_a = "last", "color"_a = "rgb"

namespace keenpoint::python {
namespace {

using namespace nb::literals;

Pyramid pyramid_of(const auto& options) { return {options.levels, options.scale}; }
Pyramid pyramid_of(const PeakOptions& /*unused*/) { return {1, 1}; }

template <typename Options>
nb::object run_detector(void (*detector)(Context&, const ImageView&, const PointsOutput&,
                                         const Options&),
                        const Options& options, const Check& check, const char* image_name,
                        nb::handle images, const Choice& choice,
                        std::initializer_list<Field> extras = {}) {
  return for_each_image(check, image_name, images, choice.where, [&](Session& session) {
    ListForm form(session.shape(), extras);
    form.pyramid = pyramid_of(options);
    if (form.pyramid.first > 1) form.fields.set(kLevel);
    return list_points(session, choice, form,
                       [&](Context& on, const PointsOutput& out, const Selection& selection) {
                         Options own = options;
                         own.selection = selection;
                         detector(on, session.view(), out, own);
                       });
  });
}

nb::object call_fast(nb::handle image, double threshold, bool nms, KP_PYRAMID_PARAMETERS,
                     MaxPoints max_points, KP_CHOICE_PARAMETERS) {
  const Check check("fast");
  return run_detector(
      fast, {threshold, nms, ties_of(check, ties), {}, color_of(check, color), levels, scale},
      check, "image", image, KP_CHOICE);
}

nb::object call_harris(nb::handle image, int block, int size, double k, double quality,
                       std::optional<double> threshold, KP_PYRAMID_PARAMETERS, MaxPoints max_points,
                       KP_CHOICE_PARAMETERS) {
  const Check check("harris");
  const CornerOptions options{
      block,  size, k, quality, threshold, ties_of(check, ties), {}, color_of(check, color),
      levels, scale};
  return run_detector(harris, options, check, "image", image, KP_CHOICE);
}

nb::object call_shi_tomasi(nb::handle image, int block, int size, double quality,
                           std::optional<double> threshold, KP_PYRAMID_PARAMETERS,
                           MaxPoints max_points, KP_CHOICE_PARAMETERS) {
  const Check check("shi_tomasi");
  const CornerOptions options{
      block,  size, 0, quality, threshold, ties_of(check, ties), {}, color_of(check, color),
      levels, scale};
  return run_detector(shi_tomasi, options, check, "image", image, KP_CHOICE);
}

nb::object call_peaks(nb::handle scores, int radius, double threshold, Word ties, int rounds,
                      MaxPoints max_points, KP_CHOICE_PARAMETERS) {
  const Check check("peaks");
  return run_detector(peaks, {radius, threshold, ties_of(check, ties), rounds}, check, "scores",
                      scores, KP_CHOICE);
}

// To the library, no `max_points` means ORB's default.
void orb_of_any_length(Context& context, const ImageView& image, const PointsOutput& out,
                       const OrbOptions& options) {
  OrbOptions own = options;
  own.selection.max_points = options.selection.max_points.value_or(kMaxPixels);
  orb(context, image, out, own);
}

nb::object call_orb(nb::handle image, MaxPoints max_points, double threshold, KP_PYRAMID_PARAMETERS,
                    KP_CHOICE_PARAMETERS) {
  const Check check("orb");
  return run_detector(orb_of_any_length,
                      {threshold, levels, scale, ties_of(check, ties), {}, color_of(check, color)},
                      check, "image", image, KP_CHOICE, {kLevel, kAngle, kBinaryDescriptors});
}

std::string with_pyramid(const char* text) {
  return with_selection(text + std::string(R"(

Level n of `levels` is the image shrunk by `scale` to the power of n. Points come back in the
image's own pixels, with their `level`, and the levels share `max_points`.)"));
}

}  // namespace

void bind_detectors(nb::module_& module) {
  module.def("fast", call_fast, "image"_a.none(), "threshold"_a = 20.0, nb::kw_only(),
             "nms"_a = true, KP_PYRAMID_KEYWORDS(1), "max_points"_a = nb::none(),
             KP_CHOICE_KEYWORDS,
             with_pyramid(R"(Finds the FAST-9 corners of an image. Colour is turned to grey.

Pixels are uint8, uint16 or floats, and `threshold` is in their units. A score is the largest at
which the pixel is still a corner or, for floats, the least at which it no longer is. `nms` keeps
only 3x3 maxima. Points are in raster order, level by level, unless `max_points`, `min_distance` or
`per_cell` is given.)")
                 .c_str());

  module.def("harris", call_harris, "image"_a.none(), nb::kw_only(), "block"_a = 3, "size"_a = 3,
             "k"_a = 0.04, "quality"_a = 0.01, "threshold"_a = nb::none(), KP_PYRAMID_KEYWORDS(1),
             "max_points"_a = nb::none(), KP_CHOICE_KEYWORDS,
             with_pyramid(R"(Finds the Harris corners of an image, strongest first.

They are the 3x3 maxima of `corner_response` that are above `threshold` or, without one, above
`quality` times the greatest response under the mask. Colour is turned to grey.)")
                 .c_str());

  module.def(
      "shi_tomasi", call_shi_tomasi, "image"_a.none(), nb::kw_only(), "block"_a = 3, "size"_a = 3,
      "quality"_a = 0.01, "threshold"_a = nb::none(), KP_PYRAMID_KEYWORDS(1),
      "max_points"_a = nb::none(), KP_CHOICE_KEYWORDS,
      with_pyramid(R"(As `harris`, on the smaller eigenvalue: cv2.goodFeaturesToTrack.)").c_str());

  module.def(
      "orb", call_orb, "image"_a.none(), "max_points"_a.none() = 1000, nb::kw_only(),
      "threshold"_a = 20.0, KP_PYRAMID_KEYWORDS(8), KP_CHOICE_KEYWORDS,
      with_pyramid(
          R"(Finds the ORB points of a uint8 image, strongest first. Colour is turned to grey.

They are FAST corners at `threshold`, scored by the Harris response, with an `angle` in degrees and
(N, 32) uint8 `descriptors` that OpenCV's matchers take. `max_points=None` keeps all. `border` is
31 by default, and never under 19.)")
          .c_str());

  module.def("peaks", call_peaks, "scores"_a.none(), "radius"_a = 1, nb::kw_only(),
             "threshold"_a = 0.0, "ties"_a = "last", "rounds"_a = 1, "max_points"_a = nb::none(),
             KP_CHOICE_KEYWORDS,
             with_selection(
                 R"(Lists the scores of a map that `nms` keeps and that are above `threshold`.

Points are in raster order unless `max_points`, `min_distance` or `per_cell` is given.)")
                 .c_str());
}

}  // namespace keenpoint::python
