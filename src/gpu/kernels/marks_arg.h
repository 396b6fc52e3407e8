// What a detector hands to the selection stage.
#pragma once

#include "gpu/kernels/arguments.h"
#include "rules/plans.h"

namespace keenpoint::gpu {

constexpr int kBandHeight = 8;
constexpr int kBandsPerTile = kTileHeight / kBandHeight;
constexpr int kWordsPerTileRow = kTileWidth / 32;

constexpr int kLevelSlots = 32;

// Marking clears the first, and emitting fills the rest.
struct ListState {
  u32 finished_blocks;
  u32 found;
  u32 listed;  // The keys that are ranked. Culling makes them fewer.
  Level levels[kLevelSlots];
  u32 level_starts[kLevelSlots + 1];  // The keys on the levels before each, and on all.
};

struct MarksArg {
  ArrayArg<u32> bits;    // One for each pixel of whole tiles, set at the candidates.
  ArrayArg<u32> counts;  // For each band of rows, then for each tile across.
  ArrayArg<ListState> state;
  PlaneArg<const u8> mask;  // Optional.
  int border;
};

}  // namespace keenpoint::gpu
