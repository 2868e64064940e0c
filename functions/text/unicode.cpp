// Code points, normal forms and encodings.

#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>

#include "core/error.h"
#include "core/text/ascii.h"
#include "core/text/characters.h"
#include "core/text/encoding.h"
#include "core/text/utf8.h"
#include "functions/kernel/prepared.h"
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
  const std::string name = ascii_upper(form);
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* normalizer = nullptr;
  if (name == "NFC") normalizer = icu::Normalizer2::getNFCInstance(status);
  if (name == "NFD") normalizer = icu::Normalizer2::getNFDInstance(status);
  if (name == "NFKC") normalizer = icu::Normalizer2::getNFKCInstance(status);
  if (name == "NFKD") normalizer = icu::Normalizer2::getNFKDInstance(status);
  if (normalizer == nullptr) throw SqlError(SqlState::InvalidParameterValue, "invalid normalization form: {}", form);
  if (is_ascii(text)) return text;
  TextBuffer out;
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

bool is_utf8(Encoding encoding) { return encoding == Encoding::Utf8 || encoding == Encoding::SqlAscii; }

string_view decoded(string_view bytes, Encoding from, Arena& arena) {
  if (!is_utf8(from)) return arena.store(to_utf8(bytes, from));
  check_utf8(bytes);
  return bytes;
}

string_view encoded(string_view text, Encoding to, Arena& arena) {
  return is_utf8(to) ? text : arena.store(from_utf8(text, to));
}

std::size_t decoded_length(string_view bytes, Encoding from, Arena& arena) {
  return count_characters(decoded(bytes, from, arena));
}

template <auto Convert>
Vector in_encoding(const KernelCall& call) {
  return map_prepared(call, 1, encoding_named, [&](Encoding encoding, std::size_t row, Arena& arena) {
    return Convert(call.arguments[0].get<string_view>(row), encoding, arena);
  });
}

Vector convert(const KernelCall& call) {
  Prepared source(call.arguments[1], encoding_named);
  return map_prepared(call, 2, encoding_named, [&](Encoding to, std::size_t row, Arena& arena) {
    const Encoding from = source.at(row);
    if (from != Encoding::Utf8 && to != Encoding::Utf8) {
      throw unsupported("convert() between two encodings other than UTF8");
    }
    return encoded(decoded(call.arguments[0].get<string_view>(row), from, arena), to, arena);
  });
}

constexpr Function kFunctions[] = {
    {"ascii", {Text}, Int4, Immutable, vectorise<first_code_point>, NeverFails},
    {"chr", {Int4}, Text, Immutable, vectorise<character_of>},
    {"unistr", {Text}, Text, Immutable, vectorise<unistr>},
    {"normalize", {Text, Text}, Text, Immutable, vectorise<normalize>, 0, {}, "text, form=NFC"},
    {"is_normalized", {Text, Text}, Bool, Immutable, vectorise<is_normalized>, 0, {}, "text, form=NFC"},
    {"convert_from", {Bytea, Name}, Text, Stable, in_encoding<decoded>},
    {"convert_to", {Text, Name}, Bytea, Stable, in_encoding<encoded>},
    {"convert", {Bytea, Name, Name}, Bytea, Stable, convert},
    {"length", {Bytea, Name}, Int4, Stable, in_encoding<decoded_length>},
};

}  // namespace

Family unicode_family() { return {"Unicode and encodings", kFunctions}; }

}  // namespace sluice
