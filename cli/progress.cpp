#include "progress.h"

#include <unistd.h>

#include <cmath>
#include <format>
#include <iostream>
#include <sstream>

#include "text.h"

namespace keenpoint::cli {
namespace {

constexpr std::chrono::milliseconds kBarInterval(100);
constexpr std::size_t kBarWidth = 20;
constexpr const char* kClearLine = "\r\033[K";

// Such as "1:02:03".
std::string clock_text(double seconds) {
  const long whole = std::lround(seconds);
  return std::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

bool has_terminal_to_itself(const Request& request) {
  const bool prints_points = request.format != nullptr && request.points.empty();
  return isatty(STDERR_FILENO) != 0 && (!prints_points || isatty(STDOUT_FILENO) == 0);
}

}  // namespace

Progress::Progress(const Request& request, std::optional<std::size_t> total)
    : is_quiet_(request.quiet),
      has_bar_(!is_quiet_ && total != 1 && has_terminal_to_itself(request)),
      total_(total) {}

void Progress::count(std::size_t Tally::* kind) {
  ++(tally_.*kind);
  show_bar();
}

std::string Progress::throughput() const {
  return count_of(tally_.done, "image") + " in " + fixed(seconds(), 1) + " s (" +
         fixed(tally_.done / seconds(), 1) + " a second)";
}

void Progress::say(const std::string& line) {
  hide_bar();
  if (!is_quiet_) std::cerr << line + "\n";
}

void Progress::warn(const std::string& message) {
  hide_bar();
  std::cerr << "keenpoint: " + message + "\n";
}

double Progress::seconds() const {
  return std::chrono::duration<double>(Clock::now() - start_).count();
}

void Progress::show_bar() {
  if (!has_bar_ || Clock::now() < next_showing_) return;
  next_showing_ = Clock::now() + kBarInterval;
  const std::size_t seen = tally_.done + tally_.resumed + tally_.skipped;
  const double rate = tally_.done / seconds();
  std::ostringstream line;
  line << kClearLine;
  if (total_) {
    const std::size_t filled = kBarWidth * seen / *total_;
    line << '[' << std::string(filled, '#') << std::string(kBarWidth - filled, '.') << "] " << seen
         << '/' << *total_;
  } else {
    line << seen;
  }
  line << ", " << fixed(rate, 1) << " a second";
  if (total_ && rate > 0) line << ", " << clock_text((*total_ - seen) / rate) << " left";
  std::cerr << line.view();
  is_bar_shown_ = true;
}

void Progress::hide_bar() {
  if (is_bar_shown_) std::cerr << kClearLine;
  is_bar_shown_ = false;
}

}  // namespace keenpoint::cli
