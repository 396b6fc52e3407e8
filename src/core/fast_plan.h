// The checked options of FAST, which ORB has too.
#pragma once

#include "core/check.h"
#include "keenpoint/fast.h"
#include "rules/plans.h"

namespace keenpoint {

constexpr int kFastMargin = 3;

// It finds the candidates down to the selection's fallback, if that has one.
FastPlan plan_fast(const Check& check, PixelType type, const FastOptions& options);

// The greatest order whose score does not pass the threshold.
s32 fast_floor(PixelType type, double threshold);

}  // namespace keenpoint
