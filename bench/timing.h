// Registers measurements with Google Benchmark and keeps their results for the tables.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace keenpoint::bench {

// Microseconds by part, such as a kernel's name. The empty name is the whole.
using Parts = std::map<std::string, double>;

// One side of a comparison, with its inputs in place.
struct Job {
  std::function<void()> run;
  // Whether the last run's result is right.
  std::function<bool()> check;
};

// Times one run.
using Clock = std::function<Parts(const Job&)>;
Parts wall_clock(const Job& job);

// The result is the median over runs, after one to warm up.
void add_measurement(const std::string& name, std::function<Job()> prepare,
                     Clock clock = wall_clock);

// Runs those that the command line selects. Returns false if a result was wrong.
bool run_measurements(int argc, char** argv);

// Nothing for a measurement that did not run.
const Parts* parts_of(const std::string& name);
std::optional<double> microseconds(const std::string& name);

// Prints a Markdown table whose first row is its header. Rows without a figure are left out.
void print_table(const std::string& title, const std::vector<std::vector<std::string>>& rows);
std::string figure(std::optional<double> value, int decimals, const char* unit = "");
// `a` over `b`, if there are both.
std::string ratio(std::optional<double> a, std::optional<double> b);

}  // namespace keenpoint::bench
