// For libFuzzer: any file is either loaded or refused with InvalidArgument.
//
//   keenpoint_weights_fuzzer [FLAGS] CORPUS_FOLDER
//
// Whole files are too large to mutate well, so an input is also tried as the table of a file whose
// tensors are all there.

#include <cstring>
#include <filesystem>
#include <fstream>
#include <span>
#include <vector>

#include "keenpoint/error.h"
#include "superpoint/model.h"
#include "support/weights.h"

namespace keenpoint::test {
namespace {

using Bytes = std::span<const std::byte>;
using Length = std::uint64_t;

constexpr std::size_t kLongestTable = 1 << 16;
constexpr std::size_t kTensorBytes = 6 << 20;

void load(Bytes file) {
  try {
    const Model model(file);
  } catch (const InvalidArgument&) {  // NOLINT(bugprone-empty-catch)
  }
}

void load_as_table(Bytes table) {
  static std::vector<std::byte> room(sizeof(Length) + kLongestTable + kTensorBytes);
  const Length length = table.size();
  if (length > kLongestTable) return;
  const std::span file = std::span(room).subspan(kLongestTable - length);
  std::memcpy(file.data(), &length, sizeof length);
  std::ranges::copy(table, file.begin() + sizeof length);
  load(file);
}

void write_seeds(const std::filesystem::path& folder) {
  std::filesystem::create_directories(folder);
  int count = 0;
  const auto write = [&](Bytes bytes) {
    std::ofstream(folder / ("seed" + std::to_string(count++)), std::ios::binary)
        .write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
  };
  for (const Naming naming : {Naming::magic_leap, Naming::hugging_face, Naming::rpautrat}) {
    Tensors tensors = random_weights(naming);
    const std::vector<std::byte> whole = safetensors_of(tensors);
    Length length = 0;
    std::memcpy(&length, whole.data(), sizeof length);
    write(Bytes(whole).subspan(sizeof length, length));
    const std::string first = layer_names(naming)[0];
    std::erase_if(tensors, [&](const auto& entry) { return !entry.first.starts_with(first); });
    write(safetensors_of(tensors));
  }
}

}  // namespace
}  // namespace keenpoint::test

// NOLINTBEGIN(readability-identifier-naming)
extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
  const char* const last = (*arguments)[*count - 1];
  if (*count > 1 && *last != '-' && !std::filesystem::exists(last)) {
    keenpoint::test::write_seeds(last);
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::byte* data, std::size_t size) {
  keenpoint::test::load({data, size});
  keenpoint::test::load_as_table({data, size});
  return 0;
}
// NOLINTEND(readability-identifier-naming)
