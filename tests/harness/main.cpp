#include <gtest/gtest.h>

#include <exception>
#include <iostream>

#include "harness/engines.h"

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  if (!GTEST_FLAG_GET(list_tests)) {
    try {
      std::cout << "Engines: " << testing::PrintToString(keenpoint::test::engine_names()) << '\n';
    } catch (const std::exception& error) {
      std::cerr << error.what() << '\n';
      return 1;
    }
  }
  return RUN_ALL_TESTS();
}
