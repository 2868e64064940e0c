#include <absl/strings/escaping.h>
#include <simdjson.h>

#include <algorithm>
#include <utility>

#include "connectors/driver/native_statement.h"
#include "connectors/driver/result_builder.h"
#include "connectors/driver/source_errors.h"
#include "connectors/trino/client.h"
#include "connectors/trino/trino_driver.h"

namespace sluice {
namespace {

using Json = simdjson::dom::element;

constexpr std::pair<std::string_view, SqlState> kErrorStates[] = {
    {"DIVISION_BY_ZERO", SqlState::DivisionByZero},
    {"NUMERIC_VALUE_OUT_OF_RANGE", SqlState::NumericOutOfRange},
    {"INVALID_CAST_ARGUMENT", SqlState::InvalidTextRepresentation},
    {"SUBQUERY_MULTIPLE_ROWS", SqlState::CardinalityViolation},
    {"PERMISSION_DENIED", SqlState::InsufficientPrivilege},
    {"EXCEEDED_TIME_LIMIT", SqlState::QueryCanceled},
    {"USER_CANCELED", SqlState::QueryCanceled},
    {"ADMINISTRATIVELY_KILLED", SqlState::QueryCanceled},
    {"SERVER_STARTING_UP", SqlState::SourceUnreachable},
};

// Empty when there is none.
std::string_view text_at(Json object, std::string_view pointer) {
  std::string_view text;
  return object.at_pointer(pointer).get(text) == simdjson::SUCCESS ? text : std::string_view();
}

// Numbers and booleans come as JSON's own. Whatever is nested is read as JSON text, and the rest comes as strings.
Datum datum_of(Json value, const ResultBuilder::Column& column) {
  const ValueReader& reader = column.reader;
  switch (value.type()) {
    case simdjson::dom::element_type::INT64: return reader.from_integer(std::int64_t(value), column.arena());
    case simdjson::dom::element_type::DOUBLE: return reader.from_real(double(value), column.arena());
    case simdjson::dom::element_type::STRING: break;
    default: return reader.from_string(simdjson::minify(value), column.arena());
  }
  const auto text = std::string_view(value);
  std::string bytes;
  const bool decoded = column.binary && absl::Base64Unescape({text.data(), text.size()}, &bytes);
  return reader.from_string(decoded ? bytes : text, column.arena());
}

// Each query stands alone: Trino's connectors promise no snapshot across several.
class TrinoConnection final : public Connection {
 public:
  TrinoConnection(const SourceConfig& config, const std::optional<std::string>& password)
      : Connection(config.name), client_(config, password) {
    server_.dialect = "trino";
    server_.random_fraction = "random()";
    server_.snapshots = Snapshots::None;
    Cancellation never;
    server_.version = text_at(parse(client_.get("/v1/info", never)), "/nodeVersion/version");
    // Only a statement is authenticated. It never runs, as nobody asks for its result.
    client_.cancel(text_at(parse(client_.submit("SELECT 1", never)), "/nextUri"));
    client_.note_connected();
  }

  void start(const SourceQuery& query, Cancellation& cancellation) override {
    if (!query.parameters.empty()) throw unsupported("sending parameters to Trino");
    Connection::start(query, cancellation);
    described_ = false;
    rows_ = rows_end_ = {};
    read_page(client_.submit(query.sql, cancellation, query.session_property));
  }

  // Trino names the columns once it has planned the query, which is then cancelled.
  std::vector<TableColumn> describe_native(const SourceQuery& query, Cancellation& cancellation) override {
    native_columns_.emplace();
    start(query, cancellation);
    while (!described_ && !next_uri_.empty()) read_page(client_.get(next_uri_, cancellation));
    std::vector<TableColumn> columns = std::move(*native_columns_);
    stop();
    return columns;
  }

  std::optional<Batch> next() override {
    while (rows_ == rows_end_ && !next_uri_.empty()) read_page(client_.get(next_uri_, *cancellation_));
    try {
      for (; rows_ != rows_end_ && !result_.full(); ++rows_) append_row(*rows_);
    } catch (const simdjson::simdjson_error& error) {
      throw malformed(error.what());
    }
    if (rows_ != rows_end_ || !next_uri_.empty()) return result_.take();
    busy_ = false;
    return result_.take_last();
  }

  void stop() noexcept override {
    if (!next_uri_.empty()) client_.cancel(std::exchange(next_uri_, {}));
    native_columns_.reset();
    result_.clear();
    busy_ = false;
  }

  void begin_snapshot(const std::string& /*shared_id*/) noexcept override {}
  void end_snapshot() noexcept override {}
  bool alive(std::chrono::steady_clock::duration /*idle*/) override { return true; }

 private:
  SqlError malformed(std::string_view reason) const {
    return source_error(source_, SqlState::SourceError,
                        fmt::format("its answer is not in Trino's protocol: {}", reason));
  }

  Json parse(const std::string& body) {
    Json page;
    if (const auto error = parser_.parse(body).get(page)) throw malformed(simdjson::error_message(error));
    bytes_read_ += body.size();
    return page;
  }

  void read_page(const std::string& body) {
    rows_ = rows_end_ = {};
    const Json page = parse(body);
    if (text_at(page, "/id").empty()) throw malformed("it names no query");
    next_uri_ = text_at(page, "/nextUri");
    if (page["error"].is_object()) fail(text_at(page, "/error/errorName"), text_at(page, "/error/message"));
    simdjson::dom::array list;
    if (!described_ && page["columns"].get(list) == simdjson::SUCCESS) describe(list);
    if (page["data"].get(list) != simdjson::SUCCESS) return;
    if (!described_) throw malformed("rows came before their columns");
    rows_ = list.begin();
    rows_end_ = list.end();
  }

  [[noreturn]] void fail(std::string_view name, std::string_view message) const {
    if (name == "TABLE_NOT_FOUND" || name == "COLUMN_NOT_FOUND" || name == "SCHEMA_NOT_FOUND" ||
        name == "TYPE_MISMATCH") {
      throw source_changed(source_, message);
    }
    const auto* known = std::find_if(std::begin(kErrorStates), std::end(kErrorStates),
                                     [&](const auto& entry) { return entry.first == name; });
    throw source_error(source_, known != std::end(kErrorStates) ? known->second : SqlState::SourceError, message);
  }

  void describe(simdjson::dom::array columns) {
    if (columns.size() < query_->columns.size()) throw malformed("it has too few columns");
    result_.reset(source_, *query_);
    auto described = columns.begin();
    for (const SourceColumn& column : query_->columns) {
      const Type given = type_of_trino(text_at(*described, "/type"));
      const bool fits = given.same_base(column.type) && (column.type.typmod < 0 || given.typmod == column.type.typmod);
      if (!fits && has_catalog_type(column) && !(is_string(given) && is_string(column.type)))
        throw column_changed(source_, column);
      result_.add_column(column.type, column.type, given.is(TypeId::Bytea));
      ++described;
    }
    described_ = true;
    if (!native_columns_) return;
    for (const Json column : columns)
      native_columns_->push_back(
          result_column(std::string(text_at(column, "/name")), type_of_trino(text_at(column, "/type"))));
  }

  void append_row(simdjson::dom::array row) {
    if (row.size() < result_.columns().size()) throw malformed("a row is too short");
    auto value = row.begin();
    result_.append_row([&](std::size_t /*index*/, ResultBuilder::Column& column) -> std::size_t {
      if ((*value).is_null()) {
        column.values.append_null();
      } else {
        column.values.append_stored(datum_of(*value, column));
      }
      ++value;
      return 0;  // a page bounds a batch's bytes
    });
  }

  TrinoClient client_;
  simdjson::dom::parser parser_;

  // Of the current query.
  std::string next_uri_;
  bool described_ = false;
  std::optional<std::vector<TableColumn>> native_columns_;  // when only they are wanted
  simdjson::dom::array::iterator rows_;
  simdjson::dom::array::iterator rows_end_;
  ResultBuilder result_;
};

}  // namespace

std::unique_ptr<Connection> connect_to_trino(const SourceConfig& config, const std::optional<std::string>& password) {
  return std::make_unique<TrinoConnection>(config, password);
}

}  // namespace sluice
