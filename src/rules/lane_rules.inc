// Every rule that is a template over a lane type.
//
// These files have no guard and no namespace. They are included once for each vocabulary of lane
// operations: rules/scalar.h has the one for plain numbers, which the GPUs use, and
// cpu/lanes-inl.h has Highway's. Rules take accessors, not arrays, because SVE has no arrays of
// vectors.

#include "rules/canny.inc"
#include "rules/fast.inc"
#include "rules/grey.inc"
#include "rules/peaks.inc"
#include "rules/response.inc"
#include "rules/sobel.inc"
#include "rules/softmax.inc"
#include "rules/threshold.inc"
