// The CPU's operations, each on one image.
#pragma once

#include "core/backend.h"
#include "cpu/candidates.h"
#include "cpu/team.h"

namespace keenpoint::cpu {

void threshold(const Team& team, const ImageView& image, const MutableImageView& out,
               ThresholdMode mode, double level, double max_value);
int threshold_level(const Team& team, const ImageView& image, LevelMethod method);
void to_f32(const Team& team, const ImageView& image, const MutableImageView& out);
void to_grey(const Team& team, const ImageView& image, const MutableImageView& out,
             ColorOrder order);
void shrink(const Team& team, const ImageView& image, const MutableImageView& out, ShrinkMode mode);
void sobel(const Team& team, const ImageView& image, const MutableImageView& gx,
           const MutableImageView& gy, const SobelOptions& options);
void gradient(const Team& team, const ImageView& image, const MutableImageView& magnitude,
              const MutableImageView& sector, const GradientPlan& plan);
void edge_classes(const Team& team, const ImageView& magnitude, const ImageView& sector,
                  const MutableImageView& out, const EdgeLimits& limits);
void hysteresis(const Team& team, const ImageView& classes, const MutableImageView& out);
void canny(const Team& team, const ImageView& image, const MutableImageView& out,
           const CannyPlan& plan);
void structure_tensor(const Team& team, TensorTerms gradients, TensorOutput out, int block);
void tensor_response(const Team& team, TensorTerms terms, const MutableImageView& out,
                     const ResponsePlan& plan);
void corner_response(const Team& team, const ImageView& image, const MutableImageView& out,
                     const ResponsePlan& plan);
void nms(const Team& team, const ImageView& scores, const MutableImageView& out,
         const PeakPlan& plan);

void fast(const Team& team, const ImageView& image, const FastPlan& plan, Candidates& candidates);
void corners(const Team& team, const ImageView& image, const CornerPlan& plan,
             Candidates& candidates);
void peaks(const Team& team, const ImageView& scores, const PeakPlan& plan, Candidates& candidates);

}  // namespace keenpoint::cpu
