#include "gpu/kernels/dialect.h"

#include "gpu/kernels/shrink.h"
#include "rules/shrink.h"

namespace keenpoint::gpu {

KP_INLINE void shrink_rows(const Block& block, const ShrinkArgs& args, NoShared& /*shared*/) {
  const Plane<const u8> image = open(block, args.image);
  const Plane<u8> out = open(block, args.out);
  const int index = block.x * ShrinkArgs::kThreads + block.thread;
  if (index >= out.width * args.channels) return;
  const rules::Cover across(index / args.channels, image.width, out.width);
  const int left = across.first();
  const int right = across.last();

  for (int y = block.y; y < out.height; y += block.count_y) {
    const rules::Cover down(y, image.height, out.height);
    if (args.mode == ShrinkMode::middle) {
      out.row(y)[index] = image.row(down.middle())[across.middle()];
      continue;
    }
    const int top = down.first();
    const int bottom = down.last();
    float mean = 0;
    for (int x = left; x <= right; ++x) {
      const int offset = (x * args.channels + index % args.channels) * args.value_bytes;
      float column = 0;
      for (int row = top; row <= bottom; ++row) {
        column += down.weight(row) * rules::read_value(image.row(row) + offset, args.type);
      }
      mean += across.weight(x) * column;
    }
    rules::write_mean(out.row(y) + index * args.out_value_bytes, args.out_type, mean);
  }
}

KP_KERNEL(shrink_image, ShrinkArgs, NoShared, shrink_rows)

}  // namespace keenpoint::gpu
