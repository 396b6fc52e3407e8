// Counts the FAST corners of a grey photo, whose raw 512x512 pixels come on standard input.

#include <keenpoint/keenpoint.h>
#include <cstdint>
#include <cstdio>
#include <print>
#include <vector>

int main() {
  constexpr int kSide = 512;
  std::vector<std::uint8_t> pixels(kSide * kSide);
  if (std::fread(pixels.data(), 1, pixels.size(), stdin) != pixels.size()) return 1;
  std::println("{}", keenpoint::fast({pixels.data(), {kSide, kSide}}).size());
}
