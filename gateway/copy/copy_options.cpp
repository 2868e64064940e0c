#include "gateway/copy/copy_options.h"

#include <algorithm>
#include <map>

namespace sluice {
namespace {

using Direction = CopyOptions::Direction;

// The options as written. Each is taken by name, once the format is known.
class GivenOptions {
 public:
  explicit GivenOptions(std::span<const StatementOption> options) {
    constexpr std::string_view kKnown[] = {"format", "freeze",   "delimiter",   "null",           "header",    "quote",
                                           "escape", "encoding", "force_quote", "force_not_null", "force_null"};
    for (const StatementOption& option : options) {
      if (std::find(std::begin(kKnown), std::end(kKnown), option.name) == std::end(kKnown)) {
        throw SqlError(SqlState::SyntaxError, "option {} not recognized", quoted(option.name)).at(option.offset);
      }
      if (!by_name_.emplace(option.name, &option).second) {
        throw SqlError(SqlState::SyntaxError, "conflicting or redundant options").at(option.offset);
      }
    }
  }

  const StatementOption* find(const std::string& name) const {
    const auto found = by_name_.find(name);
    return found == by_name_.end() ? nullptr : found->second;
  }
  std::optional<std::string> text(const std::string& name) const {
    const StatementOption* option = find(name);
    if (option != nullptr && !option->value) throw SqlError(SqlState::SyntaxError, "{} requires a parameter", name);
    return option != nullptr ? option->value : std::nullopt;
  }
  char character(const std::string& name, char otherwise) const {
    const std::string value = text(name).value_or(std::string(1, otherwise));
    if (value.size() != 1)
      throw SqlError(SqlState::FeatureNotSupported, "COPY {} must be a single one-byte character", name);
    return value[0];
  }

 private:
  std::map<std::string, const StatementOption*> by_name_;
};

CopyOptions::Format format_of(const GivenOptions& given) {
  const std::string name = given.text("format").value_or("text");
  if (name == "text") return CopyOptions::Format::Text;
  if (name == "csv") return CopyOptions::Format::Csv;
  if (name == "binary") return CopyOptions::Format::Binary;
  throw SqlError(SqlState::InvalidParameterValue, "COPY format {} not recognized", quoted(name));
}

CopyOptions::Header header_of(const StatementOption* option, Direction direction) {
  if (option == nullptr) return CopyOptions::Header::None;
  if (option->value != "match") return option->as_flag() ? CopyOptions::Header::Present : CopyOptions::Header::None;
  if (direction == Direction::FromClient) return CopyOptions::Header::Match;
  throw SqlError(SqlState::FeatureNotSupported, "cannot use \"match\" with HEADER in COPY TO");
}

Encoding encoding_named(const std::string& name) {
  const std::optional<Encoding> encoding = find_encoding(name);
  if (!encoding)
    throw SqlError(SqlState::InvalidParameterValue, "argument to option \"encoding\" must be a valid encoding name");
  if (!can_convert(*encoding)) throw unsupported(fmt::format("COPY in the encoding {}", name));
  return *encoding;
}

std::vector<bool> chosen_columns(const StatementOption* option, bool allowed, const std::vector<std::string>& columns) {
  std::vector<bool> chosen(columns.size(), option != nullptr && option->value == "*");
  if (option == nullptr) return chosen;
  if (!allowed)
    throw SqlError(SqlState::FeatureNotSupported, "COPY {} is not available in this direction", option->name);
  for (const std::string& name : option->list) {
    const auto found = std::find(columns.begin(), columns.end(), name);
    if (found == columns.end()) throw SqlError(SqlState::UndefinedColumn, "column {} does not exist", quoted(name));
    chosen[static_cast<std::size_t>(found - columns.begin())] = true;
  }
  return chosen;
}

void check_format_allows(const CopyOptions& options, const GivenOptions& given) {
  for (const char* name : {"delimiter", "null"}) {
    if (options.binary() && given.find(name) != nullptr)
      throw SqlError(SqlState::SyntaxError, "cannot specify {} in BINARY mode", name);
  }
  if (options.binary() && options.header != CopyOptions::Header::None) {
    throw SqlError(SqlState::FeatureNotSupported, "cannot specify HEADER in BINARY mode");
  }
  for (const char* name : {"quote", "escape", "force_quote", "force_not_null", "force_null"}) {
    if (!options.csv() && given.find(name) != nullptr) {
      throw SqlError(SqlState::FeatureNotSupported, "COPY {} available only in CSV mode", name);
    }
  }
}

void check_unambiguous(const CopyOptions& options) {
  constexpr std::string_view kEscapeLike = "\\.abcdefghijklmnopqrstuvwxyz0123456789";
  if ((options.null + options.delimiter).find_first_of("\r\n") != std::string::npos) {
    throw SqlError(SqlState::InvalidParameterValue,
                   "COPY delimiter and null representation cannot use newline or carriage return");
  }
  if (options.csv() ? options.delimiter == options.quote
                    : kEscapeLike.find(options.delimiter) != std::string_view::npos) {
    throw SqlError(SqlState::InvalidParameterValue, "COPY delimiter cannot be \"{}\"", options.delimiter);
  }
  if (options.null.find(options.delimiter) != std::string::npos ||
      (options.csv() && options.null.find(options.quote) != std::string::npos)) {
    throw SqlError(SqlState::FeatureNotSupported, "COPY delimiter and quote must not appear in the NULL specification");
  }
}

}  // namespace

CopyOptions::CopyOptions(std::span<const StatementOption> options, Direction direction, std::vector<std::string> names,
                         Encoding client)
    : columns(std::move(names)), encoding(client) {
  const GivenOptions given(options);
  format = format_of(given);
  header = header_of(given.find("header"), direction);
  check_format_allows(*this, given);
  delimiter = given.character("delimiter", csv() ? ',' : '\t');
  quote = given.character("quote", '"');
  escape = given.character("escape", quote);
  null = given.text("null").value_or(csv() ? "" : "\\N");
  if (const std::optional<std::string> name = given.text("encoding")) encoding = encoding_named(*name);
  if (encoding == Encoding::SqlAscii) encoding = Encoding::Utf8;
  force_quote = chosen_columns(given.find("force_quote"), direction == Direction::ToClient, columns);
  force_not_null = chosen_columns(given.find("force_not_null"), direction == Direction::FromClient, columns);
  force_null = chosen_columns(given.find("force_null"), direction == Direction::FromClient, columns);
  check_unambiguous(*this);
}

void announce_copy(Client& client, char message_type, const CopyOptions& options) {
  Reply reply = client.reply(message_type);
  reply.add<char>(options.binary() ? 1 : 0).add<std::uint16_t>(static_cast<std::uint16_t>(options.columns.size()));
  for (std::size_t i = 0; i < options.columns.size(); ++i) reply.add<std::int16_t>(options.binary() ? 1 : 0);
}

}  // namespace sluice
