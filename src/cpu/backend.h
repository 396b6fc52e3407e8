// The back end that runs on the host's cores.
#pragma once

#include <memory>

#include "core/backend.h"

namespace keenpoint::cpu {

// `threads` and `eager` are as for ThreadPool.
std::unique_ptr<Backend> make_backend(int threads, bool eager = false);

}  // namespace keenpoint::cpu
