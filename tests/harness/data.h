// Tests that need the data which the project does not carry.
#pragma once

#include <gtest/gtest.h>

#include <filesystem>

#include "support/photos.h"

namespace keenpoint::test {

class WithData : public testing::Test {
 protected:
  void SetUp() override {
    const auto folder = data_folder();
    if (!folder) GTEST_SKIP() << "KEENPOINT_TEST_DATA is not set";
    data_ = *folder;
  }

  [[nodiscard]] const std::filesystem::path& data() const { return data_; }

 private:
  std::filesystem::path data_;
};

}  // namespace keenpoint::test
