#include "connectors/postgres/messages.h"

#include <algorithm>
#include <charconv>
#include <limits>

#include "catalog/type_spelling.h"
#include "connectors/driver/native_statement.h"
#include "connectors/driver/source_errors.h"
#include "connectors/postgres/result_text.h"

namespace sluice {
namespace {

void append_string(std::string& out, std::string_view text) { out.append(text).push_back('\0'); }

void append_format(std::string& out, bool binary) { append_big_endian<std::uint16_t>(out, binary ? 1 : 0); }

std::string_view take_string(BigEndianReader& reader) {
  const std::string_view text = reader.take(std::min(reader.rest().find('\0'), reader.rest().size()));
  reader.take(1);
  return text;
}

// Text is what a backend writes fastest, but for these types.
bool comes_in_binary(const SourceColumn& column) {
  if (stays_text(column) || column.retyped || column.type.is_array) return false;
  const TypeId id = column.type.id;
  return is_float(column.type) || id == TypeId::Timestamp || id == TypeId::TimestampTz || id == TypeId::Bytea;
}

void append_parameter(std::string& out, const Value& value) {
  append_big_endian<std::int32_t>(out, -1);
  if (value.is_null()) return;
  const std::size_t start = out.size();
  const Codec& codec = codec_for(value.type());
  (is_storable(value.type().id) ? codec.write_binary : codec.write_text)(value.datum(), value.type(), {}, out);
  store_big_endian<std::uint32_t>(out.data() + start - sizeof(std::uint32_t), out.size() - start);
}

bool is_exact_number(Type type) { return is_integer(type) || type.is(TypeId::Numeric); }

bool fits(const ResultField& field, const SourceColumn& column) {
  const Type wanted = column.type;
  if (wanted.is(TypeId::Unknown) || wanted.id == TypeId::Carried || column.retyped) return true;
  const bool is_stored = field.is_table_column && !column.origin.empty();
  const std::optional<Type> given = builtin_type(field.type);
  if (!given) return wanted.id == TypeId::Enum || wanted.is_array;  // an array of a domain has an oid of its own
  if (given->same_base(wanted))
    return !is_stored || wanted.typmod < 0 || field.typmod < 0 || wanted.typmod == field.typmod;
  if (given->is_array != wanted.is_array) return false;
  if (is_string(given->element()) && is_string(wanted.element())) return !is_stored || given->id != TypeId::Bpchar;
  if (wanted.id == TypeId::Enum) return !is_stored && is_string(given->element());
  return !is_stored && is_exact_number(given->element()) && is_exact_number(wanted.element());
}

// Escapes what was appended from `start` on.
void escape_for_copy(std::string& out, std::size_t start) {
  const auto is_special = [](char byte) { return byte == '\\' || (byte >= '\t' && byte <= '\r'); };
  const auto first = std::find_if(out.begin() + static_cast<std::ptrdiff_t>(start), out.end(), is_special);
  if (first == out.end()) return;
  const std::string rest(first, out.end());
  out.erase(first, out.end());
  for (const char byte : rest) {
    if (is_special(byte)) out += '\\';
    out += is_special(byte) && byte != '\\' ? "tnvfr"[byte - '\t'] : byte;
  }
}

std::string_view error_field(std::string_view body, char code) {
  for (BigEndianReader reader(body); reader.rest().size() > 1;) {
    const char found = reader.read<char>();
    const std::string_view text = take_string(reader);
    if (found == code) return text;
  }
  return {};
}

}  // namespace

std::vector<Oid> parameter_oids(std::span<const Value> parameters) {
  std::vector<Oid> oids;
  oids.reserve(parameters.size());
  for (const Value& value : parameters) oids.push_back(is_storable(value.type().id) ? oid_of(value.type()) : 0);
  return oids;
}

void write_parse(PostgresChannel& channel, std::string_view name, std::string_view sql,
                 std::span<const Oid> parameters) {
  if (parameters.size() > std::numeric_limits<std::uint16_t>::max()) {
    throw source_error(channel.source(), SqlState::ProgramLimitExceeded, "a query has more than 65535 parameters");
  }
  std::string& out = channel.begin_message('P');
  append_string(out, name);
  append_string(out, sql);
  append_big_endian<std::uint16_t>(out, parameters.size());
  for (const Oid oid : parameters) append_big_endian<Oid>(out, oid);
  channel.end_message();
}

void write_bind(PostgresChannel& channel, std::string_view name, const SourceQuery& query) {
  std::string& out = channel.begin_message('B');
  append_string(out, "");
  append_string(out, name);
  append_big_endian<std::uint16_t>(out, query.parameters.size());
  for (const Value& value : query.parameters) append_format(out, is_storable(value.type().id));
  append_big_endian<std::uint16_t>(out, query.parameters.size());
  for (const Value& value : query.parameters) append_parameter(out, value);
  const bool all_text = std::none_of(query.columns.begin(), query.columns.end(), comes_in_binary);
  const std::span<const SourceColumn> formatted(query.columns.data(), all_text ? 0 : query.columns.size());
  append_big_endian<std::uint16_t>(out, formatted.size());
  for (const SourceColumn& column : formatted) append_format(out, comes_in_binary(column));
  channel.end_message();
}

void write_describe(PostgresChannel& channel) {
  append_string(channel.begin_message('D'), "P");
  channel.end_message();
}

void write_describe_statement(PostgresChannel& channel) {
  append_string(channel.begin_message('D'), "S");
  channel.end_message();
}

// With no limit on rows, which would keep the source from running a parallel plan.
void write_execute(PostgresChannel& channel) {
  std::string& out = channel.begin_message('E');
  append_string(out, "");
  append_big_endian<std::int32_t>(out, 0);
  channel.end_message();
}

void write_close(PostgresChannel& channel, std::string_view name) {
  append_string(channel.begin_message('C').append("S"), name);
  channel.end_message();
}

void write_command(PostgresChannel& channel, std::string_view sql) {
  write_parse(channel, "", sql, {});
  write_bind(channel, "", {});
  write_execute(channel);
}

void write_copy_data(PostgresChannel& channel, const Batch& rows) {
  std::vector<Codec::Writer> writers;
  for (const Vector& column : rows.columns) writers.push_back(codec_for(column.type()).write_text);
  const EvalContext utc;
  std::string& out = channel.begin_message('d');
  for (std::size_t row = 0; row < rows.rows; ++row) {
    for (std::size_t index = 0; index < writers.size(); ++index) {
      const Vector& column = rows.columns[index];
      if (column.is_null(row)) {
        out += "\\N";
      } else {
        const std::size_t start = out.size();
        writers[index](column.datum(row), column.type(), utc, out);
        if (column.type().physical() == Physical::Bytes || column.type().is(TypeId::Enum)) escape_for_copy(out, start);
      }
      out += index + 1 < writers.size() ? '\t' : '\n';
    }
  }
  channel.end_message();
}

void write_copy_end(PostgresChannel& channel, bool complete) {
  std::string& out = channel.begin_message(complete ? 'c' : 'f');
  if (!complete) append_string(out, "its rows could not be read");
  channel.end_message();
}

void write_flush(PostgresChannel& channel) {
  channel.begin_message('H');
  channel.end_message();
}

void write_sync(PostgresChannel& channel) {
  channel.begin_message('S');
  channel.end_message();
}

std::vector<ResultField> read_row_description(std::string_view body) {
  BigEndianReader reader(body);
  std::vector<ResultField> fields(reader.read<std::uint16_t>());
  for (ResultField& field : fields) {
    field.name = take_string(reader);
    field.is_table_column = reader.read<Oid>() != 0;
    reader.read<std::int16_t>();
    field.type = reader.read<Oid>();
    reader.read<std::int16_t>();
    field.typmod = reader.read<std::int32_t>();
    reader.read<std::int16_t>();
  }
  return fields;
}

std::vector<TableColumn> read_result_columns(std::string_view body) {
  std::vector<TableColumn> columns;
  for (const ResultField& field : read_row_description(body)) {
    const std::optional<Type> builtin = builtin_type(field.type);
    const bool is_known = builtin && is_storable(builtin->id);
    columns.push_back(result_column(field.name, is_known ? builtin->with_typmod(field.typmod) : types::Text));
    columns.back().retyped = !is_known;
  }
  return columns;
}

void begin_result(std::string_view source, const SourceQuery& query, std::span<const ResultField> fields,
                  ResultBuilder& result) {
  result.reset(source, query);
  result.require_columns(fields.size());
  for (std::size_t index = 0; index < query.columns.size(); ++index) {
    const SourceColumn& column = query.columns[index];
    if (!fits(fields[index], column)) throw column_changed(source, column);
    add_postgres_column(column, result, comes_in_binary(column));
  }
}

void read_data_row(std::string_view source, const SourceQuery& query, std::string_view body, ResultBuilder& result) {
  BigEndianReader reader(body);
  reader.read<std::uint16_t>();
  for (ResultBuilder::Column& column : result.columns()) {
    const auto length = reader.read<std::int32_t>();
    if (length < 0) {
      column.values.append_null();
      continue;
    }
    const std::string_view value = reader.take(length);
    try {
      Arena& arena = column.arena();
      column.values.append_stored(column.binary ? column.reader.from_binary(value, arena)
                                                : column.reader.from_text(value, arena));
    } catch (const SqlError& error) {
      throw_unreadable_postgres_value(source, query.columns[&column - result.columns().data()], error);
    }
  }
  result.end_rows(1, body.size());
}

std::string first_value(std::string_view data_row) {
  BigEndianReader reader(data_row);
  reader.read<std::uint16_t>();
  return std::string(reader.take(std::max(reader.read<std::int32_t>(), 0)));
}

std::uint64_t rows_in_tag(std::string_view command_complete) {
  const std::string_view count = command_complete.substr(command_complete.rfind(' ') + 1);
  std::uint64_t rows = 0;
  std::from_chars(count.data(), count.data() + count.size(), rows);
  return rows;
}

bool is_fatal_error(std::string_view body) {
  const std::string_view severity = error_field(body, 'V').empty() ? error_field(body, 'S') : error_field(body, 'V');
  return severity == "FATAL" || severity == "PANIC";
}

void throw_error_response(std::string_view source, std::string_view body) {
  const std::string_view code = error_field(body, 'C');
  const std::string_view message = error_field(body, 'M');
  if (is_fatal_error(body)) throw connection_lost(source, message);
  const SqlState state = code.size() == 5 ? SqlState{pack_sql_state(code)} : SqlState::SourceError;
  switch (state) {
    case SqlState::UndefinedTable:
    case SqlState::UndefinedColumn:
    case SqlState::UndefinedObject:
    case SqlState::UndefinedFunction:
    case SqlState::InvalidSchemaName:
    case SqlState::DatatypeMismatch:
    case SqlState::CannotCoerce: throw source_changed(source, message);
    default: break;
  }
  if (error_field(body, 'R') == "RevalidateCachedQuery") throw source_changed(source, message);
  // These classes would blame the client's own SQL or connection.
  constexpr std::string_view kOfTheClient[] = {"42501", "42710", "42809", "428C9", "42P07", "42P10"};
  const bool is_of_the_client =
      std::find(std::begin(kOfTheClient), std::end(kOfTheClient), code) != std::end(kOfTheClient);
  const bool misleading = (code.starts_with("42") && !is_of_the_client) || code.starts_with("08");
  throw source_error(source, misleading ? SqlState::SourceError : state, message)
      .with_detail(std::string(error_field(body, 'D')));
}

}  // namespace sluice
