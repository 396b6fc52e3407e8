#include "harness/placed.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "harness/fenced.h"

namespace keenpoint::test {
namespace {

struct Layout {
  Strides strides;
  std::ptrdiff_t offset = 0;
  std::ptrdiff_t bytes = 0;
  bool has_margin = false;
};

Layout draw_layout(PixelType type, Shape shape, Random& random) {
  struct Axis {
    std::ptrdiff_t* stride;
    int count;
    int gap = 0;
    bool backwards = false;
  };
  Layout layout;
  std::array<Axis, 4> axes{{{&layout.strides.channel, shape.channels},
                            {&layout.strides.pixel, shape.width},
                            {&layout.strides.row, shape.height},
                            {&layout.strides.image, shape.batch}}};
  auto& [channel, pixel, row, image] = axes;
  const int size = size_of(type);
  const int unit = random.one_in(4) ? 1 : size;
  int margin = 0;
  const int kind = random.between(0, 9);
  if (kind < 2) {
    row.gap = 16 - shape.width * shape.channels * size % 16;
    margin = 64;
  } else if (kind > 3) {
    row.gap = unit * random.between(0, 9);
    image.gap = unit * random.between(0, 9);
    margin = random.one_in(3) ? 0 : unit * random.between(0, 40);
    row.backwards = kind == 7;
    image.backwards = random.one_in(4);
    if (kind == 8) pixel.gap = size * random.between(0, 2);
    if (kind == 8) pixel.backwards = random.one_in(2);
    if (kind == 9) std::swap(pixel, random.one_in(2) ? row : channel);
  }

  // Without a margin the view ends where its memory does, and a checker sees any read past it.
  std::ptrdiff_t span = size;
  layout.offset = margin;
  for (const Axis& axis : axes) {
    const std::ptrdiff_t step = span + axis.gap;
    *axis.stride = axis.backwards ? -step : step;
    if (axis.backwards) layout.offset += (axis.count - 1) * step;
    span += (axis.count - 1) * step;
  }
  layout.bytes = margin + span + margin;
  layout.has_margin = margin > 0;
  return layout;
}

std::string spell(PixelType type, const std::uint8_t* bytes) {
  return visit_type(type, [&](auto value) {
    std::memcpy(&value, bytes, sizeof value);
    if constexpr (std::is_class_v<decltype(value)>) {
      return "bits " + testing::PrintToString(value.bits);
    } else {
      return testing::PrintToString(+value);
    }
  });
}

}  // namespace

// Calls `visit(offset, bytes, x, y, image)` with each value's place in the buffer.
template <typename Visit>
void Placed::for_each_value(const std::vector<ImageView>& images, const Visit& visit) const {
  const Strides strides = view_.strides;
  const int size = size_of(view_.type);
  for (int image = 0; image < view_.shape.batch; ++image) {
    const auto* bytes = images[image].row<std::uint8_t>(0);
    for (int y = 0; y < view_.shape.height; ++y) {
      const std::ptrdiff_t row = view_.data.offset + image * strides.image + y * strides.row;
      for (int x = 0; x < view_.shape.width; ++x) {
        for (int channel = 0; channel < view_.shape.channels; ++channel, bytes += size) {
          visit(row + x * strides.pixel + channel * strides.channel, bytes, x, y, image);
        }
      }
    }
  }
}

Placed::Placed(Context& context, std::vector<ImageView> images, Role role, Random& random)
    : context_(context), images_(std::move(images)) {
  const PixelType type = images_.front().type;
  Shape shape = images_.front().shape;
  shape.batch = static_cast<int>(images_.size());
  const Layout layout = draw_layout(type, shape, random);
  const Device device = random.one_in(5) ? Device::cpu() : context.device();
  if (device.is_cpu() && !layout.has_margin && !random.one_in(4)) {
    fenced_ = fenced_bytes(layout.bytes, random.pick({Fence::before, Fence::after, Fence::after}));
    memory_ = {fenced_.get()};
  } else {
    buffer_ = Buffer(layout.bytes, device);
    memory_ = buffer_.address();
  }
  view_ = {memory_ + layout.offset, type, shape, layout.strides};

  std::vector<std::uint64_t> words(layout.bytes / 8 + 1);
  for (std::uint64_t& word : words) word = random.bits();
  start_.resize(layout.bytes);
  std::memcpy(start_.data(), words.data(), start_.size());
  if (role == Role::input) {
    for_each_value(images_, [&, size = size_of(type)](std::ptrdiff_t at, const std::uint8_t* bytes,
                                                      int, int, int) {
      for (int i = 0; i < size; ++i) start_[at + i] = bytes[i];
    });
  }
  copy(context, {start_.data()}, memory_, start_.size());
}

void Placed::expect(const std::vector<ImageView>& images) const {
  std::vector<std::uint8_t> now(start_.size());
  copy(context_, memory_, {now.data()}, now.size());
  const auto layout = [&] {
    return testing::Message() << " (" << view_.device().name() << ", offset " << view_.data.offset
                              << ", pixel stride " << view_.strides.pixel << ", row stride "
                              << view_.strides.row << ")";
  };

  int wrong = 0;
  const int size = size_of(view_.type);
  for_each_value(images,
                 [&](std::ptrdiff_t at, const std::uint8_t* bytes, int x, int y, int image) {
                   bool same = true;
                   for (int i = 0; i < size; ++i) same = same && now[at + i] == bytes[i];
                   if (!same && ++wrong <= 3) {
                     ADD_FAILURE() << "(" << x << ", " << y << ") of image " << image << " is "
                                   << spell(view_.type, &now[at]) << ", not "
                                   << spell(view_.type, bytes) << layout();
                   }
                   for (int i = 0; i < size; ++i) now[at + i] = start_[at + i];
                 });
  EXPECT_TRUE(now == start_) << "bytes outside the view were written" << layout();
}

}  // namespace keenpoint::test
