#include "csv.h"

#include <array>
#include <charconv>

namespace keenpoint::cli {

std::string to_csv(const Keypoints& points) {
  std::string text = "x,y,score\n";
  const auto append = [&](float value, std::chars_format format, char separator) {
    std::array<char, 64> digits{};
    text.append(digits.data(), std::to_chars(digits.begin(), digits.end(), value, format).ptr);
    text += separator;
  };
  for (std::size_t i = 0; i < points.size(); ++i) {
    append(points.xy[i].x, std::chars_format::fixed, ',');
    append(points.xy[i].y, std::chars_format::fixed, ',');
    append(points.score[i], std::chars_format::general, '\n');
  }
  return text;
}

}  // namespace keenpoint::cli
