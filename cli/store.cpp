#include "store.h"

#include <algorithm>
#include <functional>
#include <system_error>
#include <utility>

#include "text.h"

namespace keenpoint::cli {
namespace {

namespace fs = std::filesystem;

// A run that stops loses its open part. Parts grow with the run, so that there are not too many.
constexpr std::size_t kLeastPartRecords = 16;
constexpr std::size_t kPartsToDouble = 4;
constexpr std::chrono::seconds kLongestPart(10);

// Beside its place, to be on the same file system. A resumed run uses the same name again, and so
// tidies up after one that was killed.
class TemporaryFile {
 public:
  explicit TemporaryFile(const fs::path& place)
      : path_(place.parent_path() /
              (".keenpoint-" + std::to_string(fs::hash_value(place.filename())))) {}
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile() {
    std::error_code ignored;
    fs::remove(path_, ignored);
  }

  [[nodiscard]] const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

}  // namespace

Store::Store(const Request& request, const Inputs& inputs, Destination& destination,
             const Layout& layout)
    : request_(request),
      destination_(destination),
      layout_(layout),
      has_point_file_(destination.has_point_file()) {
  const fs::path folder = destination.journal_folder();
  if (folder.empty()) return;
  if (destination.has_picture_tree()) fs::create_directories(request.pictures);
  journal_.emplace(folder, layout.settings,
                   std::string(has_point_file_ ? request.format->endings[0] : ""),
                   request.overwrite);

  if (has_point_file_) destination.check_replaceable(request.points, *journal_);
  if (!destination.has_pictures()) return;
  for (std::size_t i = request.shard.index; i < inputs.names.size(); i += request.shard.count) {
    destination.check_replaceable(destination.picture_of(inputs.names[i]), *journal_);
  }
}

bool Store::has_finished(const std::string& name, Stamp input) const {
  const Entry* entry = journal_ ? journal_->earlier_entry(name) : nullptr;
  if (entry == nullptr || input == kNoStamp || entry->input != input) return false;
  const auto has_points = [&] {
    return has_point_file_ && entry->part != 0 && fs::exists(journal_->closed_part(entry->part));
  };
  const auto has_picture = [&] {
    return entry->output != kNoStamp && entry->output == stamp_of(destination_.picture_of(name));
  };
  return (request_.format == nullptr || has_points()) &&
         (!destination_.has_pictures() || has_picture());
}

void Store::keep_finished(const std::string& name) {
  if (!has_point_file_) return;
  journal_->append(*journal_->earlier_entry(name));
  has_closed_parts_ = true;
}

void Store::add(const std::string& name, const Product& product) {
  Entry entry{name, product.input};
  if (product.record) entry.extent = writer().add(*product.record);
  if (has_point_file_) entry.part = journal_->open_part_number();

  if (destination_.has_pictures()) {
    add_picture(entry, product.picture);
  } else if (journal_) {
    journal_->append(entry);
  }

  ++records_;
  ++records_in_part_;
  if (has_point_file_ && is_part_due()) close_part();
}

void Store::add_picture(Entry entry, const std::string& bytes) {
  const auto write = [&](const fs::path& path) {
    File file = File::to_write(path);
    file.write(bytes);
    file.close();
  };
  const fs::path path = destination_.picture_of(entry.name);
  if (is_stream(path)) {
    write(path);
    if (journal_) journal_->append(entry);
    return;
  }
  const fs::path place = fs::is_symlink(path) ? real_path(path) : path;
  if (place.has_parent_path()) fs::create_directories(place.parent_path());
  const TemporaryFile temporary(place);
  try {
    write(temporary.path());
  } catch (const std::system_error& error) {
    throw std::system_error(error.code(), "cannot write " + path.string());
  }
  commit(std::move(entry), temporary.path(), place);
}

void Store::commit(Entry entry, const fs::path& written, const fs::path& place) {
  // Again, since the file may have appeared during the run.
  destination_.check_replaceable(place, *journal_);
  entry.output = stamp_of(written);
  journal_->append(entry);
  fs::rename(written, place);
  journal_->set_worth_resuming(true);
}

PointWriter& Store::writer() {
  if (!writer_) {
    writer_ =
        request_.format->create(has_point_file_ ? journal_->open_part() : request_.points, layout_);
  }
  return *writer_;
}

bool Store::is_part_due() const {
  return records_in_part_ >= std::max(kLeastPartRecords, records_ / kPartsToDouble) ||
         Clock::now() - part_start_ >= kLongestPart;
}

void Store::close_part() {
  std::exchange(writer_, nullptr)->close();
  journal_->keep_open_part();
  has_closed_parts_ = true;
  records_in_part_ = 0;
  part_start_ = Clock::now();
}

void Store::merge_parts() {
  if (writer_) close_part();
  std::uint32_t part = 0;
  journal_->for_each_appended([&](const Entry& entry) {
    if (entry.part != part) writer().open_part(journal_->closed_part(entry.part));
    part = entry.part;
    writer().copy(as_utf8(entry.name), entry.extent);
  });
}

bool Store::is_abandoned() const {
  return writer_ && writer_->is_abandoned() && !destination_.has_pictures();
}

void Store::finish() {
  if (request_.format != nullptr) {
    if (has_closed_parts_) merge_parts();
    writer().close();
    writer_.reset();
    if (has_point_file_) commit({}, journal_->open_part(), real_path(request_.points));
  }
  if (journal_) journal_->set_worth_resuming(false);
}

fs::path Store::resumable_folder() const {
  return journal_ && journal_->is_worth_resuming() ? journal_->folder() : "";
}

}  // namespace keenpoint::cli
