// Bits and bytes of bytea, and bytes as text.

#include <openssl/evp.h>

#include <algorithm>
#include <array>
#include <bit>

#include "core/error.h"
#include "core/text/ascii.h"
#include "core/text/characters.h"
#include "core/text/strings.h"
#include "core/text/utf8.h"
#include "functions/kernel/row_kernel.h"
#include "functions/numbers/checked.h"
#include "functions/text/bytes.h"
#include "functions/text/families.h"

namespace sluice {
namespace {

using namespace types;
using std::int64_t;
using std::string_view;

void check_index(int64_t index, std::size_t count) {
  if (static_cast<std::size_t>(index) < count) return;
  throw SqlError(SqlState::ArraySubscriptError, "index {} out of valid range, 0..{}", index,
                 static_cast<int64_t>(count) - 1);
}

int64_t get_byte(string_view bytes, int64_t index) {
  check_index(index, bytes.size());
  return static_cast<unsigned char>(bytes[index]);
}

int64_t get_bit(string_view bytes, int64_t index) {
  check_index(index, 8 * bytes.size());
  return (get_byte(bytes, index / 8) >> (index % 8)) & 1;
}

string_view set_byte(Scope& scope, string_view bytes, int64_t index, int64_t value) {
  check_index(index, bytes.size());
  const auto byte = static_cast<char>(value);
  return join(scope.arena, {bytes.substr(0, index), {&byte, 1}, bytes.substr(index + 1)});
}

string_view set_bit(Scope& scope, string_view bytes, int64_t index, int64_t value) {
  const int64_t present = get_bit(bytes, index);
  if (value != 0 && value != 1) throw SqlError(SqlState::InvalidParameterValue, "new bit must be 0 or 1");
  return set_byte(scope, bytes, index / 8, get_byte(bytes, index / 8) ^ ((present ^ value) << (index % 8)));
}

int64_t bit_count(string_view bytes) {
  int64_t count = 0;
  while (!bytes.empty()) {
    std::uint64_t word = 0;
    const std::size_t taken = bytes.copy(reinterpret_cast<char*>(&word), sizeof word);
    count += std::popcount(word);
    bytes.remove_prefix(taken);
  }
  return count;
}

void append_base64(string_view bytes, std::string& out) {
  constexpr std::size_t kBytesPerLine = 57;
  std::array<unsigned char, kBytesPerLine / 3 * 4 + 1> line{};
  while (!bytes.empty()) {
    const string_view part = bytes.substr(0, kBytesPerLine);
    const int size = EVP_EncodeBlock(line.data(), reinterpret_cast<const unsigned char*>(part.data()),
                                     static_cast<int>(part.size()));
    out.append(reinterpret_cast<const char*>(line.data()), size);
    if (part.size() == kBytesPerLine) out += '\n';
    bytes.remove_prefix(part.size());
  }
}

unsigned base64_value(string_view text) {
  const char symbol = text[0];
  if (symbol >= 'A' && symbol <= 'Z') return symbol - 'A';
  if (symbol >= 'a' && symbol <= 'z') return symbol - 'a' + 26;
  if (symbol >= '0' && symbol <= '9') return symbol - '0' + 52;
  if (symbol == '+' || symbol == '/') return symbol == '+' ? 62 : 63;
  throw SqlError(SqlState::InvalidParameterValue, "invalid symbol \"{}\" found while decoding base64 sequence",
                 first_characters(text, 1));
}

// PostgreSQL takes more than libraries do: space anywhere, and data after padding.
string_view decode_base64(string_view text, Arena& arena) {
  TextBuffer out;
  unsigned bits = 0;
  unsigned symbols = 0;
  unsigned kept_bytes = 3;
  for (; !text.empty(); text.remove_prefix(1)) {
    if (is_sql_space(text[0]) && text[0] != '\f') continue;
    if (text[0] == '=' && kept_bytes == 3) {
      if (symbols < 2)
        throw SqlError(SqlState::InvalidParameterValue, "unexpected \"=\" while decoding base64 sequence");
      kept_bytes = symbols - 1;
    }
    bits = bits << 6U | (text[0] == '=' ? 0 : base64_value(text));
    if (++symbols < 4) continue;
    for (unsigned i = 0; i < kept_bytes; ++i) out += static_cast<char>(bits >> (16 - 8 * i));
    symbols = 0;
  }
  if (symbols != 0) throw SqlError(SqlState::InvalidParameterValue, "invalid base64 end sequence");
  return arena.store(out);
}

void append_escape_format(string_view bytes, std::string& out) { append_escaped(bytes, Escaped::ZeroAndHighBit, out); }

struct TextFormat {
  string_view name;
  void (*encode)(string_view bytes, std::string& out);
  string_view (*decode)(string_view text, Arena& arena);
};

const TextFormat& text_format(string_view name) {
  static constexpr TextFormat kFormats[] = {{"hex", append_hex, decode_hex},
                                            {"base64", append_base64, decode_base64},
                                            {"escape", append_escape_format, decode_escapes}};
  for (const TextFormat& format : kFormats) {
    if (equals_ignoring_case(format.name, name)) return format;
  }
  throw SqlError(SqlState::InvalidParameterValue, "unrecognized encoding: \"{}\"", name);
}

string_view encode(Scope& scope, string_view bytes, string_view format) {
  TextBuffer out;
  text_format(format).encode(bytes, out);
  out.check_size();
  return scope.arena.store(out);
}

string_view decode(Scope& scope, string_view text, string_view format) {
  return text_format(format).decode(text, scope.arena);
}

std::string to_hex(Scope& scope, int64_t number) {
  if (scope.argument_type(0).is(TypeId::Int4)) return fmt::format("{:x}", static_cast<std::uint32_t>(number));
  return fmt::format("{:x}", static_cast<std::uint64_t>(number));
}

// The text is x and hexadecimal digits, or binary ones. It is cut to the length, or filled up with zeros at the right.
int64_t integer_from_bits(Scope& scope, string_view text, int64_t length) {
  const Type type = scope.call.result_type;
  const bool is_hex = text.starts_with('x') || text.starts_with('X');
  if (is_hex || text.starts_with('b') || text.starts_with('B')) text.remove_prefix(1);
  std::uint64_t bits = 0;
  int64_t missing = length;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const int digit = hex_digit_value(text[i]);
    if (digit < 0 || (!is_hex && digit > 1)) {
      throw SqlError(SqlState::InvalidTextRepresentation, "{} is not a valid {} digit",
                     quoted(text.substr(i, character_bytes(text[i]))), is_hex ? "hexadecimal" : "binary");
    }
    for (int place = is_hex ? 3 : 0; place >= 0 && missing > 0; --place, --missing)
      bits = bits << 1U | ((digit >> place) & 1);
  }
  if (length > info_of(type.id).length * 8) throw_out_of_range(type.id);
  bits = missing == length ? 0 : bits << missing;
  return type.is(TypeId::Int4) ? static_cast<std::int32_t>(bits) : static_cast<int64_t>(bits);
}

constexpr Function kFunctions[] = {
    {"integer_from_bits", {Text, Int4}, Int8, Immutable, vectorise<integer_from_bits>, Internal},
    {"get_byte", {Bytea, Int4}, Int4, Immutable, vectorise<get_byte>},
    {"get_bit", {Bytea, Int8}, Int4, Immutable, vectorise<get_bit>},
    {"set_byte", {Bytea, Int4, Int4}, Bytea, Immutable, vectorise<set_byte>},
    {"set_bit", {Bytea, Int8, Int4}, Bytea, Immutable, vectorise<set_bit>},
    {"bit_count", {Bytea}, Int8, Immutable, vectorise<bit_count>, NeverFails},
    {"to_hex", {Int4}, Text, Immutable, vectorise<to_hex>, NeverFails},
    {"to_hex", {Int8}, Text, Immutable, vectorise<to_hex>, NeverFails},
    {"encode", {Bytea, Text}, Text, Immutable, vectorise<encode>},
    {"decode", {Text, Text}, Bytea, Immutable, vectorise<decode>},
};

}  // namespace

Family binary_string_family() { return {"Binary strings", kFunctions}; }

}  // namespace sluice
