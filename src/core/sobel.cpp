#include "keenpoint/sobel.h"

#include "core/call.h"

namespace keenpoint {

void sobel(Context& context, const ImageView& image, const MutableImageView& gx,
           const MutableImageView& gy, const SobelOptions& options) {
  const Check check("sobel");
  check.picture("image", image);
  check.one_of("size", options.size, {3, 5, 7});
  check.choice("border", options.border, Border::zeros);
  check.output("gx", gx, sobel_type(options.size, image.type), grey_shape(image.shape));
  check.output("gy", gy, sobel_type(options.size, image.type), grey_shape(image.shape));
  check.apart("gx", gx, "image", image);
  check.apart("gy", gy, "image", image);
  check.apart("gy", gy, "gx", gx);

  Call call(context, check);
  call.backend().sobel(call.grey_input("image", image, options.color), call.output("gx", gx),
                       call.output("gy", gy), options);
  call.finish();
}

Gradients sobel(const ImageView& image, const SobelOptions& options) {
  Check("sobel").view("image", image);
  const auto allocate = [&] {
    return Image(sobel_type(options.size, image.type), grey_shape(image.shape), image.device());
  };
  Gradients out{allocate(), allocate()};
  run_by_default(image, [&](Context& context) { sobel(context, image, out.gx, out.gy, options); });
  return out;
}

}  // namespace keenpoint
