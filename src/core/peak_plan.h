// The checked options of a suppression.
#pragma once

#include <optional>

#include "core/check.h"
#include "rules/plans.h"

namespace keenpoint {

TieRule plan_ties(const Check& check, Ties ties);

// For a map of this type and shape. Without a threshold every score but NaN can be kept.
PeakPlan plan_peaks(const Check& check, PixelType type, Shape shape, int radius, Ties ties,
                    int rounds, std::optional<double> threshold);

}  // namespace keenpoint
