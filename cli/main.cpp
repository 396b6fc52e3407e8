#include <csignal>
#include <exception>
#include <iostream>

#include "allocator.h"
#include "file.h"
#include "pipeline.h"
#include "request.h"
#include "text.h"

namespace keenpoint::cli {
namespace {

ExitStatus run(ExitStatus status) { return status; }

ExitStatus run(ListDevices /*unused*/) {
  std::string text;
  for (const Device device : devices()) text += device.name() + "\t" + describe(device) + "\n";
  File::to_write({}).write(text);
  return ExitStatus::success;
}

ExitStatus run(const Request& request) { return run_pipeline(request); }

}  // namespace
}  // namespace keenpoint::cli

int main(int argc, char** argv) {
  using namespace keenpoint::cli;
  // As signals these would end the program before it had named the cause and tidied up.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  keep_freed_memory();
  try {
    const auto run_any = [](const auto& parsed) { return run(parsed); };
    return static_cast<int>(std::visit(run_any, parse_arguments(argc, argv)));
  } catch (const std::exception& error) {
    std::cerr << "keenpoint: " << cause_of(error) << '\n';
    return static_cast<int>(ExitStatus::failure);
  }
}
