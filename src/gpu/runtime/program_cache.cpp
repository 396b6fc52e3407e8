// A file holds the key, the binary's hash and the binary. Drivers may crash on a damaged binary, so
// they get none that has not been checked.

#include "gpu/runtime/program_cache.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <iomanip>
#include <map>
#include <system_error>
#include <utility>

#include "core/check.h"

namespace keenpoint::gpu {
namespace {

namespace fs = std::filesystem;

constexpr off_t kMostBytes = off_t{1} << 28;  // In all files together.
constexpr std::size_t kHashDigits = 16;
constexpr auto kEnding = ".keenpoint-program";

// Empty for none.
fs::path cache_folder() {
  if (const char* chosen = secure_getenv("KEENPOINT_CACHE_DIR")) return chosen;
  const auto absolute_path_in = [](const char* variable) {
    const char* value = secure_getenv(variable);
    return fs::path(value != nullptr && *value == '/' ? value : "");
  };
  if (const fs::path caches = absolute_path_in("XDG_CACHE_HOME"); !caches.empty()) {
    return caches / "keenpoint";
  }
  const fs::path home = absolute_path_in("HOME");
  return home.empty() ? home : home / ".cache/keenpoint";
}

std::string hash_of(std::string_view bytes) {
  return concat(std::hex, std::setfill('0'), std::setw(kHashDigits),
                std::hash<std::string_view>()(bytes));
}

// A binary is code, so another user's is not run.
std::string read_own_file(const fs::path& path) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file < 0) return {};
  struct stat status{};
  std::string content;
  if (fstat(file, &status) == 0 && status.st_uid == geteuid() && status.st_size <= kMostBytes) {
    content.resize(status.st_size);
    if (::read(file, content.data(), content.size()) != status.st_size) content.clear();
    futimens(file, nullptr);  // For `evict`.
  }
  close(file);
  return content;
}

// Removes the files that were used longest ago, drafts included, until the rest fit. The folder may
// be one that holds other things too.
void evict(const fs::path& folder) {
  std::multimap<std::time_t, std::pair<fs::path, off_t>, std::greater<>> newest_first;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    const fs::path& path = entry->path();
    struct stat status{};
    if (path.filename().string().find(kEnding) == kHashDigits &&
        lstat(path.c_str(), &status) == 0 && status.st_uid == geteuid()) {
      newest_first.emplace(status.st_mtime, std::pair(path, status.st_size));
    }
  }
  off_t total = 0;
  for (const auto& [time, file] : newest_first) {
    total += file.second;
    if (total > kMostBytes) unlink(file.first.c_str());
  }
}

}  // namespace

ProgramCache::ProgramCache(std::string key) : key_(std::move(key)) {
  if (const fs::path folder = cache_folder(); !folder.empty())
    file_ = folder / (hash_of(key_) + kEnding);
}

bool ProgramCache::make_folder() const {
  std::error_code ignored;
  fs::create_directories(file_.parent_path(), ignored);
  return access(file_.parent_path().c_str(), W_OK) == 0;
}

std::string ProgramCache::heading_of(std::string_view binary) const {
  return concat(key_, "\n", hash_of(binary), "\n");
}

std::string ProgramCache::read() const {
  const std::string content = read_own_file(file_);
  const std::string binary = content.substr(std::min(heading_of({}).size(), content.size()));
  return content.starts_with(heading_of(binary)) ? binary : "";
}

void ProgramCache::write(std::string_view binary) const {
  // Other processes see the whole file or none of it.
  std::string draft = file_.string() + ".XXXXXX";
  const int file = mkostemp(draft.data(), O_CLOEXEC);
  if (file < 0) return;
  const std::string content = heading_of(binary).append(binary);
  const bool is_whole = ::write(file, content.data(), content.size()) == std::ssize(content);
  if (close(file) != 0 || !is_whole || std::rename(draft.c_str(), file_.c_str()) != 0) {
    unlink(draft.c_str());
  }
  evict(file_.parent_path());
}

}  // namespace keenpoint::gpu
