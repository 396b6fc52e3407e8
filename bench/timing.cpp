#include "timing.h"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <format>
#include <iostream>
#include <memory>
#include <print>
#include <utility>

namespace keenpoint::bench {
namespace {

constexpr double kSecondsEach = 0.03;
constexpr std::size_t kLeastRuns = 3;

std::map<std::string, Parts> results;
std::vector<std::string> wrong;

// Google Benchmark calls a measurement several times over, so the newest job is kept.
struct Current {
  std::string name;
  Job job;
  std::map<std::string, std::vector<double>> times;
} current;

void measure(benchmark::State& state, const std::string& name, const std::function<Job()>& prepare,
             const Clock& clock) {
  if (current.name != name) {
    current = {};
    current = {name, prepare(), {}};
    current.job.run();
    if (current.job.check && !current.job.check()) wrong.push_back(name);
  }
  const auto time_one_run = [&] {
    const Parts parts = clock(current.job);
    for (const auto& [part, time] : parts) current.times[part].push_back(time);
    return parts.at("");
  };
  for ([[maybe_unused]] auto _ : state) state.SetIterationTime(time_one_run() * 1e-6);
  while (current.times[""].size() < kLeastRuns) time_one_run();

  for (auto& [part, times] : current.times) {
    std::ranges::sort(times);
    results[name][part] = times[times.size() / 2];
    state.counters[part.empty() ? "median_us" : part] = results[name][part];
  }
}

// The tables come at the end, and --benchmark_out has every row.
class Progress final : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& context) override {
    PrintBasicContext(&std::cerr, context);
    return true;
  }
  void ReportRuns(const std::vector<Run>& /*runs*/) override { std::cerr << '.'; }
  void Finalize() override { std::cerr << '\n'; }
};

}  // namespace

Parts wall_clock(const Job& job) {
  const auto start = std::chrono::steady_clock::now();
  job.run();
  const std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
  return {{"", time.count()}};
}

void add_measurement(const std::string& name, std::function<Job()> prepare, Clock clock) {
  const auto run = [name, prepare = std::move(prepare), clock = std::move(clock)](
                       benchmark::State& state) { measure(state, name, prepare, clock); };
  benchmark::RegisterBenchmark(name.c_str(), run)
      ->UseManualTime()
      ->MinTime(name.ends_with("/kernel") ? kSecondsEach / 100 : kSecondsEach);
}

bool run_measurements(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return false;
  Progress progress;
  benchmark::RunSpecifiedBenchmarks(&progress);
  current = {};
  for (const std::string& name : wrong) std::cerr << "WRONG RESULT: " << name << '\n';
  return wrong.empty();
}

const Parts* parts_of(const std::string& name) {
  const auto found = results.find(name);
  return found == results.end() ? nullptr : &found->second;
}

std::optional<double> microseconds(const std::string& name) {
  const Parts* parts = parts_of(name);
  return parts == nullptr ? std::nullopt : std::optional(parts->at(""));
}

std::string figure(std::optional<double> value, int decimals, const char* unit) {
  return value ? std::format("{:.{}f}{}", *value, decimals, unit) : "";
}

std::string ratio(std::optional<double> a, std::optional<double> b) {
  return a && b ? figure(*a / *b, *a < 2 * *b ? 2 : 1, "x") : "";
}

void print_table(const std::string& title, const std::vector<std::vector<std::string>>& rows) {
  std::vector<std::vector<std::string>> shown;
  std::vector<std::size_t> widths(rows.front().size(), 3);
  for (const auto& row : rows) {
    if (std::all_of(row.begin() + 1, row.end(), [](const auto& cell) { return cell.empty(); }))
      continue;
    shown.push_back(row);
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  if (shown.size() < 2) return;

  std::vector<std::string> rule;
  for (const std::size_t width : widths)
    rule.push_back(std::string(width - 1, '-') + (rule.empty() ? "-" : ":"));
  shown.insert(shown.begin() + 1, rule);
  std::println("\n{}\n", title);
  for (const auto& row : shown) {
    std::print("| {:<{}} ", row[0], widths[0]);
    for (std::size_t i = 1; i < row.size(); ++i) std::print("| {:>{}} ", row[i], widths[i]);
    std::println("|");
  }
}

}  // namespace keenpoint::bench
