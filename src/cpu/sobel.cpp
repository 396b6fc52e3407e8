#include <array>

#include "core/layout.h"
#include "cpu/operations.h"
#include "cpu/row_source.h"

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

// One channel of an image. Where channels are interleaved, each row is gathered as it is asked for.
template <typename T>
struct Channel : Plane<const T> {
  Channel(Workspace& scratch, const ImageView& image, int channel)
      : Plane<const T>(image),
        index(channel),
        step(has_packed_rows(image) ? image.shape.channels : 1) {
    if (step == 1) {
      this->bytes += channel * image.strides.channel;
    } else {
      gathered = scratch.take<T>(this->width);
    }
  }

  [[nodiscard]] const T* row(int y) const {
    const T* const pixels = Plane<const T>::row(y);
    if (step == 1) return pixels;
    gather(pixels);
    return gathered;
  }

  HWY_NOINLINE void gather(const T* pixels) const {
    const Tag<T> d;
    const std::ptrdiff_t count = this->width;
    const std::ptrdiff_t channels = step;
    const int wanted = index;
    T* const to = gathered;
    std::ptrdiff_t x = 0;
    for (; x + lanes_of(d) <= count; x += lanes_of(d)) {
      auto a = hn::Zero(d);
      auto b = a;
      auto c = a;
      auto alpha = a;
      if (channels == 3) {
        hn::LoadInterleaved3(d, pixels + 3 * x, a, b, c);
      } else {
        hn::LoadInterleaved4(d, pixels + 4 * x, a, b, c, alpha);
      }
      hn::Store(wanted < 2 ? (wanted == 0 ? a : b) : (wanted == 2 ? c : alpha), d, to + x);
    }
    for (; x < count; ++x) to[x] = pixels[x * channels + wanted];
  }

  int index;
  int step;
  T* gathered = nullptr;
};

template <int Size, typename Pixel>
class SobelSource final : public RowSource {
 public:
  SobelSource(Workspace& scratch, const ImageView& image, int channel, Border border,
              RowWindow window)
      : rows_(scratch, Channel<Pixel>(scratch, image, channel), border, window.columns,
              window.first_row),
        count_(window.columns.size()) {}

  void next(void* const* rows) override {
    const Tag<Lane> d;
    Lane* const gx_row = static_cast<Lane*>(rows[0]);
    Lane* const gy_row = static_cast<Lane*>(rows[1]);
    const std::ptrdiff_t count = count_;
    const std::ptrdiff_t last_whole = count - lanes_of(d);
    rows_.next([&](std::ptrdiff_t x, auto gx, auto gy) KP_LAMBDA {
      prefetch(gx_row + x, kWriteAhead);
      prefetch(gy_row + x, kWriteAhead);
      gx = lane_rules::canonical(gx);
      gy = lane_rules::canonical(gy);
      if (x <= last_whole) [[likely]] {
        hn::StoreU(gx, d, gx_row + x);
        hn::StoreU(gy, d, gy_row + x);
      } else {
        store_up_to(gx, d, gx_row + x, count - x);
        store_up_to(gy, d, gy_row + x, count - x);
      }
    });
  }

 private:
  using WideLane = std::conditional_t<kIsFloat<Pixel>, float, s32>;
  using Lane = std::conditional_t<sizeof(Pixel) == 1, SobelLane<Size>, WideLane>;

  SobelRows<Size, Lane, Channel<Pixel>> rows_;
  int count_;
};

RowSource* make_sobel(Workspace& scratch, const ImageView& image, int channel, int size,
                      Border border, RowWindow window) {
  const auto make = [&]<typename Pixel>(Pixel) HWY_ATTR -> RowSource* {
    switch (size) {
      case 3: return &make_in<SobelSource<3, Pixel>>(scratch, image, channel, border, window);
      case 5: return &make_in<SobelSource<5, Pixel>>(scratch, image, channel, border, window);
      default: return &make_in<SobelSource<7, Pixel>>(scratch, image, channel, border, window);
    }
  };
  if (image.type == PixelType::u8) return make(u8{});
  return image.type == PixelType::u16 ? make(u16{}) : make(float{});
}

}  // namespace
}  // namespace keenpoint::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace keenpoint::cpu {

HWY_EXPORT(make_sobel);

RowSource& open_sobel(Workspace& scratch, const ImageView& image, int channel, int size,
                      Border border, RowWindow window) {
  return *HWY_DYNAMIC_DISPATCH(make_sobel)(scratch, image, channel, size, border, window);
}

void sobel(const Team& team, const ImageView& image, const MutableImageView& gx,
           const MutableImageView& gy, const SobelOptions& options) {
  team.for_each_band([&](const Band& band) {
    RowSource& source = open_sobel(band.worker.scratch, image, 0, options.size, options.border,
                                   {{0, image.shape.width}, band.rows.begin});
    for (int y = band.rows.begin; y < band.rows.end; ++y) {
      source.next(std::array<void*, 2>{gx.row<u8>(y), gy.row<u8>(y)}.data());
    }
  });
}

}  // namespace keenpoint::cpu
#endif
