#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "gateway/wire/client.h"
#include "sql/statement.h"

namespace sluice {

inline constexpr std::string_view kBinaryCopySignature{"PGCOPY\n\377\r\n\0", 11};
// The text format writes each of these as a backslash and its letter.
inline constexpr std::string_view kCopyControls = "\b\f\n\r\t\v";
inline constexpr std::string_view kCopyControlLetters = "bfnrtv";

// How the rows of a COPY are written.
struct CopyOptions {
  enum class Direction : std::uint8_t { ToClient, FromClient };
  enum class Format : std::uint8_t { Text, Csv, Binary };
  enum class Header : std::uint8_t { None, Present, Match };

  // Throws PostgreSQL's errors for options that are unknown or do not go together.
  CopyOptions(std::span<const StatementOption> options, Direction direction, std::vector<std::string> names,
              Encoding client);

  bool csv() const { return format == Format::Csv; }
  bool binary() const { return format == Format::Binary; }

  std::vector<std::string> columns;
  Format format = Format::Text;
  Header header = Header::None;
  char delimiter = '\t';
  char quote = '"';
  char escape = '"';
  std::string null = "\\N";
  Encoding encoding;
  // One flag per column.
  std::vector<bool> force_quote;
  std::vector<bool> force_not_null;
  std::vector<bool> force_null;
};

// CopyInResponse or CopyOutResponse.
void announce_copy(Client& client, char message_type, const CopyOptions& options);

}  // namespace sluice
