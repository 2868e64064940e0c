#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "core/time/time_zone.h"

namespace sluice {

// An abbreviation that input accepts: one of PostgreSQL's default set.
struct ZoneAbbreviation {
  std::string_view name;       // in lower case
  std::optional<int> minutes;  // east of UTC; none when it always means the offset of `zone`
  bool is_dst = false;
  std::string_view zone = {};  // for one whose meaning has changed over the years
};

std::span<const ZoneAbbreviation> zone_abbreviations();

// What a zone's name or abbreviation, or a plain offset, stands for in a value or an argument.
class ZoneReference {
 public:
  explicit ZoneReference(int seconds_east, bool is_dst = false) : offset_(seconds_east), is_dst_(is_dst) {}
  explicit ZoneReference(const TimeZone& zone) : zone_(&zone) {}
  explicit ZoneReference(const ZoneAbbreviation& abbreviation);

  static std::optional<ZoneReference> find_abbreviation(std::string_view lower_case_name);
  // An abbreviation, or else a name or POSIX rule. Throws 22023.
  static ZoneReference named(std::string_view name);

  const TimeZone* zone() const { return zone_; }  // null for a constant offset
  bool is_dst_at(std::int64_t instant) const { return follows_zone(instant) ? zone_->at(instant).is_dst : is_dst_; }
  int offset_at(std::int64_t instant) const { return follows_zone(instant) ? zone_->offset_at(instant) : offset_; }
  int offset_of_local(std::int64_t local) const;

 private:
  bool follows_zone(std::int64_t instant) const;

  int offset_ = 0;
  bool is_dst_ = false;
  const TimeZone* zone_ = nullptr;
  std::string_view only_while_called_;  // when set, the zone counts only while it goes by this abbreviation
};

}  // namespace sluice
