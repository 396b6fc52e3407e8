#include "core/check.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>

#include "keenpoint/limits.h"

namespace keenpoint {
namespace {

template <typename T, typename Spell>
std::string list_of(std::initializer_list<T> values, Spell spell) {
  std::string text;
  for (const T& value : values) {
    const bool is_last = &value + 1 == values.end();
    text += concat(text.empty() ? "" : (is_last ? " or " : ", "), spell(value));
  }
  return text;
}

std::string list_of(std::initializer_list<int> values) { return list_of(values, std::identity{}); }

std::string spell(Shape shape) {
  std::string text = concat(shape.width, "x", shape.height);
  if (shape.channels != 1) text += concat(" with ", shape.channels, " channels");
  if (shape.batch != 1) text += concat(" in a batch of ", shape.batch);
  return text;
}

std::string spell(Strides strides) {
  return concat("{channel ", strides.channel, ", pixel ", strides.pixel, ", row ", strides.row,
                ", image ", strides.image, "}");
}

}  // namespace

void Check::range(Name name, double value, double lowest, double highest) const {
  if (value >= lowest && value <= highest) return;
  refuse(name, value,
         std::isinf(highest) ? concat(lowest, " or more") : concat(lowest, " to ", highest));
}

void Check::number(Name name, double value) const {
  if (std::isnan(value)) refuse(name, "nan", "any number");
}

void Check::one_of(Name name, int value, std::initializer_list<int> allowed) const {
  if (!std::ranges::contains(allowed, value)) refuse(name, value, list_of(allowed));
}

void Check::shape(Name name, Shape shape) const {
  const auto axis = [&](const char* field, int value, int highest) {
    if (value < 1 || value > highest) range(concat(name, field), value, 1, highest);
  };
  axis(".width", shape.width, kMaxSide);
  axis(".height", shape.height, kMaxSide);
  axis(".channels", shape.channels, kMaxChannels);
  axis(".batch", shape.batch, kMaxBatch);
  if (pixel_count(shape) > kMaxPixels) {
    refuse(name, spell(shape), concat("up to ", kMaxPixels, " pixels an image"));
  }
}

void Check::same_shape(Name name, Shape shape, Shape expected) const {
  if (shape != expected) refuse(name, spell(shape), spell(expected));
}

void Check::type(Name name, PixelType type) const {
  if (type < PixelType::u8 || static_cast<int>(type) >= kPixelTypeCount) {
    refuse<InvalidType>(concat(name, ".type"), static_cast<int>(type), "a PixelType");
  }
}

void Check::view(Name name, const ImageView& view) const {
  if (view.data.base == nullptr) refuse(concat(name, ".data"), "null", "the address of pixels");
  shape(name, view.shape);
  type(name, view.type);
  if (!has_sane_strides(view)) {
    refuse(concat(name, ".strides"), spell(view.strides), "strides that span under 2^56 bytes");
  }
}

void Check::image(Name name, const ImageView& view, Types types,
                  std::initializer_list<int> channels) const {
  this->view(name, view);
  if (!std::ranges::contains(types, view.type)) {
    refuse<InvalidType>(concat(name, ".type"), name_of(view.type), list_of(types, name_of));
  }
  if (!std::ranges::contains(channels, view.shape.channels)) {
    one_of(concat(name, ".channels"), view.shape.channels, channels);
  }
}

void Check::picture(Name name, const ImageView& view) const {
  using enum PixelType;
  image(name, view, {u8, u16, f16, bf16, f32, f64}, {1, 3, 4});
}

void Check::output(Name name, const ImageView& view, PixelType type, Shape shape) const {
  image(name, view, {type}, {shape.channels});
  same_shape(name, view.shape, shape);
  if (Footprint(view).may_overlap_itself()) {
    refuse(concat(name, ".strides"), spell(view.strides), "strides that give each value a place");
  }
}

void Check::apart(Name name, const Footprint& output, Name other_name,
                  const Footprint& other) const {
  if (output.may_overlap(other)) {
    refuse(name, concat("memory that overlaps ", other_name), "separate memory");
  }
}

void Check::single(Name name, const ImageView& view) const {
  if (view.shape.batch != 1) {
    refuse(concat(name, ".batch"), view.shape.batch, "1, unless the output takes a batch");
  }
}

void Check::array(Name name, Address data, std::size_t alignment, std::size_t size,
                  std::size_t expected) const {
  if (data.base == nullptr) refuse(concat(name, ".data"), "null", "the address of values");
  if ((reinterpret_cast<std::uintptr_t>(data.base) + data.offset) % alignment != 0) {
    refuse(concat(name, ".data"), "misaligned", concat("a multiple of ", alignment));
  }
  if (size != expected) refuse(concat(name, ".size"), size, concat(expected));
}

}  // namespace keenpoint
