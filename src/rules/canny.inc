// Canny's magnitude and its test for a ridge.

// Size 7 is divided by 16, halves to even, so that every size fits 16 bits.
template <int Size, typename V>
KP_INLINE V canny_gradient(V sobel) {
  if constexpr (Size == 7) {
    const V odd = And(ShiftRight<4>(sobel), Splat(sobel, 1));
    return ShiftRight<4>(Add(Add(sobel, Splat(sobel, 7)), odd));
  } else {
    return sobel;
  }
}

// The L2 magnitude stays squared.
template <Norm Length, typename V>
KP_INLINE V canny_magnitude(V gx, V gy) {
  if constexpr (Length == Norm::l1) {
    return Add(Abs(gx), Abs(gy));
  } else {
    return Add(Mul(gx, gx), Mul(gy, gy));
  }
}

// Whether the magnitude peaks across the edge. `magnitude(dx, dy)` reads the 3x3 neighbourhood.
//
// tan 22.5 is 13573 / 32768, and tan 67.5 is two more. 13573 is odd, so the product with |gx| is
// whole only for gx = 0, and comparing with its floor decides as the exact products would. Only
// the zero gradient lands in another sector, and that is never a ridge.
template <typename V, typename Magnitude>
KP_INLINE auto is_ridge(V gx, V gy, const Magnitude& magnitude) {
  const V run = Abs(gx);
  const V rise = Abs(gy);
  const V shallow_limit = MulFraction15<13573>(run);
  const auto past_shallow = Gt(rise, shallow_limit);
  const auto steep = Gt(rise, AddTimes<2>(shallow_limit, run));
  const auto signs_differ = Gt(Splat(gx, 0), Xor(gx, gy));

  const V up = IfThenElse(signs_differ, magnitude(1, -1), magnitude(-1, -1));
  const V down = IfThenElse(signs_differ, magnitude(-1, 1), magnitude(1, 1));
  // Along an axis the later neighbour may be equal, which is one less than it may be otherwise.
  const V one = Splat(gx, 1);
  const V across_columns = Max(magnitude(-1, 0), Sub(magnitude(1, 0), one));
  const V across_rows = Max(magnitude(0, -1), Sub(magnitude(0, 1), one));
  const V rival =
      IfThenElse(past_shallow, IfThenElse(steep, across_rows, Max(up, down)), across_columns);
  return Gt(magnitude(0, 0), rival);
}
