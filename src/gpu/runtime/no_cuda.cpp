// Stands in for cuda.cpp in a build without its toolchain.

#include "core/platform.h"
#include "keenpoint/error.h"

keenpoint::Platform& keenpoint::cuda_platform() {
  throw DeviceError("this build has no CUDA back end");
}
