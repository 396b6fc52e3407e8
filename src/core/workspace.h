// Scratch memory that only grows.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "keenpoint/array.h"
#include "keenpoint/image.h"

namespace keenpoint {

// The nth request after a rewind gets the nth buffer, grown if need be. So a call that has run once
// allocates nothing when it runs again.
class Workspace {
 public:
  // `drain` returns once no queued work uses the memory.
  explicit Workspace(Device device = {}, std::function<void()> drain = {})
      : device_(device), drain_(std::move(drain)) {}

  [[nodiscard]] Device device() const { return device_; }

  // Uninitialised, and aligned to 64 bytes or more.
  MutableAddress take_bytes(std::size_t bytes);
  MutableImageView take_image(PixelType type, Shape shape);

  // For host memory.
  template <typename T>
  T* take(std::size_t count) {
    return take_bytes(count * sizeof(T)).as<T>();
  }

  // Gives back all that was taken since `taken()` returned `mark`.
  void rewind(std::size_t mark = 0) {
    taken_ = mark;
    packed_.reset();
  }
  [[nodiscard]] std::size_t taken() const { return taken_; }

  // Until the next rewind, requests share a few large buffers. That suits many requests whose sizes
  // change places from call to call.
  void pack();
  [[nodiscard]] std::size_t packed_bytes() const { return packed_ ? packed_->total : 0; }

  // From now on outgrown buffers stay alive: a captured graph may still use them.
  void keep_outgrown() { keeps_outgrown_ = true; }
  [[nodiscard]] bool keeps_outgrown() const { return keeps_outgrown_; }
  // The same for memory of another owner's.
  void keep_if_captured(const Buffer& buffer);

 private:
  struct Packed {
    std::size_t total;
    std::size_t room;  // At the end of the last buffer taken.
  };

  Buffer& take_buffer(std::size_t bytes);
  void grow(Buffer& buffer, std::size_t bytes);

  Device device_;
  std::function<void()> drain_;
  std::vector<Buffer> buffers_;
  std::vector<Buffer> outgrown_;
  std::size_t taken_ = 0;
  std::optional<Packed> packed_;
  bool keeps_outgrown_ = false;
};

}  // namespace keenpoint
