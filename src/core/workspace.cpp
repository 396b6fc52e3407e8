#include "core/workspace.h"

#include <algorithm>

#include "core/layout.h"

namespace keenpoint {

Buffer& Workspace::take_buffer(std::size_t bytes) {
  // So that a count of points that changes from frame to frame does not make a GPU allocate.
  constexpr std::size_t kLeastDeviceBytes = 1 << 17;
  if (taken_ == buffers_.size()) buffers_.emplace_back();
  Buffer& buffer = buffers_[taken_++];
  bytes = std::max(bytes, device_.is_cpu() ? 1 : kLeastDeviceBytes);
  if (buffer.size() < bytes) grow(buffer, bytes);
  return buffer;
}

MutableAddress Workspace::take_bytes(std::size_t bytes) {
  constexpr std::size_t kAlignment = 256;
  constexpr std::size_t kLeastShared = 4 << 20;
  if (!packed_) return take_buffer(bytes).address();
  bytes = round_up(std::max<std::size_t>(bytes, 1), kAlignment);
  if (packed_->room < bytes) {
    packed_->room = take_buffer(std::max({bytes, packed_->total / 2, kLeastShared})).size();
  }
  const Buffer& buffer = buffers_[taken_ - 1];
  const auto offset = static_cast<std::ptrdiff_t>(buffer.size() - packed_->room);
  packed_->room -= bytes;
  packed_->total += bytes;
  return buffer.address() + offset;
}

void Workspace::pack() {
  if (!packed_) packed_ = {0, 0};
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
