// The check of an error's type and words.
#pragma once

#include <gmock/gmock.h>

#include <functional>
#include <string>

#include "keenpoint/error.h"

namespace keenpoint::test {

template <typename Error = InvalidArgument>
void expect_refusal(const std::string& message, const std::function<void()>& call) {
  EXPECT_THAT(call, testing::ThrowsMessage<Error>(testing::HasSubstr(message)));
}

}  // namespace keenpoint::test
