#include "catalog/source_url.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <utility>

#include "catalog/text_file.h"
#include "core/error.h"
#include "core/text/ascii.h"

namespace sluice {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

std::string percent_decoded(std::string_view text) {
  std::string decoded;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '%' && at + 2 < text.size() && absl::ascii_isxdigit(text[at + 1]) &&
        absl::ascii_isxdigit(text[at + 2])) {
      decoded += absl::HexStringToBytes({text.data() + at + 1, 2});
      at += 2;
    } else {
      decoded += text[at];
    }
  }
  return decoded;
}

// Cuts `text` at its first `separator`, and returns what followed it.
std::string_view cut(std::string_view& text, char separator) {
  const std::size_t at = text.find(separator);
  const std::string_view rest = at == kNowhere ? std::string_view() : text.substr(at + 1);
  text = text.substr(0, at);
  return rest;
}

// The '@' that ends user and password. People leave '@', '/' and '?' unencoded in passwords, and no part of one may be
// taken for the host, which messages show.
std::size_t end_of_credentials(std::string_view text) {
  const std::size_t first = text.find('@');
  if (first == kNowhere) return kNowhere;
  const std::size_t options = text.find('?', text.find('/'));
  const bool has_options = options != kNowhere && text.find('=', options) < text.find('@', options);
  return text.substr(0, has_options ? options : kNowhere).rfind('@');
}

void parse_options(std::string_view text, SourceUrl& url) {
  for (const std::string& entry : std::vector<std::string>(absl::StrSplit(std::string(text), '&', absl::SkipEmpty()))) {
    std::string_view name = entry;
    const std::string_view value = cut(name, '=');
    if (name == "password") {
      url.password = percent_decoded(value);
    } else {
      url.options[percent_decoded(name)] = percent_decoded(value);
    }
  }
}

bool names_user(std::string_view key) { return key == "uid" || key == "user" || key == "username"; }
bool names_password(std::string_view key) { return key == "pwd" || key == "password"; }

std::string odbc_with_account(std::string_view text, const std::string& user, const std::string& password) {
  std::string url = "odbc:";
  const auto add = [&](std::string_view key, const std::string& value) {
    const bool needs_braces = value.find_first_of("{};= ") != kNowhere;
    if (!value.empty()) url += fmt::format(fmt::runtime(needs_braces ? "{}={{{}}};" : "{}={};"), key, value);
  };
  for (const auto& [key, value] : parse_settings(text)) {
    if (!names_user(key) && !names_password(key)) add(key, value);
  }
  add("uid", absl::StrReplaceAll(user, {{"}", "}}"}}));
  add("pwd", absl::StrReplaceAll(password, {{"}", "}}"}}));
  return url;
}

}  // namespace

SourceUrl parse_url(std::string_view text) {
  SourceUrl url;
  const std::size_t colon = text.find(':');
  if (colon == kNowhere) return url;
  url.scheme = ascii_lower(text.substr(0, colon));
  text.remove_prefix(colon + 1);
  if (url.scheme == "odbc") return url;  // the rest is a connection string, for parse_settings()
  const bool has_authority = text.starts_with("//");
  if (has_authority) text.remove_prefix(2);
  if (const std::size_t end = has_authority ? end_of_credentials(text) : kNowhere; end != kNowhere) {
    std::string_view user = text.substr(0, end);
    if (user.find(':') != kNowhere) url.password = percent_decoded(cut(user, ':'));
    url.user = percent_decoded(user);
    text.remove_prefix(end + 1);
  }
  parse_options(cut(text, '?'), url);
  const std::size_t path = has_authority ? std::min(text.find('/'), text.size()) : 0;
  url.hosts = text.substr(0, path);
  url.path = percent_decoded(text.substr(path));
  return url;
}

std::vector<std::pair<std::string, std::string>> parse_settings(std::string_view text) {
  std::vector<std::pair<std::string, std::string>> settings;
  for (std::size_t equals = text.find('='); equals != kNowhere; equals = text.find('=')) {
    std::string key = ascii_lower(text.substr(0, equals));
    absl::RemoveExtraAsciiWhitespace(&key);
    text.remove_prefix(equals + 1);
    const bool braced = text.starts_with('{');
    std::size_t end = text.find(braced ? '}' : ';');
    while (braced && end != kNowhere && text.substr(end).starts_with("}}")) end = text.find('}', end + 2);
    settings.emplace_back(std::move(key), text.substr(0, end).substr(braced ? 1 : 0));
    const std::size_t next = text.find(';', end);
    text.remove_prefix(next == kNowhere ? text.size() : next + 1);
  }
  return settings;
}

bool is_public_setting(std::string_view key) {
  constexpr std::string_view kKeys[] = {"dsn",      "driver", "server", "servername", "host",    "port",
                                        "database", "dbq",    "uid",    "user",       "username"};
  return std::find(std::begin(kKeys), std::end(kKeys), key) != std::end(kKeys);
}

std::string without_password(std::string_view url) {
  const SourceUrl parts = parse_url(url);
  if (parts.scheme == "odbc") {
    std::string shown;
    for (const auto& [key, value] : parse_settings(url.substr(url.find(':') + 1))) {
      if (is_public_setting(key)) shown += fmt::format("{}{}={}", shown.empty() ? "" : ";", key, value);
    }
    return "odbc:" + shown;
  }
  if (parts.hosts.empty()) return parts.scheme + ":" + parts.path;
  return fmt::format("{}://{}{}{}{}", parts.scheme, parts.user, parts.user.empty() ? "" : "@", parts.hosts, parts.path);
}

SourceCredential account_of(std::string_view url) {
  SourceUrl parts = parse_url(url);
  SourceCredential account{parts.user.empty() ? parts.options["user"] : parts.user, parts.password.value_or("")};
  if (parts.scheme != "odbc") return account;
  for (const auto& [key, value] : parse_settings(url.substr(url.find(':') + 1))) {
    if (names_user(key)) account.user = absl::StrReplaceAll(value, {{"}}", "}"}});
    if (names_password(key)) account.password = absl::StrReplaceAll(value, {{"}}", "}"}});
  }
  return account;
}

std::string with_account(std::string_view url, const std::string& user, const std::string& password) {
  const SourceUrl parts = parse_url(url);
  std::string_view rest = url.substr(url.find(':') + 1);
  if (parts.scheme == "odbc") return odbc_with_account(rest, user, password);
  if (!rest.starts_with("//")) return std::string(url);
  rest.remove_prefix(2);
  if (const std::size_t end = end_of_credentials(rest); end != kNowhere) rest.remove_prefix(end + 1);
  std::string account = percent_encoded(user);
  if (!password.empty()) account += ':' + percent_encoded(password);
  std::string result =
      fmt::format("{}://{}{}{}", parts.scheme, account, account.empty() ? "" : "@", rest.substr(0, rest.find('?')));
  char separator = '?';
  for (const auto& [name, value] : parts.options) {
    if (name != "user") result += std::exchange(separator, '&') + name + '=' + percent_encoded(value);
  }
  return result;
}

std::string percent_encoded(std::string_view text) {
  std::string encoded;
  for (const char byte : text) {
    encoded += absl::ascii_isalnum(byte) ? std::string(1, byte) : fmt::format("%{:02X}", byte & 0xff);
  }
  return encoded;
}

std::optional<std::string> password_of(const SourceConfig& source) {
  return source.password_file.empty() ? parse_url(source.url).password : read_secret(source.password_file);
}

}  // namespace sluice
