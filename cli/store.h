// Writes a run's results so that each file appears whole, and a run that stops can be resumed.
#pragma once

#include <chrono>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "destination.h"
#include "formats/format.h"
#include "journal.h"

namespace keenpoint::cli {

// What there is to write for one image.
struct Product {
  Stamp input = kNoStamp;
  std::optional<Record> record{};
  std::string picture{};  // A file's bytes.
};

class Store {
 public:
  // Throws before any work is done if an output may not be written.
  Store(const Request& request, const Inputs& inputs, Destination& destination,
        const Layout& layout);

  // Whether an earlier run wrote all there is to write for this image. Any thread may ask.
  [[nodiscard]] bool has_finished(const std::string& name, Stamp input) const;

  // Each image is given to one of these two, in order.
  void keep_finished(const std::string& name);
  void add(const std::string& name, const Product& product);

  // Whether further results would reach nobody.
  [[nodiscard]] bool is_abandoned() const;
  void finish();

  // Where the work that is done so far will stay if the run stops now. Empty if there is none.
  [[nodiscard]] std::filesystem::path resumable_folder() const;

 private:
  using Clock = std::chrono::steady_clock;

  PointWriter& writer();
  [[nodiscard]] bool is_part_due() const;
  void close_part();
  void merge_parts();
  void add_picture(Entry entry, const std::string& bytes);
  void commit(Entry entry, const std::filesystem::path& written,
              const std::filesystem::path& place);

  const Request& request_;
  Destination& destination_;
  const Layout& layout_;
  const bool has_point_file_;
  std::optional<Journal> journal_;
  std::unique_ptr<PointWriter> writer_;
  bool has_closed_parts_ = false;
  std::size_t records_ = 0;
  std::size_t records_in_part_ = 0;
  Clock::time_point part_start_ = Clock::now();
};

}  // namespace keenpoint::cli
