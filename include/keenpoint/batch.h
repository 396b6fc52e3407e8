// Batches of images that differ in size, type or options.
#pragma once

#include <cstddef>
#include <functional>

#include "keenpoint/context.h"

namespace keenpoint {

using BatchTask = std::function<void(Context&, std::size_t)>;

/// Runs `task(on, i)` for each i below `count`. A task makes its calls on `on`, and must not touch
/// what another task writes.
///
/// On the CPU, tasks may run on several threads at once. CUDA and HIP hold the launches back, and
/// then run each kernel for many tasks in one grid. So a task's outputs must outlive `run_batch`,
/// and are filled only when it returns, or when the task calls `on.wait()`.
///
/// If a task throws, so does this, and any output may be left unfinished.
void run_batch(Context& context, std::size_t count, const BatchTask& task);

}  // namespace keenpoint
