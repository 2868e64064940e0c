#include <absl/strings/ascii.h>

#include <algorithm>
#include <utility>

#include "core/array_shape.h"
#include "core/containers/codecs.h"
#include "core/containers/element_codec.h"
#include "core/error.h"
#include "core/text/strings.h"

namespace sluice {
namespace {

const std::vector<Field>& input_fields(Type type) {
  if (type.detail != nullptr) return type.detail->fields;
  throw SqlError(SqlState::FeatureNotSupported, "input of anonymous composite types is not implemented");
}

SqlError malformed(std::string_view input, std::string detail) {
  return SqlError(SqlState::InvalidTextRepresentation, "malformed record literal: \"{}\"", input)
      .with_detail(std::move(detail));
}

// Reads up to the comma or parenthesis that ends the field at `position`.
std::string parse_field(std::string_view input, std::size_t& position) {
  const auto peek = [&] {
    if (position == input.size()) throw malformed(input, "Unexpected end of input.");
    return input[position];
  };
  std::string text;
  for (bool in_quotes = false; in_quotes || (peek() != ',' && peek() != ')');) {
    const char byte = peek();
    ++position;
    if (byte == '\\' || (byte == '"' && in_quotes && peek() == '"')) {
      text += peek();
      ++position;
    } else if (byte == '"') {
      in_quotes = !in_quotes;
    } else {
      text += byte;
    }
  }
  return text;
}

Datum read_record(std::string_view input, Type type, const EvalContext& context, Arena& arena) {
  const std::vector<Field>& fields = input_fields(type);
  const auto is_space = [](char byte) { return absl::ascii_isspace(byte); };
  std::size_t position = std::find_if_not(input.begin(), input.end(), is_space) - input.begin();
  const auto expect = [&](char wanted, const char* detail) {
    if (position == input.size() || input[position++] != wanted) throw malformed(input, detail);
  };
  expect('(', "Missing left parenthesis.");
  Arena scratch;
  std::vector<Element> values;
  for (const Field& field : fields) {
    if (!values.empty()) expect(',', "Too few columns.");
    const std::size_t start = position;
    const std::string text = parse_field(input, position);
    values.emplace_back();
    if (position > start) values.back() = codec_for(field.type).read_text(text, field.type, context, scratch);
  }
  expect(')', "Too many columns.");
  if (!std::all_of(input.begin() + position, input.end(), is_space)) {
    throw malformed(input, "Junk after right parenthesis.");
  }
  return Datum::of(make_record(arena, type, values));
}

void append_field(std::string_view text, std::string& out) {
  const auto is_special = [](char byte) {
    return byte == '"' || byte == '\\' || byte == '(' || byte == ')' || byte == ',' || absl::ascii_isspace(byte);
  };
  if (!text.empty() && std::none_of(text.begin(), text.end(), is_special)) {
    out += text;
    return;
  }
  // Quoting doubles with each level of nesting.
  check_value_size(out.size() + 2 * text.size());
  out += '"';
  for (const char byte : text) out.append(byte == '"' || byte == '\\' ? 2 : 1, byte);
  out += '"';
}

void write_record(Datum datum, Type type, const EvalContext& context, std::string& out) {
  const std::vector<Field>& fields = fields_of(type);
  Arena scratch;
  std::string text;
  out += '(';
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (i > 0) out += ',';
    const Element value = record_field(datum.as<std::string_view>(), type, i, scratch);
    if (!value) continue;
    text.clear();
    codec_for(fields[i].type).write_text(*value, fields[i].type, context, text);
    append_field(text, out);
  }
  out += ')';
}

Datum read_binary_record(std::string_view input, Type type, const EvalContext& context, Arena& arena) {
  const std::vector<Field>& fields = input_fields(type);
  BigEndianReader reader(input);
  if (const auto count = reader.read<std::uint32_t>(); count != fields.size()) {
    throw SqlError(SqlState::DatatypeMismatch, "wrong number of columns: {}, expected {}", count, fields.size());
  }
  Arena scratch;
  std::vector<Element> values;
  for (const Field& field : fields) {
    check_binary_type(reader.read<Oid>(), field.type);
    values.push_back(read_binary_element(reader, field.type, context, scratch));
  }
  reader.expect_end();
  return Datum::of(make_record(arena, type, values));
}

void write_binary_record(Datum datum, Type type, const EvalContext& context, std::string& out) {
  const std::vector<Field>& fields = fields_of(type);
  Arena scratch;
  append_big_endian<std::uint32_t>(out, fields.size());
  for (std::size_t i = 0; i < fields.size(); ++i) {
    append_big_endian<Oid>(out, oid_of(fields[i].type));
    write_binary_element(record_field(datum.as<std::string_view>(), type, i, scratch), fields[i].type, context, out);
  }
}

}  // namespace

const Codec kRecordCodec{read_record, write_record, read_binary_record, write_binary_record};

}  // namespace sluice
