// The whole public interface.
#pragma once

// IWYU pragma: begin_exports
#include "keenpoint/array.h"
#include "keenpoint/batch.h"
#include "keenpoint/canny.h"
#include "keenpoint/context.h"
#include "keenpoint/corners.h"
#include "keenpoint/device.h"
#include "keenpoint/edge_stages.h"
#include "keenpoint/error.h"
#include "keenpoint/fast.h"
#include "keenpoint/grey.h"
#include "keenpoint/image.h"
#include "keenpoint/keypoints.h"
#include "keenpoint/limits.h"
#include "keenpoint/modes.h"
#include "keenpoint/orb.h"
#include "keenpoint/peaks.h"
#include "keenpoint/refine.h"
#include "keenpoint/shrink.h"
#include "keenpoint/sobel.h"
#include "keenpoint/structure_tensor.h"
#include "keenpoint/superpoint.h"
#include "keenpoint/threshold.h"
// IWYU pragma: end_exports
