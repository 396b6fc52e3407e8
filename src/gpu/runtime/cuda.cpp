// CUDA through the driver's interface. Work runs in each device's primary context, which the CUDA
// runtime and PyTorch use too.

#include <cuda.h>

#include "gpu/runtime/stream_platform.h"

namespace keenpoint::gpu {

std::span<const Module> cuda_modules();

namespace {

class Cuda : Library {
  using Use = DriverUser<Cuda>;

 public:
  using Result = CUresult;
  using Context = CUcontext;
  using Stream = CUstream;
  using LoadedModule = CUmodule;
  using Function = CUfunction;
  using Pointer = CUdeviceptr;

  static constexpr auto kName = "CUDA";
  static constexpr auto kKind = Device::Kind::cuda;
  static constexpr auto kJobBytes = kCudaJobBytes;
  static constexpr auto kSuccess = CUDA_SUCCESS;
  static constexpr auto kNotFound = CUDA_ERROR_NOT_FOUND;
  static constexpr auto kMultiprocessors = CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT;
  static constexpr auto kOrderedStream = CU_STREAM_DEFAULT;
  static constexpr auto kNotCapturing = CU_STREAM_CAPTURE_STATUS_NONE;
  static constexpr auto kRelaxedCapture = CU_STREAM_CAPTURE_MODE_RELAXED;

  struct Kernel {
    CUfunction function;
    bool can_overlap;  // It waits by itself for the kernel before it.
  };

  class Scope {
   public:
    explicit Scope(CUcontext context) : entered_(Use::driver().push_context(context) == kSuccess) {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() {
      if (entered_) Use::driver().pop_context(nullptr);
    }

   private:
    bool entered_;
  };

  Cuda() : Library("libcuda.so.1") {}

  static std::span<const Module> modules() { return cuda_modules(); }

  KP_IMPORT_AS(initialize, cuInit);
  KP_IMPORT_AS(count_devices, cuDeviceGetCount);
  KP_IMPORT_AS(get_device, cuDeviceGet);
  KP_IMPORT_AS(get_name, cuDeviceGetName);
  KP_IMPORT_AS(get_attribute, cuDeviceGetAttribute);
  KP_IMPORT_AS(load_module, cuModuleLoadData);
  KP_IMPORT_AS(get_function, cuModuleGetFunction);
  KP_IMPORT_AS(create_stream, cuStreamCreate);
  KP_IMPORT_AS(destroy_stream, cuStreamDestroy);
  KP_IMPORT_AS(synchronize, cuStreamSynchronize);
  KP_IMPORT_AS(get_capture_status, cuStreamIsCapturing);
  KP_IMPORT_AS(exchange_capture_mode, cuThreadExchangeStreamCaptureMode);
  KP_IMPORT_AS(allocate, cuMemAlloc);
  KP_IMPORT_AS(release, cuMemFree);
  KP_IMPORT_AS(pin, cuMemAllocHost);
  KP_IMPORT_AS(unpin, cuMemFreeHost);
  KP_IMPORT_AS(copy, cuMemcpyAsync);

  // What only this file calls.
  KP_IMPORT_AS(get_error_string, cuGetErrorString);
  KP_IMPORT_AS(retain_context, cuDevicePrimaryCtxRetain);
  KP_IMPORT_AS(push_context, cuCtxPushCurrent);
  KP_IMPORT_AS(pop_context, cuCtxPopCurrent);
  KP_IMPORT_AS(get_function_attribute, cuFuncGetAttribute);
  KP_IMPORT_AS(set_function_attribute, cuFuncSetAttribute);
  KP_IMPORT_AS(launch_kernel, cuLaunchKernelEx);

  [[nodiscard]] const char* explain(CUresult result) const {
    // What even cuInit says if another library had started CUDA before a fork.
    if (result == CUDA_ERROR_NOT_INITIALIZED) refuse_forked(kName);
    const char* reason = nullptr;
    get_error_string(result, &reason);
    return reason != nullptr ? reason : "unknown error";
  }

  [[nodiscard]] CUcontext start(CUdevice device, const std::string& name) const {
    CUcontext context = nullptr;
    Use::check(retain_context(&context, device), "start ", name);
    return context;
  }

  [[nodiscard]] Kernel prepare(CUfunction function, CUdevice device) const {
    const auto property = [&](CUfunction_attribute which) {
      int value = 0;
      Use::check(get_function_attribute(&value, which, function), "describe a kernel");
      return value;
    };
    int shared_bytes = 0;
    Use::check(
        get_attribute(&shared_bytes, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, device),
        "describe a device");
    Use::check(set_function_attribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                      shared_bytes - property(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)),
               "allow a kernel its shared memory");
    return {function, property(CU_FUNC_ATTRIBUTE_PTX_VERSION) >= 90};
  }

  CUresult launch(const Kernel& kernel, const Launch& launch, std::span<const std::byte> arguments,
                  CUstream stream) const {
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
                                stream,
                                &overlap,
                                kernel.can_overlap ? 1U : 0U};
    void* parameter = const_cast<std::byte*>(arguments.data());
    return launch_kernel(&config, kernel.function, &parameter, nullptr);
  }
};

}  // namespace
}  // namespace keenpoint::gpu

keenpoint::Platform& keenpoint::cuda_platform() {
  return gpu::StreamPlatform<gpu::Cuda>::instance();
}
