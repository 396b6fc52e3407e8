#include "pipeline.h"

#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_pipeline.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <stdexcept>
#include <utility>

#include "json.h"
#include "progress.h"
#include "text.h"
#include "worker.h"

namespace keenpoint::cli {
namespace {

// How far the threads may run ahead of a slow image. This bounds the memory.
constexpr int kImagesPerWorker = 4;

int threads_of(const Request& request) {
  const int cores = tbb::info::default_concurrency();
  return request.threads == 0 ? cores : std::min(request.threads, cores);
}

class Pipeline {
 public:
  explicit Pipeline(const Request& request) : request_(request) {}

  ExitStatus run() {
    try {
      for (const std::string& cause : inputs_.unreadable_folders) {
        progress_.warn("skipped " + cause);
      }
      tbb::task_arena(workers_).execute([&] { pump(); });
      const Tally& tally = progress_.tally();
      const bool has_lost = tally.skipped > 0 || !inputs_.unreadable_folders.empty();
      if (has_lost && tally.done + tally.resumed == 0) return ExitStatus::failure;
      store_.finish();
      progress_.say(summary());
      return has_lost ? ExitStatus::skipped_some : ExitStatus::success;
    } catch (const std::exception& error) {
      if (store_.resumable_folder().empty()) throw;
      throw std::runtime_error(cause_of(error) + "; the same command resumes from " +
                               store_.resumable_folder().string());
    }
  }

 private:
  void pump() {
    constexpr auto kInOrder = tbb::filter_mode::serial_in_order;
    const auto read = [&](tbb::flow_control& control) {
      std::optional<Item> item = is_abandoned_ ? std::nullopt : source_.next();
      if (!item) control.stop();
      return std::move(item).value_or(Item{});
    };
    const auto work_on = [&](Item item) { return worker_(std::move(item)); };
    tbb::parallel_pipeline(
        workers_ * kImagesPerWorker,
        tbb::make_filter<void, Item>(kInOrder, read) &
            tbb::make_filter<Item, Work>(tbb::filter_mode::parallel, work_on) &
            tbb::make_filter<Work, void>(kInOrder, [&](const Work& work) { write(work); }));
  }

  void write(const Work& work) {
    const Item& item = work.item;
    if (!item.failure.empty()) {
      progress_.warn((inputs_.is_single ? "" : "skipped ") + item.label() + ": " + item.failure);
      progress_.count(&Tally::skipped);
    } else if (work.product) {
      store_.add(item.name, *work.product);
      is_abandoned_ = store_.is_abandoned();
      last_summary_ = work.summary;
      milliseconds_ += work.milliseconds;
      if (work.product->record) points_ += work.product->record->features.points.size();
      progress_.count(&Tally::done);
    } else {
      store_.keep_finished(item.name);
      progress_.count(&Tally::resumed);
    }
  }

  [[nodiscard]] std::string summary() const {
    const Tally& tally = progress_.tally();
    const std::string time =
        request_.time && tally.done > 0 ? fixed(milliseconds_ / tally.done, 3) + " ms" : "";
    const std::string device = " on " + contexts_.description();
    if (inputs_.is_single && tally.done == 1) {
      return last_summary_ + (time.empty() ? "" : " in " + time) + device;
    }
    std::string text = progress_.throughput() + device;
    const auto mention = [&](bool applies, const std::string& fact) {
      if (applies) text += ", " + fact;
    };
    mention(!time.empty(), time + " an operation");
    mention(request_.format != nullptr, count_of(points_, "point"));
    mention(tally.resumed > 0, std::to_string(tally.resumed) + " done earlier");
    mention(tally.skipped > 0, std::to_string(tally.skipped) + " skipped");
    mention(inputs_.passed_over > 0, count_of(inputs_.passed_over, "other file") + " passed over");
    return text;
  }

  const Request& request_;
  const Inputs inputs_ = list_inputs(request_);
  Source source_{request_, inputs_};
  Destination destination_{request_, inputs_};
  const Operation operation_ = operation_of(request_);
  const Layout layout_{operation_.extras, inputs_.is_single, settings_of(request_)};
  const int threads_ = threads_of(request_);
  const int workers_ = std::clamp<std::size_t>(source_.size().value_or(threads_), 1, threads_);
  Contexts contexts_{request_.device, operation_.is_heavy, workers_, threads_};
  Store store_{request_, inputs_, destination_, layout_};
  const Worker worker_{request_, inputs_, operation_, layout_, destination_, store_, contexts_};
  Progress progress_{request_, source_.size()};

  std::atomic<bool> is_abandoned_ = false;
  std::string last_summary_;
  double milliseconds_ = 0;
  std::size_t points_ = 0;
};

}  // namespace

ExitStatus run_pipeline(const Request& request) { return Pipeline(request).run(); }

}  // namespace keenpoint::cli
