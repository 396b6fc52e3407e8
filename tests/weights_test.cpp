#include <gmock/gmock.h>

#include <cstring>
#include <fstream>

#include "keenpoint/keenpoint.h"
#include "support/pictures.h"
#include "support/weights.h"

namespace keenpoint::test {
namespace {

using File = std::vector<std::byte>;

void expect_refusal(std::span<const std::byte> file, const std::string& message) {
  EXPECT_THAT([&] { SuperPoint::from_memory(file); },
              testing::ThrowsMessage<InvalidArgument>(testing::HasSubstr(message)));
}

void expect_refusal(std::string_view text, const std::string& message) {
  expect_refusal(std::as_bytes(std::span(text)), message);
}

void expect_refusal_after(const std::function<void(Tensors&)>& change, const std::string& message,
                          Naming naming = Naming::magic_leap) {
  Tensors tensors = random_weights(naming);
  change(tensors);
  expect_refusal(safetensors_of(tensors), message);
}

// Replaces text by as much other text.
File edited(std::string_view from, std::string_view to) {
  File file = safetensors_of(random_weights(Naming::magic_leap));
  const std::string_view text(reinterpret_cast<const char*>(file.data()), file.size());
  std::memcpy(&file.at(text.find(from)), to.data(), to.size());
  return file;
}

Keypoints points_of(const SuperPoint& model) { return superpoint(model, noise(24, 24).view()); }

TEST(Weights, GiveTheSamePointsUnderAnyNamingOrPrefixAndFromAFile) {
  const SuperPoint plain =
      SuperPoint::from_memory(safetensors_of(random_weights(Naming::magic_leap)));
  ASSERT_FALSE(points_of(plain).empty());
  Tensors nested{{"matcher.weight", {{1}, {0}}}};
  for (const auto& [name, tensor] : random_weights(Naming::hugging_face))
    nested["module." + name] = tensor;
  const File file = safetensors_of(nested);
  const std::filesystem::path path = testing::TempDir() + "keenpoint weights.safetensors";
  std::ofstream(path, std::ios::binary)
      .write(reinterpret_cast<const char*>(file.data()), std::ssize(file));
  EXPECT_TRUE(points_of(SuperPoint(path)) == points_of(plain));
  std::filesystem::remove(path);
  EXPECT_THAT([&] { SuperPoint{path}; }, testing::ThrowsMessage<std::filesystem::filesystem_error>(
                                             testing::HasSubstr("No such file")));
  EXPECT_THROW(SuperPoint{path.parent_path()}, std::filesystem::filesystem_error);
}

TEST(Weights, NameTheCauseForAFileOfAnotherKind) {
  expect_refusal("", "cut short: 0 bytes");
  expect_refusal("PK\3\4 and an archive", "a PyTorch checkpoint");
  expect_refusal("version https://git-lfs.github.com/spec/v1", "Git LFS pointer");
  expect_refusal("<!DOCTYPE html><title>404</title>", "not a safetensors file");
  expect_refusal(safetensors_of({}), "not SuperPoint's");
  expect_refusal(safetensors_of({{"fc.weight", {{1}, {0}}}}), "but fc.weight");
}

TEST(Weights, NameWhereAFileIsCutOrMalformed) {
  const File file = safetensors_of(random_weights(Naming::magic_leap));
  expect_refusal(std::span(file).first(100), "cut short, inside their header");
  expect_refusal(std::span(file).first(file.size() - 3),
                 "cut short: tensor convPb.weight lacks 3 bytes");
  expect_refusal(edited("\":{", "\"?{"), "not valid JSON");
  expect_refusal(edited("F32", "I32"), "tensor conv1a.bias is I32; allowed: F32, F16 or BF16");
  expect_refusal(edited("F32", "F16"), "tensor conv1a.bias has 256 bytes; its shape needs 128");
  for (const auto& [from, to] : {std::pair("shape", "SHAPE"),
                                 {"[64]", "[-1]"},
                                 {"[0,256]", "[256,0]"},
                                 {"[0,256]", "[0,2.5]"}}) {
    expect_refusal(edited(from, to), "tensor conv1a.bias lacks a valid");
  }
}

TEST(Weights, NameAWrongTensor) {
  expect_refusal_after([](Tensors& all) { all.erase("conv1a.weight"); },
                       "tensor conv1a.weight is missing");
  expect_refusal_after([](Tensors& all) { all["conv3a.weight"].shape = {64, 128, 3, 3}; },
                       "tensor conv3a.weight has shape [64,128,3,3]; allowed: [128,64,3,3]");
  expect_refusal_after([](Tensors& all) { all["convDb.bias"].values[7] = INFINITY; },
                       "tensor convDb.bias holds inf");
  expect_refusal_after([](Tensors& all) { all["bn1a.weight"] = all["conv1a.bias"]; },
                       "tensor bn1a.weight is not one of SuperPoint's");
  expect_refusal_after([](Tensors& all) { all["ema.conv1a.weight"] = all["conv1a.weight"]; },
                       "two networks");
  expect_refusal_after([](Tensors& all) { all["detector.0.bn.running_var"].values[0] = -1; },
                       "tensor detector.0.bn.running_var holds -1", Naming::rpautrat);
  expect_refusal_after(
      [](Tensors& all) {
        all["detector.0.bn.weight"].values[0] = all["detector.0.bn.running_mean"].values[0] = 1e30F;
      },
      "detector.0.bn is too large for f32", Naming::rpautrat);
}

}  // namespace
}  // namespace keenpoint::test
