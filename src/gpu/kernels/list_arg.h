// The lists that the selection stage's kernels pass along.
#pragma once

#include "gpu/kernels/arguments.h"
#include "gpu/kernels/marks_arg.h"
#include "gpu/kernels/points_arg.h"
#include "rules/plans.h"

namespace keenpoint::gpu {

struct ListArg {
  ArrayArg<ListState> state;
  ArrayArg<u64> keys[2];  // Sorting moves the keys from one to the other and back.
  PointsArg out;
  int level_count;
  u32 limit;
  int is_ranked;
  int is_walked;  // The ranked keys go on to another kernel, which writes the points.
};

// Sorting starts with runs of this length, and each pass merges this many.
constexpr int kRunLength = 1 << 15;
constexpr int kMergeBits = 5;
constexpr int kRunsPerMerge = 1 << kMergeBits;

// The length of the sorted runs that a merging pass reads.
KP_INLINE u64 run_length_before(int pass) { return u64{kRunLength} << (kMergeBits * pass); }

// These kernels come in two widths. The narrow one is for devices that cannot run the other.
constexpr int kNarrowThreads = 256;
constexpr int kEmitThreads = 512;
constexpr int kSortThreads = 1024;
constexpr int kWalkThreads = 1024;

// For one level.
template <int Threads>
struct EmitArgs {
  static constexpr int kThreads = Threads;
  ListArg list;
  Level level;
  int level_index;
  int bands_per_block;
  u32 all_blocks;  // Of every level.
  ArrayArg<u32> bits;
  ArrayArg<u32> all_counts;
  u32 all_counts_size;
  u32 first_count;  // This level's.
  PlaneArg<const u8> scores;
  PixelType score_type;
};

template <int Threads>
struct SortArgs {
  static constexpr int kThreads = Threads;
  ListArg list;
};

struct MergeArgs {
  static constexpr int kThreads = 256;
  static constexpr int kKeysPerBlock = 64;
  ListArg list;
  int pass;
};

template <int Threads>
struct ThinArgs {
  static constexpr int kThreads = Threads;
  // Up to this many spaced points are looked up in shared memory.
  static constexpr u32 kMaxSharedPoints = 2 * Threads;
  ListArg list;
  Spacing spacing;
  u32 most_spaced;
  // For more, with `most_spaced` entries each.
  ArrayArg<u32> heads;
  ArrayArg<PointNode> nodes;
  CellGrid cells;
  u32 per_cell;
  ArrayArg<u32> in_cell;  // Zeros at first.
  u32 quotas;             // If there are any, keys are written for them in place of points.
};

template <int Threads>
struct QuotaArgs {
  static constexpr int kThreads = Threads;
  ListArg list;
  int is_thinned;
};

}  // namespace keenpoint::gpu
