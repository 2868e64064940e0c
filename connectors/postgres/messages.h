#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/table.h"
#include "connectors/driver/result_builder.h"
#include "connectors/postgres/channel.h"

// The parts of PostgreSQL's extended query protocol that Sluice needs.

namespace sluice {

std::vector<Oid> parameter_oids(std::span<const Value> parameters);  // 0 leaves the type to the source

void write_parse(PostgresChannel& channel, std::string_view name, std::string_view sql,
                 std::span<const Oid> parameters);
void write_bind(PostgresChannel& channel, std::string_view name, const SourceQuery& query);
void write_describe(PostgresChannel& channel);
void write_describe_statement(PostgresChannel& channel);
void write_execute(PostgresChannel& channel);
void write_close(PostgresChannel& channel, std::string_view name);
void write_command(PostgresChannel& channel, std::string_view sql);  // Parse, Bind and Execute
void write_copy_data(PostgresChannel& channel, const Batch& rows);   // in the text format
void write_copy_end(PostgresChannel& channel, bool complete);
void write_flush(PostgresChannel& channel);
void write_sync(PostgresChannel& channel);

// One field of a RowDescription.
struct ResultField {
  std::string name;
  Oid type;
  std::int32_t typmod;
  bool is_table_column;
};

std::vector<ResultField> read_row_description(std::string_view body);
// The same message as columns. A type that is not built in is read as text.
std::vector<TableColumn> read_result_columns(std::string_view body);
// Throws StalePlan unless the fields can be read as the query's columns.
void begin_result(std::string_view source, const SourceQuery& query, std::span<const ResultField> fields,
                  ResultBuilder& result);
void read_data_row(std::string_view source, const SourceQuery& query, std::string_view body, ResultBuilder& result);
std::string first_value(std::string_view data_row);
std::uint64_t rows_in_tag(std::string_view command_complete);  // 0 when it has no count

bool is_fatal_error(std::string_view body);
[[noreturn]] void throw_error_response(std::string_view source, std::string_view body);

}  // namespace sluice
