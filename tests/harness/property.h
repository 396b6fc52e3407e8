// The comparisons that differential_test.cpp draws from.
#pragma once

#include <map>
#include <string_view>

#include "keenpoint/image.h"
#include "support/random.h"

namespace keenpoint::test {

// A slow check is drawn so many times less often than the others.
struct OneIn {
  int count;
};

// Draws all but the size and the batch of one call, and checks its result on every engine.
struct Property {
  using Check = void (*)(Shape, Random&);

  Property(std::string_view name, Check run) : Property(name, OneIn{1}, run) {}
  Property(std::string_view name, OneIn rarity, Check run) : check(run), one_in(rarity.count) {
    all().emplace(name, *this);
  }

  void operator()(Shape shape, Random& random) const { check(shape, random); }

  static std::map<std::string_view, Property>& all() {
    static std::map<std::string_view, Property> by_name;
    return by_name;
  }

  Check check;
  int one_in;
};

}  // namespace keenpoint::test
