// The public handle to a model.

#include <cerrno>
#include <fstream>
#include <utility>
#include <vector>

#include "core/float_mode.h"
#include "keenpoint/limits.h"
#include "keenpoint/superpoint.h"
#include "superpoint/model.h"
#include "superpoint/safetensors.h"

namespace keenpoint {
namespace {

void check_size(std::uintmax_t bytes) {
  if (bytes > kMaxWeightBytes) {
    refuse_weights("the weights have ", bytes, " bytes; allowed: up to ", kMaxWeightBytes);
  }
}

std::vector<char> read_file(const std::filesystem::path& path) {
  const auto refuse = [&](std::error_code cause) {
    throw std::filesystem::filesystem_error("SuperPoint cannot read its weights", path, cause);
  };
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (error) refuse(error);
  check_size(size);
  std::vector<char> bytes(size);
  if (!std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes))) {
    refuse({errno, std::generic_category()});
  }
  return bytes;
}

}  // namespace

SuperPoint::SuperPoint(std::shared_ptr<const Model> model) : model_(std::move(model)) {}

SuperPoint::SuperPoint(const std::filesystem::path& file) {
  const std::vector<char> bytes = read_file(file);
  *this = from_memory(std::as_bytes(std::span(bytes)));
}

SuperPoint SuperPoint::from_memory(std::span<const std::byte> file) {
  check_size(file.size());
  const DefaultFloatMode float_mode;
  return SuperPoint(std::make_shared<const Model>(file));
}

Sampling SuperPoint::sampling() const {
  return model().family() == Family::rpautrat ? Sampling::centred : Sampling::legacy;
}

const Model& SuperPoint::model() const {
  if (!model_) Check("SuperPoint").refuse("weights", "moved from", "live weights");
  return *model_;
}

}  // namespace keenpoint
