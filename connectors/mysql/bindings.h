#pragma once

#include <mysql.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "connectors/driver/result_builder.h"

namespace sluice {

// A query's parameters, as the client library takes them.
class MysqlParameters {
 public:
  explicit MysqlParameters(std::span<const Value> values);  // which outlive this
  MYSQL_BIND* binds() { return binds_.data(); }

 private:
  std::vector<MYSQL_BIND> binds_;
  std::vector<std::int64_t> numbers_;
};

// The buffers into which the library fetches a row, and their conversion to Sluice's types.
class MysqlRow {
 public:
  // Of an executed statement. Throws StalePlan unless its fields can be read as the query's columns.
  void bind(std::string_view source, const SourceQuery& query, MYSQL_STMT* statement, ResultBuilder& result);
  // Returns about how many bytes the fetched row had.
  std::size_t append_to(ResultBuilder& result);

 private:
  enum class Form : std::uint8_t { Integer, Real, Time, Bits, String };

  struct Cell {
    Form form = Form::String;
    my_bool null = 0;
    my_bool truncated = 0;
    unsigned long length = 0;
    std::int64_t integer = 0;
    double real = 0;
    MYSQL_TIME time{};
    std::string bytes;
  };

  static Form form_for(const MYSQL_FIELD& field, Type wanted);
  void bind_buffers();
  void bind_cell(std::size_t index);
  std::string_view whole_string(std::size_t index);
  void append_cell(std::size_t index, ResultBuilder::Column& column);

  std::string_view source_;
  MYSQL_STMT* statement_ = nullptr;
  bool grown_ = false;
  std::vector<Cell> cells_;
  std::vector<MYSQL_BIND> binds_;
};

}  // namespace sluice
