// AMD GPUs through HIP. It has no contexts: each thread has a current device.

// Without the C++ overloads, each function has one type to import.
#define __HIP_DISABLE_CPP_FUNCTIONS__  // NOLINT(bugprone-reserved-identifier)
#define __HIP_PLATFORM_AMD__           // NOLINT(bugprone-reserved-identifier)
#include <hip/hip_runtime_api.h>
// HIP defines it away, and libstdc++ uses it as an attribute.
#undef __noinline__

#include "gpu/runtime/stream_platform.h"

namespace keenpoint::gpu {

std::span<const Module> hip_modules();

namespace {

class Hip : Library {
  using Use = DriverUser<Hip>;

 public:
  using Result = hipError_t;
  using Context = hipDevice_t;
  using Stream = hipStream_t;
  using LoadedModule = hipModule_t;
  using Function = hipFunction_t;
  using Kernel = hipFunction_t;
  using Pointer = hipDeviceptr_t;

  static constexpr auto kName = "HIP";
  static constexpr auto kKind = Device::Kind::hip;
  static constexpr auto kJobBytes = kHipJobBytes;
  static constexpr auto kSuccess = hipSuccess;
  static constexpr auto kNotFound = hipErrorNotFound;
  static constexpr auto kMultiprocessors = hipDeviceAttributeMultiprocessorCount;
  static constexpr auto kOrderedStream = hipStreamDefault;
  static constexpr auto kNotCapturing = hipStreamCaptureStatusNone;
  static constexpr auto kRelaxedCapture = hipStreamCaptureModeRelaxed;

  class Scope {
   public:
    explicit Scope(hipDevice_t device) {
      std::ignore = Use::driver().get_current_device(&callers_);
      std::ignore = Use::driver().set_current_device(device);
    }
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() { std::ignore = Use::driver().set_current_device(callers_); }

   private:
    hipDevice_t callers_ = 0;
  };

  // Only the headers' own major version is sure to have their constants.
  Hip() : Library(concat("libamdhip64.so.", HIP_VERSION_MAJOR).c_str()) {}

  static std::span<const Module> modules() { return hip_modules(); }

  KP_IMPORT_AS(initialize, hipInit);
  KP_IMPORT_AS(count_devices, hipGetDeviceCount);
  KP_IMPORT_AS(get_device, hipDeviceGet);
  KP_IMPORT_AS(get_name, hipDeviceGetName);
  KP_IMPORT_AS(get_attribute, hipDeviceGetAttribute);
  KP_IMPORT_AS(load_module, hipModuleLoadData);
  KP_IMPORT_AS(get_function, hipModuleGetFunction);
  KP_IMPORT_AS(create_stream, hipStreamCreateWithFlags);
  KP_IMPORT_AS(destroy_stream, hipStreamDestroy);
  KP_IMPORT_AS(synchronize, hipStreamSynchronize);
  KP_IMPORT_AS(get_capture_status, hipStreamIsCapturing);
  KP_IMPORT_AS(exchange_capture_mode, hipThreadExchangeStreamCaptureMode);
  KP_IMPORT_AS(allocate, hipMalloc);
  KP_IMPORT_AS(release, hipFree);
  KP_IMPORT_AS(unpin, hipHostFree);

  // What only this file calls.
  KP_IMPORT_AS(get_error_string, hipGetErrorString);
  KP_IMPORT_AS(take_last_error, hipGetLastError);
  KP_IMPORT_AS(get_current_device, hipGetDevice);
  KP_IMPORT_AS(set_current_device, hipSetDevice);
  KP_IMPORT_AS(allocate_on_host, hipHostMalloc);
  KP_IMPORT_AS(copy_async, hipMemcpyAsync);
  KP_IMPORT_AS(launch_kernel, hipModuleLaunchKernel);

  [[nodiscard]] const char* explain(hipError_t result) const {
    // Or the caller's next check of a launch would find it.
    std::ignore = take_last_error();
    return get_error_string(result);
  }

  [[nodiscard]] static hipDevice_t start(hipDevice_t device, const std::string& /*name*/) {
    return device;
  }
  [[nodiscard]] static Kernel prepare(hipFunction_t function, hipDevice_t /*device*/) {
    return function;
  }

  hipError_t pin(void** memory, std::size_t bytes) const {
    return allocate_on_host(memory, bytes, hipHostMallocMapped | hipHostMallocCoherent);
  }

  hipError_t copy(void* to, const void* from, std::size_t bytes, hipStream_t stream) const {
    return copy_async(to, from, bytes, hipMemcpyDefault, stream);
  }

  hipError_t launch(Kernel kernel, const Launch& launch, std::span<const std::byte> arguments,
                    hipStream_t stream) const {
    // As one buffer, since ROCm 5 documents a list of parameters as not implemented.
    std::size_t size = arguments.size();
    std::array<void*, 5> extra{HIP_LAUNCH_PARAM_BUFFER_POINTER,
                               const_cast<std::byte*>(arguments.data()),
                               HIP_LAUNCH_PARAM_BUFFER_SIZE, &size, HIP_LAUNCH_PARAM_END};
    return launch_kernel(kernel, launch.grid.x, launch.grid.y, launch.grid.images, launch.threads,
                         1, 1, launch.extra_shared_bytes, stream, nullptr, extra.data());
  }
};

}  // namespace
}  // namespace keenpoint::gpu

keenpoint::Platform& keenpoint::hip_platform() { return gpu::StreamPlatform<gpu::Hip>::instance(); }
