// The lists that are on their way to the host, and their room in the mailbox.
#pragma once

#include <cstddef>
#include <vector>

#include "gpu/destination.h"
#include "gpu/runtime.h"

namespace keenpoint::gpu {

class Deliveries {
 public:
  explicit Deliveries(Runtime& runtime) : runtime_(runtime) {}

  // Forgets all that is under way. If it `holds`, lists wait for `complete` from now on.
  void restart(bool holds);

  // Returns an offset in the mailbox.
  std::size_t reserve(std::size_t bytes);
  // Waits for the mailbox.
  [[nodiscard]] const std::byte* collect() const;

  void add(const Destination& list);
  void complete();
  // Completes them if any is waiting in scratch memory.
  void release_scratch();

 private:
  Runtime& runtime_;
  std::vector<Destination> lists_;
  std::size_t reserved_ = 0;
  bool holds_ = false;
};

}  // namespace keenpoint::gpu
