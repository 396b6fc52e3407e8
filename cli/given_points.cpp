#include "given_points.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "keenpoint/limits.h"
#include "table.h"
#include "text.h"

namespace keenpoint::cli {
namespace {

std::int32_t read_level(Table& table, std::size_t column) {
  const float level = table.number(column);
  if (level < 0 || level >= kMaxLevels || level != std::floor(level)) {
    table.refuse(column, "a whole number from 0 to " + std::to_string(kMaxLevels - 1));
  }
  return static_cast<std::int32_t>(level);
}

std::string read_name(const Table& table, std::size_t column) {
  const std::string& name = table.text(column);
  if (name.empty()) table.refuse(column, "an image's name");
  return as_utf8(std::string_view(name).substr(name.starts_with("./") ? 2 : 0));
}

}  // namespace

GivenPoints::GivenPoints(const std::filesystem::path& path,
                         const std::vector<std::string>& images) {
  Table table(path, {"x", "y"});
  const std::size_t x = table.column("x").value_or(0);
  const std::size_t y = table.column("y").value_or(0);
  const auto image = table.column("image");
  const auto score = table.column("score");
  const auto level = table.column("level");
  const auto angle = table.column("angle");
  const auto is_filled = [&](std::optional<std::size_t> column) {
    return column && !table.text(*column).empty();
  };
  while (table.next_row()) {
    Keypoints& points = image ? named_[read_name(table, *image)] : for_others_;
    points.xy.push_back({table.number(x), table.number(y)});
    points.score.push_back(is_filled(score) ? table.number(*score) : 0);
    if (level) points.level.push_back(is_filled(level) ? read_level(table, *level) : 0);
    if (angle) points.angle.push_back(is_filled(angle) ? table.number(*angle) : NAN);
  }

  const auto is_named = [&](const std::string& name) { return named_.contains(as_utf8(name)); };
  if (named_.empty() || images.empty() || std::ranges::any_of(images, is_named)) return;
  throw std::runtime_error(path.string() + " names none of the images: it has such as " +
                           named_.begin()->first + ", and they are such as " + as_utf8(images[0]) +
                           "; --root sets where their names start");
}

const Keypoints& GivenPoints::of(const std::string& image) const {
  const auto found = named_.find(as_utf8(image));
  return found == named_.end() ? for_others_ : found->second;
}

}  // namespace keenpoint::cli
