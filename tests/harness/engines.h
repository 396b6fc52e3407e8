// Every way in which this machine can run a call.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "keenpoint/context.h"

namespace keenpoint::test {

// Runs `test` on each GPU, and on the CPU with each instruction set and several thread counts. It
// stops at the first failure.
//
// KEENPOINT_TEST_DEVICES, such as "cpu,opencl", names the devices to use; all must exist.
// KEENPOINT_TEST_TARGETS, such as "NEON,SVE", does the same for instruction sets, and runs each
// with one thread count only.
void on_every_engine(const std::function<void(Context&)>& test);

// Runs `test` with the CPU's engines cut down to the one that `draw` picks.
void with_one_cpu_engine(std::uint64_t draw, const std::function<void()>& test);

const std::vector<Device>& tested_devices();
std::vector<std::string> engine_names();

// Whether a device refuses f64 pixels.
bool lacks_f64(Device device);

}  // namespace keenpoint::test
