// What calls throw. Host memory that runs out throws std::bad_alloc.
#pragma once

#include <stdexcept>

namespace keenpoint {

/// A refused argument. The message names it, its value and what is allowed; nothing was written.
class InvalidArgument : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

/// An image whose pixel type the call does not take.
class InvalidType : public InvalidArgument {
 public:
  using InvalidArgument::InvalidArgument;
};

/// A device that is missing, out of memory or failing.
class DeviceError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace keenpoint
