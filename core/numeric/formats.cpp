#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>
#include <limits>

#include "core/big_endian.h"
#include "core/numeric/decimal.h"
#include "core/numeric/wide.h"
#include "core/scalar_text.h"
#include "core/text/ascii.h"

namespace sluice {
namespace {

constexpr int kSmallDigits = 18;
constexpr std::string_view kDigits = "0123456789";

// The binary format: a count of groups, the first group's weight, a sign, the scale, and groups of four digits.
constexpr int kGroupDigits = 4;
constexpr unsigned kGroupBase = 10000;
constexpr std::size_t kHeaderBytes = 8;
constexpr int kScaleOfInfinity = 32;  // what PostgreSQL sends; it means nothing
enum WireSign : std::uint16_t {
  Positive = 0x0000,
  Negative = 0x4000,
  NotANumber = 0xc000,
  PlusInfinity = 0xd000,
  MinusInfinity = 0xf000,
};

// Removes a sign from the front, and tells whether it was a minus.
bool take_sign(std::string_view& text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  return negative;
}

std::string_view take_digits(std::string_view& text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of(kDigits));
  text.remove_prefix(digits.size());
  return digits;
}

std::optional<int> take_exponent(std::string_view& text) {
  if (!text.starts_with('e') && !text.starts_with('E')) return 0;
  text = trim_spaces(text.substr(1));
  const bool negative = take_sign(text);
  const std::string_view digits = take_digits(text);
  if (digits.empty()) return std::nullopt;
  int exponent = 0;
  const auto parsed = std::from_chars(digits.begin(), digits.end(), exponent);
  if (parsed.ec != std::errc{} || exponent >= std::numeric_limits<int>::max() / 2) throw_numeric_overflow();
  return negative ? -exponent : exponent;
}

// Digits with at most one point among them, which `Integer` holds all of.
template <class Integer>
bool read_plain_digits(std::string_view text, Integer& coefficient, int& scale) {
  if (text.empty() || text[0] == '.') return false;
  const char* point = nullptr;
  for (const char& byte : text) {
    const auto digit = static_cast<unsigned char>(byte - '0');
    if (digit <= 9) {
      coefficient = coefficient * 10 + digit;
    } else if (byte == '.' && point == nullptr) {
      point = &byte;
    } else {
      return false;
    }
  }
  scale = point != nullptr ? static_cast<int>(&text.back() - point) : 0;
  return true;
}

NumericValue parse_any_form(std::string_view input, Arena& arena) {
  std::string_view text = trim_spaces(input);
  if (equals_ignoring_case(text, "nan")) return numeric_nan();
  const bool negative = take_sign(text);
  if (equals_ignoring_case(text, "infinity") || equals_ignoring_case(text, "inf")) {
    return numeric_infinity(negative ? -1 : 1);
  }
  std::string digits(take_digits(text));
  const std::size_t whole_digits = digits.size();
  if (text.starts_with('.')) {
    text.remove_prefix(1);
    digits += take_digits(text);
  }
  const std::optional<int> exponent = digits.empty() ? std::nullopt : take_exponent(text);
  if (!exponent || !text.empty()) throw invalid_input("numeric", input);
  const int scale = static_cast<int>(digits.size() - whole_digits) - *exponent;
  digits.erase(0, std::min(digits.find_first_not_of('0'), digits.size() - 1));
  if (digits.size() > kMaxNumericIntegerDigits + kMaxNumericScale) throw_numeric_overflow();
  if (negative) digits.insert(0, 1, '-');
  return to_numeric({mpz_class(digits, 10), scale}, arena);
}

std::uint64_t small_magnitude(NumericValue value) {
  const auto bits = static_cast<std::uint64_t>(value.coefficient);
  return value.coefficient < 0 ? -bits : bits;
}

// The digits of the coefficient, without its sign.
void append_coefficient(NumericValue value, std::string& out) {
  const std::optional<Int128> wide = wide_coefficient(value);
  if (!wide) {
    out += mpz_class(abs(to_decimal(value).coefficient)).get_str();
    return;
  }
  // In two halves, since each division of 128 bits is slow.
  const Int128 magnitude = magnitude_of(*wide);
  const auto high = static_cast<std::uint64_t>(magnitude / kPowersOfTen[kSmallDigits]);
  const fmt::format_int low(static_cast<std::uint64_t>(magnitude - Int128{high} * kPowersOfTen[kSmallDigits]));
  if (high != 0) {
    const fmt::format_int first(high);
    out.append(first.data(), first.size()).append(kSmallDigits - low.size(), '0');
  }
  out.append(low.data(), low.size());
}

void append_short_text(NumericValue value, std::string& out) {
  std::array<char, 24> buffer;
  char* first = buffer.end();
  std::uint64_t rest = small_magnitude(value);
  for (int digit = 0; digit < value.scale; ++digit, rest /= 10) *--first = static_cast<char>('0' + rest % 10);
  if (value.scale > 0) *--first = '.';
  for (; rest >= 10; rest /= 10) *--first = static_cast<char>('0' + rest % 10);
  *--first = static_cast<char>('0' + rest);
  if (value.coefficient < 0) *--first = '-';
  out.append(first, static_cast<std::size_t>(buffer.end() - first));
}

[[noreturn]] void throw_bad_binary(std::string_view part) {
  throw SqlError(SqlState::InvalidBinaryRepresentation, "invalid {} in external \"numeric\" value", part);
}

unsigned group_at(std::string_view groups, std::size_t index) {
  const auto group = load_big_endian<std::uint16_t>(groups.data() + 2 * index);
  if (group >= kGroupBase) throw_bad_binary("digit");
  return group;
}

// The groups as one integer times 10^shift, without a division by a variable. The result fits, and shift > -4.
std::uint64_t join_few_groups(std::string_view groups, int shift) {
  const std::size_t last = groups.size() / 2 - 1;
  std::uint64_t joined = 0;
  for (std::size_t index = 0; index < last; ++index) joined = joined * kGroupBase + group_at(groups, index);
  const unsigned tail = group_at(groups, last);
  switch (shift) {
    case -3: return joined * 10 + tail / 1000;
    case -2: return joined * 100 + tail / 100;
    case -1: return joined * 1000 + tail / 10;
    default: return (joined * kGroupBase + tail) * static_cast<std::uint64_t>(kPowersOfTen[shift]);
  }
}

NumericValue join_groups(std::string_view groups, int shift, int scale, bool negative, Arena& arena) {
  const auto count = static_cast<int>(groups.size() / 2);
  if (count * kGroupDigits + std::max(shift, 0) <= kWideDigits && shift >= -kWideDigits) {
    Int128 joined = 0;
    for (int index = 0; index < count; ++index) joined = joined * kGroupBase + group_at(groups, index);
    joined = shift >= 0 ? joined * kWidePowersOfTen[shift] : joined / kWidePowersOfTen[-shift];
    return numeric_from_int128(negative ? -joined : joined, scale, arena);
  }
  std::string digits = negative ? "-0" : "0";
  for (int index = 0; index < count; ++index) digits += fmt::format("{:04}", group_at(groups, index));
  return to_numeric(rescaled({mpz_class(digits, 10), scale - shift}, scale, Rounding::TowardZero), arena);
}

void store_header(char* place, std::size_t groups, int weight, WireSign sign, int scale) {
  store_big_endian<std::uint16_t>(place, static_cast<std::uint16_t>(groups));
  store_big_endian<std::int16_t>(place + 2, static_cast<std::int16_t>(weight));
  store_big_endian<std::uint16_t>(place + 4, sign);
  store_big_endian<std::uint16_t>(place + 6, static_cast<std::uint16_t>(scale));
}

void append_header(std::size_t groups, int weight, WireSign sign, int scale, std::string& out) {
  out.resize(out.size() + kHeaderBytes);
  store_header(out.data() + out.size() - kHeaderBytes, groups, weight, sign, scale);
}

// `digits` is the magnitude, not zero, with zeros added to end on a group's edge.
void append_short_binary(NumericValue value, std::uint64_t digits, int last_weight, std::string& out) {
  std::array<char, kHeaderBytes + 10> buffer;
  for (; digits % kGroupBase == 0; digits /= kGroupBase) ++last_weight;
  char* first = buffer.end();
  int count = 0;
  for (; digits != 0; digits /= kGroupBase, ++count) {
    store_big_endian<std::uint16_t>(first -= 2, static_cast<std::uint16_t>(digits % kGroupBase));
  }
  first -= kHeaderBytes;
  store_header(first, count, last_weight + count - 1, value.coefficient < 0 ? Negative : Positive, value.scale);
  out.append(first, static_cast<std::size_t>(buffer.end() - first));
}

// The digits are first written where their groups will be, each of which takes half as many bytes.
void append_long_binary(NumericValue value, unsigned padding, int last_weight, std::string& out) {
  const std::size_t start = out.size() + kHeaderBytes;
  out.append(kHeaderBytes + kGroupDigits - 1, '0');
  append_coefficient(value, out);
  out.append(padding, '0');
  const std::size_t first = start + (out.size() - start) % kGroupDigits;
  const int weight = last_weight + static_cast<int>((out.size() - first) / kGroupDigits) - 1;
  const std::size_t count = (out.find_last_not_of('0') - first) / kGroupDigits + 1;
  char* const bytes = out.data();
  for (std::size_t index = 0; index < count; ++index) {
    unsigned group = 0;
    for (const char digit : std::string_view(bytes + first + index * kGroupDigits, kGroupDigits)) {
      group = group * 10 + static_cast<unsigned>(digit - '0');
    }
    store_big_endian<std::uint16_t>(bytes + start + 2 * index, static_cast<std::uint16_t>(group));
  }
  store_header(bytes + start - kHeaderBytes, count, weight, numeric_sign(value) < 0 ? Negative : Positive, value.scale);
  out.resize(start + 2 * count);
}

}  // namespace

NumericValue numeric_from_text(std::string_view text, Arena& arena) {
  const bool negative = text.starts_with('-');
  const std::string_view digits = text.substr(negative ? 1 : 0);
  int scale = 0;
  if (digits.size() <= kSmallDigits) {
    std::int64_t small = 0;
    if (read_plain_digits(digits, small, scale)) return NumericValue::small(negative ? -small : small, scale);
  } else if (digits.size() <= kWideDigits) {
    Int128 wide = 0;
    if (read_plain_digits(digits, wide, scale)) return numeric_from_int128(negative ? -wide : wide, scale, arena);
  }
  return parse_any_form(text, arena);
}

void append_numeric_text(NumericValue value, std::string& out) {
  if (is_small(value) && value.scale <= kSmallDigits) return append_short_text(value, out);
  if (numeric_sign(value) < 0) out += '-';
  if (!is_finite(value)) {
    out += is_nan(value) ? "NaN" : "Infinity";
    return;
  }
  const std::size_t start = out.size();
  append_coefficient(value, out);
  const std::size_t digits = out.size() - start;
  const auto scale = static_cast<std::size_t>(value.scale);
  if (digits <= scale) out.insert(start, scale + 1 - digits, '0');
  if (scale > 0) out.insert(out.size() - scale, 1, '.');
}

std::string numeric_to_text(NumericValue value) {
  std::string text;
  append_numeric_text(value, text);
  return text;
}

NumericValue numeric_from_binary(std::string_view bytes, Arena& arena) {
  if (bytes.size() < kHeaderBytes) throw_wrong_binary_length(bytes.size(), kHeaderBytes);
  const auto header = load_big_endian<std::uint64_t>(bytes.data());
  const int count = static_cast<std::uint16_t>(header >> 48U);
  const int weight = static_cast<std::int16_t>(header >> 32U);
  const auto sign = static_cast<std::uint16_t>(header >> 16U);
  const int scale = static_cast<std::uint16_t>(header);
  const std::string_view groups(bytes.data() + kHeaderBytes, bytes.size() - kHeaderBytes);
  const std::size_t expected = 2 * static_cast<std::size_t>(count);
  if (groups.size() != expected) throw_wrong_binary_length(groups.size(), expected);
  if (scale > kMaxNumericScale) throw_bad_binary("scale");
  if (sign != Positive && sign != Negative) {
    if (sign == NotANumber) return numeric_nan();
    if (sign != PlusInfinity && sign != MinusInfinity) throw_bad_binary("sign");
    return numeric_infinity(sign == PlusInfinity ? 1 : -1);
  }
  if (count == 0) return NumericValue::small(0, scale);
  const int shift = kGroupDigits * (weight - count + 1) + scale;
  if (shift <= -kGroupDigits || kGroupDigits * count + shift > kSmallDigits) {
    return join_groups(groups, shift, scale, sign == Negative, arena);
  }
  const auto magnitude = static_cast<std::int64_t>(join_few_groups(groups, shift));
  return NumericValue::small(sign == Negative ? -magnitude : magnitude, scale);
}

void append_numeric_binary(NumericValue value, std::string& out) {
  if (is_nan(value)) return append_header(0, 0, NotANumber, 0, out);
  if (is_infinite(value)) {
    return append_header(0, 0, numeric_sign(value) > 0 ? PlusInfinity : MinusInfinity, kScaleOfInfinity, out);
  }
  if (is_zero(value)) return append_header(0, 0, Positive, value.scale, out);
  const unsigned padding = -static_cast<unsigned>(value.scale) % kGroupDigits;
  const int last_weight = -(value.scale + static_cast<int>(padding)) / kGroupDigits;
  std::uint64_t padded = 0;
  if (is_small(value) && !__builtin_mul_overflow(small_magnitude(value), kPowersOfTen[padding], &padded)) {
    return append_short_binary(value, padded, last_weight, out);
  }
  append_long_binary(value, padding, last_weight, out);
}

NumericValue numeric_from_double(double value, Arena& arena, int significant_digits) {
  if (std::isnan(value)) return numeric_nan();
  if (std::isinf(value)) return numeric_infinity(value < 0 ? -1 : 1);
  std::array<char, 32> buffer;
  const char* end =
      std::to_chars(buffer.begin(), buffer.end(), value, std::chars_format::general, significant_digits).ptr;
  return numeric_from_text({buffer.data(), end}, arena);
}

double numeric_to_double(NumericValue value) {
  // Both operands are then exact, so the one division rounds correctly.
  if (is_small(value) && value.scale <= kSmallDigits && small_magnitude(value) <= std::uint64_t{1} << 53U) {
    return static_cast<double>(value.coefficient) / static_cast<double>(kPowersOfTen[value.scale]);
  }
  return float_from_text(numeric_to_text(value), TypeId::Float8);
}

}  // namespace sluice
