// The operations that turn an image into an image.

#include "map_call.h"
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
                   const Operand& (*output_for)(Session&, nb::handle)) {
  return for_each_image(check, image_name, images, where, [&](Session& session) {
    const Operand& output = output_for(session, session.share_of_output("out", out));
    return map_job(session, [&, operation](Context& on) {
      operation(on, session.view(), output.view, options);
    });
  });
}

template <PixelType Type>
const Operand& grey_of(Session& session, nb::handle out) {
  return add_grey_output(session, out, Type);
}

nb::object call_to_grey(nb::handle image, Word color, nb::handle out, KP_WHERE_PARAMETERS) {
  const Check check("to_grey");
  return run_map(to_grey, color_of(check, color), check, "image", image, out,
                 {layout, device, context},
                 [](Session& session, nb::handle given) -> const Operand& {
                   return add_grey_output(session, given, working_type(session.type()));
                 });
}

nb::object call_canny(nb::handle image, double low, double high, int size, Word norm,
                      nb::handle out, KP_WHERE_PARAMETERS) {
  const Check check("canny");
  return run_map(canny, {low, high, size, norm_of(check, norm)}, check, "image", image, out,
                 {layout, device, context}, grey_of<PixelType::u8>);
}

nb::object call_corner_response(nb::handle image, Word method, int block, int size, double k,
                                std::optional<double> threshold, Word color, nb::handle out,
                                KP_WHERE_PARAMETERS) {
  const Check check("corner_response");
  const ResponseOptions options{method_of(check, method), block, size, k, threshold,
                                color_of(check, color)};
  return run_map(corner_response, options, check, "image", image, out, {layout, device, context},
                 grey_of<PixelType::f32>);
}

nb::object call_nms(nb::handle scores, int radius, Word ties, int rounds, nb::handle out,
                    KP_WHERE_PARAMETERS) {
  const Check check("nms");
  return run_map(nms, {radius, ties_of(check, ties), rounds}, check, "scores", scores, out,
                 {layout, device, context}, add_output_like_image);
}

nb::object call_sobel(nb::handle images, int size, Word border, Word color, nb::handle out,
                      KP_WHERE_PARAMETERS) {
  const Check check("sobel");
  const SobelOptions options{
      size,
      choose<Border>(check, "border", border, {"reflect101", "reflect", "replicate", "constant"}),
      color_of(check, color)};
  const auto types = [=](PixelType image) { return std::vector(2, sobel_type(size, image)); };
  return run_maps(check, {{"image", images}}, out, {layout, device, context}, {"(gx, gy)", types},
                  [&](Context& on, const auto& in, const auto& to) {
                    sobel(on, in[0], to[0], to[1], options);
                  });
}

template <PixelType Type>
std::vector<PixelType> one_of_type(PixelType /*input*/) {
  return {Type};
}

nb::object call_gradient(nb::handle image, int size, Word norm, nb::handle out,
                         KP_WHERE_PARAMETERS) {
  const Check check("gradient");
  const GradientOptions options{size, norm_of(check, norm)};
  const auto types = [](PixelType input) {
    return std::vector{magnitude_type(input), PixelType::u8};
  };
  return run_maps(check, {{"image", image}}, out, {layout, device, context},
                  {"(magnitude, sector)", types}, [&](Context& on, const auto& in, const auto& to) {
                    gradient(on, in[0], to[0], to[1], options);
                  });
}

nb::object call_edge_classes(nb::handle magnitude, nb::handle sector, double low, double high,
                             nb::handle out, KP_WHERE_PARAMETERS) {
  return run_maps(Check("edge_classes"), {{"magnitude", magnitude}, {"sector", sector}}, out,
                  {layout, device, context}, {"classes", one_of_type<PixelType::u8>},
                  [&](Context& on, const auto& in, const auto& to) {
                    edge_classes(on, in[0], in[1], to[0], {low, high});
                  });
}

nb::object call_hysteresis(nb::handle classes, nb::handle out, KP_WHERE_PARAMETERS) {
  return run_maps(
      Check("hysteresis"), {{"classes", classes}}, out, {layout, device, context},
      {"edges", one_of_type<PixelType::u8>},
      [](Context& on, const auto& in, const auto& to) { hysteresis(on, in[0], to[0]); });
}

nb::object call_structure_tensor(nb::handle gx, nb::handle gy, int block, nb::handle out,
                                 KP_WHERE_PARAMETERS) {
  const auto types = [](PixelType gradients) { return std::vector(3, tensor_type(gradients)); };
  return run_maps(Check("structure_tensor"), {{"gx", gx}, {"gy", gy}}, out,
                  {layout, device, context}, {"(xx, xy, yy)", types},
                  [&](Context& on, const auto& in, const auto& to) {
                    structure_tensor(on, in[0], in[1], to[0], to[1], to[2], block);
                  });
}

nb::object call_response_from_tensor(nb::handle xx, nb::handle xy, nb::handle yy, Word method,
                                     int block, double k, double scale,
                                     std::optional<double> threshold, nb::handle out,
                                     KP_WHERE_PARAMETERS) {
  const Check check("response_from_tensor");
  const TensorResponseOptions options{method_of(check, method), block, k, scale, threshold};
  return run_maps(check, {{"xx", xx}, {"xy", xy}, {"yy", yy}}, out, {layout, device, context},
                  {"response", one_of_type<PixelType::f32>},
                  [&](Context& on, const auto& in, const auto& to) {
                    response_from_tensor(on, in[0], in[1], in[2], to[0], options);
                  });
}

nb::object call_response_from_gradients(nb::handle gx, nb::handle gy, Word method, int block,
                                        double k, double scale, std::optional<double> threshold,
                                        nb::handle out, KP_WHERE_PARAMETERS) {
  const Check check("response_from_gradients");
  const TensorResponseOptions options{method_of(check, method), block, k, scale, threshold};
  return run_maps(check, {{"gx", gx}, {"gy", gy}}, out, {layout, device, context},
                  {"response", one_of_type<PixelType::f32>},
                  [&](Context& on, const auto& in, const auto& to) {
                    response_from_gradients(on, in[0], in[1], to[0], options);
                  });
}

void bind_stages(nb::module_& module) {
  module.def("gradient", call_gradient, "image"_a.none(), nb::kw_only(), "size"_a = 3,
             "norm"_a = "l1", "out"_a = nb::none(), KP_WHERE_KEYWORDS,
             R"(Returns (magnitude, sector), the first stage of `canny`.

The magnitude is int32 for a uint8 image, int64 for uint16 and float32 for floats. It is squared for
"l2". The sector is 0 across, 1 down, 2 down and right or 3 down and left. `out` is a pair.)");

  module.def("edge_classes", call_edge_classes, "magnitude"_a.none(), "sector"_a.none(), "low"_a,
             "high"_a, nb::kw_only(), "out"_a = nb::none(), KP_WHERE_KEYWORDS,
             R"(Returns 255 where the magnitude peaks along its sector and is above `high`.

Peaks that are only above `low` get 127, and the rest 0. Both are in the units of the magnitude.)");

  module.def("hysteresis", call_hysteresis, "classes"_a.none(), nb::kw_only(), "out"_a = nb::none(),
             KP_WHERE_KEYWORDS,
             "Returns 255 on the pixels that are 255, or reach one through pixels other than 0.");

  module.def("structure_tensor", call_structure_tensor, "gx"_a.none(), "gy"_a.none(), nb::kw_only(),
             "block"_a = 3, "out"_a = nb::none(), KP_WHERE_KEYWORDS,
             R"(Returns (xx, xy, yy), the sums of the gradients' products over a square of `block`.

They are int64 for int16 or int32 gradients, and float32 for float32. `out` is a triple.)");

  module.def("response_from_tensor", call_response_from_tensor, "xx"_a.none(), "xy"_a.none(),
             "yy"_a.none(), "method"_a = "harris", nb::kw_only(), "block"_a = 1, "k"_a = 0.04,
             "scale"_a = 1.0, "threshold"_a = nb::none(), "out"_a = nb::none(), KP_WHERE_KEYWORDS,
             R"(Returns the float32 "harris" or "shi_tomasi" response of an int64 or float32 tensor.

The tensor is first summed over a square of `block`. The response is multiplied by `scale`, and
with a `threshold` it becomes 0 unless it is then above that.)");

  module.def("response_from_gradients", call_response_from_gradients, "gx"_a.none(), "gy"_a.none(),
             "method"_a = "harris", nb::kw_only(), "block"_a = 3, "k"_a = 0.04, "scale"_a = 1.0,
             "threshold"_a = nb::none(), "out"_a = nb::none(), KP_WHERE_KEYWORDS,
             "`structure_tensor` and `response_from_tensor` in one pass.");
}

}  // namespace

void bind_maps(nb::module_& module) {
  bind_stages(module);

  module.def("to_grey", call_to_grey, "image"_a.none(), nb::kw_only(), "color"_a = "rgb",
             "out"_a = nb::none(), KP_WHERE_KEYWORDS,
             R"(Turns a colour image to grey, as OpenCV does. Alpha is ignored.

uint8 and uint16 keep their type, and floats give float32.
`color` is "rgb", or "bgr" for OpenCV's order.)");

  module.def("sobel", call_sobel, "image"_a.none(), nb::kw_only(), "size"_a = 3,
             "border"_a = "reflect101", "color"_a = "rgb", "out"_a = nb::none(), KP_WHERE_KEYWORDS,
             R"(Returns the unscaled gradients (gx, gy) of an image. Colour is turned to grey.

They are int16 for uint8 at `size` 3 and 5, int32 at 7 and for uint16, and float32 for floats.
Positive means brighter to the right, or below.
`border` is "reflect101", "reflect", "replicate" or "constant". `out` is a pair.)");

  module.def("canny", call_canny, "image"_a.none(), "low"_a, "high"_a, nb::kw_only(), "size"_a = 3,
             "norm"_a = "l1", "out"_a = nb::none(), KP_WHERE_KEYWORDS,
             R"(Returns 255 on the edges of an image and 0 elsewhere, as cv2.Canny does.

An edge starts where the gradient is above `high`, and continues while it is above `low`. `size` is
the Sobel filter's: 3, 5 or 7. `norm` is "l1" or "l2". Pixels are uint8, uint16 or floats, and
the thresholds are in their units. In colour, each pixel takes its strongest channel.)");

  module.def("corner_response", call_corner_response, "image"_a.none(), "method"_a = "harris",
             nb::kw_only(), "block"_a = 3, "size"_a = 3, "k"_a = 0.04, "threshold"_a = nb::none(),
             "color"_a = "rgb", "out"_a = nb::none(), KP_WHERE_KEYWORDS,
             R"(Returns the float32 "harris" or "shi_tomasi" response of an image.

`block`, 1 to 15, is the side of the summing window, and `size` that of the Sobel filter. With a
`threshold`, a response that is not above it becomes 0. Colour is turned to grey.)");

  module.def("nms", call_nms, "scores"_a.none(), "radius"_a = 1, nb::kw_only(), "ties"_a = "last",
             "rounds"_a = 1, "out"_a = nb::none(), KP_WHERE_KEYWORDS,
             R"(Returns the map with 0 wherever a score within `radius` is better.

Of equal scores, `ties` keeps the "last" in raster order, "all", or with "strict" none. After
each of the `rounds` the pixels near those kept leave, and the rest compete again; 0 goes on to the
end. Scores are uint8, uint16, int16, float16, bfloat16 or float32.)");
}

}  // namespace keenpoint::python
