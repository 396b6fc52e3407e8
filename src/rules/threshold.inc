// 16-bit floats are compared as scores are, in lanes of s32 or s16.
constexpr s32 kNoHalf = -0x8000;

template <typename T, typename V>
KP_INLINE V half_order(V bits) {
  return score_order<V>(bits, score_format(rules::type_of(T{})), kNoHalf);
}

// The five threshold modes.
template <ThresholdMode Mode, typename V, typename T>
KP_INLINE V threshold(V value, const ThresholdValues<T>& values) {
  const V level = Splat(value, rules::lane_value<T>(values.level));
  const V max_value = Splat(value, rules::lane_value<T>(values.max_value));
  const auto flag = [&](int set) KP_LAMBDA { return Gt(Splat(value, set), Splat(value, 0)); };
  const auto above = [&]() KP_LAMBDA {
    if constexpr (kIsHalf<T>) {
      return And(Gt(half_order<T>(value), half_order<T>(level)),
                 Gt(half_order<T>(level), Splat(value, kNoHalf)));
    } else if constexpr (kIsFloat<T>) {
      return Gt(value, level);
    } else {
      return Or(Gt(value, level), flag(values.all_above));
    }
  };
  // Not the opposite of `above`: a NaN, as pixel or as level, is neither.
  const auto below = [&]() KP_LAMBDA {
    if constexpr (kIsHalf<T>) {
      return And(Not(Gt(half_order<T>(value), half_order<T>(level))),
                 Gt(half_order<T>(value), Splat(value, kNoHalf)));
    } else if constexpr (kIsFloat<T>) {
      return Ge(level, value);
    } else {
      return Not(Or(Gt(value, level), flag(values.none_below)));
    }
  };

  if constexpr (Mode == ThresholdMode::binary) {
    return IfThenElseZero(above(), max_value);
  } else if constexpr (Mode == ThresholdMode::binary_inv) {
    return IfThenElseZero(below(), max_value);
  } else if constexpr (Mode == ThresholdMode::trunc) {
    return IfThenElse(above(), level, value);
  } else if constexpr (Mode == ThresholdMode::to_zero) {
    return IfThenElseZero(above(), value);
  } else {
    return IfThenElseZero(below(), value);
  }
}
