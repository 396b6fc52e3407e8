#include "in_flight.h"

#include <nanobind/nanobind.h>
#include <pthread.h>
#include <unistd.h>

#include <chrono>
#include <optional>
#include <thread>

namespace keenpoint::python {
namespace {

namespace nb = nanobind;

// The GIL guards these.
int calls = 0;
bool has_run_exit_handlers = false;
std::optional<std::thread::id> exiting_thread;

void close_and_wait(void* /*unused*/) noexcept {
  // multiprocessing drops the handlers of a forked child without running them.
  if (!has_run_exit_handlers) return;
  exiting_thread = std::this_thread::get_id();
  while (calls > 0) {
    const nb::gil_scoped_release released;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

}  // namespace

InFlight::InFlight() {
  if (exiting_thread && exiting_thread != std::this_thread::get_id()) {
    PyEval_SaveThread();
    while (true) pause();
  }
  ++calls;
}

InFlight::~InFlight() { --calls; }

void InFlight::watch_for_exit() {
  // The threads that were making calls do not exist in a child.
  pthread_atfork(nullptr, nullptr, [] { calls = 0; });
  // An exit handler may still need other threads' calls. Arguments are freed after the last one.
  nb::module_::import_("atexit").attr("register")(
      nb::cpp_function([](nb::handle /*unused*/) { has_run_exit_handlers = true; }),
      nb::capsule(&calls, close_and_wait));
}

}  // namespace keenpoint::python
