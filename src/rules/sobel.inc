// The two factors of the Sobel filter. `tap(i)` is the value i steps from the centre. Rows are
// filtered first, then columns.

// Products of float pixels round, so they must not be fused on some devices only.
template <int Factor, typename Pixel, typename V>
KP_INLINE V add_weighted(V sum, V a) {
  if constexpr (kIsFloat<Pixel>) {
    return Add(sum, Mul(a, Splat(a, Factor)));
  } else {
    return AddTimes<Factor>(sum, a);
  }
}

// 1 2 1, or 1 4 6 4 1, or 1 6 15 20 15 6 1.
template <int Size, typename Pixel = u8, typename Tap>
KP_INLINE auto smooth(const Tap& tap) {
  const auto pair = [&](int step) KP_LAMBDA { return Add(tap(-step), tap(step)); };
  if constexpr (Size == 3) {
    return add_weighted<2, Pixel>(pair(1), tap(0));
  } else if constexpr (Size == 5) {
    return add_weighted<6, Pixel>(add_weighted<4, Pixel>(pair(2), pair(1)), tap(0));
  } else {
    return add_weighted<20, Pixel>(
        add_weighted<15, Pixel>(add_weighted<6, Pixel>(pair(3), pair(2)), pair(1)), tap(0));
  }
}

// -1 0 1, or -1 -2 0 2 1, or -1 -4 -5 0 5 4 1.
template <int Size, typename Pixel = u8, typename Tap>
KP_INLINE auto derive(const Tap& tap) {
  const auto rise = [&](int step) KP_LAMBDA { return Sub(tap(step), tap(-step)); };
  if constexpr (Size == 3) {
    return rise(1);
  } else if constexpr (Size == 5) {
    return add_weighted<2, Pixel>(rise(2), rise(1));
  } else {
    return add_weighted<5, Pixel>(add_weighted<4, Pixel>(rise(3), rise(2)), rise(1));
  }
}
