#include "core/time/time_zone.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/time/time.h>

#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <mutex>
#include <optional>

#include "core/error.h"
#include "core/text/ascii.h"
#include "core/time/calendar.h"
#include "core/time/input.h"
#include "core/time/output.h"
#include "core/time/posix_zone.h"

namespace sluice {
namespace {

constexpr std::size_t kLongestName = 255;
// Zones are never freed, and a client can write any number of POSIX rules.
constexpr std::size_t kMostZones = 100'000;

// The names of the tz database, by their upper-case spelling.
const std::map<std::string, std::string>& database_names() {
  static const auto names = [] {
    namespace fs = std::filesystem;
    const char* configured = std::getenv("TZDIR");  // NOLINT(concurrency-mt-unsafe): nothing sets the environment
    const fs::path root = configured != nullptr ? configured : "/usr/share/zoneinfo";
    std::map<std::string, std::string> found = {{"UTC", "UTC"}};
    std::error_code error;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(root, error)) {
      const std::string name = entry.path().lexically_relative(root).string();
      if (absl::ascii_isupper(name[0]) && entry.is_regular_file(error)) found[absl::AsciiStrToUpper(name)] = name;
    }
    return found;
  }();
  return names;
}

const TimeZone* zone_at_offset(double seconds_east) {
  if (!(std::abs(seconds_east) < 7 * kSecondsPerDay)) return nullptr;
  const auto east = static_cast<int>(seconds_east);
  std::string offset;
  append_zone_offset(offset, east);
  return TimeZone::find_named(fmt::format("<{}>{}{}", offset, east < 0 ? '+' : '-', offset.substr(1)));
}

const TimeZone* zone_at_interval(std::string_view literal) {
  if (literal.size() < 2 || literal.front() != '\'' || literal.back() != '\'') return nullptr;
  const IntervalValue offset = parse_interval(literal.substr(1, literal.size() - 2), -1, {});
  const std::int64_t seconds = offset.microseconds / kMicrosPerSecond;
  return offset.days == 0 && offset.months == 0 ? zone_at_offset(static_cast<double>(seconds)) : nullptr;
}

struct OffsetChange {
  std::int64_t instant;
  int offset;
};

// Up to the year 2100, and then one that marks how far the list holds.
std::vector<OffsetChange> offset_changes(const absl::TimeZone& zone) {
  const absl::Time end = absl::FromCivil(absl::CivilYear(2100), absl::UTCTimeZone());
  const auto change_at = [&](absl::Time time) {
    return OffsetChange{absl::ToUnixMicros(time) + kUnixEpochTimestamp, zone.At(time).offset};
  };
  std::vector<OffsetChange> changes;
  absl::TimeZone::CivilTransition next;
  for (absl::Time time = absl::InfinitePast(); zone.NextTransition(time, &next);) {
    time = zone.At(next.to).trans;
    if (time >= end) break;
    changes.push_back(change_at(time));
  }
  changes.push_back(change_at(end));
  return changes;
}

}  // namespace

struct TimeZone::Rules {
  absl::TimeZone database;
  std::optional<PosixZone> posix;
  // Of `database`, which takes several times as long to find an offset, since it also works out the date.
  std::vector<OffsetChange> changes;
};

TimeZone::TimeZone(std::string name, std::unique_ptr<Rules> rules) : name_(std::move(name)), rules_(std::move(rules)) {
  absl::TimeZone::CivilTransition change;
  fixed_ = rules_->posix ? rules_->posix->daylight_name.empty()
                         : !rules_->database.NextTransition(absl::InfinitePast(), &change);
  fixed_offset_ = at(0).seconds;
  if (!fixed_ && !rules_->posix) rules_->changes = offset_changes(rules_->database);
}

TimeZone::~TimeZone() = default;

const TimeZone* TimeZone::find(std::string_view setting) {
  constexpr std::string_view kInterval = "interval";
  if (starts_with_ignoring_case(setting, kInterval)) {
    setting.remove_prefix(std::min(setting.find_first_not_of(' ', kInterval.size()), setting.size()));
    return zone_at_interval(setting);
  }
  double hours = 0;
  return absl::SimpleAtod({setting.data(), setting.size()}, &hours) ? zone_at_offset(hours * 3600)
                                                                    : find_named(setting);
}

const TimeZone* TimeZone::find_named(std::string_view name) {
  if (name.size() > kLongestName) return nullptr;
  const std::string key = ascii_upper(name);

  static std::mutex mutex;
  static auto& zones = *new std::map<std::string, std::unique_ptr<TimeZone>>;
  const std::lock_guard lock(mutex);
  if (const auto known = zones.find(key); known != zones.end()) return known->second.get();

  auto rules = std::make_unique<Rules>();
  const auto listed = database_names().find(key);
  const bool in_database = listed != database_names().end() && absl::LoadTimeZone(listed->second, &rules->database);
  if (!in_database) {
    rules->posix = PosixZone::parse(key);
    if (!rules->posix) return nullptr;
    if (zones.size() >= kMostZones) throw SqlError(SqlState::ProgramLimitExceeded, "too many distinct time zones");
  }
  zones[key].reset(new TimeZone(in_database ? listed->second : key, std::move(rules)));
  return zones[key].get();
}

const TimeZone& TimeZone::utc() {
  static const TimeZone& zone = *new TimeZone("UTC", std::make_unique<Rules>());
  return zone;
}

std::vector<std::string> TimeZone::names() {
  std::vector<std::string> names;
  for (const auto& entry : database_names()) names.push_back(entry.second);
  return names;
}

ZoneOffset TimeZone::at(std::int64_t instant) const {
  if (rules_->posix) return rules_->posix->at(instant);
  const std::int64_t unix_seconds = floor_div(instant, kMicrosPerSecond) - kUnixEpochDate * kSecondsPerDay;
  const absl::TimeZone::CivilInfo info = rules_->database.At(absl::FromUnixSeconds(unix_seconds));
  return {info.offset, info.is_dst, info.zone_abbr};
}

int TimeZone::changing_offset_at(std::int64_t instant) const {
  const std::vector<OffsetChange>& changes = rules_->changes;
  if (changes.empty() || instant < changes.front().instant || instant >= changes.back().instant) {
    return at(instant).seconds;
  }
  // A binary search without branches, which instants in no order would mispredict.
  const OffsetChange* latest = changes.data();
  for (std::size_t left = changes.size(); left > 1; left -= left / 2) {
    latest += latest[left / 2].instant <= instant ? left / 2 : 0;
  }
  return latest->offset;
}

int TimeZone::offset_of_local(std::int64_t local) const {
  if (fixed_) return fixed_offset_;
  // No zone changes its clocks twice within two days.
  const int before = offset_at(local - kMicrosPerDay);
  const int after = offset_at(local + kMicrosPerDay);
  return before == after || offset_at(local - after * kMicrosPerSecond) == after ? after : before;
}

}  // namespace sluice
