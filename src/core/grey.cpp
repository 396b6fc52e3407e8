#include "keenpoint/grey.h"

#include "core/call.h"

namespace keenpoint {

void to_grey(Context& context, const ImageView& image, const MutableImageView& out,
             ColorOrder order) {
  const Check check("to_grey");
  check.image("image", image, {PixelType::u8, PixelType::u16}, {1, 3, 4});
  check.choice("order", order, ColorOrder::bgr);
  check.output("out", out, image.type, grey_shape(image.shape));
  check.apart("out", out, "image", image);

  Call call(context, check);
  if (image.shape.channels == 1) {
    call.reach("image", image.device());
    call.reach("out", out.device());
    call.backend().copy(image, out);
  } else {
    call.backend().to_grey(call.input("image", image), call.output("out", out), order);
  }
  call.finish();
}

Image to_grey(const ImageView& image, ColorOrder order) {
  Check("to_grey").view("image", image);
  Image out(image.type, grey_shape(image.shape), image.device());
  run_by_default(image, [&](Context& context) { to_grey(context, image, out, order); });
  return out;
}

}  // namespace keenpoint
