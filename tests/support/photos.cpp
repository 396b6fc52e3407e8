#include "support/photos.h"

#include <png.h>

#include <algorithm>
#include <cstdlib>
#include <stdexcept>

#include "keenpoint/grey.h"

namespace keenpoint::test {

Grey read_png(const std::filesystem::path& path) {
  png_image file{};
  file.version = PNG_IMAGE_VERSION;
  if (png_image_begin_read_from_file(&file, path.c_str()) != 0) {
    const bool is_colour = (file.format & PNG_FORMAT_FLAG_COLOR) != 0;
    file.format = is_colour ? PNG_FORMAT_RGB : PNG_FORMAT_GRAY;
    Grey pixels(static_cast<int>(file.width), static_cast<int>(file.height), is_colour ? 3 : 1);
    if (png_image_finish_read(&file, nullptr, pixels.values.data(), 0, nullptr) != 0) return pixels;
  }
  throw std::runtime_error(path.string() + ": " + file.message);
}

std::optional<std::filesystem::path> data_folder() {
  const char* folder = std::getenv("KEENPOINT_TEST_DATA");
  if (folder == nullptr || *folder == '\0') return std::nullopt;
  return folder;
}

const std::vector<Photo>& photos() {
  static const std::vector<Photo> all = [] {
    const auto data = data_folder();
    std::vector<Photo> found;
    for (const auto& entry :
         std::filesystem::directory_iterator(data ? *data / "photos" : KEENPOINT_SAMPLES)) {
      if (entry.path().extension() != ".png") continue;
      Photo photo{entry.path().stem(), read_png(entry.path()), {}};
      photo.grey = Grey(photo.pixels.width, photo.pixels.height);
      to_grey(default_context(), photo.pixels.view(), photo.grey.out());
      found.push_back(std::move(photo));
    }
    if (found.empty()) throw std::runtime_error("the test data holds no photos");
    std::ranges::sort(found, {}, &Photo::name);
    return found;
  }();
  return all;
}

}  // namespace keenpoint::test
