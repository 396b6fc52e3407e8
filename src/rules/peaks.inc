// Non-maximum suppression. Scores compete as integers, which no floating-point mode can disturb.

// The two zeros of a float become one. `none` is the least value of the lanes.
template <typename V>
KP_INLINE V score_order(V bits, ScoreFormat format = score_format(PixelType::f32),
                        s32 none = kNoScore) {
  const V size = And(bits, Splat(bits, format.size_mask));
  const V order = IfThenElse(Gt(Splat(bits, format.negative_below), bits), Neg(size), size);
  return IfThenElse(Gt(size, Splat(bits, format.infinity)), Splat(bits, none), order);
}

// Whether a score survives the best of its rivals before it and after it in raster order. No score
// is the greatest value of its lane, so adding one is safe.
template <typename V>
KP_INLINE auto is_peak(V score, V earlier, V later, TieRule ties) {
  return And(Gt(Add(score, Splat(score, ties.beats_earlier)), earlier),
             Gt(Add(score, Splat(score, ties.beats_later)), later));
}

// The same in a 3x3 window, which `score(dx, dy)` reads.
template <typename Score>
KP_INLINE auto is_peak_3x3(const Score& score, TieRule ties) {
  const auto row = [&](int dy)
                       KP_LAMBDA { return Max(Max(score(-1, dy), score(0, dy)), score(1, dy)); };
  return is_peak(score(0, 0), Max(row(-1), score(-1, 0)), Max(row(1), score(1, 0)), ties);
}
