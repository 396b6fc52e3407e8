// A runtime that can hold launches back, and then run the same kernel of several tasks as one.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/task.h"
#include "gpu/runtime.h"

namespace keenpoint::gpu {

class MergingRuntime final : public Runtime {
 public:
  explicit MergingRuntime(std::unique_ptr<Runtime> device);

  // Runs `task(i)` for each i below `count`. The launches of one task keep their order, but no task
  // may depend on another or use its scratch memory. A task may have tasks of its own.
  void side_by_side(std::size_t count, Task<std::size_t> task);

  // Launches what has been held back.
  void flush() { launch_until(~u64{0}); }

  // How many tasks a launch is likely to share the GPU with, its own included.
  [[nodiscard]] int crowd() const { return crowd_; }

  void begin_call() override { device_->begin_call(); }
  void end_call() noexcept override { device_->end_call(); }
  [[nodiscard]] bool is_capturing() const override { return device_->is_capturing(); }
  [[nodiscard]] bool has_kernel(std::string_view kernel) override {
    return device_->has_kernel(kernel);
  }
  [[nodiscard]] std::size_t job_bytes() const override { return device_->job_bytes(); }
  [[nodiscard]] int multiprocessors() const override { return device_->multiprocessors(); }
  u64 bind(Address address) override { return device_->bind(address); }
  void forget_bindings() override { device_->forget_bindings(); }
  void close() override { device_->close(); }
  MutableAddress mailbox() override { return device_->mailbox(); }

  void launch(const Launch& launch, std::span<const std::byte> arguments) override;

  // These flush first.
  void copy(Address from, MutableAddress to, std::size_t bytes) override;
  void wait() override;
  const void* collect(std::size_t bytes) override;

 private:
  struct Step {
    Launch launch;
    std::size_t first_byte;
    std::size_t bytes;
    std::size_t turn = 0;    // Within a task's own task.
    bool is_joined = false;  // It can run beside the step before it.
  };
  // The steps of one task that are still to be launched.
  struct Queue {
    std::size_t next;
    std::size_t end;
  };

  [[nodiscard]] bool is_holding() const { return !queues_.empty(); }
  void run_group(std::size_t first, std::size_t count, Task<std::size_t> task);
  void run_within_task(std::size_t count, Task<std::size_t> task);
  void forget_steps();
  // Launches held steps until there are none, or they have had so many blocks.
  void launch_until(u64 blocks);
  void launch_merged(std::span<const Step* const> steps);
  void launch_jobs(std::string_view kernel, std::span<const Step* const> steps);

  std::unique_ptr<Runtime> device_;
  int crowd_ = 1;
  std::vector<Queue> queues_;
  std::vector<Step> steps_;
  std::vector<std::byte> arguments_;
  std::vector<const Step*> alike_;
  std::vector<std::byte> jobs_;
  std::unordered_map<std::string_view, std::string> job_kernels_;
};

}  // namespace keenpoint::gpu
