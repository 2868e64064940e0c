#include <absl/strings/escaping.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <utility>

#include "connectors/driver/result_builder.h"
#include "connectors/mysql/information_schema.h"
#include "connectors/mysql/mysql_driver.h"
#include "core/codec.h"
#include "core/numeric/numeric.h"
#include "core/time/calendar.h"

namespace sluice {
namespace {

using Json = nlohmann::json;

struct Bucket {
  std::string least;
  double share;  // of all rows
  double distinct;
};

// Buckets with one value become common values. The others are cut anew into equal shares.
void use_buckets(const std::vector<Bucket>& buckets, const std::string& greatest, ColumnFigures& column) {
  double total = 0;
  double spread_buckets = 0;
  for (const Bucket& bucket : buckets) {
    if (bucket.distinct <= 1) {
      column.common_values.emplace_back(bucket.least, bucket.share);
    } else {
      total += bucket.share;
      ++spread_buckets;
    }
  }
  double passed = 0;
  for (const Bucket& bucket : buckets) {
    if (bucket.distinct <= 1) continue;
    passed += bucket.share;
    const auto bounds = static_cast<std::size_t>(std::round(passed / total * spread_buckets));
    if (total > 0 && bounds > column.histogram.size()) column.histogram.resize(bounds, bucket.least);
  }
  if (!column.histogram.empty()) column.histogram.push_back(greatest);
}

// MySQL writes a string as base64:type254:<bytes>.
std::string value_text(const Json& value) {
  if (!value.is_string()) return value.dump();
  std::string text = value.get<std::string>();
  std::string decoded;
  return text.starts_with("base64:") && absl::Base64Unescape(text.substr(text.rfind(':') + 1), &decoded) ? decoded
                                                                                                         : text;
}

// A bucket is [value, cumulative share] or [least, greatest, cumulative share, distinct].
void read_mysql_histogram(const Json& histogram, ColumnFigures& column) {
  std::vector<Bucket> buckets;
  double passed = 0;
  double distinct = 0;
  for (const Json& entry : histogram.at("buckets")) {
    const bool single = entry.size() == 2;
    const double cumulative = entry.at(single ? 1 : 2);
    buckets.push_back({value_text(entry.at(0)), cumulative - passed, single ? 1 : entry.at(3).get<double>()});
    passed = cumulative;
    distinct += buckets.back().distinct;
    column.max = value_text(entry.at(single ? 0 : 1));
  }
  column.null_fraction = histogram.at("null-values");
  if (buckets.empty()) return;
  column.distinct = distinct;
  column.min = buckets.front().least;
  use_buckets(buckets, *column.max, column);
}

void read_mariadb_histogram(const Json& histogram, ColumnFigures& column) {
  std::vector<Bucket> buckets;
  for (const Json& entry : histogram.at("histogram_hb")) {
    buckets.push_back(
        {entry.at("start"), entry.at("size").get<double>() * (1 - column.null_fraction.value_or(0)), entry.at("ndv")});
  }
  use_buckets(buckets, column.max.value_or(""), column);
}

void read_json_histogram(const std::string& text, void (*read)(const Json&, ColumnFigures&), ColumnFigures& column) {
  try {
    read(Json::parse(text), column);
  } catch (const Json::exception&) {
    column.histogram.clear();  // one in another shape is no reason to go without the rest
  }
}

// Where MariaDB places a value in a histogram. A date is the number yyyymmdd, and a time of day its fraction, .hhmmss.
double position_of(const Value& value) {
  const Type type = value.type();
  if (is_float(type)) return value.as<double>();
  if (type.is(TypeId::Numeric)) return numeric_to_double(value.as<NumericValue>());
  if (!is_datetime(type)) return static_cast<double>(value.as<std::int64_t>());
  const std::int64_t micros = value.as<std::int64_t>() * (type.is(TypeId::Date) ? kMicrosPerDay : 1);
  const CivilDate date = civil_from_days(date_of(micros));
  const ClockTime clock = clock_from_micros(time_of(micros));
  return date.year * 1e4 + date.month * 1e2 + date.day + static_cast<double>(clock.hour) * 1e-2 + clock.minute * 1e-4 +
         clock.second * 1e-6;
}

// Positions are coarse, so one may fall between two months or days.
std::string text_at(double position, Type type) {
  if (!is_datetime(type))
    return is_integer(type) ? std::to_string(std::llround(position)) : fmt::format("{}", position);
  auto digits = std::llround(position * 1e6);
  const auto take = [&](int least, int most) {
    return std::clamp(static_cast<int>(std::exchange(digits, digits / 100) % 100), least, most);
  };
  const int second = take(0, 59);
  const int minute = take(0, 59);
  const int hour = take(0, 23);
  const int day = take(1, 31);
  const int month = take(0, 13);
  const auto year = static_cast<int>(digits);
  if (month == 0 || month == 13) return fmt::format("{:04}-01-01", month == 0 ? year : year + 1);
  return fmt::format("{:04}-{:02}-{:02} {:02}:{:02}:{:02}", year, month, std::min(day, days_in_month(year, month)),
                     hour, minute, second);
}

// MariaDB's older histogram holds each bound as a little-endian fraction of the way from the least value to the
// greatest.
void read_packed_histogram(const std::string& bytes, std::size_t width, Type type, ColumnFigures& column) {
  if (type.physical() > Physical::Numeric || !column.min || !column.max) return;
  try {
    const double min = position_of(value_from_text(*column.min, type));
    const double max = position_of(value_from_text(*column.max, type));
    column.histogram = {*column.min};
    for (std::size_t at = 0; at + width <= bytes.size(); at += width) {
      const double low = static_cast<unsigned char>(bytes[at]);
      const double fraction =
          width == 1 ? low / 255 : (low + 256.0 * static_cast<unsigned char>(bytes[at + 1])) / 65535;
      column.histogram.push_back(text_at(min + (max - min) * fraction, type));
    }
    column.histogram.push_back(*column.max);
  } catch (const SqlError&) {
    column.histogram.clear();  // the least value is a zero date
  }
}

void read_mariadb_columns(InformationSchema& catalog, const SourceDescription& description, SourceFigures& figures) {
  // The engine's count follows the table, but may be off by half. The one that ANALYZE took is exact until it ages.
  catalog.try_read("db_name, table_name, cardinality FROM mysql.table_stats", "db_name", "", 3,
                   [&](const CatalogRow& row) {
                     std::optional<double>& rows = figures[row.table_name()].rows;
                     const double counted = row.number(2).value_or(0);
                     if (counted > rows.value_or(0) / 2 && (rows.value_or(0) == 0 || counted < *rows * 2))
                       rows = counted;
                   });
  catalog.try_read(
      R"(db_name, table_name, column_name, CONVERT(min_value USING utf8mb4), CONVERT(max_value USING utf8mb4),
      nulls_ratio, avg_length, avg_frequency, hist_type, HEX(histogram) FROM mysql.column_stats)",
      "db_name", "AND LOCATE(0x00, CONCAT_WS('', min_value, max_value)) = 0", 10, [&](const CatalogRow& row) {
        const auto table = description.tables.find(row.table_name());
        const ColumnDescription* described =
            table == description.tables.end() ? nullptr : table->second.find_column(row.text(2));
        if (described == nullptr) return;
        TableFigures& whole = figures[table->first];
        whole.analyzed = true;
        ColumnFigures& column = whole.columns[described->name];
        column.min = row.value(3);
        column.max = row.value(4);
        column.null_fraction = row.number(5);
        column.width = row.number(6);
        if (const double frequency = row.number(7).value_or(0); frequency > 0 && whole.rows) {
          column.distinct = std::round(*whole.rows * (1 - column.null_fraction.value_or(0)) / frequency);
        }
        const std::string histogram = absl::HexStringToBytes(row.text(9));
        if (row.text(8) == "JSON_HB") {
          read_json_histogram(histogram, read_mariadb_histogram, column);
        } else if (!histogram.empty()) {
          read_packed_histogram(histogram, row.text(8) == "SINGLE_PREC_HB" ? 1 : 2, described->type, column);
        }
      });
}

void read_mysql_columns(InformationSchema& catalog, SourceFigures& figures) {
  catalog.try_read("schema_name, table_name, column_name, histogram FROM information_schema.column_statistics",
                   "schema_name", "", 4, [&](const CatalogRow& row) {
                     TableFigures& table = figures[row.table_name()];
                     table.analyzed = true;
                     read_json_histogram(row.text(3), read_mysql_histogram, table.columns[row.text(2)]);
                   });
}

void read_index_cardinalities(InformationSchema& catalog, SourceFigures& figures) {
  std::vector<std::string> prefix;
  catalog.read("table_schema, table_name, seq_in_index, column_name, cardinality FROM information_schema.statistics",
               "table_schema", "ORDER BY BINARY table_schema, BINARY table_name, index_name, seq_in_index", 5,
               [&](const CatalogRow& row) {
                 if (row.integer(2) == 1) prefix.clear();
                 prefix.push_back(row.text(3));
                 if (const double distinct = row.number(4).value_or(0); distinct > 0) {
                   figures[row.table_name()].add_distinct(prefix, distinct);
                 }
               });
}

}  // namespace

SourceFigures read_mysql_statistics(Connection& connection, const SourceDescription& description,
                                    Cancellation& cancellation) {
  CatalogReader reader(connection, cancellation);
  InformationSchema catalog(reader, description.schemas);
  SourceFigures figures;
  catalog.read("table_schema, table_name, table_rows, data_length DIV 8192 FROM information_schema.tables",
               "table_schema", "AND table_rows IS NOT NULL", 4, [&](const CatalogRow& row) {
                 TableFigures& table = figures[row.table_name()];
                 table.rows = row.number(2);
                 table.pages = row.number(3);
               });
  if (description.dialect == "mariadb") {
    read_mariadb_columns(catalog, description, figures);
  } else {
    read_mysql_columns(catalog, figures);
  }
  probe_tables(reader, description, figures);
  read_index_cardinalities(catalog, figures);
  return figures;
}

}  // namespace sluice
