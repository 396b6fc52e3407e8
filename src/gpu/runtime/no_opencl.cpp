// Stands in for opencl.cpp in a build without its toolchain.

#include "core/platform.h"
#include "keenpoint/error.h"

keenpoint::Platform& keenpoint::opencl_platform() {
  throw DeviceError("this build has no OpenCL back end");
}

keenpoint::Device keenpoint::opencl_device_of(void* /*queue*/) {
  opencl_platform();
  return {};
}
