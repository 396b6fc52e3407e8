// CUDA through the driver's interface. Work runs in each device's primary context, which the CUDA
// runtime and PyTorch use too, and the thread's current context is put back afterwards.

#include <cuda.h>

#include <algorithm>
#include <array>
#include <deque>
#include <map>
#include <mutex>
#include <unordered_map>
#include <utility>

#include "core/platform.h"
#include "gpu/runtime.h"
#include "gpu/runtime/library.h"

namespace keenpoint::gpu {

std::span<const Module> cuda_modules();

namespace {

// NOLINTBEGIN(readability-identifier-naming)
struct Driver : Library {
  Driver() : Library("libcuda.so.1") {}

  KP_IMPORT(cuCtxPopCurrent);
  KP_IMPORT(cuCtxPushCurrent);
  KP_IMPORT(cuDeviceGet);
  KP_IMPORT(cuDeviceGetAttribute);
  KP_IMPORT(cuDeviceGetCount);
  KP_IMPORT(cuDeviceGetName);
  KP_IMPORT(cuDevicePrimaryCtxRetain);
  KP_IMPORT(cuFuncGetAttribute);
  KP_IMPORT(cuFuncSetAttribute);
  KP_IMPORT(cuGetErrorString);
  KP_IMPORT(cuInit);
  KP_IMPORT(cuLaunchKernelEx);
  KP_IMPORT(cuMemAlloc);
  KP_IMPORT(cuMemAllocHost);
  KP_IMPORT(cuMemFree);
  KP_IMPORT(cuMemFreeHost);
  KP_IMPORT(cuMemcpyAsync);
  KP_IMPORT(cuMemsetD32Async);
  KP_IMPORT(cuModuleGetFunction);
  KP_IMPORT(cuModuleLoadData);
  KP_IMPORT(cuStreamCreate);
  KP_IMPORT(cuStreamDestroy);
  KP_IMPORT(cuStreamIsCapturing);
  KP_IMPORT(cuStreamSynchronize);
  KP_IMPORT(cuThreadExchangeStreamCaptureMode);
};
// NOLINTEND(readability-identifier-naming)

const Driver& cu() {
  static const Driver driver;
  return driver;
}

// In a forked child even the calls that free things can crash.
constinit ForkWatch started;

void check_not_forked() {
  if (!started.claim()) refuse_forked("CUDA");
}

template <typename... Parts>
void check(CUresult result, const Parts&... action) {
  if (result == CUDA_SUCCESS) return;
  // What even cuInit says if another library had started CUDA before a fork.
  if (result == CUDA_ERROR_NOT_INITIALIZED) refuse_forked("CUDA");
  const char* reason = "unknown error";
  cu().cuGetErrorString(result, &reason);
  throw DeviceError(concat("CUDA could not ", action..., ": ", reason != nullptr ? reason : "?"));
}

CUdeviceptr pointer_of(Address address) {
  return reinterpret_cast<CUdeviceptr>(address.base) + address.offset;
}

// Makes a context current. It also lets this thread allocate and load while a stream is being
// captured, which is safe here because no graph depends on those.
class Scope {
 public:
  explicit Scope(CUcontext context) : entered_(cu().cuCtxPushCurrent(context) == CUDA_SUCCESS) {
    cu().cuThreadExchangeStreamCaptureMode(&mode_);
  }
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;
  ~Scope() {
    cu().cuThreadExchangeStreamCaptureMode(&mode_);
    if (entered_) cu().cuCtxPopCurrent(nullptr);
  }

 private:
  bool entered_;
  CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
};

struct Kernel {
  CUfunction function = nullptr;  // Null if it was not compiled for this device.
  bool can_overlap = false;       // It waits by itself for the kernel before it.
};

// What the contexts on one device share. It lasts as long as the process.
class CudaDevice {
 public:
  explicit CudaDevice(int index) {
    check(cu().cuDeviceGet(&device_, index), "find device ", index);
  }

  [[nodiscard]] std::string name() const {
    std::array<char, 256> name{};
    check(cu().cuDeviceGetName(name.data(), name.size() - 1, device_), "name a device");
    return name.data();
  }

  CUcontext context() {
    const std::scoped_lock lock(mutex_);
    if (context_ == nullptr)
      check(cu().cuDevicePrimaryCtxRetain(&context_, device_), "start ", name());
    return context_;
  }

  [[nodiscard]] int attribute(CUdevice_attribute which) const {
    int value = 0;
    check(cu().cuDeviceGetAttribute(&value, which, device_), "describe a device");
    return value;
  }

  // The context is current.
  Kernel find(std::string_view kernel) {
    const std::scoped_lock lock(mutex_);
    const Module& file = *std::ranges::find(cuda_modules(), module_name_of(kernel), &Module::name);
    CUmodule& module = modules_[file.name];
    if (module == nullptr)
      check(cu().cuModuleLoadData(&module, file.begin), "load kernels on ", name());
    CUfunction function = nullptr;
    const CUresult found = cu().cuModuleGetFunction(&function, module, std::string(kernel).c_str());
    if (found == CUDA_ERROR_NOT_FOUND) return {};
    check(found, "find ", kernel);
    return prepare(function);
  }

 private:
  [[nodiscard]] Kernel prepare(CUfunction function) const {
    const auto property = [&](CUfunction_attribute which) {
      int value = 0;
      check(cu().cuFuncGetAttribute(&value, which, function), "describe a kernel");
      return value;
    };
    check(cu().cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                  attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN) -
                                      property(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)),
          "allow a kernel its shared memory");
    return {function, property(CU_FUNC_ATTRIBUTE_PTX_VERSION) >= 90};
  }

  CUdevice device_{};
  std::mutex mutex_;
  CUcontext context_ = nullptr;
  std::map<std::string_view, CUmodule> modules_;
};

class CudaRuntime final : public Runtime {
 public:
  CudaRuntime(CudaDevice& device, std::optional<void*> stream)
      : device_(device),
        context_(device.context()),
        stream_(static_cast<CUstream>(stream.value_or(nullptr))),
        owns_stream_(!stream) {
    if (!owns_stream_) return;
    const Scope scope(context_);
    check(cu().cuStreamCreate(&stream_, CU_STREAM_DEFAULT), "make a stream");
  }

  ~CudaRuntime() override {
    if (!started.claim()) return;
    const Scope scope(context_);
    if (mailbox_ != nullptr) cu().cuMemFreeHost(mailbox_);
    if (owns_stream_) cu().cuStreamDestroy(stream_);
  }

  void begin_call() override {
    check_not_forked();
    call_.emplace(context_);
    overlaps_ = false;
  }
  void end_call() noexcept override { call_.reset(); }

  [[nodiscard]] bool is_capturing() const override {
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    if (!owns_stream_) cu().cuStreamIsCapturing(stream_, &status);
    return status != CU_STREAM_CAPTURE_STATUS_NONE;
  }

  [[nodiscard]] bool has_kernel(std::string_view kernel) override {
    return kernel_named(kernel).function != nullptr;
  }
  [[nodiscard]] int multiprocessors() const override { return multiprocessors_; }

  u64 bind(Address address) override { return pointer_of(address); }

  void copy(Address from, MutableAddress to, std::size_t bytes) override {
    if (from.device.is_cpu() || to.device.is_cpu()) refuse_capture();
    check(cu().cuMemcpyAsync(pointer_of(to), pointer_of(from), bytes, stream_), "copy ", bytes,
          " bytes");
  }

  void clear(MutableAddress words, std::size_t count) override {
    check(cu().cuMemsetD32Async(pointer_of(words), 0, count, stream_), "clear memory");
  }

  void launch(const Launch& launch, std::span<const std::byte> arguments) override {
    const Kernel& kernel = kernel_named(launch.kernel);
    CUlaunchAttribute overlap{};
    overlap.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
    overlap.value.programmaticStreamSerializationAllowed = 1;
    const CUlaunchConfig config{launch.grid.x,
                                launch.grid.y,
                                launch.grid.images,
                                static_cast<unsigned>(launch.threads),
                                1,
                                1,
                                static_cast<unsigned>(launch.extra_shared_bytes),
                                stream_,
                                &overlap,
                                overlaps_ && kernel.can_overlap ? 1U : 0U};
    void* parameter = const_cast<std::byte*>(arguments.data());
    check(cu().cuLaunchKernelEx(&config, kernel.function, &parameter, nullptr), "launch ",
          launch.kernel);
  }

  void overlap_launches() override { overlaps_ = true; }

  void wait() override {
    check_not_forked();
    const Scope scope(context_);
    refuse_capture();
    check(cu().cuStreamSynchronize(stream_), "finish its work");
  }

  // The caller's stream may be gone by now. Freeing the workspace waits for the device anyway.
  void close() override {
    if (owns_stream_) wait();
  }

  // Pinned host memory, which kernels write directly.
  MutableAddress mailbox(std::size_t bytes) override {
    refuse_capture();
    if (bytes > mailbox_bytes_) {
      if (mailbox_ != nullptr) cu().cuMemFreeHost(std::exchange(mailbox_, nullptr));
      mailbox_bytes_ = 0;
      check(cu().cuMemAllocHost(&mailbox_, bytes), "pin ", bytes, " bytes");
      mailbox_bytes_ = bytes;
    }
    return {mailbox_};
  }

  const void* collect(std::size_t /*bytes*/) override {
    wait();
    return mailbox_;
  }

 private:
  const Kernel& kernel_named(std::string_view name) {
    if (const auto known = kernels_.find(name); known != kernels_.end()) return known->second;
    return kernels_.emplace(name, device_.find(name)).first->second;
  }

  // Going on would spoil the caller's capture.
  void refuse_capture() const {
    if (!is_capturing()) return;
    throw DeviceError(
        "a stream that is being captured cannot wait for the host: keep images, points and counts "
        "on the device");
  }

  CudaDevice& device_;
  CUcontext context_;
  CUstream stream_;
  bool owns_stream_;
  std::optional<Scope> call_;
  int multiprocessors_ = device_.attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  bool overlaps_ = false;
  std::unordered_map<std::string_view, Kernel> kernels_;
  void* mailbox_ = nullptr;
  std::size_t mailbox_bytes_ = 0;
};

class CudaPlatform final : public Platform {
 public:
  CudaPlatform() {
    check(cu().cuInit(0), "start");
    int count = 0;
    check(cu().cuDeviceGetCount(&count), "count its devices");
    for (int index = 0; index < count; ++index) devices_.emplace_back(index);
  }

  [[nodiscard]] int device_count() const override { return static_cast<int>(devices_.size()); }
  [[nodiscard]] std::string describe(int index) const override { return devices_[index].name(); }

  std::shared_ptr<void> allocate(int index, std::size_t bytes) override {
    CUcontext context = devices_[index].context();
    const Scope scope(context);
    CUdeviceptr memory = 0;
    check(cu().cuMemAlloc(&memory, bytes), "allocate ", bytes, " bytes on cuda:", index);
    return {reinterpret_cast<void*>(memory), [context](void* pointer) {
              if (!started.claim()) return;
              const Scope freeing(context);
              cu().cuMemFree(reinterpret_cast<CUdeviceptr>(pointer));
            }};
  }

  std::unique_ptr<Backend> make_backend(int index, const BackendOptions& options) override {
    return gpu::make_backend(Device::cuda(index),
                             std::make_unique<CudaRuntime>(devices_[index], options.stream));
  }

 private:
  std::deque<CudaDevice> devices_;
};

}  // namespace
}  // namespace keenpoint::gpu

keenpoint::Platform& keenpoint::cuda_platform() {
  // Never destroyed, since other threads and static objects may still hold contexts at exit.
  static auto* const platform = new gpu::CudaPlatform;
  gpu::check_not_forked();
  return *platform;
}
