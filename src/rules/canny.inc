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

// Whether a channel takes over from those before it. A NaN does, so that it spoils the pixel.
template <typename V>
KP_INLINE auto is_stronger_channel(V magnitude, V best) {
  return Or(Gt(magnitude, best), Not(Eq(magnitude, magnitude)));
}

// tan 22.5 is this over 32768, and tan 67.5 is two more.
constexpr int kShallowSlope = 13573;

// The line along which a gradient lies: 0 across, 1 down, 2 down and right, 3 down and left. Lanes
// of type `T` are floats, s32 with gradients of up to 27 bits, or s16 with those of u8 pixels.
template <typename T, typename V>
KP_INLINE V canny_sector(V gx, V gy) {
  const V run = Abs(gx);
  const V rise = Abs(gy);
  const V zero = Splat(gx, 0);
  V shallow_limit = zero;
  V steep_limit = zero;
  if constexpr (kIsFloat<T>) {
    shallow_limit = Mul(run, Splat(gx, kShallowSlope * 0x1p-15F));
    steep_limit = Mul(run, Splat(gx, 2 + kShallowSlope * 0x1p-15F));
  } else if constexpr (sizeof(T) == 2) {
    // The slope is odd, so only its product with 0 is whole.
    const V product = MulFraction15<kShallowSlope>(run);
    shallow_limit = Add(product, Min(run, Splat(gx, 1)));
    steep_limit = AddTimes<2>(product, run);
  } else {
    // The product is taken in two parts, which each fit, and rounded up and down.
    const V whole = Mul(ShiftRight<15>(run), Splat(gx, kShallowSlope));
    const V part = Mul(And(run, Splat(gx, 32767)), Splat(gx, kShallowSlope));
    shallow_limit = Add(whole, ShiftRight<15>(Add(part, Splat(gx, 32767))));
    steep_limit = AddTimes<2>(Add(whole, ShiftRight<15>(part)), run);
  }
  const V diagonal = IfThenElse(Xor(Gt(zero, gx), Gt(zero, gy)), Splat(gx, 3), Splat(gx, 2));
  return IfThenElse(Gt(shallow_limit, rise), zero,
                    IfThenElse(Gt(rise, steep_limit), Splat(gx, 1), diagonal));
}

// Whether the magnitude peaks along the sector. `magnitude(dx, dy)` reads the 3x3 neighbourhood. A
// NaN fails every comparison.
template <typename V, typename Magnitude>
KP_INLINE auto is_ridge_along(V sector, const Magnitude& magnitude) {
  const auto past = [&](int number) KP_LAMBDA { return Gt(sector, Splat(sector, number)); };
  const auto neighbour = [&](int step) KP_LAMBDA {
    return IfThenElse(past(1), IfThenElse(past(2), magnitude(-step, step), magnitude(step, step)),
                      IfThenElse(past(0), magnitude(0, step), magnitude(step, 0)));
  };
  const V own = magnitude(0, 0);
  const V later = neighbour(1);
  // Along an axis the later neighbour may be equal.
  return And(Gt(own, neighbour(-1)), Or(Gt(own, later), And(Not(past(1)), Eq(own, later))));
}

// Those two in one, and in fewer steps, for the 15-bit gradients of u8 pixels.
//
// The slope is odd, so its product with |gx| is whole only for gx = 0, and comparing with the floor
// decides as the exact products would. Only the zero gradient lands in another sector, and that is
// never a ridge.
template <typename V, typename Magnitude>
KP_INLINE auto is_ridge(V gx, V gy, const Magnitude& magnitude) {
  const V run = Abs(gx);
  const V rise = Abs(gy);
  const V shallow_limit = MulFraction15<kShallowSlope>(run);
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
