#pragma once

#include <string_view>
#include <utility>

#include "core/error.h"
#include "pushdown/source_query.h"

// Every error that comes from a source names it.

namespace sluice {

// Follows the reason why a connection failed to get the TLS that it has by default.
inline constexpr std::string_view kTlsAdvice =
    " (TLS is verified by default; in the URL, name the authority with sslrootcert or choose another sslmode)";

// Trying again with the same password could lock the account.
class PasswordRejected : public SqlError {
 public:
  explicit PasswordRejected(SqlError error) : SqlError(std::move(error)) {}
};

SqlError source_error(std::string_view source, SqlState state, std::string_view message);
SqlError source_unreachable(std::string_view source, std::string_view reason);  // 08001
SqlError connection_lost(std::string_view source, std::string_view reason);     // 08006, after which a read is retried
SqlError source_silent(std::string_view source);                                // 57014
SqlError transaction_lost(std::string_view source);                             // 08006, with its connection
SqlError transaction_rolled_back(std::string_view source);                      // 40001, by the source itself
StalePlan source_changed(std::string_view source, std::string_view message);
StalePlan column_changed(std::string_view source, const SourceColumn& column);
// For a stored value that its column's type cannot hold.
SqlError unreadable_value(std::string_view source, const SourceColumn& column, const SqlError& cause);

}  // namespace sluice
