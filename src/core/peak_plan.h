// The checked options of a suppression.
#pragma once

#include <optional>

#include "core/check.h"
#include "rules/plans.h"

namespace keenpoint {

// The greatest order of a list's f32 score that is not above the threshold.
s32 listed_floor(PixelType type, double threshold);

TieRule plan_ties(const Check& check, Ties ties);

// For a map of this type and shape. Without a threshold every score but NaN can be kept.
PeakPlan plan_peaks(const Check& check, PixelType type, Shape shape, int radius, Ties ties,
                    int rounds, std::optional<double> threshold);

}  // namespace keenpoint
