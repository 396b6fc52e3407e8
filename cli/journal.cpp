#include "journal.h"

#include <sys/file.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <iomanip>
#include <sstream>
#include <stdexcept>
#include <system_error>
#include <utility>

#include "json.h"
#include "text.h"

namespace keenpoint::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kPartPrefix = "part-";

// Returns false at the end, and at a line that was cut short.
bool read_entry(std::istream& lines, Entry& entry) {
  lines >> entry.input >> entry.output >> entry.part >> entry.extent.start >> entry.extent.size >>
      std::quoted(entry.name);
  return lines.get() == '\n';
}

}  // namespace

Journal::Journal(fs::path folder, const std::string& settings, std::string part_ending,
                 bool may_start_afresh)
    : folder_(std::move(folder)), part_ending_(std::move(part_ending)) {
  lock();
  std::ifstream lines(path(), std::ios::binary);
  std::string earlier_settings;
  std::getline(lines, earlier_settings);
  for (Entry entry; read_entry(lines, entry);) {
    if (earlier_settings != settings) {
      if (may_start_afresh) break;
      throw std::runtime_error(folder_.string() + " holds a run with other options: " +
                               describe_change(earlier_settings, settings) +
                               "; repeat them to resume it, or start afresh with --overwrite");
    }
    last_part_ = std::max(last_part_, entry.part);
    if (entry.output != kNoStamp) outputs_.insert(entry.output);
    earlier_[entry.name] = entry;
    earlier_bytes_ = lines.tellg();
  }

  is_worth_resuming_ = !earlier_.empty();
  if (!is_worth_resuming_) remove_parts();
  fs::remove(open_part());
  // Only if need be, since ext4 sends a file that was emptied to the disk when it is closed.
  if (fs::file_size(path()) > earlier_bytes_) fs::resize_file(path(), earlier_bytes_);
  if (earlier_bytes_ == 0) {
    file_->write(settings + "\n");
    earlier_bytes_ = settings.size() + 1;
  }
}

Journal::~Journal() {
  std::error_code ignored;
  fs::remove(open_part(), ignored);
  if (is_worth_resuming_) return;
  remove_parts();
  fs::remove(path(), ignored);
  file_.reset();  // On NFS an open file would keep the folder from being empty.
  fs::remove(folder_, ignored);
}

void Journal::lock() {
  fs::create_directory(folder_);
  if (!fs::exists(path()) && !fs::is_empty(folder_)) {
    throw std::runtime_error("the run needs the folder " + folder_.string() +
                             ", which holds other files");
  }
  file_ = File::to_append(path());
  // A file system without locks is no reason to stop.
  if (flock(file_->descriptor(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw std::runtime_error("another run is using " + folder_.string());
  }
}

void Journal::remove_parts() const {
  std::error_code ignored;
  for (fs::directory_iterator file(folder_, ignored), end; file != end; file.increment(ignored)) {
    if (file->path().filename().string().starts_with(kPartPrefix)) fs::remove(*file, ignored);
  }
}

const Entry* Journal::earlier_entry(const std::string& name) const {
  const auto found = earlier_.find(name);
  return found == earlier_.end() ? nullptr : &found->second;
}

void Journal::append(const Entry& entry) {
  std::ostringstream line;
  line << entry.input << ' ' << entry.output << ' ' << entry.part << ' ' << entry.extent.start
       << ' ' << entry.extent.size << ' ' << std::quoted(entry.name) << '\n';
  file_->write(line.view());
}

void Journal::for_each_appended(const std::function<void(const Entry&)>& visit) const {
  std::ifstream lines(path(), std::ios::binary);
  lines.seekg(static_cast<std::streamoff>(earlier_bytes_));
  for (Entry entry; read_entry(lines, entry);) visit(entry);
  if (!lines.eof()) throw std::runtime_error("cannot read " + path().string());
}

fs::path Journal::closed_part(std::uint32_t number) const {
  return folder_ / (std::string(kPartPrefix) + zero_padded(number) + "." + part_ending_);
}

void Journal::keep_open_part() {
  fs::rename(open_part(), closed_part(++last_part_));
  is_worth_resuming_ = true;
}

}  // namespace keenpoint::cli
