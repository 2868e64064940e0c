#include "connectors/driver/source_errors.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <string>

#include "core/text/utf8.h"

namespace sluice {
namespace {

// Libraries write several lines, in whatever encoding the source has.
std::string one_line(std::string_view message) {
  std::string line(message);
  if (!is_valid_utf8(line))
    std::replace_if(
        line.begin(), line.end(), [](char byte) { return !absl::ascii_isprint(byte); }, '?');
  std::replace_if(line.begin(), line.end(), absl::ascii_isspace, ' ');
  absl::RemoveExtraAsciiWhitespace(&line);
  return line;
}

}  // namespace

SqlError source_error(std::string_view source, SqlState state, std::string_view message) {
  return {state, "source {}: {}", quoted(source), one_line(message)};
}

SqlError source_unreachable(std::string_view source, std::string_view reason) {
  return {SqlState::SourceUnreachable, "could not connect to source {}: {}", quoted(source), one_line(reason)};
}

SqlError connection_lost(std::string_view source, std::string_view reason) {
  return {SqlState::ConnectionFailure, "lost the connection to source {}: {}", quoted(source), one_line(reason)};
}

SqlError source_silent(std::string_view source) {
  return source_error(source, SqlState::QueryCanceled, "no answer came within its statement_timeout");
}

SqlError transaction_lost(std::string_view source) {
  return connection_lost(source, "its transaction was rolled back");
}

SqlError transaction_rolled_back(std::string_view source) {
  return source_error(source, SqlState::SerializationFailure, "it has rolled back the whole transaction");
}

StalePlan source_changed(std::string_view source, std::string_view message) {
  return {StalePlan::Cause::SourceChanged, source_error(source, SqlState::SourceError, message)};
}

StalePlan column_changed(std::string_view source, const SourceColumn& column) {
  const std::string subject = column.origin.empty() ? "a computed column" : "column " + column.origin;
  return {StalePlan::Cause::SourceChanged,
          source_error(source, SqlState::SourceTypeMismatch,
                       fmt::format("{} does not have type {}", subject, type_name_with_typmod(column.type)))};
}

SqlError unreadable_value(std::string_view source, const SourceColumn& column, const SqlError& cause) {
  if (cause.state() == SqlState::OutOfMemory) return cause;  // no fault of the value
  if (column.origin.empty()) return source_error(source, cause.state(), cause.what());
  return source_error(source, cause.state(), fmt::format("column {}: {}", column.origin, cause.what()))
      .with_detail(cause.detail())
      .with_hint(R"(The source's "columns" key in the configuration can give the column another type.)");
}

}  // namespace sluice
