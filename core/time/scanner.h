#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

namespace sluice {

constexpr bool is_ascii_digit(char c) { return c >= '0' && c <= '9'; }

// A position in the text of a date, a time or a zone.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  bool done() const { return rest_.empty(); }
  std::string_view rest() const { return rest_; }
  char peek(std::size_t ahead = 0) const { return ahead < rest_.size() ? rest_[ahead] : '\0'; }

  std::string_view take(std::size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }
  template <class Predicate>
  std::string_view take_while(Predicate wanted) {
    std::size_t count = 0;
    while (count < rest_.size() && wanted(rest_[count])) ++count;
    return take(count);
  }
  bool accept(char c) { return peek() == c && !take(1).empty(); }

  // An integer with an optional sign: 0, and no move, when there are no digits; nullopt when it overflows.
  std::optional<std::int64_t> integer() {
    if (peek() == '+' && is_ascii_digit(peek(1))) take(1);
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    take(end - rest_.data());
    if (error == std::errc::result_out_of_range) return std::nullopt;
    return value;
  }

  // A point and any digits after it; 0 when there is no point.
  double fraction() {
    const char* start = rest_.data();
    double value = 0;
    if (accept('.')) std::from_chars(start, start + 1 + take_while(is_ascii_digit).size(), value);
    return value;
  }

 private:
  std::string_view rest_;
};

}  // namespace sluice
