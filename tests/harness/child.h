// A part of a test that runs in a forked child.
#pragma once

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <functional>

namespace keenpoint::test {

// Expects `test` to end without a failure, a crash or a hang.
inline void in_a_child(const std::function<void()>& test) {
  std::fflush(stdout);
  const pid_t child = fork();
  ASSERT_NE(child, -1);
  if (child == 0) {
    alarm(300);
    EXPECT_NO_THROW(test());
    std::fflush(stdout);
    _exit(testing::Test::HasFailure() ? 1 : 0);
  }
  int status = 0;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0) << "the child's signal was " << WTERMSIG(status);
}

}  // namespace keenpoint::test
