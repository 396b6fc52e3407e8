// Stages that hand their rows to the next one while those are still in cache. A virtual call for
// each row lets stages combine without being compiled for every pairing.
#pragma once

#include <new>
#include <type_traits>
#include <utility>

#include "core/workspace.h"
#include "cpu/plane.h"
#include "rules/plans.h"

namespace keenpoint::cpu {

// Gives one row after another of one or more maps.
class RowSource {
 public:
  // Writes exactly the source's columns of each map.
  virtual void next(void* const* rows) = 0;

 protected:
  ~RowSource() = default;
};

// It lasts as long as the scratch memory does.
template <typename Source, typename... Arguments>
Source& make_in(Workspace& scratch, Arguments&&... arguments) {
  static_assert(std::is_trivially_destructible_v<Source>);
  return *new (scratch.take<Source>(1)) Source(scratch, std::forward<Arguments>(arguments)...);
}

// The part of an image that a source gives: these columns, from this row down.
struct RowWindow {
  Range columns;
  int first_row;
};

// gx and gy of one channel, in their `sobel_type`.
RowSource& open_sobel(Workspace& scratch, const ImageView& image, int channel, int size,
                      Border border, RowWindow window);

// The f32 corner response of a u16 or f32 image.
RowSource& open_response(Workspace& scratch, const ImageView& image, const ResponsePlan& plan,
                         RowWindow window);

}  // namespace keenpoint::cpu
