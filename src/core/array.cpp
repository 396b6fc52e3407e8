#include "keenpoint/array.h"

#include <algorithm>
#include <cstdint>

#include "core/call.h"
#include "core/platform.h"

namespace keenpoint {

Buffer::Buffer(std::size_t bytes, Device device)
    : memory_(platform_of(device).allocate(device.index, std::max<std::size_t>(bytes, 1))),
      size_(bytes),
      device_(device) {}

Buffer detail::allocate_array(std::size_t count, std::size_t value_size, Device device) {
  const std::size_t most = PTRDIFF_MAX / value_size;
  if (count > most) Check("Array").refuse("size", count, concat("0 to ", most));
  return Buffer(count * value_size, device);
}

void copy(Context& context, Address from, MutableAddress to, std::size_t bytes) {
  if (bytes == 0) return;
  const Check check("copy");
  check.array("from", ArrayView<const u8>(from, bytes), bytes);
  check.array("to", ArrayView<u8>(to, bytes), bytes);
  check.apart("to", {to, bytes}, "from", {from, bytes});

  Call call(context, check);
  call.reach("from", {from, bytes});
  call.reach("to", {to, bytes});
  call.backend().copy(from, to, bytes);
  call.finish();
}

}  // namespace keenpoint
