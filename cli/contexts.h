// The contexts that a run's threads take turns on.
#pragma once

#include <oneapi/tbb/concurrent_queue.h>

#include <deque>
#include <memory>
#include <string>

#include "keenpoint/context.h"

namespace keenpoint::cli {

class Contexts {
 public:
  // `workers` images are in hand at once, and share `threads`. With "auto" for a device, a heavy
  // operation goes to a CUDA GPU if there is one.
  Contexts(const std::string& device, bool is_heavy, int workers, int threads);

  // Waits for a context, which is free again when the result is destroyed.
  auto borrow() {
    Context* context = nullptr;
    free_.pop(context);
    const auto give_back = [this](Context* used) { free_.push(used); };
    return std::unique_ptr<Context, decltype(give_back)>(context, give_back);
  }

  // The device, and why it was chosen if it was not named.
  [[nodiscard]] const std::string& description() const { return description_; }

 private:
  std::deque<Context> all_;
  tbb::concurrent_bounded_queue<Context*> free_;
  std::string description_;
};

}  // namespace keenpoint::cli
