// The two factors of the Sobel filter. `tap(i)` is the value i steps from the centre.

// 1 2 1, or 1 4 6 4 1, or 1 6 15 20 15 6 1.
template <int Size, typename Tap>
KP_INLINE auto smooth(const Tap& tap) {
  const auto pair = [&](int step) KP_LAMBDA { return Add(tap(-step), tap(step)); };
  if constexpr (Size == 3) {
    return AddTimes<2>(pair(1), tap(0));
  } else if constexpr (Size == 5) {
    return AddTimes<6>(AddTimes<4>(pair(2), pair(1)), tap(0));
  } else {
    return AddTimes<20>(AddTimes<15>(AddTimes<6>(pair(3), pair(2)), pair(1)), tap(0));
  }
}

// -1 0 1, or -1 -2 0 2 1, or -1 -4 -5 0 5 4 1.
template <int Size, typename Tap>
KP_INLINE auto derive(const Tap& tap) {
  const auto rise = [&](int step) KP_LAMBDA { return Sub(tap(step), tap(-step)); };
  if constexpr (Size == 3) {
    return rise(1);
  } else if constexpr (Size == 5) {
    return AddTimes<2>(rise(2), rise(1));
  } else {
    return AddTimes<5>(AddTimes<4>(rise(3), rise(2)), rise(1));
  }
}
