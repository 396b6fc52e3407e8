#include "keenpoint/grey.h"

#include "core/call.h"

namespace keenpoint {

void to_grey(Context& context, const ImageView& image, const MutableImageView& out,
             ColorOrder order) {
  const Check check("to_grey");
  check.picture("image", image);
  check.choice("order", order, ColorOrder::bgr);
  check.output("out", out, working_type(image.type), grey_shape(image.shape));
  check.apart("out", out, "image", image);

  Call call(context, check);
  if (image.shape.channels > 1) {
    const ImageView pixels = call.working_input("image", image);
    call.backend().to_grey(pixels, call.output("out", out), order);
  } else if (image.type != out.type) {
    call.backend().to_f32(call.input("image", image), call.output("out", out));
  } else {
    call.reach("image", image);
    call.reach("out", out);
    call.backend().copy(image, out);
  }
  call.finish();
}

Image to_grey(const ImageView& image, ColorOrder order) {
  Check("to_grey").picture("image", image);
  return map_by_default(image, working_type(image.type), [&](Context& context, const Image& out) {
    to_grey(context, image, out, order);
  });
}

}  // namespace keenpoint
