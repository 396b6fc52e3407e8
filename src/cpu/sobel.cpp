#include "cpu/operations.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/sobel.cpp"
#include <hwy/foreach_target.h>

#include "cpu/lanes-inl.h"
#include "cpu/sobel_rows-inl.h"

HWY_BEFORE_NAMESPACE();
namespace keenpoint::cpu::HWY_NAMESPACE {
namespace {

// Bytes. The results are four times the input, so fetching their cache lines is most of the work.
constexpr int kWriteAhead = 1024;

template <int Size>
void write_gradients(const Band& band, Plane<const u8> image, const MutableImageView& gx_view,
                     const MutableImageView& gy_view, Border border) {
  using Lane = SobelLane<Size>;
  const Tag<Lane> d;
  SobelRows<Size> rows(band.worker.scratch, image, border, {0, image.width}, band.rows.begin);
  for (int y = band.rows.begin; y < band.rows.end; ++y) {
    Lane* const gx_row = gx_view.row<Lane>(y);
    Lane* const gy_row = gy_view.row<Lane>(y);
    rows.next([&](std::ptrdiff_t x, auto gx, auto gy) KP_LAMBDA {
      prefetch(gx_row + x, kWriteAhead);
      prefetch(gy_row + x, kWriteAhead);
      store_up_to(gx, d, gx_row + x, image.width - x);
      store_up_to(gy, d, gy_row + x, image.width - x);
    });
  }
}

void sobel_band(const Band& band, Plane<const u8> image, const MutableImageView& gx,
                const MutableImageView& gy, SobelOptions options) {
  switch (options.size) {
    case 3: return write_gradients<3>(band, image, gx, gy, options.border);
    case 5: return write_gradients<5>(band, image, gx, gy, options.border);
    default: return write_gradients<7>(band, image, gx, gy, options.border);
  }
}

}  // namespace
}  // namespace keenpoint::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace keenpoint::cpu {

HWY_EXPORT(sobel_band);

void sobel(const Team& team, const ImageView& image, const MutableImageView& gx,
           const MutableImageView& gy, const SobelOptions& options) {
  team.for_each_band([&](const Band& band) {
    HWY_DYNAMIC_DISPATCH(sobel_band)(band, Plane<const u8>(image), gx, gy, options);
  });
}

}  // namespace keenpoint::cpu
#endif
