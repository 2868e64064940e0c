#pragma once

#include "connectors/driver/driver.h"

namespace sluice {

void check_postgres_options(const SourceUrl& url);
std::unique_ptr<Connection> connect_to_postgres(const SourceConfig& config, const std::optional<std::string>& password);
SourceDescription describe_postgres(Connection& connection, const SourceConfig& config, Cancellation& cancellation);
SourceFigures read_postgres_statistics(Connection& connection, const SourceDescription& description,
                                       Cancellation& cancellation);

// Sets the source's timeouts and the styles that Sluice reads, and forbids writes except to a writing transaction.
enum class SettingsFor : std::uint8_t { Session, ReadingTransaction, WritingTransaction };
std::string postgres_settings_query(const SourceConfig& config, SettingsFor scope);

}  // namespace sluice
