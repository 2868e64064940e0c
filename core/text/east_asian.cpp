#include "core/text/east_asian.h"

#include <algorithm>
#include <utility>

namespace sluice {
namespace {

constexpr Encoding kEucJp{1};
constexpr Encoding kEucCn{2};
constexpr Encoding kEucKr{3};
constexpr Encoding kShiftJis{35};
constexpr Encoding kGbk{37};
constexpr Encoding kUhc{38};

// In EUC_JP, these begin a half-width katakana and a character of JIS X 0212.
constexpr char kKatakanaShift = '\x8e';
constexpr char kSupplementShift = '\x8f';

// iconv writes each as a character that looks like it.
constexpr char32_t kEmDash = 0x2014;
constexpr std::u32string_view kApproximatedInEucJp = U"\u00a2\u00a3\u00a5\u00ac\u2014\u2016\u203e\u2212\u301c";

// NEC and IBM each gave these a code, and PostgreSQL writes IBM's.
constexpr std::pair<char32_t, std::string_view> kIbmCodes[] = {
    {0x2160, "\xfa\x4a"}, {0x2161, "\xfa\x4b"}, {0x2162, "\xfa\x4c"}, {0x2163, "\xfa\x4d"}, {0x2164, "\xfa\x4e"},
    {0x2165, "\xfa\x4f"}, {0x2166, "\xfa\x50"}, {0x2167, "\xfa\x51"}, {0x2168, "\xfa\x52"}, {0x2169, "\xfa\x53"},
    {0x3231, "\xfa\x58"}, {0x2116, "\xfa\x59"}, {0x2121, "\xfa\x5a"}};

// What UHC has beyond iconv's table: the postal mark, and two rows that users define, which are private characters.
constexpr std::pair<char32_t, std::string_view> kPostalMark = {0x327e, "\xa2\xe8"};
constexpr std::string_view kUserRows = "\xc9\xfe";
constexpr char32_t kFirstPrivate = 0xe000;
constexpr unsigned kFirstCell = 0xa1;
constexpr unsigned kCellsInRow = 94;

bool is_between(char byte, unsigned low, unsigned high) {
  return static_cast<unsigned char>(byte) >= low && static_cast<unsigned char>(byte) <= high;
}

bool is_euc_byte(char byte) { return is_between(byte, 0xa1, 0xfe); }
bool is_katakana(char byte) { return is_between(byte, 0xa1, 0xdf); }

bool is_control_or_private(char32_t character) {
  return (character >= 0x80 && character < 0xa0) || (character >= kFirstPrivate && character <= 0xf8ff);
}

}  // namespace

bool is_east_asian(Encoding encoding) {
  return encoding == kEucJp || encoding == kEucCn || encoding == kEucKr || encoding == kShiftJis || encoding == kGbk ||
         encoding == kUhc;
}

std::size_t encoded_bytes(Encoding encoding, char first_byte) {
  if (is_between(first_byte, 0, 0x7f) || !is_east_asian(encoding)) return 1;
  if (encoding == kShiftJis && is_katakana(first_byte)) return 1;
  return encoding == kEucJp && first_byte == kSupplementShift ? 3 : 2;
}

bool is_well_formed(Encoding encoding, std::string_view character) {
  const char first = character.front();
  const char last = character.back();
  if (character.size() != encoded_bytes(encoding, first)) return false;
  if (encoding == kGbk || encoding == kUhc) return character != "\x8d ";
  if (encoding == kShiftJis) {
    return is_katakana(first) || ((is_between(first, 0x81, 0x9f) || is_between(first, 0xe0, 0xfc)) &&
                                  is_between(last, 0x40, 0xfc) && last != '\x7f');
  }
  if (encoding == kEucJp && first == kKatakanaShift) return is_katakana(last);
  return std::ranges::all_of(character.substr(encoding == kEucJp && first == kSupplementShift ? 1 : 0), is_euc_byte);
}

bool maps_from_unicode(Encoding encoding, char32_t character) {
  if (encoding == kShiftJis && character == kEmDash) return false;
  if (encoding == kEucJp && kApproximatedInEucJp.find(character) != std::u32string_view::npos) return false;
  return !is_control_or_private(character);
}

bool maps_to_unicode(Encoding encoding, std::string_view bytes, char32_t character) {
  constexpr std::string_view kSecondTilde = "\x8f\xa2\xb7";
  return !is_control_or_private(character) && !(encoding == kEucJp && bytes == kSecondTilde);
}

std::optional<std::string> preferred_code(Encoding encoding, char32_t character) {
  if (encoding == kUhc && character == kPostalMark.first) return std::string(kPostalMark.second);
  if (const char32_t place = character - kFirstPrivate; encoding == kUhc && place < kUserRows.size() * kCellsInRow)
    return std::string{kUserRows[place / kCellsInRow], static_cast<char>(kFirstCell + place % kCellsInRow)};
  if (encoding != kShiftJis) return std::nullopt;
  const auto* found = std::ranges::find_if(kIbmCodes, [&](const auto& entry) { return entry.first == character; });
  return found != std::end(kIbmCodes) ? std::optional<std::string>(found->second) : std::nullopt;
}

std::optional<char32_t> added_character(Encoding encoding, std::string_view bytes) {
  if (encoding != kUhc) return std::nullopt;
  if (bytes == kPostalMark.second) return kPostalMark.first;
  const std::size_t row = kUserRows.find(bytes.front());
  if (row == std::string_view::npos || !is_euc_byte(bytes.back())) return std::nullopt;
  return static_cast<char32_t>(kFirstPrivate + row * kCellsInRow + static_cast<unsigned char>(bytes.back()) -
                               kFirstCell);
}

}  // namespace sluice
