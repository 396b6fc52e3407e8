// The calls of HIP that Keenpoint makes, for one device whose memory is the host's and whose work
// is done when a call returns.

#include <dlfcn.h>
#include <hip/hip_runtime_api.h>

#include <cstdint>
#include <cstdio>
#include <cstring>
#include <new>

#include "grid.h"

namespace {

constexpr std::align_val_t kAlignment{256};
constexpr std::size_t kMostBytes = std::size_t{1} << 32;
constexpr std::size_t kMostArgumentBytes = 4096;

template <typename T>
hipError_t give(T* to, T value) {
  *to = value;
  return hipSuccess;
}

void* this_library() {
  Dl_info info{};
  dladdr(&keenpoint::emulated::running, &info);
  return dlopen(info.dli_fname, RTLD_NOW | RTLD_NOLOAD);
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
hipError_t hipInit(unsigned /*flags*/) { return hipSuccess; }
hipError_t hipGetLastError() { return hipSuccess; }
const char* hipGetErrorString(hipError_t error) {
  return error == hipErrorOutOfMemory ? "out of memory" : "invalid value";
}

hipError_t hipGetDeviceCount(int* count) { return give(count, 1); }
hipError_t hipDeviceGet(hipDevice_t* device, int index) { return give(device, index); }
hipError_t hipGetDevice(int* device) { return give(device, 0); }
hipError_t hipSetDevice(int device) { return device == 0 ? hipSuccess : hipErrorInvalidDevice; }
hipError_t hipDeviceGetName(char* name, int length, hipDevice_t /*device*/) {
  std::snprintf(name, length, "emulated");
  return hipSuccess;
}
hipError_t hipDeviceGetAttribute(int* value, hipDeviceAttribute_t which, int /*device*/) {
  return which == hipDeviceAttributeMultiprocessorCount ? give(value, 104) : hipErrorInvalidValue;
}

hipError_t hipStreamCreateWithFlags(hipStream_t* stream, unsigned /*flags*/) {
  return give(stream, {});
}
hipError_t hipStreamDestroy(hipStream_t /*stream*/) { return hipSuccess; }
hipError_t hipStreamSynchronize(hipStream_t /*stream*/) { return hipSuccess; }
hipError_t hipStreamIsCapturing(hipStream_t /*stream*/, hipStreamCaptureStatus* status) {
  return give(status, hipStreamCaptureStatusNone);
}
hipError_t hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode* /*mode*/) { return hipSuccess; }

hipError_t hipMalloc(void** memory, std::size_t bytes) {
  *memory = bytes <= kMostBytes ? operator new(bytes, kAlignment, std::nothrow) : nullptr;
  if (*memory == nullptr) return hipErrorOutOfMemory;
  // So that no kernel can count on zeros.
  std::memset(*memory, 0xA7, bytes);
  return hipSuccess;
}
hipError_t hipFree(void* memory) {
  operator delete(memory, kAlignment);
  return hipSuccess;
}
hipError_t hipHostMalloc(void** memory, std::size_t bytes, unsigned /*flags*/) {
  return hipMalloc(memory, bytes);
}
hipError_t hipHostFree(void* memory) { return hipFree(memory); }
hipError_t hipMemcpyAsync(void* to, const void* from, std::size_t bytes, hipMemcpyKind /*kind*/,
                          hipStream_t /*stream*/) {
  std::memcpy(to, from, bytes);
  return hipSuccess;
}

// Every kernel is linked into this library.
hipError_t hipModuleLoadData(hipModule_t* module, const void* /*image*/) {
  return give(module, static_cast<hipModule_t>(this_library()));
}
hipError_t hipModuleGetFunction(hipFunction_t* function, hipModule_t module, const char* name) {
  *function = static_cast<hipFunction_t>(dlsym(module, name));
  return *function != nullptr ? hipSuccess : hipErrorNotFound;
}

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned grid_x, unsigned grid_y,
                                 unsigned grid_z, unsigned threads, unsigned /*block_y*/,
                                 unsigned /*block_z*/, unsigned /*shared_bytes*/,
                                 hipStream_t /*stream*/, void** /*parameters*/, void** extra) {
  if (grid_x == 0 || grid_y == 0 || grid_z == 0 || threads > keenpoint::emulated::kMaxThreads ||
      std::uint64_t{grid_x} * threads > UINT32_MAX || extra[0] != HIP_LAUNCH_PARAM_BUFFER_POINTER ||
      extra[2] != HIP_LAUNCH_PARAM_BUFFER_SIZE ||
      *static_cast<std::size_t*>(extra[3]) > kMostArgumentBytes) {
    return hipErrorInvalidValue;
  }
  // A kernel reads its argument in place, and never as a parameter.
  keenpoint::emulated::run_grid(reinterpret_cast<void (*)()>(function), {grid_x, grid_y, grid_z},
                                threads, extra[1]);
  return hipSuccess;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
