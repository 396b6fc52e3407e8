// What Python calls a Context: a library context for each device and stream that it has met.
#pragma once

#include <list>
#include <mutex>
#include <optional>
#include <vector>

#include "keenpoint/keenpoint.h"

namespace keenpoint::python {

// Device memory for point lists whose length is not yet known.
class Room {
 public:
  struct Share {
    Buffer owner;  // The room may have moved on to a larger buffer.
    MutableAddress address;
  };

  // Earlier shares may be given out again.
  void rewind() { used_ = 0; }
  Share take(std::size_t bytes, Device device);

 private:
  Buffer buffer_;
  std::size_t used_ = 0;
};

// A library context, and what the detectors keep from call to call.
struct Lane {
  Device device;
  std::optional<void*> stream;  // The caller's. Without one the context has its own.
  Context context;
  std::vector<Keypoints> lists{};
  Room room{};
  // The room that lists have needed, without and with SuperPoint's descriptors.
  std::size_t longest_plain = 0;
  std::size_t longest_learned = 0;
};

class ContextPool {
 public:
  ContextPool(std::optional<Device> device, int threads);
  ContextPool(const ContextPool&) = delete;
  ContextPool& operator=(const ContextPool&) = delete;
  ~ContextPool();

  static ContextPool& of_this_thread();
  static void set_default_threads(int threads);

  // Where work runs unless a call says otherwise.
  [[nodiscard]] std::optional<Device> device() const { return device_; }

  // Taken only while the GIL is released, so that neither waits for the other.
  std::recursive_mutex& mutex() { return mutex_; }

  // The reference lasts for the call.
  Lane& lane(Device device, std::optional<void*> stream);

 private:
  std::optional<Device> device_;
  int threads_;
  bool is_default_ = false;
  std::recursive_mutex mutex_;
  std::list<Lane> lanes_;  // The latest used first.
};

}  // namespace keenpoint::python
