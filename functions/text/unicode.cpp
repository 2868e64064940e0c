// Code points, normal forms and encodings.

#include <absl/strings/ascii.h>
#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>

#include "core/error.h"
#include "core/text/characters.h"
#include "core/text/encoding.h"
#include "core/text/utf8.h"
#include "functions/kernel/row_kernel.h"
#include "functions/text/families.h"

namespace sluice {
namespace {

using namespace types;
using std::int64_t;
using std::string_view;

int64_t first_code_point(string_view text) {
  std::size_t position = 0;
  return text.empty() ? 0 : next_character(text, position);
}

std::string character_of(int64_t code_point) {
  if (code_point < 0) throw SqlError(SqlState::InvalidParameterValue, "character number must be positive");
  if (code_point == 0) throw SqlError(SqlState::ProgramLimitExceeded, "null character not permitted");
  const auto character = static_cast<char32_t>(code_point);
  if (character > kLastCharacter || is_high_surrogate(character) || is_low_surrogate(character)) {
    throw SqlError(SqlState::ProgramLimitExceeded, "requested character {} for encoding: {}",
                   character > kLastCharacter ? "too large" : "not valid", code_point);
  }
  std::string out;
  append_character(character, out);
  return out;
}

// Reads \XXXX, \uXXXX, \+XXXXXX or \UXXXXXXXX.
char32_t take_unicode_escape(string_view& text) {
  text.remove_prefix(1);
  std::size_t digits = text.starts_with('+') ? 6 : 4;
  if (text.starts_with('U')) digits = 8;
  if (digits > 4 || text.starts_with('u')) text.remove_prefix(1);
  char32_t unit = 0;
  for (; digits > 0; --digits, text.remove_prefix(1)) {
    if (text.empty() || hex_digit_value(text[0]) < 0) throw SqlError(SqlState::SyntaxError, "invalid Unicode escape");
    unit = unit * 16 + hex_digit_value(text[0]);
  }
  if (unit > 0 && unit <= kLastCharacter) return unit;
  throw SqlError(SqlState::InvalidParameterValue, "invalid Unicode code point: {:04X}", std::uint32_t{unit});
}

std::string unistr(string_view text) {
  const auto at_escape = [&] { return text.starts_with('\\') && !text.starts_with("\\\\"); };
  std::string out;
  while (!text.empty()) {
    if (!at_escape()) {
      out += text[0];
      text.remove_prefix(text[0] == '\\' ? 2 : 1);
      continue;
    }
    char32_t character = take_unicode_escape(text);
    if (is_high_surrogate(character) && at_escape()) {
      if (const char32_t low = take_unicode_escape(text); is_low_surrogate(low)) {
        character = join_surrogates(character, low);
      }
    }
    if (is_high_surrogate(character) || is_low_surrogate(character)) {
      throw SqlError(SqlState::SyntaxError, "invalid Unicode surrogate pair");
    }
    append_character(character, out);
  }
  return out;
}

string_view normalize(Scope& scope, string_view text, string_view form) {
  const std::string name = absl::AsciiStrToUpper({form.data(), form.size()});
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* normalizer = nullptr;
  if (name == "NFC") normalizer = icu::Normalizer2::getNFCInstance(status);
  if (name == "NFD") normalizer = icu::Normalizer2::getNFDInstance(status);
  if (name == "NFKC") normalizer = icu::Normalizer2::getNFKCInstance(status);
  if (name == "NFKD") normalizer = icu::Normalizer2::getNFKDInstance(status);
  if (normalizer == nullptr) throw SqlError(SqlState::InvalidParameterValue, "invalid normalization form: {}", form);
  if (is_ascii(text)) return text;
  std::string& out = text_buffer();
  icu::StringByteSink<std::string> sink(&out);
  normalizer->normalizeUTF8(0, {text.data(), static_cast<std::int32_t>(text.size())}, sink, nullptr, status);
  if (U_FAILURE(status) != 0) throw SqlError(SqlState::InternalError, "ICU failed: {}", u_errorName(status));
  return scope.arena.store(out);
}

bool is_normalized(Scope& scope, string_view text, string_view form) { return normalize(scope, text, form) == text; }

Encoding encoding_named(string_view name) {
  if (const std::optional<Encoding> encoding = find_encoding(name)) return *encoding;
  throw SqlError(SqlState::InvalidParameterValue, "invalid encoding name \"{}\"", name);
}

std::string convert_from(string_view bytes, string_view from) { return to_utf8(bytes, encoding_named(from)); }
std::string convert_to(string_view text, string_view to) { return from_utf8(text, encoding_named(to)); }

std::string convert(string_view bytes, string_view from_name, string_view to_name) {
  const Encoding from = encoding_named(from_name);
  const Encoding to = encoding_named(to_name);
  if (from != Encoding::Utf8 && to != Encoding::Utf8)
    throw unsupported("convert() between two encodings other than UTF8");
  return from_utf8(to_utf8(bytes, from), to);
}

int64_t length_in_encoding(string_view bytes, string_view encoding) {
  return static_cast<int64_t>(count_characters(convert_from(bytes, encoding)));
}

constexpr Function kFunctions[] = {
    {"ascii", {Text}, Int4, Immutable, vectorise<first_code_point>, NeverFails},
    {"chr", {Int4}, Text, Immutable, vectorise<character_of>},
    {"unistr", {Text}, Text, Immutable, vectorise<unistr>},
    {"normalize", {Text, Text}, Text, Immutable, vectorise<normalize>, 0, {}, "text, form=NFC"},
    {"is_normalized", {Text, Text}, Bool, Immutable, vectorise<is_normalized>, 0, {}, "text, form=NFC"},
    {"convert_from", {Bytea, Name}, Text, Stable, vectorise<convert_from>},
    {"convert_to", {Text, Name}, Bytea, Stable, vectorise<convert_to>},
    {"convert", {Bytea, Name, Name}, Bytea, Stable, vectorise<convert>},
    {"length", {Bytea, Name}, Int4, Stable, vectorise<length_in_encoding>},
};

}  // namespace

Family unicode_family() { return {"Unicode and encodings", kFunctions}; }

}  // namespace sluice
