// Time on the GPU itself.
#pragma once

#include "timing.h"

namespace keenpoint::bench {

// The time of each kernel of one run, and their sum, as CUPTI records them. A kernel that
// was started early counts from the end of the one before it. Once CUPTI has been used, launches
// cost more, so wall times are measured first.
Parts kernel_clock(const Job& job);

}  // namespace keenpoint::bench
