// FAST-9.

// The ring, from straight below the centre round to the right. y is x a quarter turn on.
KP_INLINE constexpr int ring_x(int index) {
  const int step = index & 7;
  const int from_axis = step < 4 ? step : 8 - step;
  const int reach = from_axis < 3 ? from_axis : 3;
  return (index & 8) != 0 ? -reach : reach;
}
KP_INLINE constexpr int ring_y(int index) { return ring_x(index + 4); }

// The two senses in which an arc can stand out from the centre.
struct Brighter {
  template <typename V>
  static KP_INLINE V weaker(V a, V b) {
    return Min(a, b);
  }
  template <typename V>
  static KP_INLINE V stronger(V a, V b) {
    return Max(a, b);
  }
};
struct Darker {
  template <typename V>
  static KP_INLINE V weaker(V a, V b) {
    return Max(a, b);
  }
  template <typename V>
  static KP_INLINE V stronger(V a, V b) {
    return Min(a, b);
  }
};

// The best of the four arcs of nine that start at `First` to `First` + 3, each being as good as its
// weakest pixel. They share six pixels, and two by two they share eight.
template <typename Sense, int First, typename Ring>
KP_INLINE auto best_of_four_arcs(const Ring& ring) {
  const auto at = [&](int step) KP_LAMBDA { return ring((First + step) & 15); };
  const auto pair = [&](int step) KP_LAMBDA { return Sense::weaker(at(step), at(step + 1)); };
  const auto shared = Sense::weaker(Sense::weaker(pair(3), pair(5)), pair(7));
  const auto early = Sense::weaker(pair(1), Sense::stronger(at(0), at(9)));
  const auto late = Sense::weaker(pair(9), Sense::stronger(at(2), at(11)));
  return Sense::weaker(shared, Sense::stronger(early, late));
}

// The weakest pixel of the best arc of nine.
template <typename Sense, typename Ring>
KP_INLINE auto best_arc(const Ring& ring) {
  auto best = best_of_four_arcs<Sense, 0>(ring);
  best = Sense::stronger(best, best_of_four_arcs<Sense, 4>(ring));
  best = Sense::stronger(best, best_of_four_arcs<Sense, 8>(ring));
  return Sense::stronger(best, best_of_four_arcs<Sense, 12>(ring));
}

// How far the best arc stands out. A pixel is a corner if this is above the threshold.
template <typename V>
KP_INLINE V fast_contrast(V centre, V brightest_arc, V darkest_arc) {
  return Max(SaturatedSub(brightest_arc, centre), SaturatedSub(centre, darkest_arc));
}

// The largest threshold that a corner's contrast is above.
template <typename V>
KP_INLINE V fast_score(V contrast) {
  return Sub(contrast, Splat(contrast, 1));
}
