// Canny's gradient and its classes, for every pixel type and for colour: each alone, or joined by
// rolling rows.

#include "cpu/edge_stages.h"

#include <array>

#include "cpu/operations.h"
#include "cpu/row_source.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/edge_stages.cpp"
#include <hwy/foreach_target.h>

#include "cpu/lanes-inl.h"
#include "cpu/marks-inl.h"
#include "cpu/output-inl.h"

HWY_BEFORE_NAMESPACE();
namespace keenpoint::cpu::HWY_NAMESPACE {
namespace {

// Three rolling rows of magnitudes, with 0 all round the image.
template <typename Lane>
class MagnitudeRows {
 public:
  using D = Tag<Lane>;

  MagnitudeRows(Workspace& scratch, Shape shape)
      : width_(shape.width),
        height_(shape.height),
        rows_(scratch, 3, shape.width),
        shortlists_(scratch, 1, shape.width) {}

  [[nodiscard]] Lane* operator[](int y) const { return rows_[y + 1]; }

  // Classifies rows into the planes. `fill(y)` writes each row of the image that this needs, in
  // order, and `sectors(y)` gives the function that reads the vector of sectors at a column.
  template <typename Fill, typename Sectors>
  KP_INLINE void classify(Range rows, const EdgeLimits& limits, const EdgePlanes& planes,
                          const Fill& fill, const Sectors& sectors) const {
    for (int y = rows.begin - 1; y <= rows.end; ++y) {
      if (y >= 0 && y < height_) {
        fill(y);
        hn::StoreU(hn::Zero(D()), D(), (*this)[y] + width_);
      } else {
        std::fill_n((*this)[y], width_, 0);
      }
      if (y > rows.begin) classify_row(y - 1, limits, planes, sectors(y - 1));
    }
  }

 private:
  template <typename Sector>
  HWY_NOINLINE void classify_row(int y, const EdgeLimits& limits, const EdgePlanes& planes,
                                 Sector sector) const {
    const D d;
    const auto low = hn::Set(d, limits.low.as<Lane>());
    const auto high = hn::Set(d, limits.high.as<Lane>());
    const std::array<const Lane*, 3> rows{(*this)[y - 1], (*this)[y], (*this)[y + 1]};
    u64* const pending = planes.pending(y);
    u64* const edges = planes.edges(y);
    planes.clear_row(y);
    const Shortlist<D> shortlist = shortlists_[0];
    const std::ptrdiff_t width = width_;
    for (std::ptrdiff_t x = 0; x < width; x += lanes_of(d)) {
      shortlist.set(x, !hn::AllFalse(d, hn::Gt(hn::Load(d, rows[1] + x), low)));
    }
    shortlist.for_each([&](std::size_t x) KP_LAMBDA {
      const auto magnitude = [&](int dx, int dy)
                                 KP_LAMBDA { return hn::LoadU(d, rows[dy + 1] + x + dx); };
      store_classes(d, lane_rules::is_ridge_along(sector(x), magnitude), magnitude(0, 0), low, high,
                    pending, edges, x);
    });
    // Under a negative limit, a 0 past the last column can be a ridge.
    const u64 in_row = ~u64{0} >> (-width & 63);
    pending[planes.words() - 1] &= in_row;
    edges[planes.words() - 1] &= in_row;
  }

  int width_;
  int height_;
  RowRing<Lane> rows_;
  ShortlistRing<D> shortlists_;
};

// Each pixel's gradient in its strongest channel. `Sobel` is the type of the filter's results, and
// `Lane` holds every magnitude: exactly, unless the pixels are floats.
template <typename Sobel, typename Lane>
class GradientRows {
 public:
  using D = Tag<Lane>;

  GradientRows(Workspace& scratch, const ImageView& image, GradientPlan plan, int first_row)
      : width_(image.shape.width),
        channels_(image.shape.channels),
        norm_(plan.norm),
        is_divided_(image.type == PixelType::u8 && plan.size == 7),
        fresh_(scratch, 2, width_),
        kept_(scratch, 4, width_) {
    for (int i = 0; i < channels_; ++i) {
      sources_[i] =
          &open_sobel(scratch, image, i, plan.size, Border::replicate, {{0, width_}, first_row});
    }
  }

  // Rows come in order. `magnitudes` is aligned and takes whole vectors.
  HWY_NOINLINE void measure(int y, Lane* magnitudes) const {
    if (channels_ == 1 && std::is_same_v<Sobel, Lane>) {
      sources_[0]->next(std::array<void*, 2>{kept_[2 * y], kept_[2 * y + 1]}.data());
      return take<true>(y, reinterpret_cast<const Sobel*>(kept_[2 * y]),
                        reinterpret_cast<const Sobel*>(kept_[2 * y + 1]), magnitudes);
    }
    for (int i = 0; i < channels_; ++i) {
      sources_[i]->next(std::array<void*, 2>{fresh_[0], fresh_[1]}.data());
      i == 0 ? take<true>(y, fresh_[0], fresh_[1], magnitudes)
             : take<false>(y, fresh_[0], fresh_[1], magnitudes);
    }
  }

  // Reads the sectors of one of the last two rows.
  struct Sectors {
    const Lane* gx;
    const Lane* gy;

    KP_INLINE hn::Vec<D> operator()(std::ptrdiff_t x) const {
      return lane_rules::canny_sector<Lane>(hn::Load(D(), gx + x), hn::Load(D(), gy + x));
    }
  };
  [[nodiscard]] Sectors sectors(int y) const { return {kept_[2 * y], kept_[2 * y + 1]}; }

 private:
  template <bool IsFirst>
  HWY_NOINLINE void take(int y, const Sobel* from_x, const Sobel* from_y, Lane* magnitudes) const {
    const D d;
    Lane* const kept_x = kept_[2 * y];
    Lane* const kept_y = kept_[2 * y + 1];
    const std::ptrdiff_t width = width_;
    const Norm norm = norm_;
    const bool is_in_place = static_cast<const void*>(from_x) == kept_x && !is_divided_;
    [[maybe_unused]] const bool is_divided = is_divided_;
    for (std::ptrdiff_t x = 0; x < width; x += lanes_of(d)) {
      auto gx = load_as(d, from_x + x);
      auto gy = load_as(d, from_y + x);
      if constexpr (std::is_same_v<Sobel, s32> && !kIsFloat<Lane>) {
        if (is_divided) {
          gx = lane_rules::canny_gradient<7>(gx);
          gy = lane_rules::canny_gradient<7>(gy);
        }
      }
      auto magnitude = norm == Norm::l1 ? lane_rules::canny_magnitude<Norm::l1>(gx, gy)
                                        : lane_rules::canny_magnitude<Norm::l2>(gx, gy);
      if constexpr (!IsFirst) {
        const auto best = hn::Load(d, magnitudes + x);
        const auto wins = lane_rules::is_stronger_channel(magnitude, best);
        gx = hn::IfThenElse(wins, gx, hn::Load(d, kept_x + x));
        gy = hn::IfThenElse(wins, gy, hn::Load(d, kept_y + x));
        magnitude = hn::IfThenElse(wins, magnitude, best);
      }
      if (!is_in_place) {
        hn::Store(gx, d, kept_x + x);
        hn::Store(gy, d, kept_y + x);
      }
      hn::Store(magnitude, d, magnitudes + x);
    }
  }

  int width_;
  int channels_;
  Norm norm_;
  bool is_divided_;
  std::array<RowSource*, 4> sources_{};
  RowRing<Sobel> fresh_;  // gx and gy of one channel.
  RowRing<Lane> kept_;    // Rows of gx and gy alternate.
};

// Calls `visit` with a zero of each of GradientRows's two types.
template <typename Visit>
void visit_lanes(PixelType type, GradientPlan plan, const Visit& visit) {
  if (type == PixelType::f32) return visit(float{}, float{});
  if (sobel_type(plan.size, type) == PixelType::s16) {
    return plan.norm == Norm::l1 ? visit(s16{}, s16{}) : visit(s16{}, s32{});
  }
  if (type == PixelType::u16 && plan.norm == Norm::l2) return visit(s32{}, double{});
  visit(s32{}, s32{});
}

void canny_band(const Band& band, const ImageView& image, const CannyPlan& plan,
                const EdgePlanes& planes) {
  Workspace& scratch = band.worker.scratch;
  visit_lanes(image.type, plan, [&]<typename Sobel, typename Lane>(Sobel, Lane) HWY_ATTR {
    const GradientRows<Sobel, Lane> gradients(scratch, image, plan,
                                              std::max(band.rows.begin - 1, 0));
    const MagnitudeRows<Lane> magnitudes(scratch, image.shape);
    magnitudes.classify(
        band.rows, plan.limits, planes,
        [&](int y) KP_LAMBDA { gradients.measure(y, magnitudes[y]); },
        [&](int y) KP_LAMBDA { return gradients.sectors(y); });
  });
}

template <typename Lane, typename Sectors>
void write_sectors(Sectors sectors, u8* out, std::ptrdiff_t width) {
  const hn::Rebind<u8, Tag<Lane>> bytes;
  const OutputRow<u8> row{out, false};
  for_each_part(Tag<Lane>(), width, [&](std::ptrdiff_t x, std::ptrdiff_t count) KP_LAMBDA {
    const auto write = [&](auto numbers)
                           KP_LAMBDA { row.store(hn::DemoteTo(bytes, numbers), bytes, x, count); };
    if constexpr (std::is_same_v<Lane, double>) {
      write(hn::DemoteTo(hn::Rebind<s32, Tag<Lane>>(), sectors(x)));
    } else if constexpr (kIsFloat<Lane>) {
      write(hn::ConvertTo(Tag<s32>(), sectors(x)));
    } else {
      write(sectors(x));
    }
  });
}

template <typename Out, typename Lane>
void write_magnitudes(const Lane* magnitudes, const MutableImageView& out, int y) {
  const Tag<Out> d;
  const OutputRow<Out> row{out.row<Out>(y), is_worth_streaming(out)};
  for_each_part(d, out.shape.width, [&](std::ptrdiff_t x, std::ptrdiff_t count) KP_LAMBDA {
    if constexpr (std::is_same_v<Lane, double>) {
      row.store(hn::ConvertTo(d, hn::Load(Tag<double>(), magnitudes + x)), d, x, count);
    } else {
      row.store(lane_rules::canonical(load_as(d, magnitudes + x)), d, x, count);
    }
  });
}

void gradient_band(const Band& band, const ImageView& image, const MutableImageView& magnitude,
                   const MutableImageView& sector, GradientPlan plan) {
  Workspace& scratch = band.worker.scratch;
  const int width = image.shape.width;
  visit_lanes(image.type, plan, [&]<typename Sobel, typename Lane>(Sobel, Lane) HWY_ATTR {
    const GradientRows<Sobel, Lane> gradients(scratch, image, plan, band.rows.begin);
    Lane* const magnitudes = RowRing<Lane>(scratch, 1, width)[0];
    for (int y = band.rows.begin; y < band.rows.end; ++y) {
      gradients.measure(y, magnitudes);
      write_sectors<Lane>(gradients.sectors(y), sector.row<u8>(y), width);
      if constexpr (std::is_same_v<Lane, float>) {
        write_magnitudes<float>(magnitudes, magnitude, y);
      } else if (magnitude.type == PixelType::s64) {
        write_magnitudes<s64>(magnitudes, magnitude, y);
      } else if constexpr (!std::is_same_v<Lane, double>) {
        write_magnitudes<s32>(magnitudes, magnitude, y);
      }
    }
  });
  hwy::FlushStream();
}

template <typename Lane>
struct GivenSectors {
  const u8* row;
  std::ptrdiff_t width;

  KP_INLINE hn::Vec<Tag<Lane>> operator()(std::ptrdiff_t x) const {
    return load_up_to(Tag<Lane>(), row + x, width - x);
  }
};

void classes_band(const Band& band, const ImageView& magnitude, const ImageView& sector,
                  const EdgeLimits& limits, const EdgePlanes& planes) {
  const int width = magnitude.shape.width;
  const auto classify = [&]<typename Lane>(Lane) HWY_ATTR {
    const MagnitudeRows<Lane> rows(band.worker.scratch, magnitude.shape);
    rows.classify(
        band.rows, limits, planes,
        [&](int y) KP_LAMBDA {
          const Tag<Lane> d;
          const Lane* const from = magnitude.row<Lane>(y);
          const u8* const sectors = sector.row<u8>(y);
          const std::ptrdiff_t ahead = magnitude.strides.row;
          Lane* const to = rows[y];
          for_each_part(d, width, [&](std::ptrdiff_t x, std::ptrdiff_t count) KP_LAMBDA {
            prefetch(from + x, ahead);
            prefetch(sectors, x);
            hn::Store(load_up_to(d, from + x, count), d, to + x);
          });
        },
        [&](int y) KP_LAMBDA { return GivenSectors<Lane>{sector.row<u8>(y), width}; });
  };
  if (magnitude.type == PixelType::f32) return classify(float{});
  magnitude.type == PixelType::s32 ? classify(s32{}) : classify(s64{});
}

}  // namespace
}  // namespace keenpoint::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace keenpoint::cpu {

HWY_EXPORT(canny_band);
HWY_EXPORT(gradient_band);
HWY_EXPORT(classes_band);

void classify_in_stages(const Band& band, const ImageView& image, const CannyPlan& plan,
                        const EdgePlanes& planes) {
  HWY_DYNAMIC_DISPATCH(canny_band)(band, image, plan, planes);
}

void gradient(const Team& team, const ImageView& image, const MutableImageView& magnitude,
              const MutableImageView& sector, const GradientPlan& plan) {
  team.for_each_band([&](const Band& band) {
    HWY_DYNAMIC_DISPATCH(gradient_band)(band, image, magnitude, sector, plan);
  });
}

void edge_classes(const Team& team, const ImageView& magnitude, const ImageView& sector,
                  const MutableImageView& out, const EdgeLimits& limits) {
  const EdgePlanes planes(team.lead().scratch, out.shape.width, out.shape.height);
  team.for_each_band([&](const Band& band) {
    HWY_DYNAMIC_DISPATCH(classes_band)(band, magnitude, sector, limits, planes);
    write_classes(band.rows, planes, out, kWeakEdge);
  });
}

}  // namespace keenpoint::cpu
#endif
