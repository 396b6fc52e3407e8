// What a call accepts. Anything larger is refused before any work is done.
#pragma once

#include <cstdint>

namespace keenpoint {

inline constexpr int kMaxSide = 1 << 20;
inline constexpr std::int64_t kMaxPixels = (std::int64_t{1} << 32) - 1;  ///< In one image.
inline constexpr int kMaxChannels = 256;
inline constexpr int kMaxBatch = 65535;
inline constexpr int kMaxBlock = 15;   ///< The side of a corner response's window.
inline constexpr int kMaxLevels = 32;  ///< Of a pyramid, which has up to kMaxPixels in all.
inline constexpr int kMaxRefineRadius = 31;
inline constexpr std::int64_t kMaxGivenPoints = (1U << 31) - 1;  ///< To avoid, refine or describe.
inline constexpr int kMaxThreads = 1024;
inline constexpr std::uint64_t kMaxWeightBytes = 1 << 28;  ///< In a file of weights.

}  // namespace keenpoint
