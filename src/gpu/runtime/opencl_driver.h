// The OpenCL loader's functions, and how their answers are read.
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include "gpu/runtime/library.h"

namespace keenpoint::gpu::opencl {

// NOLINTBEGIN(readability-identifier-naming)
struct Driver : Library {
  Driver() : Library("libOpenCL.so.1") {}

  KP_IMPORT(clBuildProgram);
  KP_IMPORT(clCreateBuffer);
  KP_IMPORT(clCreateCommandQueueWithProperties);
  KP_IMPORT(clCreateContext);
  KP_IMPORT(clCreateKernel);
  KP_IMPORT(clCreateProgramWithBinary);
  KP_IMPORT(clCreateProgramWithIL);
  KP_IMPORT(clEnqueueCopyBuffer);
  KP_IMPORT(clEnqueueNDRangeKernel);
  KP_IMPORT(clEnqueueReadBuffer);
  KP_IMPORT(clEnqueueWriteBuffer);
  KP_IMPORT(clFinish);
  KP_IMPORT(clFlush);
  KP_IMPORT(clGetCommandQueueInfo);
  KP_IMPORT(clGetDeviceIDs);
  KP_IMPORT(clGetDeviceInfo);
  KP_IMPORT(clGetKernelWorkGroupInfo);
  KP_IMPORT(clGetMemObjectInfo);
  KP_IMPORT(clGetPlatformIDs);
  KP_IMPORT(clGetPlatformInfo);
  KP_IMPORT(clGetProgramBuildInfo);
  KP_IMPORT(clGetProgramInfo);
  KP_IMPORT(clReleaseCommandQueue);
  KP_IMPORT(clReleaseKernel);
  KP_IMPORT(clReleaseMemObject);
  KP_IMPORT(clReleaseProgram);
  KP_IMPORT(clRetainCommandQueue);
  KP_IMPORT(clRetainContext);
  KP_IMPORT(clSetKernelArg);
};
// NOLINTEND(readability-identifier-naming)

inline const Driver& cl() {
  static const Driver driver;
  return driver;
}

inline bool is_forked() {
  static constinit ForkWatch started;
  return !started.claim();
}

inline void check_not_forked() {
  if (is_forked()) refuse_forked("OpenCL");
}

template <typename... Parts>
void check(cl_int status, const Parts&... action) {
  if (status == CL_SUCCESS) return;
  const bool lacks_memory = status == CL_MEM_OBJECT_ALLOCATION_FAILURE ||
                            status == CL_OUT_OF_HOST_MEMORY || status == CL_INVALID_BUFFER_SIZE;
  throw DeviceError(concat("OpenCL could not ", action..., ": ",
                           lacks_memory ? "out of memory, " : "", "error ", status));
}

// Gives back a reference, except in a forked child.
template <auto Function>
struct Release {
  template <typename Handle>
  void operator()(Handle handle) const {
    if (!is_forked()) (cl().*Function)(handle);
  }
};

template <typename Handle, auto Function>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release<Function>>;

using Kernel = Owned<cl_kernel, &Driver::clReleaseKernel>;
using Program = Owned<cl_program, &Driver::clReleaseProgram>;
using Queue = Owned<cl_command_queue, &Driver::clReleaseCommandQueue>;

// Each of these calls `query` with `subject` and then with room for the answer. A query that fails,
// as one about a later version's feature does, gives zero or nothing.
template <typename T, typename Query, typename... Subject>
T value_of(Query query, Subject... subject) {
  T value{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): handles are pointers.
  query(subject..., sizeof value, static_cast<void*>(&value), nullptr);
  return value;
}

template <typename T, typename Count = cl_uint, typename Query, typename... Subject>
std::vector<T> list_of(Query query, Subject... subject) {
  Count count = 0;
  if (query(subject..., 0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<T> values(count);
  query(subject..., count, values.data(), nullptr);
  return values;
}

template <typename Query, typename... Subject>
std::string text_of(Query query, Subject... subject) {
  const std::vector<char> text = list_of<char, std::size_t>(query, subject...);
  return text.empty() ? "" : text.data();
}

}  // namespace keenpoint::gpu::opencl
