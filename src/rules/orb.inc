// ORB's blur and the turning of its pattern. The blur is a 7x7 Gaussian of sigma 2 in 16 bits: down
// the columns first, and then across. `tap(i)` is the value i steps from the centre.

// 128 times the mean.
template <typename Tap>
KP_INLINE auto orb_blur_down(const Tap& tap) {
  const auto pair = [&](int step) KP_LAMBDA { return Add(tap(-step), tap(step)); };
  const auto centre = tap(0);
  return AddTimes<9>(AddTimes<17>(AddTimes<24>(Mul(centre, Splat(centre, 28)), pair(1)), pair(2)),
                     pair(3));
}

template <typename Tap>
KP_INLINE auto orb_blur_across(const Tap& tap) {
  const auto pair = [&](int step) KP_LAMBDA { return Add(tap(-step), tap(step)); };
  const auto sum = Add(Add(MulFraction15<7082>(tap(0)), MulFraction15<6249>(pair(1))),
                       Add(MulFraction15<4295>(pair(2)), MulFraction15<2299>(pair(3))));
  // A half, and what the four products have lost on average.
  return ShiftRight<7>(Add(sum, Splat(sum, 66)));
}

// Halves go to the even number.
template <typename V>
KP_INLINE V nearest_whole(V value) {
  const V shift = Splat(value, 0x1.8p23F);
  return Sub(Add(value, shift), shift);
}

// Where the offset (u, v) lands in a patch whose rows are `Pitch` apart.
template <int Pitch, typename V>
KP_INLINE V turned_offset(V u, V v, V cosine, V sine) {
  return AddTimes<Pitch>(nearest_whole(Sub(Mul(u, cosine), Mul(v, sine))),
                         nearest_whole(Add(Mul(u, sine), Mul(v, cosine))));
}
