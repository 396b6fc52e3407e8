// (9798 R + 19235 G + 3735 B + 16384) >> 15. In lanes of 16 bits, which serve u8 pixels, each
// weight is split into its two bytes so that every sum fits.
template <typename V, int LaneBytes = sizeof(V)>
KP_INLINE V grey(V red, V green, V blue) {
  if constexpr (LaneBytes == 2) {
    const V low = AddTimes<151>(AddTimes<35>(Splat(red, 0), AddTimes<2>(green, red)), blue);
    const V high = AddTimes<14>(AddTimes<75>(AddTimes<38>(Splat(red, 64), red), green), blue);
    return ShiftRight<7>(Add(high, ShiftRight<8>(low)));
  } else {
    return ShiftRight<15>(
        AddTimes<3735>(AddTimes<19235>(AddTimes<9798>(Splat(red, 16384), red), green), blue));
  }
}

template <typename V>
KP_INLINE V float_grey(V red, V green, V blue) {
  const V red_and_green = Add(Mul(red, Splat(red, 0.299F)), Mul(green, Splat(red, 0.587F)));
  return canonical(Add(red_and_green, Mul(blue, Splat(red, 0.114F))));
}
