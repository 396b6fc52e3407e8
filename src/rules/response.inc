// Corner responses from the sums of gx^2, gx gy and gy^2, each exact and then rounded once to f32.
// The order of operations is part of the result: every compiler is told not to fuse them.
template <CornerMethod Method, typename V>
KP_INLINE V corner_response(V xx, V xy, V yy, const ResponsePlan& plan) {
  const V trace = Add(xx, yy);
  const V xy_squared = Mul(xy, xy);
  V unscaled = trace;
  if constexpr (Method == CornerMethod::harris) {
    const V determinant = Sub(Mul(xx, yy), xy_squared);
    unscaled = Sub(determinant, Mul(Splat(xx, plan.k), Mul(trace, trace)));
  } else {
    const V gap = Sub(xx, yy);
    unscaled = Sub(trace, Sqrt(AddTimes<4>(Mul(gap, gap), xy_squared)));
  }
  return Mul(unscaled, Splat(xx, plan.scale));
}

// The response map's optional threshold.
template <typename V>
KP_INLINE V floor_response(V response, const ResponsePlan& plan) {
  return IfThenElseZero(Gt(response, Splat(response, plan.floor)), response);
}

// With the method known only at run time, and for sums that may be NaN.
template <typename V>
KP_INLINE V any_response(V xx, V xy, V yy, const ResponsePlan& plan) {
  const V response = plan.method == CornerMethod::harris
                         ? corner_response<CornerMethod::harris, V>(xx, xy, yy, plan)
                         : corner_response<CornerMethod::shi_tomasi, V>(xx, xy, yy, plan);
  return plan.has_floor() ? floor_response<V>(response, plan) : canonical(response);
}

// xx, xy or yy, by its number. `term(i)` is one of gx and gy or, with three terms, of those
// products.
template <int Terms, typename Term>
KP_INLINE auto tensor_product(int which, const Term& term) {
  if constexpr (Terms == 3) {
    return term(which);
  } else {
    return Mul(term(which / 2), term((which + 1) / 2));
  }
}
