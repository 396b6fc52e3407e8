#include "superpoint/safetensors.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <numeric>
#include <string_view>

#include "rules/values.h"

namespace keenpoint {
namespace {

using Json = nlohmann::json;

static_assert(std::endian::native == std::endian::little);

std::string spell(const Extents& extents) { return Json(extents).dump(); }

// The table's text, after saying what a file is if it is something else that users may take for it.
std::string_view header_of(std::string_view file) {
  if (file.starts_with("PK\3\4") || file.starts_with("\x80\2\x8a")) {
    refuse_weights(
        "the weights are a PyTorch checkpoint, not a safetensors file: convert them with "
        "keenpoint.convert_weights in Python");
  }
  if (file.starts_with("version https://git-lfs")) {
    refuse_weights("the weights are only a Git LFS pointer: download the file that it stands for");
  }
  u64 length = 0;
  if (file.size() <= sizeof length)
    refuse_weights("the weights are cut short: ", file.size(), " bytes");
  std::memcpy(&length, file.data(), sizeof length);
  file.remove_prefix(sizeof length);
  // SuperPoint's table takes 7 KB.
  constexpr u64 kLongestHeader = 1 << 20;
  if (file.front() != '{' || length > kLongestHeader) {
    refuse_weights("the weights are not a safetensors file of SuperPoint: they lack its header");
  }
  if (length > file.size()) refuse_weights("the weights are cut short, inside their header");
  return file.substr(0, length);
}

bool lists_sizes(const Json& entry, const char* key) {
  return entry.contains(key) && entry[key].is_array() &&
         std::ranges::all_of(entry[key], &Json::is_number_unsigned);
}

Safetensors::Tensor read_entry(const std::string& name, const Json& entry,
                               std::span<const std::byte> data) {
  if (!entry.contains("dtype") || !entry["dtype"].is_string() || !lists_sizes(entry, "shape") ||
      !lists_sizes(entry, "data_offsets") || entry["data_offsets"].size() != 2 ||
      entry["data_offsets"][0] > entry["data_offsets"][1]) {
    refuse_weights("tensor ", name, " lacks a valid dtype, shape or data_offsets");
  }
  const u64 begin = entry["data_offsets"][0];
  const u64 end = entry["data_offsets"][1];
  if (end > data.size()) {
    refuse_weights("the weights are cut short: tensor ", name, " lacks ", end - data.size(),
                   " bytes");
  }
  return {entry["dtype"], entry["shape"], data.subspan(begin, end - begin)};
}

template <typename T>
std::vector<float> to_floats(const std::string& name, const Safetensors::Tensor& tensor) {
  const u64 count =
      std::reduce(tensor.extents.begin(), tensor.extents.end(), u64{1}, std::multiplies());
  if (tensor.bytes.size() != count * sizeof(T)) {
    refuse_weights("tensor ", name, " has ", tensor.bytes.size(), " bytes; its shape needs ",
                   count * sizeof(T));
  }
  std::vector<float> values(count);
  for (u64 i = 0; i < count; ++i) {
    T value;
    std::memcpy(&value, &tensor.bytes[i * sizeof value], sizeof value);
    values[i] = rules::to_float(value);
    if (!std::isfinite(values[i])) refuse_weights("tensor ", name, " holds ", values[i]);
  }
  return values;
}

}  // namespace

Safetensors::Safetensors(std::span<const std::byte> file) {
  const std::string_view header =
      header_of({reinterpret_cast<const char*>(file.data()), file.size()});
  const Json table = Json::parse(header, nullptr, false);
  if (!table.is_object()) refuse_weights("the header of the weights is not valid JSON");
  for (const auto& [name, entry] : table.items()) {
    if (name == "__metadata__") continue;
    tensors_[name] = read_entry(name, entry, file.subspan(sizeof(u64) + header.size()));
  }
}

std::vector<float> Safetensors::take(const std::string& name, const Extents& extents) {
  const auto node = tensors_.extract(name);
  if (node.empty()) refuse_weights("tensor ", name, " is missing");
  const Tensor& tensor = node.mapped();
  if (tensor.extents != extents) {
    refuse_weights("tensor ", name, " has shape ", spell(tensor.extents),
                   "; allowed: ", spell(extents));
  }
  if (tensor.type == "F32") return to_floats<float>(name, tensor);
  if (tensor.type == "F16") return to_floats<Half>(name, tensor);
  if (tensor.type == "BF16") return to_floats<BFloat16>(name, tensor);
  refuse_weights("tensor ", name, " is ", tensor.type, "; allowed: F32, F16 or BF16");
}

}  // namespace keenpoint
