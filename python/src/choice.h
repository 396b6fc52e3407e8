// The keywords that all detectors share.
#pragma once

#include <optional>
#include <string>

#include "point_lists.h"
#include "words.h"

// The arguments that make a Choice, and then those of a Where.
#define KP_CHOICE_PARAMETERS                                                    \
  std::optional<std::int64_t> max_points, double min_distance, nb::handle mask, \
      std::optional<int> border, bool padded, KP_WHERE_PARAMETERS
#define KP_CHOICE_KEYWORDS                                                    \
  "max_points"_a = nb::none(), "min_distance"_a = 0.0, "mask"_a = nb::none(), \
  "border"_a = nb::none(), "padded"_a = false, KP_WHERE_KEYWORDS
#define KP_CHOICE                                                                     \
  Choice {                                                                            \
    {max_points, min_distance, {}, border}, mask, padded, { layout, device, context } \
  }

namespace keenpoint::python {

struct Choice {
  Selection selection;
  nb::handle mask;
  bool padded;
  Where where;
};

// A choice for one session.
class Chosen {
 public:
  // `part` gives the session's share of an argument.
  template <typename Part>
  Chosen(Session& session, const Choice& choice, const Part& part)
      : session_(session), choice_(choice) {
    if (const nb::object given = part("mask", choice.mask); !given.is_none()) {
      mask_view_ =
          session.layout().view_of_mask(mask_.emplace(session.image().check, "mask", given));
    }
  }

  // For the session's work.
  [[nodiscard]] Selection selection() const {
    Selection selection = choice_.selection;
    if (mask_) selection.mask = session_.input(*mask_, mask_view_);
    return selection;
  }

  [[nodiscard]] nb::object run(const Detect& detect, std::optional<Shape> described = {}) const {
    return (choice_.padded ? padded_points : exact_points)(
        session_, detect, {choice_.selection.max_points, described});
  }

 private:
  Session& session_;
  const Choice& choice_;
  std::optional<Array> mask_;
  ImageView mask_view_;
};

inline std::string with_selection(const char* text) {
  return text + std::string(R"(

Of equal neighbours, `ties` keeps the "last" in raster order, "all", or with "strict" none. Points in
the `border` outermost pixels, or where `mask` is 0, are dropped. The rest are ranked by falling
score, kept `min_distance` apart, and cut to the best `max_points`.

Returns Keypoints, or a list of them for a batch. With `padded=True`, which needs `max_points`, it
returns PaddedKeypoints and a GPU never waits for the host.)");
}

}  // namespace keenpoint::python
