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

// The weakest pixel of the best arc of nine.
//
// Such an arc is four neighbouring pairs (2k + 1, 2k + 2) and one of the two pixels that flank
// them. It also holds one pixel of every other two flankers, so the weakest of all flanks can stand
// in for the arc's own. The ring is read once, in an order that keeps few values alive.
template <typename Sense, typename Ring>
KP_INLINE auto best_arc(const Ring& ring) {
  const auto weaker = [](auto a, auto b) KP_LAMBDA { return Sense::weaker(a, b); };
  const auto stronger = [](auto a, auto b) KP_LAMBDA { return Sense::stronger(a, b); };
  auto flanks = stronger(ring(8), ring(1));
  const auto pair = [&](int k) KP_LAMBDA {
    const int last = (2 * k + 2) & 15;
    const auto both = weaker(ring(2 * k + 1), ring(last));
    if (last != 8) flanks = weaker(flanks, stronger(ring(last), ring((last + 9) & 15)));
    return both;
  };

  // Four pairs in a row are three that start at an odd one, and the even one before or after.
  const auto p0 = pair(0);
  const auto p5 = pair(5);
  const auto p2 = pair(2);
  const auto p7 = pair(7);
  const auto p57 = weaker(p5, p7);
  const auto p70 = weaker(p7, p0);
  const auto p4 = pair(4);
  const auto p45 = weaker(p4, p5);
  const auto p0_or_4 = stronger(p0, p4);
  const auto p1 = pair(1);
  const auto p701 = weaker(p70, p1);
  const auto p12 = weaker(p1, p2);
  const auto p6 = pair(6);
  const auto p567 = weaker(p57, p6);
  const auto p2_or_6 = stronger(p2, p6);
  const auto p3 = pair(3);
  const auto about_2_or_6 = weaker(stronger(weaker(p12, p3), p567), p0_or_4);
  const auto about_0_or_4 = weaker(stronger(weaker(p3, p45), p701), p2_or_6);
  return weaker(flanks, stronger(about_2_or_6, about_0_or_4));
}

// No arc is better than this, since each holds one of every two opposite pixels.
template <typename Sense, typename Ring>
KP_INLINE auto compass_bound(const Ring& ring) {
  return Sense::weaker(Sense::stronger(ring(0), ring(8)), Sense::stronger(ring(4), ring(12)));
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

// The same for floats, where it is the score too. Equal infinities differ by 0.
template <typename V>
KP_INLINE V float_contrast(V centre, V brightest_arc, V darkest_arc) {
  const auto excess = [](V a, V b) KP_LAMBDA { return IfThenElseZero(Gt(a, b), Sub(a, b)); };
  return Max(excess(brightest_arc, centre), excess(centre, darkest_arc));
}

// A ring that holds a NaN has no corner, whatever a device's Min and Max have made of it.
template <typename V, typename Ring>
KP_INLINE V unless_spoiled(V contrast, const Ring& ring) {
  V total = Abs(ring(0));
  KP_UNROLL
  for (int i = 1; i < 16; ++i) total = Add(total, Abs(ring(i)));
  return IfThenElseZero(Ge(total, Splat(total, 0)), contrast);
}
