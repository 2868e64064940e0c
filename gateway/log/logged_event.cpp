#include "gateway/log/logged_event.h"

#include <simdjson.h>

#include "core/codec.h"
#include "core/error.h"
#include "gateway/log/command_log.h"

namespace sluice {
namespace {

template <class T>
T field_of(simdjson::dom::element object, std::string_view key) {
  T value{};
  return object[key].get(value) == simdjson::SUCCESS ? value : T{};
}

}  // namespace

struct LoggedEvent::Parsed {
  simdjson::dom::parser parser;
  simdjson::dom::element event;
};

LoggedEvent::LoggedEvent() : parsed_(std::make_unique<Parsed>()) {}

LoggedEvent::~LoggedEvent() = default;

std::string_view LoggedEvent::name_in(std::string_view line) {
  constexpr std::string_view kKey = R"(","event":")";
  const std::size_t key = line.find(kKey);
  if (key == std::string_view::npos) return {};
  line.remove_prefix(key + kKey.size());
  return line.substr(0, line.find('"'));
}

bool LoggedEvent::read(std::string_view line) {
  return parsed_->parser.parse(line.data(), line.size()).get(parsed_->event) == simdjson::SUCCESS &&
         number("v") == CommandLog::kFormatVersion;
}

std::int64_t LoggedEvent::time() const {
  try {
    return value_from_text(text("time"), types::TimestampTz).as<std::int64_t>();
  } catch (const SqlError&) {
    return 0;
  }
}

std::string_view LoggedEvent::text(std::string_view key) const {
  return field_of<std::string_view>(parsed_->event, key);
}

std::uint64_t LoggedEvent::number(std::string_view key) const { return field_of<std::uint64_t>(parsed_->event, key); }

bool LoggedEvent::flag(std::string_view key) const { return field_of<bool>(parsed_->event, key); }

Clock::duration LoggedEvent::duration(std::string_view key) const {
  return std::chrono::microseconds(field_of<std::int64_t>(parsed_->event, key));
}

std::vector<Finding> LoggedEvent::findings() const {
  std::vector<Finding> findings;
  simdjson::dom::array items;
  if (parsed_->event["findings"].get(items) != simdjson::SUCCESS) return findings;
  for (const simdjson::dom::element item : items) {
    const auto text = [&](std::string_view key) { return std::string(field_of<std::string_view>(item, key)); };
    findings.push_back({text("topic"), text("subject"), std::nullopt, text("detail")});
    if (double ms = 0; item["ms"].get(ms) == simdjson::SUCCESS) findings.back().milliseconds = ms;
  }
  return findings;
}

}  // namespace sluice
