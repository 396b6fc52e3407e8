// Unbuffered files whose errors name the file and the cause.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

namespace keenpoint::cli {

class File {
 public:
  // An empty path is standard input.
  static File to_read(const std::filesystem::path& path);
  // An empty path is standard output. A file that exists is emptied.
  static File to_write(const std::filesystem::path& path);
  static File to_append(const std::filesystem::path& path);

  File(File&& other) noexcept;
  File& operator=(File&& other) noexcept;
  ~File();

  [[nodiscard]] int descriptor() const { return descriptor_; }

  // Returns how many bytes it read, which is fewer only at the end.
  std::size_t read(std::span<char> bytes);
  std::string read_all();
  void seek(std::uint64_t offset);

  // Returns false if this is a pipe whose reader, such as `head`, has had all that it wants.
  bool write(std::string_view bytes);
  // Some file systems tell of a full disk only here.
  void close();

 private:
  File(const std::filesystem::path& path, int flags);
  [[noreturn]] void fail() const;

  int descriptor_;
  std::string action_;
};

// The text of a file in UTF-8, without byte-order marks. An empty path is standard input.
std::string read_text(const std::filesystem::path& path);

// Changes when a file does.
using Stamp = std::uint64_t;
inline constexpr Stamp kNoStamp = 0;

// From the size and the time of a regular file. Anything else has kNoStamp.
Stamp stamp_of(const std::filesystem::path& path);

// Whether this is a pipe or a device, which is written to but never replaced.
bool is_stream(const std::filesystem::path& path);

// The absolute path, with links resolved.
std::filesystem::path real_path(const std::filesystem::path& path);

}  // namespace keenpoint::cli
