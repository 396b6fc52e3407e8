// Runs a detector on each level of a batch, and leaves marks on the candidates.
#pragma once

#include <array>

#include "core/selection_plan.h"
#include "core/task.h"
#include "gpu/kernels/marks_arg.h"
#include "gpu/launcher.h"

namespace keenpoint::gpu {

// A floor that only the device knows: `quality` times each image's greatest score.
struct RelativeFloor {
  ArrayArg<u32> greatest;
  float quality;
};

// What a detector has made of one level.
struct Marked {
  ImageView scores;  // u8 or f32. It is read only at the marks.
  u32 most;          // Of the marks of an image.
  RelativeFloor floor{};
};

// Launches the kernels that mark one level, by its number.
using Marker = Borrowed<Marked, int, const MarksArg&>;

struct LevelMarks {
  MarksArg marks;
  u32 first_count;
  Marked marked;
};

// The marks that `found` counts.
class Search {
 public:
  Search(const Launcher& gpu, const SelectionPlan& plan, Marker mark);

  [[nodiscard]] const LevelMarks& level(int index) const { return levels_[index]; }
  [[nodiscard]] u32 most_marks() const { return most_marks_; }

  ArrayArg<ListState> state;
  ArrayArg<u32> counts;  // Those of one level after another.
  u32 counts_size = 0;

 private:
  void fall_back(const Launcher& gpu, const SelectionPlan& plan) const;

  std::array<LevelMarks, kMaxLevels> levels_;
  u32 most_marks_ = 0;
};

// For marks that go to no list.
MarksArg make_marks(const Launcher& gpu, Shape shape);

// The most candidates that suppression at this radius can leave.
u32 most_peaks(Shape shape, int radius, TieRule ties);

}  // namespace keenpoint::gpu
