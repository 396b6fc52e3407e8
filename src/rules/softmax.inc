// The softmax of a SuperPoint cell: each logit's exp_of_negative(logit - greatest), times the
// reciprocal of their total.

// Its relative error is under 3e-7. It is 0 below -87.
template <typename V>
KP_INLINE V exp_of_negative(V x) {
  // Adding this rounds to a whole number n, and leaves the exponent of 2^n in the last bits.
  const V shifter = Splat(x, 0x1.8p23F + 127);
  const V shifted = Add(Mul(x, Splat(x, 1.44269502F)), shifter);
  const V n = Sub(shifted, shifter);
  // ln 2 in two parts, of which the first has an exact product.
  const V r = Add(AddProduct(x, n, Splat(x, -0x1.63p-1F)), Mul(n, Splat(x, 2.12194440e-4F)));
  const auto step = [&](V sum, float term) KP_LAMBDA { return Add(Mul(sum, r), Splat(r, term)); };
  const V tail = step(step(step(Splat(r, 1.0F / 720), 1.0F / 120), 1.0F / 24), 1.0F / 6);
  const V power = step(step(step(tail, 0.5F), 1), 1);
  return IfThenElse(Gt(Splat(x, -87), x), Splat(x, 0), Mul(power, PowerOfTwo(shifted)));
}

// The total is this over the rows' sums, each of them this over its pixels, plus the last channel.
template <typename Term>
KP_INLINE auto sum_of_eight(const Term& term) {
  const auto four = [&](int i) KP_LAMBDA {
    return Add(Add(term(i), term(i + 1)), Add(term(i + 2), term(i + 3)));
  };
  return Add(four(0), four(4));
}
