#include "core/time/words.h"

#include <initializer_list>
#include <unordered_map>

namespace sluice {
namespace {

template <class Meaning>
class Vocabulary {
 public:
  struct Entry {
    Meaning meaning;
    std::initializer_list<std::string_view> spellings;
  };

  Vocabulary(std::initializer_list<Entry> entries) {
    for (const Entry& entry : entries) {
      for (const std::string_view spelling : entry.spellings) meanings_.emplace(significant(spelling), entry.meaning);
    }
  }

  std::optional<Meaning> find(std::string_view word) const {
    const auto found = meanings_.find(significant(word));
    if (found == meanings_.end()) return std::nullopt;
    return found->second;
  }

 private:
  // PostgreSQL reads no further than this.
  static std::string_view significant(std::string_view word) { return word.substr(0, 10); }

  std::unordered_map<std::string_view, Meaning> meanings_;
};

constexpr DateWord label(TimeUnit unit) { return {DateWord::Kind::Label, static_cast<int>(unit)}; }

}  // namespace

std::optional<TimeUnit> find_time_unit(std::string_view word) {
  using enum TimeUnit;
  static const Vocabulary<TimeUnit> units = {
      {Microsecond, {"us", "usec", "usecs", "usecond", "useconds", "microseconds"}},
      {Millisecond, {"ms", "msec", "msecs", "msecond", "mseconds", "milliseconds"}},
      {Second, {"s", "sec", "secs", "second", "seconds"}},
      {Minute, {"m", "min", "mins", "minute", "minutes"}},
      {Hour, {"h", "hr", "hrs", "hour", "hours"}},
      {Day, {"d", "day", "days"}},
      {Week, {"w", "week", "weeks"}},
      {Month, {"mon", "mons", "month", "months"}},
      {Quarter, {"qtr", "quarter"}},
      {Year, {"y", "yr", "yrs", "year", "years"}},
      {Decade, {"dec", "decs", "decade", "decades"}},
      {Century, {"c", "cent", "century", "centuries"}},
      {Millennium, {"mil", "mils", "millennium", "millennia"}},
      {Timezone, {"timezone"}},
      {TimezoneHour, {"timezone_hour"}},
      {TimezoneMinute, {"timezone_minute"}},
  };
  return units.find(word);
}

std::optional<DateWord> find_date_word(std::string_view word) {
  using enum DateWord::Kind;
  static const Vocabulary<DateWord> words = {
      {{Noise}, {"at", "on"}},
      {{Month, 1}, {"jan", "january"}},
      {{Month, 2}, {"feb", "february"}},
      {{Month, 3}, {"mar", "march"}},
      {{Month, 4}, {"apr", "april"}},
      {{Month, 5}, {"may"}},
      {{Month, 6}, {"jun", "june"}},
      {{Month, 7}, {"jul", "july"}},
      {{Month, 8}, {"aug", "august"}},
      {{Month, 9}, {"sep", "sept", "september"}},
      {{Month, 10}, {"oct", "october"}},
      {{Month, 11}, {"nov", "november"}},
      {{Month, 12}, {"dec", "december"}},
      {{Weekday}, {"sun", "sunday", "mon", "monday", "tue", "tues", "tuesday", "wed", "weds", "wednesday"}},
      {{Weekday}, {"thu", "thur", "thurs", "thursday", "fri", "friday", "sat", "saturday"}},
      {{Meridiem, 0}, {"am"}},
      {{Meridiem, 12}, {"pm"}},
      {{Era, 1}, {"ad"}},
      {{Era, -1}, {"bc"}},
      {{Daylight}, {"dst"}},
      {{TimeFollows}, {"t"}},
      {{Now}, {"now"}},
      {{RelativeDay, -1}, {"yesterday"}},
      {{RelativeDay, 0}, {"today"}},
      {{RelativeDay, 1}, {"tomorrow"}},
      {{Midnight}, {"allballs"}},
      {{Epoch}, {"epoch"}},
      {{Infinity, 1}, {"infinity"}},
      {{Infinity, -1}, {"-infinity"}},
      {label(TimeUnit::Year), {"y"}},
      {label(TimeUnit::Month), {"m"}},
      {label(TimeUnit::Day), {"d"}},
      {label(TimeUnit::Hour), {"h"}},
      {label(TimeUnit::Minute), {"mm"}},
      {label(TimeUnit::Second), {"s"}},
      {label(TimeUnit::Julian), {"j", "jd", "julian"}},
      {label(TimeUnit::DayOfWeek), {"dow"}},
      {label(TimeUnit::IsoDayOfWeek), {"isodow"}},
      {label(TimeUnit::DayOfYear), {"doy"}},
      {label(TimeUnit::IsoYear), {"isoyear"}},
  };
  return words.find(word);
}

}  // namespace sluice
