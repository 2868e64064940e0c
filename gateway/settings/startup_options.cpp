#include "gateway/settings/startup_options.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "catalog/model.h"
#include "core/error.h"
#include "core/text/utf8.h"
#include "gateway/settings/session_settings.h"

namespace sluice {
namespace {

// Blanks part words, and a backslash takes the next character as it is.
std::vector<std::string> split_words(std::string_view text) {
  std::vector<std::string> words(1);
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (absl::ascii_isspace(static_cast<unsigned char>(text[i]))) {
      words.emplace_back();
    } else {
      words.back() += text[i] == '\\' && i + 1 < text.size() ? text[++i] : text[i];
    }
  }
  std::erase(words, "");
  return words;
}

}  // namespace

NamedValues parse_options(std::string_view text) {
  const std::vector<std::string> words = split_words(text);
  NamedValues settings;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    const bool is_option = word.starts_with("-c") || word.starts_with("--");
    const std::string assignment = word == "-c" && i + 1 < words.size() ? words[++i] : word.substr(is_option ? 2 : 0);
    const std::size_t equals = assignment.find('=');
    if (!is_option || equals == std::string::npos) {
      throw SqlError(SqlState::SyntaxError, "invalid command-line argument for server process: {}", word);
    }
    std::string name = assignment.substr(0, equals);
    std::replace(name.begin(), name.end(), '-', '_');
    settings.emplace_back(std::move(name), assignment.substr(equals + 1));
  }
  return settings;
}

NamedValues role_defaults(const Config& config, const User& user) {
  const Model& model = *config.model;
  NamedValues defaults;
  for (const std::string& role : {std::string(kPublic), user.name}) {
    const auto found = model.holdings.find(role);
    if (found != model.holdings.end())
      defaults.insert(defaults.end(), found->second.settings.begin(), found->second.settings.end());
  }
  // A role that was revoked or dropped must not keep its user from every query.
  std::erase_if(defaults, [&](const auto& setting) {
    const auto& [name, value] = setting;
    return name == "role" && value != "none" && !(config.find_role(value) && (user.admin || user.is(value)));
  });
  return defaults;
}

// The application name and the band come first, since they pick the profiles whose values the other options override.
Settings initial_settings(const std::shared_ptr<const SettingsPolicy>& policy, const NamedValues& defaults,
                          NamedValues requested) {
  std::stable_partition(requested.begin(), requested.end(), [](const auto& option) {
    return option.first == "application_name" || option.first == "query_band";
  });
  SessionSettings settings(policy->defaults(), policy);
  for (const auto& [name, value] : defaults) {
    try {
      settings.change(name, value, /*local=*/false);
    } catch (const SqlError&) {
      continue;  // a setting that is locked must not keep its user out
    }
  }
  for (const auto& [name, value] : requested) {
    if (name != "application_name") check_utf8(value);
    settings.change(name, value, /*local=*/false);
  }
  return settings.current()->settings;
}

}  // namespace sluice
