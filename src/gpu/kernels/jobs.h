// The arguments of a kernel's second entry point, which runs several launches in one grid. The
// blocks of each follow one another along x.
#pragma once

#include "rules/base.h"

namespace keenpoint::gpu {

constexpr int kMaxJobs = 32;

struct JobTable {
  u32 first_blocks[kMaxJobs];  // ~0 past the last job.
  u32 counts_x[kMaxJobs];
  u16 counts_y[kMaxJobs];
};

// Arguments travel with the launch, where every driver has room for 4 KiB, less a few of its own.
constexpr int jobs_per_launch(u64 argument_bytes) {
  const u64 count = (4000 - sizeof(JobTable)) / argument_bytes;
  return count < kMaxJobs ? static_cast<int>(count) : kMaxJobs;
}

template <typename Args>
struct Jobs {
  static_assert(sizeof(JobTable) % alignof(Args) == 0);
  JobTable table;
  Args args[jobs_per_launch(sizeof(Args))];
};

}  // namespace keenpoint::gpu
