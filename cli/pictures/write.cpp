#include "pictures/write.h"

#include <stdexcept>

#include "pictures/libvips.h"

namespace keenpoint::cli {
namespace {

void check_format_holds(const ImageView& image, const std::string& ending) {
  const bool is_deep_grey = image.type == PixelType::u16;
  if (image.type == PixelType::u8 || ending == "tif" || ending == "tiff" ||
      (is_deep_grey && ending == "png")) {
    return;
  }
  throw std::runtime_error("the result is " + std::string(name_of(image.type)) +
                           "; allowed: a name that ends in " +
                           (is_deep_grey ? ".png or .tif" : ".tif"));
}

}  // namespace

bool can_encode(const std::string& ending) {
  bool is_known = false;
  with_vips([&] { is_known = vips_foreign_find_save_target(("." + ending).c_str()) != nullptr; });
  return is_known;
}

std::string encode(const ImageView& image, const std::string& ending, const std::string& settings) {
  check_format_holds(image, ending);
  std::string bytes;
  with_vips([&] {
    vips::VImage described = wrap(image).copy();
    described.set("png-comment-0-keenpoint", settings.c_str());
    described.set(VIPS_META_IMAGEDESCRIPTION, settings.c_str());
    const vips::VTarget target = vips::VTarget::new_to_memory();
    described.write_to_target(("." + ending).c_str(), target);
    const VipsArea* area = VIPS_AREA(target.get_target()->blob);
    bytes.assign(static_cast<const char*>(area->data), area->length);
  });
  return bytes;
}

}  // namespace keenpoint::cli
