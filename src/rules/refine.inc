// One column of the window around a point that is being refined.

// Calls `take(i, sum)` with the column's sums, from the top, of the three weighted gradient
// products and of their pull on the point along x and y.
//
// `pixel(dx, dy)` counts from the pixel at or before the column's middle, which lies `fraction`
// beyond it. `offset` is the column's from the point, and `weight` its share of the weights.
template <typename V, typename Pixel, typename Take>
KP_INLINE void refine_column(const RefinePlan& plan, Place fraction, V offset, V weight,
                             const Pixel& pixel, const Take& take) {
  const auto mix = [](V first, V second, float share) KP_LAMBDA {
    return Add(first, Mul(Sub(second, first), Splat(first, share)));
  };
  const auto value_in = [&](int dy)
                            KP_LAMBDA { return mix(pixel(0, dy), pixel(1, dy), fraction.x); };
  const auto slope_in = [&](int dy) KP_LAMBDA {
    return mix(Sub(pixel(1, dy), pixel(-1, dy)), Sub(pixel(2, dy), pixel(0, dy)), fraction.x);
  };
  V xx = Splat(weight, 0);
  V xy = xx;
  V yy = xx;
  V xy_moment = xx;
  V yy_moment = xx;
  V own = value_in(-plan.radius);
  V next = value_in(1 - plan.radius);
  V rise = Sub(next, value_in(-1 - plan.radius));
  V slope = slope_in(-plan.radius);
  for (int dy = -plan.radius; dy <= plan.radius; ++dy) {
    const V after_next = value_in(dy + 2);
    const V next_rise = Sub(after_next, own);
    const V next_slope = slope_in(dy + 1);
    const V gx = mix(slope, next_slope, fraction.y);
    const V gy = mix(rise, next_rise, fraction.y);
    const V row_weight = Splat(gx, plan.weights[dy < 0 ? -dy : dy]);
    const V weighted_x = Mul(gx, row_weight);
    const V own_xy = Mul(weighted_x, gy);
    const V own_yy = Mul(Mul(gy, row_weight), gy);
    xx = Add(xx, Mul(weighted_x, gx));
    xy = Add(xy, own_xy);
    yy = Add(yy, own_yy);
    xy_moment = Add(xy_moment, Mul(own_xy, Splat(gx, dy)));
    yy_moment = Add(yy_moment, Mul(own_yy, Splat(gx, dy)));
    own = next;
    next = after_next;
    rise = next_rise;
    slope = next_slope;
  }
  take(0, Mul(xx, weight));
  take(1, Mul(xy, weight));
  take(2, Mul(yy, weight));
  take(3, Mul(Add(Mul(xx, offset), xy_moment), weight));
  take(4, Mul(Add(Mul(xy, offset), yy_moment), weight));
}
