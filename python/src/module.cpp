#include "module.h"

#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include "../../cli/image_endings.h"
#include "array.h"
#include "context_pool.h"
#include "in_flight.h"

namespace nb = nanobind;
using namespace nb::literals;

NB_MODULE(_core, module) {  // NOLINT
  using namespace keenpoint;
  using python::ContextPool;

  module.attr("__version__") = KEENPOINT_VERSION;
  module.attr("_IMAGE_ENDINGS") = cli::kImageEndings;
  // The table of array libraries lives as long as the process, and holds some of this module.
  nb::set_leak_warnings(false);
  python::InFlight::watch_for_exit();

  nb::exception<DeviceError>(module, "DeviceError", PyExc_RuntimeError).attr("__doc__") =
      "A device is missing, out of memory or failing.";
  nb::register_exception_translator([](const std::exception_ptr& thrown, void* /*unused*/) {
    try {
      std::rethrow_exception(thrown);
    } catch (const InvalidType& error) {
      PyErr_SetString(PyExc_TypeError, error.what());
    }
  });

  nb::class_<ContextPool>(module, "Context",
                          R"(Scratch memory and a thread limit for calls to run on.

Each thread has one by default. Make one to limit some calls' threads, to fix their device, or to
give a CUDA graph scratch memory of its own, which then lasts as long as the context. Threads that
share a context take turns.)")
      .def(
          "__init__",
          [](ContextPool* self, nb::handle device, int threads) {
            new (self) ContextPool(device.is_none()
                                       ? std::nullopt
                                       : std::optional(Device::parse(nb::str(device).c_str())),
                                   threads);
          },
          "device"_a = nb::none(), nb::kw_only(), "threads"_a = 0);

  module.def(
      "devices",
      [] {
        nb::list names;
        for (const Device device : devices()) names.append(device.name());
        return names;
      },
      R"(The devices that can be used, such as ["cpu", "cuda:0"]. This starts the GPU drivers.)");
  module.def("set_num_threads", ContextPool::set_default_threads, "threads"_a,
             "Limits the CPU threads of calls that are given no context. 0 is one for each core.");
  module.def("_allocate", python::allocate);

  python::bind_maps(module);
  python::bind_thresholds(module);
  python::bind_detectors(module);
  python::bind_point_operations(module);
  python::bind_superpoint(module);
}
