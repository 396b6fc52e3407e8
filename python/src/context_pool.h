// What Python calls a Context: a library context for each device and stream that it has met.
#pragma once

#include <array>
#include <list>
#include <mutex>
#include <optional>
#include <vector>

#include "keenpoint/keenpoint.h"

namespace keenpoint::python {

// A library context, and room for point lists whose length is not yet known.
struct Lane {
  Device device;
  std::optional<void*> stream;  // The caller's. Without one the context has its own.
  Context context;
  std::vector<Keypoints> lists{};
  std::array<Buffer, 3> columns{};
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
