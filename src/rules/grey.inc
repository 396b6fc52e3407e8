// (9798 R + 19235 G + 3735 B + 16384) >> 15. Each weight is split into its two bytes, so that lanes
// of twice the pixel's width hold every sum.
template <typename V>
KP_INLINE V grey(V red, V green, V blue) {
  const V low = AddTimes<151>(AddTimes<35>(Mul(red, Splat(red, 70)), green), blue);
  const V high = AddTimes<14>(AddTimes<75>(AddTimes<38>(Splat(red, 64), red), green), blue);
  return ShiftRight<7>(Add(high, ShiftRight<8>(low)));
}
