// OpenCL, with the kernels as SPIR-V.

#define CL_TARGET_OPENCL_VERSION 210
#include <CL/cl.h>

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
#include "gpu/runtime/library.h"

namespace keenpoint::gpu {

std::span<const Module> opencl_modules();

namespace {

// NOLINTBEGIN(readability-identifier-naming)
struct Driver : Library {
  Driver() : Library("libOpenCL.so.1") {}

  KP_IMPORT(clBuildProgram);
  KP_IMPORT(clCreateBuffer);
  KP_IMPORT(clCreateCommandQueueWithProperties);
  KP_IMPORT(clCreateContext);
  KP_IMPORT(clCreateKernel);
  KP_IMPORT(clCreateProgramWithIL);
  KP_IMPORT(clEnqueueCopyBuffer);
  KP_IMPORT(clEnqueueFillBuffer);
  KP_IMPORT(clEnqueueNDRangeKernel);
  KP_IMPORT(clEnqueueReadBuffer);
  KP_IMPORT(clEnqueueWriteBuffer);
  KP_IMPORT(clFinish);
  KP_IMPORT(clGetDeviceIDs);
  KP_IMPORT(clGetDeviceInfo);
  KP_IMPORT(clGetPlatformIDs);
  KP_IMPORT(clGetProgramBuildInfo);
  KP_IMPORT(clReleaseCommandQueue);
  KP_IMPORT(clReleaseKernel);
  KP_IMPORT(clReleaseMemObject);
  KP_IMPORT(clReleaseProgram);
  KP_IMPORT(clSetKernelArg);
};
// NOLINTEND(readability-identifier-naming)

const Driver& cl() {
  static const Driver driver;
  return driver;
}

constinit ForkWatch started;

void check_not_forked() {
  if (!started.claim()) refuse_forked("OpenCL");
}

template <typename... Parts>
void check(cl_int status, const Parts&... action) {
  if (status != CL_SUCCESS)
    throw DeviceError(concat("OpenCL could not ", action..., ": error ", status));
}

// Asks for a list's length and then for the list. A query that fails gives none.
template <typename T, typename Count, typename Query>
std::vector<T> query_list(const Query& query) {
  Count count = 0;
  if (query(0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<T> values(count);
  query(count, values.data(), nullptr);
  return values;
}

template <typename Query>
std::string query_text(const Query& query) {
  const std::vector<char> text = query_list<char, std::size_t>(query);
  return text.empty() ? "" : text.data();
}

std::string text_of(cl_device_id device, cl_device_info what) {
  return query_text([&](auto... rest) { return cl().clGetDeviceInfo(device, what, rest...); });
}

template <typename T>
T value_of(cl_device_id device, cl_device_info what) {
  T value{};
  cl().clGetDeviceInfo(device, what, sizeof value, &value, nullptr);
  return value;
}

// What keeps a device from running the kernels, or from giving the exact answer.
std::string_view lack_of(cl_device_id device) {
  constexpr cl_device_fp_config kExact = CL_FP_DENORM | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
  if (text_of(device, CL_DEVICE_IL_VERSION).find("SPIR-V") == std::string::npos) return "SPIR-V";
  if ((value_of<cl_device_fp_config>(device, CL_DEVICE_SINGLE_FP_CONFIG) & kExact) != kExact) {
    return "exact f32 arithmetic";
  }
  if (value_of<cl_device_fp_config>(device, CL_DEVICE_DOUBLE_FP_CONFIG) == 0) return "f64";
  if (value_of<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE) < 1024) {
    return "work-groups of 1024";
  }
  if (value_of<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE) < 56 << 10)
    return "56 KiB of local memory";
  return {};
}

cl_mem buffer_of(Address address) { return static_cast<cl_mem>(const_cast<void*>(address.base)); }

// What the contexts on one device share. It lasts as long as the process.
class OpenClDevice {
 public:
  explicit OpenClDevice(cl_device_id id) : id_(id) {}

  [[nodiscard]] cl_device_id id() const { return id_; }

  cl_context context() {
    const std::scoped_lock lock(mutex_);
    cl_int status = CL_SUCCESS;
    if (context_ == nullptr)
      context_ = cl().clCreateContext(nullptr, 1, &id_, nullptr, nullptr, &status);
    check(status, "make a context");
    return context_;
  }

  cl_program program(std::string_view name) {
    const std::scoped_lock lock(mutex_);
    cl_program& program = programs_[name];
    if (program == nullptr)
      program = build(*std::ranges::find(opencl_modules(), name, &Module::name));
    return program;
  }

 private:
  cl_program build(const Module& file) {
    cl_int status = CL_SUCCESS;
    cl_program program =
        cl().clCreateProgramWithIL(context_, file.begin, file.end - file.begin, &status);
    check(status, "read the ", file.name, " kernels");
    status = cl().clBuildProgram(
        program, 1, &id_, "-cl-std=CL3.0 -cl-fp32-correctly-rounded-divide-sqrt", nullptr, nullptr);
    if (status != CL_SUCCESS) {
      const std::string log = query_text([&](auto... rest) {
        return cl().clGetProgramBuildInfo(program, id_, CL_PROGRAM_BUILD_LOG, rest...);
      });
      cl().clReleaseProgram(program);
      check(status, "build the ", file.name, " kernels (", log, ")");
    }
    return program;
  }

  cl_device_id id_;
  std::mutex mutex_;
  cl_context context_ = nullptr;
  std::map<std::string_view, cl_program> programs_;
};

class OpenClRuntime final : public Runtime {
 public:
  OpenClRuntime(OpenClDevice& device, int index) : device_(device), index_(index) {
    cl_int status = CL_SUCCESS;
    queue_ =
        cl().clCreateCommandQueueWithProperties(device.context(), device.id(), nullptr, &status);
    check(status, "make a queue");
  }

  ~OpenClRuntime() override {
    if (!started.claim()) return;
    for (const auto& [name, kernel] : kernels_) cl().clReleaseKernel(kernel);
    cl().clReleaseCommandQueue(queue_);
  }

  void begin_call() override {
    check_not_forked();
    slots_.fill(nullptr);
  }
  void end_call() noexcept override {}
  [[nodiscard]] bool is_capturing() const override { return false; }

  [[nodiscard]] bool has_kernel(std::string_view kernel) override {
    return std::ranges::count(opencl_modules(), module_name_of(kernel), &Module::name) > 0;
  }
  [[nodiscard]] int multiprocessors() const override {
    return static_cast<int>(value_of<cl_uint>(device_.id(), CL_DEVICE_MAX_COMPUTE_UNITS));
  }

  u64 bind(Address address) override {
    cl_mem buffer = buffer_of(address);
    const auto slot = std::ranges::find_if(
                          slots_, [&](cl_mem held) { return held == buffer || held == nullptr; }) -
                      slots_.begin();
    slots_.at(slot) = buffer;
    return static_cast<u64>(slot + 1) << kSlotShift | address.offset;
  }

  void copy(Address from, MutableAddress to, std::size_t bytes) override {
    cl_int status = CL_SUCCESS;
    if (from.device.is_cpu() && to.device.is_cpu()) {
      std::memcpy(to.as<void>(), from.as<const void>(), bytes);
    } else if (from.device.is_cpu()) {
      status = cl().clEnqueueWriteBuffer(queue_, buffer_of(to), CL_TRUE, to.offset, bytes,
                                         from.as<const void>(), 0, nullptr, nullptr);
    } else if (to.device.is_cpu()) {
      status = cl().clEnqueueReadBuffer(queue_, buffer_of(from), CL_TRUE, from.offset, bytes,
                                        to.as<void>(), 0, nullptr, nullptr);
    } else {
      status = cl().clEnqueueCopyBuffer(queue_, buffer_of(from), buffer_of(to), from.offset,
                                        to.offset, bytes, 0, nullptr, nullptr);
    }
    check(status, "copy ", bytes, " bytes");
  }

  void clear(MutableAddress words, std::size_t count) override {
    constexpr u32 kZero = 0;
    check(cl().clEnqueueFillBuffer(queue_, buffer_of(words), &kZero, sizeof kZero, words.offset,
                                   count * sizeof kZero, 0, nullptr, nullptr),
          "clear memory");
  }

  void launch(const Launch& launch, std::span<const std::byte> arguments) override {
    const auto& [name, grid, threads, extra_shared_bytes] = launch;
    cl_kernel kernel = kernel_named(name);
    check(cl().clSetKernelArg(kernel, 0, arguments.size(), arguments.data()), "pass arguments to ",
          name);
    for (int slot = 0; slot < kBufferSlots; ++slot) {
      check(
          cl().clSetKernelArg(kernel, slot + 1, sizeof(cl_mem), static_cast<void*>(&slots_[slot])),
          "pass a buffer to ", name);
    }
    const std::array<std::size_t, 3> local{static_cast<std::size_t>(threads), 1, 1};
    const std::array<std::size_t, 3> global{grid.x * local[0], grid.y, grid.images};
    check(cl().clEnqueueNDRangeKernel(queue_, kernel, 3, nullptr, global.data(), local.data(), 0,
                                      nullptr, nullptr),
          "launch ", name);
  }

  void wait() override {
    check_not_forked();
    check(cl().clFinish(queue_), "finish its work");
  }

  MutableAddress mailbox(std::size_t bytes) override {
    if (mailbox_.size() < bytes) {
      mail_.resize(bytes);
      mailbox_ = Buffer(bytes, Device::opencl(index_));
    }
    return mailbox_.address();
  }

  const void* collect(std::size_t bytes) override {
    copy(mailbox_.address(), {mail_.data()}, bytes);
    return mail_.data();
  }

 private:
  // Each runtime has its own, because a kernel object holds its arguments.
  cl_kernel kernel_named(std::string_view name) {
    if (const auto known = kernels_.find(name); known != kernels_.end()) return known->second;
    cl_int status = CL_SUCCESS;
    cl_kernel kernel = cl().clCreateKernel(device_.program(module_name_of(name)),
                                           std::string(name).c_str(), &status);
    check(status, "find ", name);
    return kernels_[name] = kernel;
  }

  OpenClDevice& device_;
  int index_;
  cl_command_queue queue_;
  std::array<cl_mem, kBufferSlots> slots_{};
  std::unordered_map<std::string_view, cl_kernel> kernels_;
  Buffer mailbox_;
  std::vector<std::byte> mail_;
};

class OpenClPlatform final : public Platform {
 public:
  OpenClPlatform() {
    std::string passed_over;
    for (cl_platform_id platform : query_list<cl_platform_id, cl_uint>(cl().clGetPlatformIDs)) {
      const auto list = [&](auto... rest) {
        return cl().clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, rest...);
      };
      for (cl_device_id device : query_list<cl_device_id, cl_uint>(list)) {
        if (const std::string_view lack = lack_of(device); lack.empty()) {
          devices_.emplace_back(device);
        } else {
          passed_over += concat(": ", text_of(device, CL_DEVICE_NAME), " lacks ", lack);
        }
      }
    }
    if (devices_.empty())
      throw DeviceError("OpenCL has no device that can run the kernels" + passed_over);
  }

  [[nodiscard]] int device_count() const override { return static_cast<int>(devices_.size()); }
  [[nodiscard]] std::string describe(int index) const override {
    return text_of(devices_[index].id(), CL_DEVICE_NAME);
  }

  std::shared_ptr<void> allocate(int index, std::size_t bytes) override {
    cl_int status = CL_SUCCESS;
    cl_mem buffer =
        cl().clCreateBuffer(devices_[index].context(), CL_MEM_READ_WRITE, bytes, nullptr, &status);
    check(status, "allocate ", bytes, " bytes on opencl:", index);
    return {buffer, [](cl_mem owned) {
              if (started.claim()) cl().clReleaseMemObject(owned);
            }};
  }

  std::unique_ptr<Backend> make_backend(int index, const BackendOptions& /*options*/) override {
    return gpu::make_backend(Device::opencl(index),
                             std::make_unique<OpenClRuntime>(devices_[index], index));
  }

 private:
  std::deque<OpenClDevice> devices_;
};

}  // namespace
}  // namespace keenpoint::gpu

keenpoint::Platform& keenpoint::opencl_platform() {
  // Never destroyed, since other threads and static objects may still hold contexts at exit.
  static auto* const platform = new gpu::OpenClPlatform;
  gpu::check_not_forked();
  return *platform;
}
