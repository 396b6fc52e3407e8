#include "keenpoint/shrink.h"

#include <algorithm>

#include "core/call.h"
#include "keenpoint/limits.h"
#include "rules/selection.h"

namespace keenpoint {

Shape shrunk_shape(Shape shape, int max_side) {
  const Check check("shrunk_shape");
  check.shape("shape", shape);
  check.range("max_side", max_side, 1, INT32_MAX);
  const s64 longer = std::max(shape.width, shape.height);
  if (longer <= max_side) return shape;
  for (int* side : {&shape.width, &shape.height}) {
    *side = static_cast<int>(std::max<s64>((2 * s64{*side} * max_side + longer) / (2 * longer), 1));
  }
  return shape;
}

void shrink(Context& context, const ImageView& image, const MutableImageView& out) {
  const Check check("shrink");
  check.view("image", image);
  check.range("image.channels", image.shape.channels, 1, 4);
  check.view("out", out);
  check.range("out.width", out.shape.width, 1, image.shape.width);
  check.range("out.height", out.shape.height, 1, image.shape.height);
  const bool keeps_type =
      out.type == image.type && (image.type == PixelType::u8 || image.type == PixelType::u16);
  check.output("out", out, keeps_type ? image.type : PixelType::f32,
               {out.shape.width, out.shape.height, image.shape.channels, image.shape.batch});
  check.apart("out", out, "image", image);

  Call call(context, check);
  call.backend().shrink(call.input("image", image), call.output("out", out), ShrinkMode::mean);
  call.finish();
}

Point unshrink(Point point, Shape shrunk, Shape original) {
  const DefaultFloatMode float_mode;
  const PointScale scale =
      PointScale::between(shrunk.width, shrunk.height, original.width, original.height);
  return {rules::unshrink(point.x, scale.x), rules::unshrink(point.y, scale.y)};
}

}  // namespace keenpoint
