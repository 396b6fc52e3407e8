// What can be asked of HIP without an AMD GPU.

#include <dlfcn.h>
#include <gmock/gmock.h>
#include <hip/hip_version.h>

#include "core/check.h"
#include "keenpoint/context.h"

namespace keenpoint::test {
namespace {

TEST(Hip, FindsEveryFunctionThatItCallsInTheInstalledRuntime) {
  if (dlopen(concat("libamdhip64.so.", HIP_VERSION_MAJOR).c_str(), RTLD_LAZY) == nullptr) {
    GTEST_SKIP() << "no HIP runtime";
  }
  // Both reasons come after all functions have been imported.
  EXPECT_THAT([] { Context::on_hip_stream(nullptr, 99); },
              testing::ThrowsMessage<DeviceError>(
                  testing::ContainsRegex("hip:99 is missing \\((HIP could not|there are)")));
}

}  // namespace
}  // namespace keenpoint::test
