// The CPU's operations, each on one image.
#pragma once

#include "core/backend.h"
#include "cpu/candidates.h"
#include "cpu/team.h"

namespace keenpoint::cpu {

void threshold(const Team& team, const ImageView& image, const MutableImageView& out,
               ThresholdMode mode, double level, double max_value);
int threshold_level(const Team& team, const ImageView& image, LevelMethod method);
void to_grey(const Team& team, const ImageView& image, const MutableImageView& out,
             ColorOrder order);
void shrink(const Team& team, const ImageView& image, const MutableImageView& out, ShrinkMode mode);
void sobel(const Team& team, const ImageView& image, const MutableImageView& gx,
           const MutableImageView& gy, const SobelOptions& options);
void canny(const Team& team, const ImageView& image, const MutableImageView& out,
           const CannyPlan& plan);
void corner_response(const Team& team, const ImageView& image, const MutableImageView& out,
                     const ResponsePlan& plan);
void nms(const Team& team, const ImageView& scores, const MutableImageView& out,
         const PeakPlan& plan);

void fast(const Team& team, const ImageView& image, const FastPlan& plan, Candidates& candidates);
void corners(const Team& team, const ImageView& image, const CornerPlan& plan,
             Candidates& candidates);
void peaks(const Team& team, const ImageView& scores, const PeakPlan& plan, Candidates& candidates);

}  // namespace keenpoint::cpu
