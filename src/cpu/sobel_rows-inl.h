// Sobel gradients, one row after another, for the stages that are fused behind them.

#if defined(KEENPOINT_CPU_SOBEL_ROWS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef KEENPOINT_CPU_SOBEL_ROWS_INL_H_
#undef KEENPOINT_CPU_SOBEL_ROWS_INL_H_
#else
#define KEENPOINT_CPU_SOBEL_ROWS_INL_H_
#endif

#include <array>
#include <cstring>

#include "cpu/lanes-inl.h"
#include "cpu/plane.h"
#include "rules/border.h"

HWY_BEFORE_NAMESPACE();
namespace keenpoint::cpu::HWY_NAMESPACE {

template <int Size>
using SobelLane = std::conditional_t<Size == 7, s32, s16>;

// Each source row is filtered across once, as it arrives, and kept in a ring for the filter down.
// Pixels are read in place, but for the vectors that reach past either end of a row: those read a
// short copy with the border around it.
//
// `Image` is a Plane, or anything that has its fields and gives rows as it does.
template <int Size, typename Lane = SobelLane<Size>, typename Image = Plane<const u8>>
class SobelRows {
 public:
  using Pixel = typename Image::Value;
  using D = Tag<Lane>;

  // `columns` lie within the image; rows need not.
  SobelRows(Workspace& scratch, Image image, Border border, Range columns, int first_row)
      : image_(image), border_(border), left_(columns.begin), next_source_(first_row - kRadius) {
    const int lanes = lanes_of(D());
    const int span = round_up(columns.size(), lanes);
    const int head = left_ < kRadius ? std::min(round_up(kRadius - left_, lanes), span) : 0;
    const int readable = std::max(image.width - kRadius - left_, 0) / lanes * lanes;
    edges_ = {0, head, std::clamp(readable, head, span), span};
    for (int i = 0; i < kRadius; ++i) {
      before_[i] = rules::fold(i - kRadius, image.width, border);
      after_[i] = rules::fold(image.width + i, image.width, border);
    }

    const RowRing<Lane> ring(scratch, Size - 1, 2 * span);
    for (int i = 0; i < Size - 1; ++i) ring_[i] = ring[i];
    if (border == Border::zeros) zeros_ = RowRing<Pixel>(scratch, 1, image.width)[0];
    for (int i = 0; i < Size - 1; ++i) next([](int, auto, auto) KP_LAMBDA {});
  }

  // Calls `consume(i, gx, gy)` for each vector of the next row. `i` counts from the first column,
  // and lanes past the last one hold gradients of no meaning.
  template <typename Consume>
  KP_INLINE void next(const Consume& consume) {
    const int source = rules::fold(next_source_++, image_.height, border_);
    const Pixel* const row = source < 0 ? zeros_ : image_.row(source);
    const std::array<const Pixel*, 3> parts{pad(row, 0, head_), row + left_ + edges_[1],
                                            pad(row, 2, tail_)};
    const std::array<Lane*, Size - 1> ring = ring_;
    const std::ptrdiff_t ahead =
        left_ * std::ptrdiff_t{sizeof(Pixel)} + kPrefetchedRows * image_.stride;
    const D d;
    const std::ptrdiff_t lanes = lanes_of(d);

    KP_NO_UNROLL
    for (int part = 0; part < 3; ++part) {
      const Pixel* pixels = parts[part];
      const std::ptrdiff_t end = edges_[part + 1];
      for (std::ptrdiff_t i = edges_[part]; i < end; i += lanes, pixels += lanes) {
        prefetch(row + i, ahead);
        const auto pixel = [&](int dx) KP_LAMBDA { return load_as(d, pixels + dx); };
        const auto smoothed = lane_rules::smooth<Size, Pixel>(pixel);
        const auto derived = lane_rules::derive<Size, Pixel>(pixel);
        const auto gx = lane_rules::smooth<Size, Pixel>([&](int dy) KP_LAMBDA {
          return dy == kRadius ? derived : hn::Load(d, ring[kRadius + dy] + 2 * i);
        });
        const auto gy = lane_rules::derive<Size, Pixel>([&](int dy) KP_LAMBDA {
          return dy == kRadius ? smoothed : hn::Load(d, ring[kRadius + dy] + 2 * i + lanes);
        });
        hn::Store(derived, d, ring[0] + 2 * i);
        hn::Store(smoothed, d, ring[0] + 2 * i + lanes);
        consume(i, gx, gy);
      }
    }
    for (int i = 0; i < Size - 1; ++i) ring_[i] = ring[(i + 1) % (Size - 1)];
  }

 private:
  static constexpr int kRadius = Size / 2;
  using Copy = std::array<Pixel, 2 * kVectorBytes>;  // For two vectors and their borders.

  // Copies what one end's vectors read, and returns the place of their first pixel.
  HWY_INLINE const Pixel* pad(const Pixel* row, int part, Copy& copy) const {
    if (edges_[part] == edges_[part + 1]) return nullptr;
    const int first = left_ + edges_[part];
    const int last = left_ + edges_[part + 1] + kRadius;
    Pixel* const origin = copy.data() + 2 * kRadius;
    const int begin = std::max(first - kRadius, 0);
    std::memcpy(origin + begin - first, row + begin,
                (std::min(last, image_.width) - begin) * sizeof(Pixel));
    for (int i = 0; i < kRadius; ++i) {
      if (first < kRadius) origin[i - kRadius - first] = before_[i] < 0 ? 0 : row[before_[i]];
      if (last > image_.width)
        origin[image_.width + i - first] = after_[i] < 0 ? 0 : row[after_[i]];
    }
    return origin;
  }

  Image image_;
  Border border_;
  int left_;
  int next_source_;
  std::array<int, 4> edges_{};  // Of the head, the part read in place, and the tail.
  std::array<int, kRadius> before_{};
  std::array<int, kRadius> after_{};
  std::array<Lane*, Size - 1> ring_{};  // Oldest first. Derived and smoothed vectors alternate.
  const Pixel* zeros_ = nullptr;
  Copy head_{};
  Copy tail_{};
};

}  // namespace keenpoint::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
