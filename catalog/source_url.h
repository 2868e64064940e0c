#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "catalog/config.h"

namespace sluice {

// scheme://user:password@hosts/path?name=value, or scheme:path?name=value. All but `hosts` is percent-decoded.
struct SourceUrl {
  std::string scheme;
  std::string user;
  std::optional<std::string> password;  // also from a `password` option
  std::string hosts;
  std::string path;
  std::map<std::string, std::string> options;
};

// Any text is some URL; one without a colon has no scheme.
SourceUrl parse_url(std::string_view text);

// The pairs of an ODBC connection string, key=value;key={value}, with the keys in lower case.
std::vector<std::pair<std::string, std::string>> parse_settings(std::string_view text);
// Whether such a key is known to hold no secret.
bool is_public_setting(std::string_view key);

// The URL without its password and options, fit to be shown.
std::string without_password(std::string_view url);

// The user and password that a URL holds.
SourceCredential account_of(std::string_view url);
// The URL with this account in place of any that it has. Either part may be empty.
std::string with_account(std::string_view url, const std::string& user, const std::string& password);

std::string percent_encoded(std::string_view text);

// From the source's `password_file`, which is read at each call, or else from its URL.
std::optional<std::string> password_of(const SourceConfig& source);

}  // namespace sluice
