// A run: images are read in order, worked on by all threads, and written in order.
#pragma once

#include "request.h"

namespace keenpoint::cli {

ExitStatus run_pipeline(const Request& request);

}  // namespace keenpoint::cli
