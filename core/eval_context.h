#pragma once

#include <cstdint>

namespace sluice {

class Cancellation;
class ObjectNames;  // core/object_names.h
class SessionInfo;  // functions/system/session_info.h
class TimeZone;     // core/time/time_zone.h

enum class DateStyle : std::uint8_t { Iso, Postgres, Sql, German };
enum class DateOrder : std::uint8_t { Mdy, Dmy, Ymd };
enum class IntervalStyle : std::uint8_t { Postgres, PostgresVerbose, SqlStandard, Iso8601 };

// What codecs and functions need to know of the session. A default one is UTC with PostgreSQL's default styles.
// Shared, unchanged, by the threads of a statement.
struct EvalContext {
  const TimeZone* time_zone = nullptr;  // null is UTC
  DateStyle date_style = DateStyle::Iso;
  DateOrder date_order = DateOrder::Mdy;
  IntervalStyle interval_style = IntervalStyle::Postgres;
  bool bytea_as_escapes = false;
  bool xml_binary_as_hex = false;  // xmlbinary
  bool xml_is_document = false;    // xmloption
  int extra_float_digits = 1;
  std::int64_t transaction_start = 0;  // timestamptz
  std::int64_t statement_start = 0;
  Cancellation* cancellation = nullptr;  // for kernels that can run long
  const ObjectNames* object_names = nullptr;
  SessionInfo* session = nullptr;
};

}  // namespace sluice
