// The response from gradients or their products, which wide images end with too.
#pragma once

#include "core/backend.h"
#include "gpu/launcher.h"

namespace keenpoint::gpu {

// See ResponseArgs for the last two.
void respond_to_terms(const Launcher& gpu, TensorTerms terms, const MutableImageView& out,
                      const ResponsePlan& plan, ArrayArg<u32> greatest, PlaneArg<const u8> mask);

}  // namespace keenpoint::gpu
