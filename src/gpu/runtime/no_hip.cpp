// Stands in for hip.cpp in a build without its toolchain.

#include "core/platform.h"
#include "keenpoint/error.h"

keenpoint::Platform& keenpoint::hip_platform() {
  throw DeviceError("this build has no HIP back end");
}
