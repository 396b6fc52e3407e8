#include <exception>
#include <iostream>
#include <new>

#include "request.h"

int main(int argc, char** argv) {
  try {
    const auto parsed = keenpoint::cli::parse_arguments(argc, argv);
    if (const int* status = std::get_if<int>(&parsed)) return *status;
    keenpoint::cli::run(std::get<keenpoint::cli::Request>(parsed));
    return 0;
  } catch (const std::bad_alloc&) {
    std::cerr << "keenpoint: out of memory\n";
  } catch (const std::exception& error) {
    std::cerr << "keenpoint: " << error.what() << '\n';
  }
  return 1;
}
