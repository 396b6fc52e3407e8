// Seeded draws that are the same under every standard library.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <random>

namespace keenpoint::test {

class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  std::uint64_t bits() { return engine_(); }
  // Both ends included.
  int between(int lowest, int highest) {
    return lowest + static_cast<int>(bits() % (highest - lowest + 1));
  }
  bool one_in(int count) { return between(1, count) == 1; }

  template <typename T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[bits() % choices.size()];
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace keenpoint::test
