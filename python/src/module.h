// The parts of the extension module.
#pragma once

#include <nanobind/nanobind.h>

namespace keenpoint::python {

void bind_maps(nanobind::module_& module);
void bind_thresholds(nanobind::module_& module);
void bind_detectors(nanobind::module_& module);
void bind_point_operations(nanobind::module_& module);
void bind_superpoint(nanobind::module_& module);

}  // namespace keenpoint::python
