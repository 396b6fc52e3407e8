#include "file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <functional>
#include <stdexcept>
#include <system_error>
#include <utility>

namespace keenpoint::cli {

namespace fs = std::filesystem;

File File::to_read(const fs::path& path) { return {path, O_RDONLY}; }
File File::to_write(const fs::path& path) { return {path, O_WRONLY | O_CREAT | O_TRUNC}; }
File File::to_append(const fs::path& path) { return {path, O_WRONLY | O_CREAT | O_APPEND}; }

File::File(const fs::path& path, int flags) {
  const bool reads = flags == O_RDONLY;
  const char* standard = reads ? "standard input" : "standard output";
  action_ = (reads ? "cannot read " : "cannot write ") + (path.empty() ? standard : path.string());
  descriptor_ = path.empty() ? dup(reads ? STDIN_FILENO : STDOUT_FILENO)
                             : open(path.c_str(), flags | O_CLOEXEC, DEFFILEMODE);
  if (descriptor_ < 0) fail();
}

File::File(File&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)), action_(std::move(other.action_)) {}

File& File::operator=(File&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  std::swap(action_, other.action_);
  return *this;
}

File::~File() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

void File::fail() const { throw std::system_error(errno, std::generic_category(), action_); }

std::size_t File::read(std::span<char> bytes) {
  std::size_t filled = 0;
  while (filled < bytes.size()) {
    const ssize_t count = ::read(descriptor_, &bytes[filled], bytes.size() - filled);
    if (count < 0) fail();
    if (count == 0) break;
    filled += count;
  }
  return filled;
}

std::string File::read_all() {
  std::string all;
  std::array<char, 1 << 16> piece;
  while (const std::size_t count = read(piece)) all.append(piece.data(), count);
  return all;
}

void File::seek(std::uint64_t offset) {
  if (lseek(descriptor_, static_cast<off_t>(offset), SEEK_SET) < 0) fail();
}

bool File::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
    if (count < 0 && errno == EPIPE) return false;
    if (count < 0) fail();
    bytes.remove_prefix(count);
  }
  return true;
}

void File::close() {
  if (::close(std::exchange(descriptor_, -1)) != 0) fail();
}

std::string read_text(const fs::path& path) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  std::string text = File::to_read(path).read_all();
  if (text.contains('\0')) {
    throw std::runtime_error((path.empty() ? "standard input" : path.string()) +
                             " holds zero bytes, as UTF-16 does; save it as UTF-8 text");
  }
  // Files that were joined have one each.
  for (std::size_t at = 0; (at = text.find(kByteOrderMark, at)) != std::string::npos;) {
    text.erase(at, kByteOrderMark.size());
  }
  return text;
}

Stamp stamp_of(const fs::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return kNoStamp;
  const std::array<std::int64_t, 3> facts{status.st_size, status.st_mtim.tv_sec,
                                          status.st_mtim.tv_nsec};
  return std::hash<std::string_view>()({reinterpret_cast<const char*>(&facts), sizeof facts});
}

bool is_stream(const fs::path& path) {
  std::error_code ignored;
  return fs::is_other(path, ignored);
}

fs::path real_path(const fs::path& path) {
  const fs::path real = fs::weakly_canonical(fs::absolute(path));
  return real.has_filename() ? real : real.parent_path();
}

}  // namespace keenpoint::cli
