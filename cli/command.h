// One command's options. Those that bear on the results become the request's settings.
#pragma once

#include <CLI/CLI.hpp>
#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "file.h"
#include "request.h"

namespace keenpoint::cli {

template <typename T>
using Words = std::vector<std::pair<std::string, T>>;

[[noreturn]] inline void refuse_option(const std::string& option, const std::string& text,
                                       const char* allowed) {
  throw CLI::ValidationError(option + " is \"" + text + "\"; allowed: " + allowed);
}

class Command {
 public:
  Command(CLI::App& app, const std::string& name, const char* summary)
      : parser_(*app.add_subcommand(name, summary)) {}

  [[nodiscard]] CLI::App& parser() const { return parser_; }

  // `value` is asked once all options have been read.
  void add_setting(const std::string& name, std::function<Setting()> value) {
    settings_.emplace_back(name, std::move(value));
  }

  template <typename T>
  CLI::Option* add_number(const char* name, T& value, const char* help) {
    return recorded(decimal(parser_.add_option(name, value, help)),
                    [&value] { return setting_of(value); });
  }

  template <typename T>
  CLI::Option* add_number(const char* name, std::optional<T>& value, const char* help) {
    const auto set = [&value](T given) { value = given; };
    CLI::Option* option = decimal(parser_.add_option_function<T>(name, set, help));
    if (value) option->default_str(std::to_string(*value));
    return recorded(option, [&value] { return value ? setting_of(*value) : Setting(); });
  }

  // The help shows the word for the value that it has now as the default.
  template <typename T>
  CLI::Option* add_choice(const char* name, T& value, const Words<T>& words, const char* help) {
    const auto word = [&value, words] {
      const auto found = std::ranges::find(words, value, &Words<T>::value_type::second);
      return found == words.end() ? "" : found->first;
    };
    const auto choose = [&value, words](const std::string& chosen) {
      value = std::ranges::find(words, chosen, &Words<T>::value_type::first)->second;
    };
    std::vector<std::string> names;
    for (const auto& choice : words) names.push_back(choice.first);
    CLI::Option* option = parser_.add_option_function<std::string>(name, choose, help);
    option->check(CLI::IsMember(names))->type_name("")->default_str(word());
    return recorded(option, [word] { return word().empty() ? Setting() : word(); });
  }

  // A file whose contents bear on the results.
  CLI::Option* add_file(const char* name, std::filesystem::path& path, const char* help) {
    const auto is_plain = [](const std::string& file) {
      return std::string(is_stream(file) ? "it is read twice, so it cannot be a pipe" : "");
    };
    return recorded(add_path(name, path, "FILE", help)->check(is_plain),
                    [&path] { return path.empty() ? Setting() : path; });
  }

  CLI::Option* add_path(const char* name, std::filesystem::path& path, const char* kind,
                        const char* help) const {
    const auto set = [&path](const std::string& text) { path = text; };
    return parser_.add_option_function<std::string>(name, set, help)
        ->type_name(kind)
        ->check(is_named);
  }

  static std::string is_named(const std::string& path) {
    return path.empty() ? "the name is empty" : "";
  }

  // CLI11 would read 020 as octal.
  static CLI::Option* decimal(CLI::Option* option) {
    if (option->get_type_name() != "INT") return option;
    return option->transform([](const std::string& text) {
      return text.substr(std::min(text.find_first_not_of('0'), text.empty() ? 0 : text.size() - 1));
    });
  }

  void copy_settings_to(Request& request) const {
    for (const auto& [name, value] : settings_) request.settings.emplace_back(name, value());
  }

 private:
  template <typename T>
  static Setting setting_of(T number) {
    return std::conditional_t<std::is_integral_v<T>, std::int64_t, double>(number);
  }

  CLI::Option* recorded(CLI::Option* option, std::function<Setting()> value) {
    std::string name = option->get_lnames().front();
    std::ranges::replace(name, '-', '_');
    add_setting(name, std::move(value));
    return option;
  }

  CLI::App& parser_;
  std::vector<std::pair<std::string, std::function<Setting()>>> settings_;
};

}  // namespace keenpoint::cli
