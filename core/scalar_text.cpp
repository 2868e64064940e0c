#include "core/scalar_text.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <limits>

#include "core/text/ascii.h"

namespace sluice {
namespace {

template <class Float>
Float parse_float(std::string_view input, TypeId id) {
  Float value = 0;
  const auto quick = std::from_chars(input.begin(), input.end(), value);
  if (quick.ec == std::errc{} && quick.ptr == input.end() && (std::isnormal(value) || input == "0")) return value;

  const std::string text(trim_spaces(input));
  char* end = nullptr;
  errno = 0;
  if constexpr (std::is_same_v<Float, float>) {
    value = std::strtof(text.c_str(), &end);
  } else {
    value = std::strtod(text.c_str(), &end);
  }
  if (errno == ERANGE && (value == 0 || std::isinf(value))) {
    throw SqlError(SqlState::NumericOutOfRange, "\"{}\" is out of range for type {}", text, info_of(id).sql_name);
  }
  if (text.empty() || end != text.data() + text.size()) throw invalid_input(info_of(id).sql_name, input);
  return value;
}

// Whether a decimal such as 1e+23 lies exactly halfway between two floats: it then has one bit more than they do.
template <class Float>
bool is_halfway(std::string_view scientific) {
  constexpr int kLargestExponent = 23;  // a higher power of five is too long already
  const std::size_t marker = scientific.find('e');
  unsigned __int128 odd_part = 0;
  int exponent = 0;
  std::from_chars(scientific.begin() + marker + 2, scientific.end(), exponent);
  for (const char digit : scientific.substr(0, marker)) {
    if (digit < '0') continue;
    if (odd_part != 0) --exponent;
    odd_part = odd_part * 10 + static_cast<unsigned>(digit - '0');
  }
  if (exponent < 0 || exponent > kLargestExponent) return false;
  for (; exponent > 0; --exponent) odd_part *= 5;
  while (odd_part % 2 == 0) odd_part /= 2;
  return odd_part >> std::numeric_limits<Float>::digits == 1;
}

template <class Float>
bool reads_back_as(std::string_view text, Float value) {
  Float read = 0;
  std::from_chars(text.begin(), text.end(), read);
  return read == value;
}

using FloatBuffer = std::array<char, 40>;

// The fewest digits that are nearer to `value` than to any other float. std::to_chars() also accepts a tie.
template <class Float>
std::string_view shortest_scientific(Float value, FloatBuffer& buffer) {
  constexpr auto kFormat = std::chars_format::scientific;
  std::string_view text(buffer.data(), std::to_chars(buffer.begin(), buffer.end(), value, kFormat).ptr);
  if (std::abs(value) < 1 || !is_halfway<Float>(text)) return text;
  int precision = 0;
  do {
    text = {buffer.data(), std::to_chars(buffer.begin(), buffer.end(), value, kFormat, ++precision).ptr};
  } while (is_halfway<Float>(text) || !reads_back_as(text, value));
  return text;
}

template <class Float>
void append_finite(Float value, int extra_digits, std::string& out) {
  constexpr int kSafeDigits = std::numeric_limits<Float>::digits10;
  constexpr auto kFixedFrom = static_cast<Float>(1e-4);
  constexpr auto kFixedBelow = static_cast<Float>(std::is_same_v<Float, float> ? 1e6 : 1e15);
  FloatBuffer buffer;
  const Float magnitude = std::abs(value);
  const char* end = nullptr;
  if (extra_digits <= 0) {
    const int digits = std::max(kSafeDigits + extra_digits, 1);
    end = std::to_chars(buffer.begin(), buffer.end(), value, std::chars_format::general, digits).ptr;
  } else if (magnitude == 0 || (magnitude >= kFixedFrom && magnitude < kFixedBelow)) {
    end = std::to_chars(buffer.begin(), buffer.end(), value, std::chars_format::fixed).ptr;
  } else {
    end = shortest_scientific(value, buffer).end();
  }
  out.append(buffer.data(), static_cast<std::size_t>(end - buffer.data()));
}

}  // namespace

std::string_view trim_spaces(std::string_view text) {
  constexpr std::string_view kSpaces = " \t\n\r\v\f";
  text.remove_prefix(std::min(text.find_first_not_of(kSpaces), text.size()));
  return text.substr(0, text.find_last_not_of(kSpaces) + 1);
}

SqlError invalid_input(std::string_view type, std::string_view text) {
  return {SqlState::InvalidTextRepresentation, "invalid input syntax for type {}: \"{}\"", type, text};
}

std::optional<bool> parse_bool(std::string_view text) {
  struct Word {
    std::string_view spelling;
    std::size_t shortest;
    bool meaning;
  };
  static constexpr Word kWords[] = {{"true", 1, true}, {"false", 1, false}, {"1", 1, true},  {"0", 1, false},
                                    {"yes", 1, true},  {"no", 1, false},    {"on", 2, true}, {"off", 2, false}};
  if (text == "t" || text == "f") return text == "t";
  for (const Word& word : kWords) {
    if (text.size() >= word.shortest && starts_with_ignoring_case(word.spelling, text)) {
      return word.meaning;
    }
  }
  return std::nullopt;
}

std::int64_t integer_from_text(std::string_view text, TypeId id) {
  std::int64_t value = 0;
  auto parsed = std::from_chars(text.begin(), text.end(), value);
  if (parsed.ec == std::errc{} && parsed.ptr == text.end() && fits_integer(value, id)) return value;

  std::string_view bare = trim_spaces(text);
  if (bare.starts_with('+') && !bare.starts_with("+-")) bare.remove_prefix(1);
  parsed = std::from_chars(bare.begin(), bare.end(), value);
  const std::string_view type = info_of(id).sql_name;
  if (parsed.ec == std::errc::result_out_of_range || !fits_integer(value, id)) {
    throw SqlError(SqlState::NumericOutOfRange, "value \"{}\" is out of range for type {}", text, type);
  }
  if (parsed.ec != std::errc{} || parsed.ptr != bare.end()) throw invalid_input(type, text);
  return value;
}

double float_from_text(std::string_view text, TypeId id) {
  return id == TypeId::Float4 ? parse_float<float>(text, id) : parse_float<double>(text, id);
}

void append_integer(std::int64_t value, std::string& out) {
  std::array<char, 20> buffer;
  const char* end = std::to_chars(buffer.begin(), buffer.end(), value).ptr;
  out.append(buffer.data(), static_cast<std::size_t>(end - buffer.data()));
}

void append_float(double value, TypeId id, int extra_float_digits, std::string& out) {
  if (std::isnan(value)) {
    out += "NaN";
  } else if (std::isinf(value)) {
    out += value < 0 ? "-Infinity" : "Infinity";
  } else if (id == TypeId::Float4) {
    append_finite(static_cast<float>(value), extra_float_digits, out);
  } else {
    append_finite(value, extra_float_digits, out);
  }
}

}  // namespace sluice
