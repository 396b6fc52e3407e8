// Suppression in several rounds.
#pragma once

#include "cpu/candidates.h"
#include "cpu/team.h"

namespace keenpoint::cpu {

void nms_in_rounds(const Team& team, const ImageView& scores, const MutableImageView& out,
                   const PeakPlan& plan);
void peaks_in_rounds(const Team& team, const ImageView& scores, const PeakPlan& plan,
                     Candidates& candidates);

// One round over the band's rows, among the pixels where `retired` is 0.
void live_peaks(const Band& band, const ImageView& scores, const ImageView& retired,
                const PeakPlan& plan, BandCandidates candidates);

}  // namespace keenpoint::cpu
