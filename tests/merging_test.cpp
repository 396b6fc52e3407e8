// Which launches a batch of tasks becomes, seen through a runtime that only takes notes.

#include <gtest/gtest.h>

#include <array>
#include <cstring>
#include <string>

#include "gpu/kernels/jobs.h"
#include "gpu/merging_runtime.h"

namespace keenpoint::gpu {
namespace {

using Notes = std::vector<std::string>;

// The arguments of every kernel here. Four fit a launch.
struct Tag {
  std::array<char, 640> letter;
};

// A note names the kernel, and then each job's letter, first block and grid.
class NoteTaker final : public Runtime {
 public:
  explicit NoteTaker(Notes& notes) : notes_(notes) {}

  void launch(const Launch& launch, std::span<const std::byte> arguments) override {
    if (!launch.kernel.ends_with("_jobs")) {
      notes_.push_back(concat(launch.kernel, " ", static_cast<char>(arguments[0])));
      return;
    }
    JobsWithin<Tag, kHipJobBytes> jobs{};
    ASSERT_EQ(arguments.size(), sizeof jobs);
    std::memcpy(&jobs, arguments.data(), sizeof jobs);
    std::string& note = notes_.emplace_back(concat(launch.kernel, " ", launch.grid.x, ":"));
    for (int i = 0; jobs.table.first_blocks[i] != ~0U; ++i) {
      note += concat(" ", jobs.args[i].letter[0], jobs.table.first_blocks[i], "+",
                     jobs.table.counts_x[i], "x", jobs.table.counts_y[i]);
    }
  }
  void wait() override { notes_.emplace_back("wait"); }
  [[nodiscard]] bool has_kernel(std::string_view kernel) override { return kernel != "lone_jobs"; }
  [[nodiscard]] std::size_t job_bytes() const override { return kHipJobBytes; }

  void begin_call() override {}
  void end_call() noexcept override {}
  [[nodiscard]] bool is_capturing() const override { return false; }
  [[nodiscard]] int multiprocessors() const override { return 1; }
  u64 bind(Address /*address*/) override { return 0; }
  void copy(Address /*from*/, MutableAddress /*to*/, std::size_t /*bytes*/) override {}
  MutableAddress mailbox() override { return {}; }
  const void* collect(std::size_t /*bytes*/) override { return nullptr; }

 private:
  Notes& notes_;
};

class Merging : public testing::Test {
 protected:
  void launch(std::string_view kernel, std::size_t task, Grid grid = {1, 1, 1}) {
    const Tag tag{{static_cast<char>('a' + task)}};
    runtime_.launch({kernel, grid, 32}, std::as_bytes(std::span(&tag, 1)));
  }

  Notes notes_;
  MergingRuntime runtime_{std::make_unique<NoteTaker>(notes_)};
};

TEST_F(Merging, RunsEachKernelOnceThoughOneTaskHasAStepMore) {
  runtime_.side_by_side(3, [&](std::size_t i) {
    launch("mark", i, {static_cast<u32>(i + 1), 2, 1});
    if (i == 1) launch("merge", i);
    launch("emit", i);
  });
  EXPECT_EQ(notes_, (Notes{"mark_jobs 12: a0+1x2 b2+2x2 c6+3x2", "merge b",
                           "emit_jobs 3: a0+1x1 b1+1x1 c2+1x1"}));
}

TEST_F(Merging, SplitsJobsEvenlyAmongTheLaunchesThatTheyNeed) {
  runtime_.side_by_side(5, [&](std::size_t i) { launch("mark", i); });
  EXPECT_EQ(notes_, (Notes{"mark_jobs 2: a0+1x1 b1+1x1", "mark_jobs 3: c0+1x1 d1+1x1 e2+1x1"}));
}

TEST_F(Merging, LeavesApartWhatCannotShareAGrid) {
  runtime_.side_by_side(2, [&](std::size_t i) {
    launch("lone", i);
    launch("mark", i, {1, 1, static_cast<u32>(i + 1)});
  });
  EXPECT_EQ(notes_, (Notes{"lone a", "lone b", "mark a", "mark b"}));
}

TEST_F(Merging, JoinsTheTasksOfItsTasks) {
  runtime_.side_by_side(2, [&](std::size_t i) {
    runtime_.side_by_side(2, [&](std::size_t level) {
      launch("respond", 2 * i + level);
      launch("mark", 2 * i + level);
    });
    launch("mark", i);
  });
  EXPECT_EQ(notes_,
            (Notes{"respond_jobs 4: a0+1x1 b1+1x1 c2+1x1 d3+1x1",
                   "mark_jobs 4: a0+1x1 b1+1x1 c2+1x1 d3+1x1", "mark_jobs 2: a0+1x1 b1+1x1"}));
}

TEST_F(Merging, StartsTheGpuEarlyButKeepsTheLaterStepsTogether) {
  runtime_.side_by_side(9, [&](std::size_t i) {
    launch("lone", i, {100, 1, 1});
    if (i % 8 == 0) launch("emit", i);
    EXPECT_EQ(notes_.size(), i < 8 ? 0 : 8);
  });
  EXPECT_EQ(notes_.back(), "emit_jobs 2: a0+1x1 i1+1x1");
}

TEST_F(Merging, LaunchesWhatItHoldsBeforeAWait) {
  runtime_.side_by_side(3, [&](std::size_t i) {
    launch("mark", i);
    if (i == 1) runtime_.wait();
  });
  EXPECT_EQ(notes_, (Notes{"mark_jobs 2: a0+1x1 b1+1x1", "wait", "mark c"}));
}

}  // namespace
}  // namespace keenpoint::gpu
