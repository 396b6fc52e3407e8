#include "gpu/kernels/dialect.h"

#include "gpu/kernels/sobel.h"
#include "gpu/kernels/strip.h"
#include "gpu/kernels/tile.h"

namespace keenpoint::gpu {

template <int Size, typename T>
KP_INLINE void sobel_tile(const Block& block, const SobelArgs& args, PixelTile<Size / 2>& tile) {
  using SobelPatch = Patch<4>;
  static_assert(SobelPatch::kThreads == SobelArgs::kThreads);
  const Plane<const u8> image = open(block, args.image);
  tile.template load<SobelArgs::kThreads>(block, image, args.border);

  const SobelPatch patch(block);
  const Plane<u8> gx_plane = open(block, args.gx);
  const Plane<u8> gy_plane = open(block, args.gy);
  sobel_patch<Size, 0, s32>(tile, patch, [&](int row, const s32* gx, const s32* gy) {
    if (patch.y + row >= image.height) return;
    const auto write = [&](const Plane<u8>& plane, const s32* values) {
      Pack<T, 4> pack;
      KP_UNROLL
      for (int i = 0; i < 4; ++i) pack.at[i] = static_cast<T>(values[i]);
      pack.store(reinterpret_cast<T*>(plane.row(patch.y + row)) + patch.x, image.width - patch.x);
    };
    write(gx_plane, gx);
    write(gy_plane, gy);
  });
}

template <typename Pixel, typename V>
KP_INLINE void sobel_strip(const Block& block, const WideSobelArgs& args, StripPlaces& places) {
  const Plane<const u8> image = open(block, args.image);
  const Column column(block);
  places.find(block, column, image, args.border);
  if (!image.contains(column.x, column.top)) return;
  V gx[kStripHeight];
  V gy[kStripHeight];
  const Channel<Pixel> channel{image.bytes,
                               image.stride,
                               1,
                               places.xs + StripPlaces::kReach + block.thread,
                               places.ys + StripPlaces::kReach,
                               args.border == Border::zeros};
  sobel_column<Pixel, V>(channel, args.size, gx, gy);
  write_column<V>(open(block, args.gx), column, [&](int row) { return gx[row]; });
  write_column<V>(open(block, args.gy), column, [&](int row) { return gy[row]; });
}

KP_KERNEL(sobel_u16, WideSobelArgs, StripPlaces, sobel_strip<u16, s32>)
KP_KERNEL(sobel_f32, WideSobelArgs, StripPlaces, sobel_strip<float, float>)
KP_KERNEL(sobel_3, SobelArgs, PixelTile<1>, sobel_tile<3, s16>)
KP_KERNEL(sobel_5, SobelArgs, PixelTile<2>, sobel_tile<5, s16>)
KP_KERNEL(sobel_7, SobelArgs, PixelTile<3>, sobel_tile<7, s32>)

}  // namespace keenpoint::gpu
