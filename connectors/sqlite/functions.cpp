#include "connectors/sqlite/functions.h"

#include "catalog/type_spelling.h"
#include "connectors/driver/source_errors.h"
#include "connectors/sqlite/values.h"
#include "core/collation.h"
#include "core/numeric/numeric.h"
#include "core/text/utf8.h"
#include "core/time/calendar.h"

namespace sluice {
namespace {

// Of fixed width, so that the order of the texts is the order of the times.
std::string sortable_text(std::int64_t value, Type type) {
  const CivilDate date = civil_from_days(type.is(TypeId::Date) ? value : date_of(value));
  std::string text = fmt::format("{:04}-{:02}-{:02}", date.year, date.month, date.day);
  if (type.is(TypeId::Date)) return text;
  const ClockTime clock = clock_from_micros(time_of(value));
  return fmt::format("{} {:02}:{:02}:{:02}.{:06}", text, clock.hour, clock.minute, clock.second, clock.microsecond);
}

void set_result(sqlite3_context* context, Datum datum, Type type) {
  const auto set_text = [&](std::string_view text) {
    sqlite3_result_text64(context, text.data(), text.size(), SQLITE_TRANSIENT, SQLITE_UTF8);
  };
  if (is_datetime(type)) return set_text(sortable_text(datum.as<std::int64_t>(), type));
  switch (type.physical()) {
    case Physical::Int: return sqlite3_result_int64(context, datum.as<std::int64_t>());
    case Physical::Float: return sqlite3_result_double(context, datum.as<double>());
    case Physical::Numeric: return sqlite3_result_double(context, numeric_to_double(datum.as<NumericValue>()));
    case Physical::Interval: throw unsupported("comparing intervals in SQLite");
    case Physical::Bytes: break;
  }
  const std::string_view bytes = datum.as<std::string_view>().empty() ? "" : datum.as<std::string_view>();
  if (!type.is(TypeId::Bytea)) return set_text(bytes);
  sqlite3_result_blob64(context, bytes.data(), bytes.size(), SQLITE_TRANSIENT);
}

SqliteFunctionState& state_of(sqlite3_context* context) {
  return *static_cast<SqliteFunctionState*>(sqlite3_user_data(context));
}

void fail(sqlite3_context* context, const SqlError& error) {
  state_of(context).error = error;
  sqlite3_result_error(context, error.what(), -1);
}

// Is kept with the statement, so that it is made once and not for each row.
const ValueReader& reader_for(sqlite3_context* context, sqlite3_value** arguments) {
  constexpr int kTypeArgument = 1;
  if (const void* kept = sqlite3_get_auxdata(context, kTypeArgument)) return *static_cast<const ValueReader*>(kept);
  const std::optional<Type> type = builtin_type(static_cast<Oid>(sqlite3_value_int64(arguments[kTypeArgument])));
  if (!type || type->is_array || !is_storable(type->id)) throw unsupported("this type in sluice_read()");
  sqlite3_set_auxdata(context, kTypeArgument, new ValueReader(type->with_typmod(sqlite3_value_int(arguments[2]))),
                      [](void* reader) { delete static_cast<ValueReader*>(reader); });
  if (sqlite3_get_auxdata(context, kTypeArgument) == nullptr) throw std::bad_alloc();
  return reader_for(context, arguments);
}

void read_function(sqlite3_context* context, int /*count*/, sqlite3_value** arguments) {
  if (sqlite3_value_type(arguments[0]) == SQLITE_NULL) return;
  try {
    const ValueReader& reader = reader_for(context, arguments);
    Arena arena;
    set_result(context, read_sqlite_value(arguments[0], reader, arena), reader.type());
  } catch (const SqlError& error) {
    fail(context,
         unreadable_value(state_of(context).source, {{}, std::string(bytes_of(arguments[3], SQLITE_TEXT))}, error));
  } catch (const std::bad_alloc&) {
    sqlite3_result_error_nomem(context);
  }
}

void integer_function(sqlite3_context* context, int /*count*/, sqlite3_value** arguments) {
  const int kind = sqlite3_value_type(arguments[0]);
  if (kind == SQLITE_INTEGER || kind == SQLITE_NULL) return sqlite3_result_value(context, arguments[0]);
  fail(context, source_error(state_of(context).source, SqlState::NumericOutOfRange, "bigint out of range"));
}

template <LetterCase To>
void case_function(sqlite3_context* context, int /*count*/, sqlite3_value** arguments) {
  if (sqlite3_value_type(arguments[0]) == SQLITE_NULL) return;
  const std::string_view text = bytes_of(arguments[0], SQLITE_TEXT);
  if (!is_valid_utf8(text)) {
    return fail(context, source_error(state_of(context).source, SqlState::CharacterNotInRepertoire,
                                      "invalid byte sequence for encoding \"UTF8\""));
  }
  try {
    std::string mapped;
    change_case(text, To, Collation::Default, mapped);
    sqlite3_result_text64(context, mapped.data(), mapped.size(), SQLITE_TRANSIENT, SQLITE_UTF8);
  } catch (const std::bad_alloc&) {
    sqlite3_result_error_nomem(context);
  }
}

void collation_function(sqlite3_context* context, int /*count*/, sqlite3_value** arguments) {
  const char* collation = nullptr;
  sqlite3_table_column_metadata(sqlite3_context_db_handle(context), "main", bytes_of(arguments[0], SQLITE_TEXT).data(),
                                bytes_of(arguments[1], SQLITE_TEXT).data(), nullptr, &collation, nullptr, nullptr,
                                nullptr);
  sqlite3_result_text(context, collation, -1, SQLITE_TRANSIENT);
}

}  // namespace

void register_sqlite_functions(sqlite3* database, SqliteFunctionState& state) {
  constexpr int kFlags = SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_DIRECTONLY;
  sqlite3_create_function(database, "sluice_read", 4, kFlags, &state, read_function, nullptr, nullptr);
  sqlite3_create_function(database, "sluice_integer", 1, kFlags, &state, integer_function, nullptr, nullptr);
  sqlite3_create_function(database, "sluice_lower", 1, kFlags, &state, case_function<LetterCase::Lower>, nullptr,
                          nullptr);
  sqlite3_create_function(database, "sluice_upper", 1, kFlags, &state, case_function<LetterCase::Upper>, nullptr,
                          nullptr);
  sqlite3_create_function(database, "sluice_collation", 2, kFlags, &state, collation_function, nullptr, nullptr);
}

}  // namespace sluice
