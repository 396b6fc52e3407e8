// Keeps what a driver compiled for the next process. No fault of the cache is an error: the program
// is compiled again.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace keenpoint::gpu {

class ProgramCache {
 public:
  // `key` holds all that the binary depends on.
  explicit ProgramCache(std::string key);

  // Returns whether there is a folder to write to.
  [[nodiscard]] bool make_folder() const;

  // Empty unless this user wrote a binary for the key, and it is whole.
  [[nodiscard]] std::string read() const;
  void write(std::string_view binary) const;

 private:
  [[nodiscard]] std::string heading_of(std::string_view binary) const;

  std::string key_;
  std::filesystem::path file_;
};

}  // namespace keenpoint::gpu
