#include "core/text/query_band.h"

#include <absl/strings/str_split.h>

#include <algorithm>

#include "core/error.h"
#include "core/scalar_text.h"
#include "core/text/ascii.h"

namespace sluice {
namespace {

using Pair = std::pair<std::string, std::string>;

constexpr std::size_t kMaxBandBytes = 4096;
constexpr std::string_view kTransactionMark = "=T>";
constexpr std::string_view kSessionMark = "=S>";

std::string trimmed(std::string_view text) { return std::string(trim_spaces(text)); }

std::vector<std::string> entries_of(std::string_view band) {
  return absl::StrSplit(std::string(band), ';', absl::SkipWhitespace());
}

// The key is empty when the entry is not a pair.
Pair pair_of(const std::string& entry) {
  const std::size_t equals = entry.find('=');
  return equals == std::string::npos ? Pair()
                                     : Pair(trimmed(entry.substr(0, equals)), trimmed(entry.substr(equals + 1)));
}

auto has_key(std::string_view key) {
  return [key](const Pair& pair) { return equals_ignoring_case(pair.first, key); };
}

}  // namespace

QueryBand::QueryBand(std::string_view text) {
  if (text.size() > kMaxBandBytes) {
    throw SqlError(SqlState::InvalidParameterValue, "a query band can have at most {} bytes", kMaxBandBytes);
  }
  for (const std::string& entry : entries_of(text)) {
    Pair pair = pair_of(entry);
    if (pair.first.empty()) {
      throw SqlError(SqlState::InvalidParameterValue, "{} in the query band is not of the form key=value",
                     quoted(trimmed(entry)));
    }
    if (value(pair.first))
      throw SqlError(SqlState::InvalidParameterValue, "the query band has the key {} twice", quoted(pair.first));
    pairs_.push_back(std::move(pair));
  }
}

void QueryBand::merge(const QueryBand& other) {
  for (const Pair& pair : other.pairs_) {
    const auto known = std::find_if(pairs_.begin(), pairs_.end(), has_key(pair.first));
    if (known == pairs_.end()) {
      pairs_.push_back(pair);
    } else {
      known->second = pair.second;
    }
  }
}

std::optional<std::string> QueryBand::value(std::string_view key) const {
  const auto found = std::find_if(pairs_.begin(), pairs_.end(), has_key(key));
  return found == pairs_.end() ? std::nullopt : std::optional(found->second);
}

std::string QueryBand::text() const {
  std::string text;
  for (const auto& [key, value] : pairs_) text += fmt::format("{}={};", key, value);
  return text;
}

std::string combined_band(std::string_view transaction, std::string_view session) {
  std::string text = transaction.empty() ? "" : fmt::format("{} {}", kTransactionMark, transaction);
  if (!session.empty()) text += fmt::format("{}{} {}", text.empty() ? "" : " ", kSessionMark, session);
  return text;
}

std::optional<std::string> query_band_value(std::string_view band, std::string_view key) {
  for (const std::string& written : entries_of(band)) {
    std::string entry = trimmed(written);
    if (entry.starts_with(kTransactionMark) || entry.starts_with(kSessionMark)) entry.erase(0, kSessionMark.size());
    if (const Pair pair = pair_of(entry); !pair.first.empty() && has_key(key)(pair)) return pair.second;
  }
  return std::nullopt;
}

}  // namespace sluice
