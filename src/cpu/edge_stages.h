// Canny's first two stages, joined, for any image.
#pragma once

#include "cpu/hysteresis.h"
#include "rules/plans.h"

namespace keenpoint::cpu {

// Fills the band's rows of the planes.
void classify_in_stages(const Band& band, const ImageView& image, const CannyPlan& plan,
                        const EdgePlanes& planes);

}  // namespace keenpoint::cpu
