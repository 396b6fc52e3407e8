// Memory on any device, and flat arrays in it.
#pragma once

#include <cstddef>
#include <memory>
#include <ranges>
#include <type_traits>

#include "keenpoint/device.h"

namespace keenpoint {

/// A place in a device's memory: `offset` bytes past `base`, which is a pointer or, for OpenCL, a
/// `cl_mem`. `Void` is `void` or `const void`.
template <typename Void>
struct BasicAddress {
  Void* base = nullptr;
  std::ptrdiff_t offset = 0;
  Device device{};

  /// The place as a pointer. OpenCL memory has none.
  template <typename T>
  [[nodiscard]] T* as() const {
    using Byte = std::conditional_t<std::is_const_v<Void>, const std::byte, std::byte>;
    return reinterpret_cast<T*>(static_cast<Byte*>(base) + offset);
  }

  BasicAddress operator+(std::ptrdiff_t bytes) const { return {base, offset + bytes, device}; }
  friend bool operator==(const BasicAddress&, const BasicAddress&) = default;
  operator BasicAddress<const void>() const
    requires(!std::is_const_v<Void>)
  {
    return {base, offset, device};
  }
};
using Address = BasicAddress<const void>;
using MutableAddress = BasicAddress<void>;

/// Owns uninitialised bytes on a device. Copies share them.
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(std::size_t bytes, Device device = {});

  [[nodiscard]] MutableAddress address() const { return {memory_.get(), 0, device_}; }
  [[nodiscard]] std::size_t size() const { return memory_ ? size_ : 0; }

 private:
  std::shared_ptr<void> memory_;
  std::size_t size_ = 0;
  Device device_;
};

/// `size` adjacent values that someone else owns, aligned as their type asks.
template <typename T>
struct ArrayView {
  using Void = std::conditional_t<std::is_const_v<T>, const void, void>;

  BasicAddress<Void> data;
  std::size_t size = 0;

  ArrayView() = default;
  ArrayView(BasicAddress<Void> address, std::size_t count) : data(address), size(count) {}
  ArrayView(T* values, std::size_t count, Device device = {})
      : data{values, 0, device}, size(count) {}

  /// Views a vector, an array or a span in host memory.
  template <std::ranges::contiguous_range Range>
    requires std::is_convertible_v<std::ranges::range_value_t<Range> (*)[], T (*)[]>  // NOLINT
  ArrayView(Range& values) : ArrayView(std::ranges::data(values), std::ranges::size(values)) {}

  operator ArrayView<const T>() const
    requires(!std::is_const_v<T>)
  {
    return {data, size};
  }
};

namespace detail {
/// Allocates `count` values of `value_size` bytes, refusing a product that overflows.
Buffer allocate_array(std::size_t count, std::size_t value_size, Device device);
}  // namespace detail

/// Owns uninitialised values on a device. Copies share them.
template <typename T>
class Array {
 public:
  Array() = default;
  explicit Array(std::size_t size, Device device = {})
      : buffer_(detail::allocate_array(size, sizeof(T), device)) {}

  [[nodiscard]] ArrayView<T> view() const {
    return {buffer_.address(), buffer_.size() / sizeof(T)};
  }
  operator ArrayView<T>() const { return view(); }
  operator ArrayView<const T>() const { return view(); }

 private:
  Buffer buffer_;
};

class Context;

/// Copies bytes within the context's device, or between it and the host.
void copy(Context& context, Address from, MutableAddress to, std::size_t bytes);

}  // namespace keenpoint
