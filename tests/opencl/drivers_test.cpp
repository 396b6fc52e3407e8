// Drivers that lack things, the choice among devices, and the cache of programs, all on PoCL.

#include <gmock/gmock.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <future>
#include <string>
#include <vector>

#include "core/check.h"
#include "harness/engines.h"

namespace keenpoint::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf, testing::ContainsRegex, testing::EndsWith, testing::HasSubstr,
    testing::SizeIs;

constexpr auto kSame = "the same bytes";
constexpr auto kNoCompiler = "KEENPOINT_TEST_PRETEND=no-compiler";

class OpenClDriver : public testing::Test {
 protected:
  void SetUp() override {
    const auto is_pocl = [](Device device) {
      return describe(device).ends_with("Portable Computing Language");
    };
    if (!std::ranges::all_of(devices(),
                             [&](Device device) {
                               return device.kind != Device::Kind::opencl || is_pocl(device);
                             }) ||
        std::ranges::none_of(tested_devices(), is_pocl)) {
      GTEST_SKIP() << "PoCL is not the one OpenCL driver";
    }
    fs::create_directories(folder_);
  }
  void TearDown() override { fs::remove_all(folder_); }

  // What the probe prints, with these further variables.
  [[nodiscard]] std::string probe(std::string_view variables = "",
                                  std::string_view arguments = "opencl sobel") const {
    const std::string command =
        concat("export OPENCL_LAYERS='" KEENPOINT_LAYER "' KEENPOINT_CACHE_DIR=", cache_, "; env ",
               variables, " '" KEENPOINT_PROBE "' ", arguments);
    FILE* const pipe = popen(command.c_str(), "r");
    std::string output(1 << 14, '\0');
    output.resize(std::fread(output.data(), 1, output.size(), pipe));
    EXPECT_EQ(pclose(pipe), 0) << command;
    return output;
  }

  [[nodiscard]] std::vector<fs::path> cached() const {
    return {fs::directory_iterator(cache_), fs::directory_iterator()};
  }

  fs::path folder_ = fs::path(testing::TempDir()) / concat("keenpoint-opencl-", getpid());
  fs::path cache_ = folder_ / "keenpoint";
};

TEST_F(OpenClDriver, SaysWhatADeviceThatIsPassedOverLacks) {
  EXPECT_THAT(probe("KEENPOINT_TEST_PRETEND=no-spirv"),
              AllOf(HasSubstr("device opencl:0 is missing"),
                    HasSubstr("Portable Computing Language, lacks a driver that takes SPIR-V")));
  EXPECT_THAT(probe("POCL_MAX_WORK_GROUP_SIZE=128"), HasSubstr("lacks work-groups of 256"));
  EXPECT_THAT(probe("POCL_CPU_LOCAL_MEM_SIZE=16384"), HasSubstr("lacks 32 KiB of local memory"));
}

TEST_F(OpenClDriver, RefusesF64PixelsByNameOnlyWithoutF64) {
  EXPECT_THAT(probe("", "opencl f64"), EndsWith(kSame));
  EXPECT_THAT(probe("KEENPOINT_TEST_PRETEND=no-f64", "opencl f64"),
              HasSubstr("cannot run threshold_f64: it needs f64"));
  EXPECT_THAT(probe("KEENPOINT_TEST_PRETEND=no-f64", "opencl otsu"), EndsWith(kSame));
}

// Each attempt gets a few buffers more, and so fails a little later.
TEST_F(OpenClDriver, WorksOnAfterRunningOutOfMemory) {
  EXPECT_THAT(probe("KEENPOINT_TEST_PRETEND=low-memory KEENPOINT_CACHE_DIR=", "opencl retry"),
              AllOf(ContainsRegex("(could not allocate [^\n]* out of memory[^\n]*\nOpenCL ){5}"),
                    EndsWith(kSame)));
}

TEST_F(OpenClDriver, PutsGpusFirstAndFindsADeviceByItsDescription) {
  const std::string two = "POCL_DEVICES='cpu cpu-minimal' KEENPOINT_CACHE_DIR=";
  EXPECT_THAT(probe(two, "opencl:Minimal sobel"),
              AllOf(ContainsRegex("opencl:[01] is cpu-minimal"), EndsWith(kSame)));
  EXPECT_THAT(probe(two + " KEENPOINT_TEST_PRETEND=minimal-gpu"),
              HasSubstr("opencl:0 is cpu-minimal"));
  EXPECT_THAT(probe(two, "opencl:mali sobel"),
              AllOf(HasSubstr("device opencl:mali is missing"), HasSubstr("opencl:1 (cpu-")));
}

TEST_F(OpenClDriver, CompilesAKernelOnceForEachDriver) {
  EXPECT_THAT(probe(kNoCompiler), HasSubstr("could not read the SPIR-V of sobel_3"));
  EXPECT_THAT(probe(), EndsWith(kSame));
  EXPECT_THAT(cached(), SizeIs(1));
  EXPECT_THAT(probe(kNoCompiler), EndsWith(kSame));
  EXPECT_THAT(probe(concat(kNoCompiler, " POCL_DRIVER_VERSION_OVERRIDE=99")),
              HasSubstr("could not read the SPIR-V"));
  EXPECT_THAT(probe("KEENPOINT_TEST_PRETEND=no-binaries"), EndsWith(kSame));
}

TEST_F(OpenClDriver, MendsADamagedCache) {
  ASSERT_THAT(probe(), EndsWith(kSame));
  const fs::path file = cached().at(0);
  const auto expect_mended = [&] {
    EXPECT_THAT(probe(kNoCompiler), HasSubstr("could not read the SPIR-V"));
    EXPECT_THAT(probe(), EndsWith(kSame));
    EXPECT_THAT(probe(kNoCompiler), EndsWith(kSame));
  };
  (std::fstream(file).seekp(-1000, std::ios::end)) << "damage";
  expect_mended();
  for (const std::uintmax_t size : {fs::file_size(file) / 2, std::uintmax_t{0}}) {
    fs::resize_file(file, size);
    expect_mended();
  }
}

TEST_F(OpenClDriver, RemovesTheProgramsUsedLongestAgoFromAFullCache) {
  ASSERT_THAT(probe(), EndsWith(kSame));
  const fs::path used = cached().at(0);
  const auto age = [](const fs::path& file, int days) {
    fs::last_write_time(file, fs::file_time_type::clock::now() - std::chrono::days(days));
  };
  const auto add = [&](const char* name, int days) {
    std::ofstream(cache_ / name).put('x');
    fs::resize_file(cache_ / name, 200 << 20);
    age(cache_ / name, days);
    return cache_ / name;
  };
  const fs::path newer = add("0000000000000001.keenpoint-program", 1);
  const fs::path older = add("0000000000000002.keenpoint-program", 2);
  const fs::path foreign = add("0000000000000003", 3);
  age(used, 4);
  ASSERT_THAT(probe(), EndsWith(kSame));
  ASSERT_THAT(probe("", "opencl f64"), EndsWith(kSame));
  EXPECT_THAT(cached(), testing::IsSupersetOf({used, newer, foreign}));
  EXPECT_FALSE(fs::exists(older));
}

TEST_F(OpenClDriver, SharesACacheBetweenProcessesThatStartTogether) {
  std::vector<std::future<std::string>> runs;
  for (int i = 0; i < 4; ++i)
    runs.push_back(std::async(std::launch::async, [&] { return probe(); }));
  for (auto& run : runs) EXPECT_THAT(run.get(), EndsWith(kSame));
  EXPECT_THAT(cached(), SizeIs(1));
  EXPECT_THAT(probe(kNoCompiler), EndsWith(kSame));
}

TEST_F(OpenClDriver, KeepsItsCacheWhereItIsToldOrGoesWithout) {
  // PoCL's own cache stays out of the way.
  const std::string in_folder =
      concat("XDG_CACHE_HOME=", folder_, " POCL_CACHE_DIR=", folder_ / "pocl");
  EXPECT_THAT(probe(in_folder + " KEENPOINT_CACHE_DIR="), EndsWith(kSame));
  EXPECT_FALSE(fs::exists(cache_));
  EXPECT_THAT(probe("-u KEENPOINT_CACHE_DIR " + in_folder), EndsWith(kSame));
  ASSERT_THAT(cached(), SizeIs(1));
  // No user can make a folder inside a file.
  EXPECT_THAT(probe(concat("KEENPOINT_CACHE_DIR=", cached()[0] / "inside")), EndsWith(kSame));
}

}  // namespace
}  // namespace keenpoint::test
