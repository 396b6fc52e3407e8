// OpenCL, with the kernels as SPIR-V.

#include <algorithm>
#include <array>
#include <cstring>
#include <deque>
#include <map>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "core/platform.h"
#include "gpu/kernels/arguments.h"
#include "gpu/runtime.h"
#include "gpu/runtime/opencl_device.h"

namespace keenpoint::gpu::opencl {
namespace {

cl_mem buffer_at(const void* base) { return static_cast<cl_mem>(const_cast<void*>(base)); }

Queue make_queue(SharedDevice& device, std::optional<void*> callers) {
  if (callers) {
    auto* const queue = static_cast<cl_command_queue>(*callers);
    check(cl().clRetainCommandQueue(queue), "keep the caller's queue");
    return Queue(queue);
  }
  cl_int status = CL_SUCCESS;
  Queue queue(
      cl().clCreateCommandQueueWithProperties(device.context(), device.id(), nullptr, &status));
  check(status, "make a queue");
  return queue;
}

class OpenClRuntime final : public Runtime {
 public:
  OpenClRuntime(SharedDevice& device, int index, std::optional<void*> queue)
      : device_(device), index_(index), queue_(make_queue(device, queue)) {}

  void begin_call() override {
    check_not_forked();
    forget_bindings();
  }
  // A driver may hold work back until it is flushed.
  void end_call() noexcept override { cl().clFlush(queue_.get()); }
  [[nodiscard]] bool is_capturing() const override { return false; }

  [[nodiscard]] bool has_kernel(std::string_view kernel) override {
    return kernel_named(kernel) != nullptr;
  }
  [[nodiscard]] int multiprocessors() const override {
    return static_cast<int>(property<cl_uint>(device_.id(), CL_DEVICE_MAX_COMPUTE_UNITS));
  }

  u64 bind(Address address) override {
    cl_mem buffer = own_buffer(address);
    const auto slot = std::ranges::find_if(
                          slots_, [&](cl_mem held) { return held == buffer || held == nullptr; }) -
                      slots_.begin();
    slots_.at(slot) = buffer;
    return static_cast<u64>(slot + 1) << kSlotShift | address.offset;
  }

  void forget_bindings() override { slots_.fill(nullptr); }

  void copy(Address from, MutableAddress to, std::size_t bytes) override {
    cl_int status = CL_SUCCESS;
    if (from.device.is_cpu() && to.device.is_cpu()) {
      std::memcpy(to.as<void>(), from.as<const void>(), bytes);
    } else if (from.device.is_cpu()) {
      status = cl().clEnqueueWriteBuffer(queue_.get(), own_buffer(to), CL_TRUE, to.offset, bytes,
                                         from.as<const void>(), 0, nullptr, nullptr);
    } else if (to.device.is_cpu()) {
      status = cl().clEnqueueReadBuffer(queue_.get(), own_buffer(from), CL_TRUE, from.offset, bytes,
                                        to.as<void>(), 0, nullptr, nullptr);
    } else {
      status = cl().clEnqueueCopyBuffer(queue_.get(), own_buffer(from), own_buffer(to), from.offset,
                                        to.offset, bytes, 0, nullptr, nullptr);
    }
    check(status, "copy ", bytes, " bytes");
  }

  void launch(const Launch& launch, std::span<const std::byte> arguments) override {
    const auto& [name, grid, threads, extra_shared_bytes] = launch;
    cl_kernel kernel = kernel_named(name);
    if (kernel == nullptr) {
      throw DeviceError(concat(Device::opencl(index_).name(), " (", description_of(device_.id()),
                               ") cannot run ", name, ": ", device_.program_of(name).refusal));
    }
    check(cl().clSetKernelArg(kernel, 0, arguments.size(), arguments.data()), "pass arguments to ",
          name);
    for (int slot = 0; slot < kBufferSlots; ++slot) {
      check(
          cl().clSetKernelArg(kernel, slot + 1, sizeof(cl_mem), static_cast<void*>(&slots_[slot])),
          "pass a buffer to ", name);
    }
    const std::array<std::size_t, 3> local{static_cast<std::size_t>(threads), 1, 1};
    const std::array<std::size_t, 3> global{grid.x * local[0], grid.y, grid.images};
    check(cl().clEnqueueNDRangeKernel(queue_.get(), kernel, 3, nullptr, global.data(), local.data(),
                                      0, nullptr, nullptr),
          "launch ", name);
  }

  void wait() override {
    check_not_forked();
    check(cl().clFinish(queue_.get()), "finish its work");
  }

  MutableAddress mailbox() override {
    if (mailbox_.size() == 0) {
      mail_.resize(kMailboxBytes);
      mailbox_ = Buffer(kMailboxBytes, Device::opencl(index_));
    }
    return mailbox_.address();
  }

  const void* collect(std::size_t bytes) override {
    copy(mailbox_.address(), {mail_.data()}, bytes);
    return mail_.data();
  }

 private:
  // Drivers need not notice a kernel's argument that is from another context.
  [[nodiscard]] cl_mem own_buffer(Address address) const {
    auto* const buffer = buffer_at(address.base);
    if (value_of<cl_context>(cl().clGetMemObjectInfo, buffer, CL_MEM_CONTEXT) != context_) {
      Check(address.device.name())
          .refuse("a view's cl_mem", "of another cl_context",
                  "one of the context's own, as after Context::on_opencl_queue");
    }
    return buffer;
  }

  // Null if the device cannot run it. Each runtime has its own, because it holds its arguments.
  cl_kernel kernel_named(std::string_view name) {
    if (const auto known = kernels_.find(name); known != kernels_.end()) return known->second.get();
    const Program& program = device_.program_of(name).program;
    return (kernels_[name] = program ? make_kernel(program.get(), name) : nullptr).get();
  }

  SharedDevice& device_;
  cl_context context_ = device_.context();
  int index_;
  Queue queue_;
  std::array<cl_mem, kBufferSlots> slots_{};
  std::unordered_map<std::string_view, Kernel> kernels_;
  Buffer mailbox_;
  std::vector<std::byte> mail_;
};

// The likeliest to be fast is the least.
int rank_of(cl_device_id device) {
  if ((property<cl_device_type>(device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU) == 0) return 2;
  return property<cl_bool>(device, CL_DEVICE_HOST_UNIFIED_MEMORY) == CL_FALSE ? 0 : 1;
}

// The machine's devices come first, and then one for each context that a caller has brought.
class OpenClPlatform final : public Platform {
 public:
  static OpenClPlatform& instance() {
    // Never destroyed, since other threads and static objects may still hold contexts at exit.
    static auto* const platform = new OpenClPlatform;
    check_not_forked();
    return *platform;
  }

  [[nodiscard]] int device_count() const override { return listed_; }
  [[nodiscard]] std::string passed_over() const override { return passed_over_; }

  [[nodiscard]] bool has_device(int index) const override {
    const std::scoped_lock lock(mutex_);
    return index >= 0 && index < std::ssize(devices_);
  }

  [[nodiscard]] std::string describe(int index) const override {
    return description_of(device(index).id());
  }

  std::shared_ptr<void> allocate(int index, std::size_t bytes) override {
    cl_int status = CL_SUCCESS;
    cl_mem buffer =
        cl().clCreateBuffer(device(index).context(), CL_MEM_READ_WRITE, bytes, nullptr, &status);
    check(status, "allocate ", bytes, " bytes on opencl:", index);
    return {buffer, Release<&Driver::clReleaseMemObject>()};
  }

  [[nodiscard]] std::optional<std::size_t> buffer_size(const void* base) const override {
    return value_of<std::size_t>(cl().clGetMemObjectInfo, buffer_at(base), CL_MEM_SIZE);
  }

  std::unique_ptr<Backend> make_backend(int index, const BackendOptions& options) override {
    return gpu::make_backend(Device::opencl(index),
                             std::make_unique<OpenClRuntime>(device(index), index, options.stream));
  }

  Device device_of(cl_command_queue queue) {
    const Check checker("on_opencl_queue");
    const auto query = cl().clGetCommandQueueInfo;
    auto* const id = value_of<cl_device_id>(query, queue, CL_QUEUE_DEVICE);
    if (id == nullptr) checker.refuse("queue", queue, "a cl_command_queue");
    if ((value_of<cl_command_queue_properties>(query, queue, CL_QUEUE_PROPERTIES) &
         CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0) {
      checker.refuse("queue", "out of order", "an in-order queue");
    }
    if (const std::string lack = lack_of(id); !lack.empty()) {
      throw DeviceError(concat("the queue's device, ", description_of(id), ", lacks ", lack));
    }

    auto* const context = value_of<cl_context>(query, queue, CL_QUEUE_CONTEXT);
    const std::scoped_lock lock(mutex_);
    int index = 0;
    while (index < std::ssize(devices_) && !devices_[index].is(id, context)) ++index;
    if (index == std::ssize(devices_)) devices_.emplace_back(id, context);
    return Device::opencl(index);
  }

 private:
  OpenClPlatform() {
    std::multimap<int, cl_device_id> usable;
    for (cl_platform_id platform : list_of<cl_platform_id>(cl().clGetPlatformIDs)) {
      for (cl_device_id id :
           list_of<cl_device_id>(cl().clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL)) {
        if (const std::string lack = lack_of(id); lack.empty()) {
          usable.emplace(rank_of(id), id);
        } else {
          passed_over_ += concat("; ", description_of(id), ", lacks ", lack);
        }
      }
    }
    for (const auto& [rank, id] : usable) devices_.emplace_back(id);
    listed_ = static_cast<int>(usable.size());
  }

  SharedDevice& device(int index) const {
    const std::scoped_lock lock(mutex_);
    return devices_[index];
  }

  mutable std::mutex mutex_;
  mutable std::deque<SharedDevice> devices_;
  int listed_ = 0;
  std::string passed_over_;
};

}  // namespace
}  // namespace keenpoint::gpu::opencl

keenpoint::Platform& keenpoint::opencl_platform() {
  return gpu::opencl::OpenClPlatform::instance();
}

keenpoint::Device keenpoint::opencl_device_of(void* queue) {
  return gpu::opencl::OpenClPlatform::instance().device_of(static_cast<cl_command_queue>(queue));
}
