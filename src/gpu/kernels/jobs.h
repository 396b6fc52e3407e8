// The arguments of a kernel's second entry point, which runs several launches in one grid. The
// blocks of each follow one another along x.
#pragma once

#include "rules/base.h"

namespace keenpoint::gpu {

constexpr int kMaxJobs = 128;

// Arguments travel with the launch. HIP has room for 4 KiB, less a few of its own. CUDA has for 32,
// but each 10 cost an H100 2 microseconds; these hold 64 jobs of most kernels.
constexpr u64 kHipJobBytes = 4000;
constexpr u64 kCudaJobBytes = 20000;

struct JobTable {
  u32 first_blocks[kMaxJobs];  // ~0 past the last job.
  u32 counts_x[kMaxJobs];
  u16 counts_y[kMaxJobs];
};

constexpr int jobs_per_launch(u64 job_bytes, u64 argument_bytes) {
  const u64 count = (job_bytes - sizeof(JobTable)) / argument_bytes;
  return count < kMaxJobs ? static_cast<int>(count) : kMaxJobs;
}

template <typename Args, u64 JobBytes>
struct JobsWithin {
  static_assert(sizeof(JobTable) % alignof(Args) == 0);
  JobTable table;
  Args args[jobs_per_launch(JobBytes, sizeof(Args))];
};

}  // namespace keenpoint::gpu
