// All that a run says on standard error: a bar on a terminal, skipped images and a summary.
#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "request.h"

namespace keenpoint::cli {

struct Tally {
  std::size_t done = 0;
  std::size_t resumed = 0;  // Done by an earlier run.
  std::size_t skipped = 0;
};

class Progress {
 public:
  Progress(const Request& request, std::optional<std::size_t> total);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { hide_bar(); }

  void count(std::size_t Tally::* kind);

  [[nodiscard]] const Tally& tally() const { return tally_; }
  // Such as "120 images in 1.5 s (80.0 a second)".
  [[nodiscard]] std::string throughput() const;
  // Prints the line unless the run is to be quiet.
  void say(const std::string& line);
  void warn(const std::string& message);

 private:
  using Clock = std::chrono::steady_clock;

  [[nodiscard]] double seconds() const;
  void show_bar();
  void hide_bar();

  bool is_quiet_;
  bool has_bar_;
  std::optional<std::size_t> total_;
  Tally tally_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point next_showing_ = start_;
  bool is_bar_shown_ = false;
};

}  // namespace keenpoint::cli
