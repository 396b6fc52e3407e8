// A vendor's driver, loaded at run time so that one binary starts on any machine.
#pragma once

#include <dlfcn.h>

#include "core/check.h"
#include "core/fork.h"
#include "keenpoint/error.h"

// These declare a member for one of the library's functions. A vendor's header may rename the
// function to a later version, so the name is expanded before it is quoted.
#define KP_QUOTE(name) #name
// NOLINTBEGIN(bugprone-macro-parentheses): they declare a name.
#define KP_IMPORT_AS(member, name) \
  decltype(&::name) member = find<decltype(&::name)>(KP_QUOTE(name))
#define KP_IMPORT(name) KP_IMPORT_AS(name, name)
// NOLINTEND(bugprone-macro-parentheses)

namespace keenpoint::gpu {

[[noreturn]] inline void refuse_forked(const char* driver) {
  throw DeviceError(concat(driver,
                           " was started before this process was forked, and cannot be used in it: "
                           "start processes with the \"spawn\" method"));
}

// It is never unloaded: drivers keep threads and exit handlers.
class Library {
 public:
  explicit Library(const char* name) : handle_(dlopen(name, RTLD_NOW | RTLD_LOCAL)) {
    if (handle_ == nullptr) throw DeviceError(concat("no driver: ", dlerror()));
  }

  template <typename Function>
  Function find(const char* name) const {
    void* const function = dlsym(handle_, name);
    if (function == nullptr) throw DeviceError(concat("the driver is too old: it lacks ", name));
    return reinterpret_cast<Function>(function);
  }

 private:
  void* handle_;
};

}  // namespace keenpoint::gpu
