// The least time that one core could take over a job.
#pragma once

#include <cstddef>
#include <string>

namespace keenpoint::bench {

// What every pixel needs, whatever the picture.
struct Work {
  int bytes_read = 0;
  int bytes_written = 0;
  // The rule's operations, each times the bytes of its lane.
  int lane_bytes = 0;
  // Of a histogram's bins.
  int increments = 0;
};

struct Floor {
  double microseconds;
  std::string bound;
};

// The greatest of three: a pass that only moves those bytes, and the operations and the increments
// at their peak rates. Each is measured when it is first needed.
Floor floor_of(const Work& work, std::size_t pixels);

// Limits Keenpoint and the floors to one of Highway's targets, such as AVX2 or AVX3 (AVX-512).
void use_instruction_set(const std::string& name);

}  // namespace keenpoint::bench
