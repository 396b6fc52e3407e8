#include "json.h"

#include <glib.h>

#include <nlohmann/json.hpp>

#include "file.h"
#include "text.h"

namespace keenpoint::cli {
namespace {

using Json = nlohmann::ordered_json;

std::string digest_of(const std::filesystem::path& path) {
  const std::string bytes = File::to_read(path).read_all();
  const std::unique_ptr<char, decltype(&g_free)> digits(
      g_compute_checksum_for_data(G_CHECKSUM_SHA256, reinterpret_cast<const guchar*>(bytes.data()),
                                  bytes.size()),
      g_free);
  return std::string("sha256:") + digits.get();
}

struct ToJson {
  Json operator()(std::monostate /*unused*/) const { return nullptr; }
  Json operator()(const std::string& text) const { return as_utf8(text); }
  Json operator()(const std::filesystem::path& path) const { return digest_of(path); }
  Json operator()(auto number) const { return number; }
};

}  // namespace

std::string json_string(const std::string& text) { return Json(text).dump(); }

std::string settings_of(const Request& request) {
  Json settings{{"version", KEENPOINT_VERSION}, {"command", request.command}};
  for (const auto& [name, value] : request.settings) settings[name] = std::visit(ToJson(), value);
  return settings.dump(-1, ' ', /*ensure_ascii=*/true);
}

std::string describe_change(const std::string& settings_before, const std::string& settings) {
  const Json before = Json::parse(settings_before, nullptr, /*allow_exceptions=*/false);
  const Json now = Json::parse(settings);
  for (const auto& [name, value] : now.items()) {
    if (before.contains(name) && before[name] != value) {
      return name + " was " + before[name].dump() + " and is now " + value.dump();
    }
  }
  return "they were " + settings_before;
}

}  // namespace keenpoint::cli
