// The five threshold modes.
template <ThresholdMode Mode, typename V, typename T>
KP_INLINE V threshold(V value, const ThresholdValues<T>& values) {
  const V level = Splat(value, values.level);
  const auto flag = [&](int set) KP_LAMBDA { return Gt(Splat(value, set), Splat(value, 0)); };
  const auto above = [&]() KP_LAMBDA {
    if constexpr (kIsFloat<T>) {
      return Gt(value, level);
    } else {
      return Or(Gt(value, level), flag(values.all_above));
    }
  };
  // Not the opposite of `above`: a NaN, as pixel or as level, is neither.
  const auto below = [&]() KP_LAMBDA {
    if constexpr (kIsFloat<T>) {
      return Ge(level, value);
    } else {
      return Not(Or(Gt(value, level), flag(values.none_below)));
    }
  };

  if constexpr (Mode == ThresholdMode::binary) {
    return IfThenElseZero(above(), Splat(value, values.max_value));
  } else if constexpr (Mode == ThresholdMode::binary_inv) {
    return IfThenElseZero(below(), Splat(value, values.max_value));
  } else if constexpr (Mode == ThresholdMode::trunc) {
    return IfThenElse(above(), level, value);
  } else if constexpr (Mode == ThresholdMode::to_zero) {
    return IfThenElseZero(above(), value);
  } else {
    return IfThenElseZero(below(), value);
  }
}
