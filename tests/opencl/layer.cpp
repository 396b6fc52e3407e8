// An OpenCL layer that makes a driver poorer than PoCL's own settings can. KEENPOINT_TEST_PRETEND
// holds any of these words:
//
//   no-f64        No device has f64, and a module that asks for it is not valid.
//   no-spirv      No device takes SPIR-V.
//   no-compiler   Only binaries can be loaded.
//   no-binaries   No binary is valid.
//   low-memory    Every third buffer cannot be made.
//   minimal-gpu   PoCL's single-threaded device is a GPU.

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <span>
#include <string_view>

namespace {

cl_icd_dispatch driver;
cl_icd_dispatch layer;

bool pretends(std::string_view word) {
  const char* words = std::getenv("KEENPOINT_TEST_PRETEND");
  return words != nullptr && std::string_view(words).contains(word);
}

template <typename T>
cl_int answer(T value, void* to, std::size_t* size) {
  if (to != nullptr) std::memcpy(to, &value, sizeof value);
  if (size != nullptr) *size = sizeof value;
  return CL_SUCCESS;
}

std::nullptr_t refuse(cl_int reason, cl_int* status) {
  if (status != nullptr) *status = reason;
  return nullptr;
}

bool is_minimal(cl_device_id device) {
  std::array<char, 1024> name{};
  driver.clGetDeviceInfo(device, CL_DEVICE_NAME, name.size(), name.data(), nullptr);
  return std::string_view(name.data()).starts_with("cpu-minimal");
}

cl_int get_device_info(cl_device_id device, cl_device_info what, std::size_t room, void* to,
                       std::size_t* size) {
  if (what == CL_DEVICE_DOUBLE_FP_CONFIG && pretends("no-f64")) {
    return answer(cl_device_fp_config{0}, to, size);
  }
  if (what == CL_DEVICE_IL_VERSION && pretends("no-spirv")) return answer('\0', to, size);
  if (what == CL_DEVICE_TYPE && pretends("minimal-gpu") && is_minimal(device)) {
    return answer(cl_device_type{CL_DEVICE_TYPE_GPU}, to, size);
  }
  return driver.clGetDeviceInfo(device, what, room, to, size);
}

bool declares_f64(std::span<const std::uint32_t> words) {
  // OpTypeFloat with its length, then any identifier, then the width.
  for (std::size_t i = 5; i < words.size(); i += words[i] >> 16) {
    if (words[i] == (3 << 16 | 22) && words[i + 2] == 64) return true;
  }
  return false;
}

cl_program create_with_il(cl_context context, const void* il, std::size_t bytes, cl_int* status) {
  if (pretends("no-compiler")) return refuse(CL_COMPILER_NOT_AVAILABLE, status);
  if (pretends("no-f64") && declares_f64({static_cast<const std::uint32_t*>(il), bytes / 4})) {
    return refuse(CL_INVALID_VALUE, status);
  }
  return driver.clCreateProgramWithIL(context, il, bytes, status);
}

cl_program create_with_binary(cl_context context, cl_uint count, const cl_device_id* devices,
                              const std::size_t* sizes, const unsigned char** binaries,
                              cl_int* statuses, cl_int* status) {
  if (pretends("no-binaries")) return refuse(CL_INVALID_BINARY, status);
  return driver.clCreateProgramWithBinary(context, count, devices, sizes, binaries, statuses,
                                          status);
}

cl_mem create_buffer(cl_context context, cl_mem_flags flags, std::size_t bytes, void* host,
                     cl_int* status) {
  static int requests = 0;
  if (pretends("low-memory") && requests++ % 3 == 0) {
    return refuse(CL_MEM_OBJECT_ALLOCATION_FAILURE, status);
  }
  return driver.clCreateBuffer(context, flags, bytes, host, status);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
cl_int clGetLayerInfo(cl_layer_info what, std::size_t /*room*/, void* to, std::size_t* size) {
  if (what != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
  return answer(cl_layer_api_version{CL_LAYER_API_VERSION_100}, to, size);
}

cl_int clInitLayer(cl_uint count, const cl_icd_dispatch* below, cl_uint* own_count,
                   const cl_icd_dispatch** own) {
  *own_count = std::min<cl_uint>(count, sizeof layer / sizeof(void*));
  std::memcpy(&driver, below, *own_count * sizeof(void*));
  layer = driver;
  layer.clGetDeviceInfo = get_device_info;
  layer.clCreateProgramWithIL = create_with_il;
  layer.clCreateProgramWithBinary = create_with_binary;
  layer.clCreateBuffer = create_buffer;
  *own = &layer;
  return CL_SUCCESS;
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
