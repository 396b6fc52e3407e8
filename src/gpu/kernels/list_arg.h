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
  RowLength row;
  u32 limit;
  int is_ranked;
  int is_spaced;
};

// Sorting starts with runs of this length, and each pass merges this many.
constexpr int kRunLength = 1024;
constexpr int kMergeBits = 5;
constexpr int kRunsPerMerge = 1 << kMergeBits;

// The length of the sorted runs that a merging pass reads.
KP_INLINE u64 run_length_before(int pass) { return u64{kRunLength} << (kMergeBits * pass); }

// Three kernels come in two widths. The narrow one is for devices that cannot run the other.
constexpr int kNarrowThreads = 256;
constexpr int kEmitThreads = 512;
constexpr int kSortThreads = kRunLength;
constexpr int kSpaceThreads = 1024;

template <int Threads>
struct EmitArgs {
  static constexpr int kThreads = Threads;
  MarksArg marks;
  PlaneArg<const u8> scores;
  PixelType score_type;
  int bands_per_block;
  ListArg list;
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

struct PointNode {
  int x;
  int y;
  u32 next;
};

template <int Threads>
struct SpaceArgs {
  static constexpr int kThreads = Threads;
  // Up to this many kept points are looked up in shared memory.
  static constexpr u32 kMaxSharedPoints = 2 * Threads;
  ListArg list;
  s64 spacing;
  int reach;  // The greatest offset along an axis that is too near.
  // For longer lists, with `limit` entries each.
  ArrayArg<u32> heads;
  ArrayArg<PointNode> nodes;
};

}  // namespace keenpoint::gpu
