// Time on the GPU itself.
#pragma once

#include "timing.h"

namespace keenpoint::bench {

// The time of each kernel and fill of one run, and their sum, as CUPTI records them. Once it has
// been used, launches cost more, so wall times are measured first.
Parts kernel_clock(const Job& job);

}  // namespace keenpoint::bench
