#include "core/workspace.h"

#include <algorithm>

#include "core/layout.h"

namespace keenpoint {

MutableAddress Workspace::take_bytes(std::size_t bytes) {
  if (taken_ == buffers_.size()) buffers_.emplace_back();
  Buffer& buffer = buffers_[taken_++];
  bytes = std::max<std::size_t>(bytes, 1);
  if (buffer.size() < bytes) grow(buffer, bytes);
  return buffer.address();
}

MutableImageView Workspace::take_image(PixelType type, Shape shape) {
  return {take_bytes(dense_bytes(type, shape)), type, shape, Strides::interleaved(type, shape)};
}

void Workspace::keep_if_captured(const Buffer& buffer) {
  const auto is_same = [&](const Buffer& kept) {
    return kept.address().base == buffer.address().base;
  };
  if (keeps_outgrown_ && std::ranges::none_of(outgrown_, is_same)) outgrown_.push_back(buffer);
}

void Workspace::grow(Buffer& buffer, std::size_t bytes) {
  // Growing by at least half keeps slowly rising sizes from allocating on every call.
  bytes = std::max(bytes, buffer.size() + buffer.size() / 2);
  if (buffer.size() > 0) {
    if (keeps_outgrown_) {
      outgrown_.push_back(buffer);
    } else if (drain_) {
      drain_();
    }
    buffer = {};
  }
  buffer = Buffer(bytes, device_);
}

}  // namespace keenpoint
