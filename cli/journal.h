// What a run has done so far, kept in a folder so that the same command can resume it.
//
// The folder holds the journal, the closed parts of the point file and one open part. The journal
// starts with the settings and gains a line for each image. A line is written before the files that
// it speaks of get their names, and counts only once they have them, so a run may die at any
// moment.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "file.h"
#include "formats/format.h"

namespace keenpoint::cli {

struct Entry {
  std::string name;         // Empty for the finished point file.
  Stamp input = kNoStamp;   // Of the image and its mask.
  Stamp output = kNoStamp;  // Of the file that was written for it alone.
  std::uint32_t part = 0;   // From 1. It is 0 if the points went to no file.
  Extent extent{};
};

class Journal {
 public:
  // Throws if another run is using the folder. One that stopped with other settings is refused too,
  // or forgotten if `may_start_afresh`.
  Journal(std::filesystem::path folder, const std::string& settings, std::string part_ending,
          bool may_start_afresh);
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;
  // Removes the folder unless it holds something to resume from.
  ~Journal();

  // These two answer for earlier runs alone, so any thread may ask.
  [[nodiscard]] const Entry* earlier_entry(const std::string& name) const;
  [[nodiscard]] bool has_written(Stamp output) const { return outputs_.contains(output); }

  void append(const Entry& entry);
  void for_each_appended(const std::function<void(const Entry&)>& visit) const;

  [[nodiscard]] std::filesystem::path open_part() const { return folder_ / "open.tmp"; }
  [[nodiscard]] std::uint32_t open_part_number() const { return last_part_ + 1; }
  [[nodiscard]] std::filesystem::path closed_part(std::uint32_t number) const;
  // Gives the open part, which must have been closed, its number.
  void keep_open_part();

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  [[nodiscard]] bool is_worth_resuming() const { return is_worth_resuming_; }
  void set_worth_resuming(bool is_worth) { is_worth_resuming_ = is_worth; }

 private:
  [[nodiscard]] std::filesystem::path path() const { return folder_ / "journal"; }
  void lock();
  void remove_parts() const;

  std::filesystem::path folder_;
  std::string part_ending_;
  std::optional<File> file_;
  std::unordered_map<std::string, Entry> earlier_;
  std::unordered_set<Stamp> outputs_;
  std::uint64_t earlier_bytes_ = 0;
  std::uint32_t last_part_ = 0;
  bool is_worth_resuming_ = false;
};

}  // namespace keenpoint::cli
