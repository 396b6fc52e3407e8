#include "keenpoint/sobel.h"

#include "core/call.h"

namespace keenpoint {
namespace {

void check_input(const Check& check, const ImageView& image, const SobelOptions& options) {
  check.picture("image", image);
  check.one_of("size", options.size, {3, 5, 7});
  check.choice("border", options.border, Border::zeros);
}

}  // namespace

void sobel(Context& context, const ImageView& image, const MutableImageView& gx,
           const MutableImageView& gy, const SobelOptions& options) {
  const Check check("sobel");
  check_input(check, image, options);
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
  check_input(Check("sobel"), image, options);
  const auto allocate = [&] {
    return Image(sobel_type(options.size, image.type), grey_shape(image.shape), image.device());
  };
  Gradients out{allocate(), allocate()};
  run_by_default(image, [&](Context& context) { sobel(context, image, out.gx, out.gy, options); });
  return out;
}

}  // namespace keenpoint
