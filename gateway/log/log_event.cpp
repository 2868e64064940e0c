#include "gateway/log/log_event.h"

#include <array>
#include <charconv>
#include <ctime>
#include <limits>
#include <string>
#include <utility>

#include "core/json/json_text.h"
#include "core/text/utf8.h"
#include "sql/redaction.h"

namespace sluice {
namespace {

constexpr std::size_t kMaxSqlBytes = std::size_t{64} << 10U;

// The start of a line, to the opening quote of its event's name. It lasts until the thread asks again.
std::string_view line_start() {
  static_assert(CommandLog::kFormatVersion == 1);
  thread_local char text[] = R"({"v":1,"time":"0000-00-00T00:00:00.000000Z","event":")";
  thread_local std::time_t second = 0;
  constexpr std::size_t kTimeAt = 15;
  constexpr std::size_t kFractionAt = kTimeAt + 20;
  constexpr std::size_t kFractionDigits = 6;
  timespec now{};
  clock_gettime(CLOCK_REALTIME, &now);
  if (std::exchange(second, now.tv_sec) != now.tv_sec) {
    std::tm civil{};
    std::strftime(text + kTimeAt, sizeof text - kTimeAt, "%FT%T.", gmtime_r(&second, &civil));
  }
  auto micros = static_cast<unsigned>(now.tv_nsec / 1000);
  for (std::size_t digit = kFractionDigits; digit-- > 0; micros /= 10)
    text[kFractionAt + digit] = static_cast<char>('0' + micros % 10);
  return {text, sizeof text - 1};
}

enum class ByteKind : std::uint8_t { Plain, TakesBackslash, Other };

constexpr std::array<ByteKind, 256> kByteKinds = [] {
  std::array<ByteKind, 256> kinds{};
  for (std::size_t byte = 0; byte < kinds.size(); ++byte)
    kinds[byte] = byte >= ' ' && byte <= '~' ? ByteKind::Plain : ByteKind::Other;
  kinds['"'] = kinds['\\'] = ByteKind::TakesBackslash;
  return kinds;
}();

}  // namespace

LogEvent::LogEvent(CommandLog& log, std::string_view event) : log_(log) { add(line_start()).add(event).add("\""); }

// Printable ASCII, which nearly all is, needs no more than this one pass.
LogEvent& LogEvent::add_text(std::string_view value) {
  const std::size_t start = line_.size();
  char* place = extend(2 * value.size() + 2);
  *place++ = '"';
  for (const char byte : value) {
    if (const ByteKind kind = kByteKinds[static_cast<unsigned char>(byte)]; kind != ByteKind::Plain) [[unlikely]] {
      if (kind == ByteKind::Other) {
        line_.resize(start);
        std::string escaped;
        append_json_string(is_valid_utf8(value) ? value : "(not UTF-8)", escaped);
        return add(escaped);
      }
      *place++ = '\\';
    }
    *place++ = byte;
  }
  *place++ = '"';
  line_.resize(static_cast<std::size_t>(place - line_.data()));
  return *this;
}

LogEvent& LogEvent::add_number(std::uint64_t value) {
  constexpr std::size_t kMostDigits = std::numeric_limits<std::uint64_t>::digits10 + 1;
  char* place = extend(kMostDigits);
  line_.resize(static_cast<std::size_t>(std::to_chars(place, place + kMostDigits, value).ptr - line_.data()));
  return *this;
}

LogEvent& LogEvent::json(std::string_view key, std::string_view value) {
  return add_key(key).add(is_valid_utf8(value) ? value : "null");
}

LogEvent& LogEvent::sql(std::string_view value) {
  if (value.size() > kMaxSqlBytes) number("sql_bytes", value.size());
  const std::string_view shown = clip_to_bytes(value, kMaxSqlBytes);
  return log_.shows_literals() ? text("sql", shown) : text("sql", without_literals(shown));
}

LogEvent& LogEvent::error(const SqlError& error) {
  text("sqlstate", code_of(error.state()));
  return log_.shows_literals() ? text("error", clip_to_bytes(error.what(), kMaxSqlBytes)) : *this;
}

void LogEvent::write() {
  add("}\n");
  if (log_.enabled()) log_.add({line_.data(), line_.size()});
}

}  // namespace sluice
