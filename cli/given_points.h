// The user's own points, from a file such as the tool's CSV.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "keenpoint/keypoints.h"

namespace keenpoint::cli {

// The file has the columns x and y, and may have score, level and angle. Without a column `image`,
// its points serve every image.
class GivenPoints {
 public:
  // Refuses a file that names images, but none of these. A stream's names are not known, so none.
  GivenPoints(const std::filesystem::path& path, const std::vector<std::string>& images);

  [[nodiscard]] const Keypoints& of(const std::string& image) const;

 private:
  std::map<std::string, Keypoints> named_;
  Keypoints for_others_;
};

}  // namespace keenpoint::cli
