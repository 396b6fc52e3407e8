// The operations that turn an image into an image.

#include "map_output.h"
#include "module.h"
#include "words.h"

namespace keenpoint::python {
namespace {

using namespace nb::literals;

// For an operation with one output, which `output_for` makes or takes from the caller.
template <typename Options>
nb::object run_map(void (*operation)(Context&, const ImageView&, const MutableImageView&, Options),
                   const std::remove_cvref_t<Options>& options, const Check& check,
                   const char* image_name, nb::handle images, nb::handle out, const Where& where,
                   MapOutput (*output_for)(const Session&, nb::handle)) {
  check_out_fits(check, images, out);
  return for_each_image(check, images, [&](nb::handle image, const auto& part) {
    Session session(check, image_name, image, where);
    const MapOutput output = output_for(session, part("out", out));
    session.run([&](Lane& lane, const ImageView& view) {
      operation(lane.context, view, output.in(session), options);
    });
    return output.result();
  });
}

template <PixelType Type>
MapOutput grey_of(const Session& session, nb::handle out) {
  return MapOutput::grey(session, out, Type);
}

nb::object call_to_grey(nb::handle image, Word color, nb::handle out, KP_WHERE_PARAMETERS) {
  const Check check("to_grey");
  return run_map(to_grey, color_of(check, color), check, "image", image, out,
                 {layout, device, context}, [](const Session& session, nb::handle given) {
                   return MapOutput::grey(session, given, session.type());
                 });
}

nb::object call_canny(nb::handle image, double low, double high, int size, Word norm,
                      nb::handle out, KP_WHERE_PARAMETERS) {
  const Check check("canny");
  return run_map(canny, {low, high, size, choose<Norm>(check, "norm", norm, {"l1", "l2"})}, check,
                 "image", image, out, {layout, device, context}, grey_of<PixelType::u8>);
}

nb::object call_corner_response(nb::handle image, Word method, int block, int size, double k,
                                std::optional<double> threshold, Word color, nb::handle out,
                                KP_WHERE_PARAMETERS) {
  const Check check("corner_response");
  const ResponseOptions options{
      choose<CornerMethod>(check, "method", method, {"harris", "shi_tomasi"}),
      block,
      size,
      k,
      threshold,
      color_of(check, color)};
  return run_map(corner_response, options, check, "image", image, out, {layout, device, context},
                 grey_of<PixelType::f32>);
}

nb::object call_nms(nb::handle scores, int radius, Word ties, int rounds, nb::handle out, KP_WHERE_PARAMETERS) {
  const Check check("nms");
  return run_map(nms, {radius, ties_of(check, ties), rounds}, check, "scores", scores, out,
                 {layout, device, context}, MapOutput::like_image);
}

nb::object call_sobel(nb::handle images, int size, Word border, Word color, nb::handle out,
                      KP_WHERE_PARAMETERS) {
  const Check check("sobel");
  const SobelOptions options{
      size,
      choose<Border>(check, "border", border, {"reflect101", "reflect", "replicate", "constant"}),
      color_of(check, color)};
  return for_each_image(check, images, [&](nb::handle image, const auto& part) -> nb::object {
    const nb::object pair = part("out", out);
    if (!pair.is_none() && (!is_list(pair) || nb::len(pair) != 2)) {
      check.refuse("out", "not a pair", "(gx, gy) for each image");
    }
    Session session(check, "image", image, {layout, device, context});
    const auto output = [&](int axis) {
      return MapOutput::grey(session, pair.is_none() ? pair : nb::object(pair[axis]),
                             sobel_type(size));
    };
    const MapOutput gx = output(0);
    const MapOutput gy = output(1);
    session.run([&](Lane& lane, const ImageView& view) {
      sobel(lane.context, view, gx.in(session), gy.in(session), options);
    });
    return nb::make_tuple(gx.result(), gy.result());
  });
}

}  // namespace

void bind_maps(nb::module_& module) {
  module.def("to_grey", call_to_grey, "image"_a.none(), nb::kw_only(), "color"_a = "rgb",
             "out"_a = nb::none(), KP_WHERE_KEYWORDS,
             R"(Turns a uint8 or uint16 colour image to grey, as OpenCV does. Alpha is ignored.

`color` is "rgb", or "bgr" for OpenCV's order.)");

  module.def("sobel", call_sobel, "image"_a.none(), nb::kw_only(), "size"_a = 3,
             "border"_a = "reflect101", "color"_a = "rgb", "out"_a = nb::none(), KP_WHERE_KEYWORDS,
             R"(Returns the unscaled gradients (gx, gy) of a uint8 image. Colour is turned to grey.

They are int16 for `size` 3 and 5, and int32 for 7. Positive means brighter to the right, or below.
`border` is "reflect101", "reflect", "replicate" or "constant". `out` is a pair.)");

  module.def("canny", call_canny, "image"_a.none(), "low"_a, "high"_a, nb::kw_only(), "size"_a = 3,
             "norm"_a = "l1", "out"_a = nb::none(), KP_WHERE_KEYWORDS,
             R"(Returns 255 on the edges of a grey uint8 image and 0 elsewhere, as cv2.Canny does.

An edge starts where the gradient is above `high`, and continues while it is above `low`. `size` is
the Sobel filter's: 3, 5 or 7. `norm` is "l1" or "l2".)");

  module.def("corner_response", call_corner_response, "image"_a.none(), "method"_a = "harris",
             nb::kw_only(), "block"_a = 3, "size"_a = 3, "k"_a = 0.04, "threshold"_a = nb::none(),
             "color"_a = "rgb", "out"_a = nb::none(), KP_WHERE_KEYWORDS,
             R"(Returns the float32 "harris" or "shi_tomasi" response of a uint8 image.

`block`, 1 to 15, is the side of the summing window, and `size` that of the Sobel filter. With a
`threshold`, a response that is not above it becomes 0. Colour is turned to grey.)");

  module.def("nms", call_nms, "scores"_a.none(), "radius"_a = 1, nb::kw_only(), "ties"_a = "last", "rounds"_a = 1,
             "out"_a = nb::none(), KP_WHERE_KEYWORDS,
             R"(Returns the map with 0 wherever a score within `radius` is better.

Of equal scores, `ties` keeps the "last" in raster order, "all", or with "strict" none. After
each of the `rounds` the pixels near those kept leave, and the rest compete again; 0 goes on to the
end. Scores are uint8, uint16, int16, float16, bfloat16 or float32.)");
}

}  // namespace keenpoint::python
