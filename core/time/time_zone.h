#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/eval_context.h"

namespace sluice {

struct ZoneOffset {
  int seconds;  // east of UTC
  bool is_dst;
  std::string_view abbreviation;
};

// A zone of the system's tz database, or a POSIX rule. Zones live as long as the process, and are thread-safe.
class TimeZone {
 public:
  // As SET TimeZone takes it: a name in any case, a POSIX rule (UTC+3, EST5EDT), hours east (-7, 5.5), or
  // INTERVAL '...'. Null when it is none of these.
  static const TimeZone* find(std::string_view setting);
  // A name or a POSIX rule only.
  static const TimeZone* find_named(std::string_view name);
  static const TimeZone& utc();
  static const TimeZone& of(const EvalContext& context) {
    return context.time_zone != nullptr ? *context.time_zone : utc();
  }
  // Those of the tz database.
  static std::vector<std::string> names();

  ~TimeZone();

  const std::string& name() const { return name_; }  // as SHOW TimeZone prints it
  bool is_fixed() const { return fixed_; }           // its offset never changes

  // The arguments below are finite, and results are not checked against the range of timestamps.
  ZoneOffset at(std::int64_t instant) const;
  int offset_at(std::int64_t instant) const { return fixed_ ? fixed_offset_ : changing_offset_at(instant); }
  // A local time that a clock change skips takes the offset before the change; one that it repeats, the offset after.
  int offset_of_local(std::int64_t local) const;
  std::int64_t to_local(std::int64_t instant) const { return instant + offset_at(instant) * std::int64_t{1'000'000}; }
  std::int64_t to_instant(std::int64_t local) const { return local - offset_of_local(local) * std::int64_t{1'000'000}; }

 private:
  struct Rules;
  TimeZone(std::string name, std::unique_ptr<Rules> rules);
  int changing_offset_at(std::int64_t instant) const;

  std::string name_;
  std::unique_ptr<Rules> rules_;
  bool fixed_ = false;
  int fixed_offset_ = 0;
};

}  // namespace sluice
