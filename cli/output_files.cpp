#include "output_files.h"

#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <system_error>

namespace keenpoint::cli {
namespace {

namespace fs = std::filesystem;

bool is_same_file(const fs::path& a, const fs::path& b) {
  if (a.empty() || b.empty() || fs::is_other(a) || fs::is_other(b)) return false;
  return fs::weakly_canonical(fs::absolute(a)) == fs::weakly_canonical(fs::absolute(b));
}

void check_output(const Request& request, const std::string& option, const fs::path& path) {
  const auto refuse = [&](const char* reason) {
    throw std::runtime_error(option + " is " + path.string() + ", which " + reason);
  };
  if (is_same_file(path, request.input) || is_same_file(path, request.mask)) refuse("is an input");
  if (fs::is_directory(path)) refuse("is a folder");
  if (fs::is_regular_file(path) && !request.overwrite) refuse("exists; --overwrite replaces it");
}

void write_and_close(std::FILE* file, std::string_view bytes, const std::string& name) {
  const bool written =
      file != nullptr && std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size();
  const int write_error = errno;
  if (file != nullptr && std::fclose(file) == 0 && written) return;
  throw std::system_error(written ? errno : write_error, std::generic_category(),
                          "cannot write " + name);
}

}  // namespace

void check_outputs(const Request& request) {
  check_output(request, "--output", request.output);
  check_output(request, "--draw", request.drawing);
  if (is_same_file(request.output, request.drawing)) {
    throw std::runtime_error("--output and --draw are both " + request.output.string());
  }
}

OutputFiles::~OutputFiles() {
  std::error_code ignored;
  for (const Pending& file : pending_) fs::remove(file.temporary, ignored);
}

void OutputFiles::write(const fs::path& path, std::string_view bytes) {
  // As signals these would end the program before it had removed its temporary files.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  if (path.empty() || fs::is_other(path)) {
    try {
      write_and_close(path.empty() ? stdout : std::fopen(path.c_str(), "wb"), bytes,
                      path.empty() ? "standard output" : path.string());
    } catch (const std::system_error& error) {
      // A reader such as `head` has had all that it wants.
      if (error.code() != std::errc::broken_pipe) throw;
    }
    return;
  }
  const fs::path place = fs::weakly_canonical(path);
  const std::string name =
      ".keenpoint-" + std::to_string(getpid()) + "-" + std::to_string(pending_.size());
  pending_.push_back({place.parent_path() / name, place});
  write_and_close(std::fopen(pending_.back().temporary.c_str(), "wbx"), bytes, path.string());
}

void OutputFiles::commit() {
  for (; !pending_.empty(); pending_.pop_back())
    fs::rename(pending_.back().temporary, pending_.back().place);
}

}  // namespace keenpoint::cli
