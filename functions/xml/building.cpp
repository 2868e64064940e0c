#include "functions/xml/building.h"

#include <absl/strings/escaping.h>
#include <libxml/chvalid.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "core/codec.h"
#include "core/text/ascii.h"
#include "core/text/strings.h"
#include "core/text/utf8.h"
#include "core/text/xml_declaration.h"
#include "core/time/calendar.h"
#include "functions/aggregates/list_accumulator.h"
#include "functions/kernel/row_kernel.h"
#include "functions/time/schema_form.h"
#include "functions/xml/document.h"
#include "functions/xml/families.h"

namespace sluice {
namespace {

using namespace types;
using std::string_view;
using MaybeText = std::optional<string_view>;

bool may_start_name(char32_t character) {
  return xmlIsBaseChar(character) != 0 || xmlIsIdeographic(character) != 0 || character == '_' || character == ':';
}

bool may_continue_name(char32_t character) {
  return may_start_name(character) || xmlIsDigit(character) != 0 || character == '.' || character == '-' ||
         xmlIsCombining(character) != 0 || xmlIsExtender(character) != 0;
}

bool is_reserved(string_view name) { return equals_ignoring_case(name, "xml"); }

std::string binary_text(string_view bytes, const EvalContext& context) {
  constexpr std::size_t kBytesPerLine = 54;
  std::string text;
  if (context.xml_binary_as_hex) {
    append_hex(bytes, text);
    return ascii_upper(text);
  }
  for (std::size_t start = 0; start < bytes.size(); start += kBytesPerLine) {
    text.append(start > 0 ? "\r\n" : "").append(absl::Base64Escape(std::string(bytes.substr(start, kBytesPerLine))));
  }
  return text;
}

enum class Markup : bool { Kept, Escaped };

// A value as XML Schema spells it.
std::string text_of(Datum value, Type type, const EvalContext& context, Markup markup) {
  std::string text;
  if (const std::optional<Type> element_type = element_type_of(type)) {
    const ArrayView array = view_array(value, type);
    Arena scratch;
    for (std::size_t i = 0; i < array.size(); ++i) {
      const Element element = array.at(i, scratch);
      if (element) text += "<element>" + text_of(*element, *element_type, context, Markup::Escaped) + "</element>";
      check_value_size(text.size());
    }
    return text;
  }
  if (type.id == TypeId::Bool) return value.as<bool>() ? "true" : "false";
  if (type.id == TypeId::Bytea) return binary_text(value.as<string_view>(), context);
  if (type.id == TypeId::Date || type.id == TypeId::Timestamp || type.id == TypeId::TimestampTz) {
    if (!is_finite_time(value.as<std::int64_t>())) {
      throw SqlError(SqlState::DatetimeOverflow, "{} out of range", type.id == TypeId::Date ? "date" : "timestamp")
          .with_detail("XML does not support infinite values.");
    }
    write_schema_form(value, type, context, text);
    return text;
  }
  codec_for(type).write_text(value, type, context, text);
  return markup == Markup::Kept || type.id == TypeId::Xml ? text : xml::escaped(text);
}

std::string text_of(const Row& row, std::size_t argument, Markup markup = Markup::Escaped) {
  return text_of(row.datum(argument), row.type(argument), row.call.context, markup);
}

void append_attribute_value(string_view text, std::string& out) {
  for (std::size_t position = 0; position < text.size();) {
    switch (const std::uint32_t character = next_character(text, position)) {
      case '<': out += "&lt;"; break;
      case '>': out += "&gt;"; break;
      case '&': out += "&amp;"; break;
      case '"': out += "&quot;"; break;
      case '\t':
      case '\n':
      case '\r': out += fmt::format("&#{};", character); break;
      default: out += character < 0x80 ? std::string{static_cast<char>(character)} : fmt::format("&#x{:X};", character);
    }
  }
}

// Its arguments are the name, the number of attributes, their names and values in turn, and the content.
string_view element(const Row& row) {
  TextBuffer out;
  (out += '<') += row.text(0);
  const auto first_content = static_cast<std::size_t>(2 + 2 * row.integer(1));
  for (std::size_t i = 2; i < first_content; i += 2) {
    if (row.is_null(i + 1)) continue;
    ((out += ' ') += row.text(i)) += "=\"";
    append_attribute_value(text_of(row, i + 1, Markup::Kept), out);
    out += '"';
    out.check_size();
  }
  bool is_empty = true;
  for (std::size_t i = first_content; i < row.size(); ++i) {
    if (row.is_null(i)) continue;
    if (std::exchange(is_empty, false)) out += '>';
    out += text_of(row, i);
    out.check_size();
  }
  return row.arena.store(out += is_empty ? "/>" : fmt::format("</{}>", row.text(0)));
}

// Its arguments are names and values in turn.
MaybeText forest(const Row& row) {
  TextBuffer out;
  for (std::size_t i = 0; i < row.size(); i += 2) {
    if (!row.is_null(i + 1)) out += fmt::format("<{0}>{1}</{0}>", row.text(i), text_of(row, i + 1));
    out.check_size();
  }
  return out.empty() ? MaybeText() : row.arena.store(out);
}

// The declaration of the whole says what those of all its parts do.
string_view joined(std::span<const string_view> values, Arena& arena) {
  const XmlParts first = split_xml_declaration(values.front());
  string_view version = first.version();
  string_view standalone = first.standalone();
  TextBuffer out;
  for (const string_view value : values) {
    const XmlParts parts = split_xml_declaration(value);
    if (parts.version() != version) version = {};
    if (!standalone.empty() && parts.standalone() != "yes") standalone = parts.standalone();
    out += parts.rest;
    out.check_size();
  }
  std::string declaration;
  append_xml_declaration(version, standalone, declaration);
  return arena.store(out.insert(0, declaration));
}

MaybeText concatenate(const Row& row) {
  std::vector<string_view> values;
  for (std::size_t i = 0; i < row.size(); ++i) {
    if (!row.is_null(i)) values.push_back(row.text(i));
  }
  return values.empty() ? MaybeText() : joined(values, row.arena);
}

Element aggregate(const Collected& group) {
  std::vector<string_view> values;
  for (const RowIndex row : group.rows) {
    if (!group.columns[0].is_null(row)) values.push_back(group.columns[0].get<string_view>(row));
  }
  if (values.empty()) return std::nullopt;
  return Datum::of(values.size() == 1 ? group.arena.store(values[0]) : joined(values, group.arena));
}

std::string comment(string_view text) {
  if (text.find("--") == string_view::npos && !text.ends_with('-')) return fmt::format("<!--{}-->", text);
  throw SqlError(SqlState::InvalidXmlComment, "invalid XML comment");
}

std::optional<std::string> instruction(const Row& row) {
  const auto invalid = [](SqlState state, std::string detail) {
    return SqlError(state, "invalid XML processing instruction").with_detail(std::move(detail));
  };
  if (is_reserved(row.text(0)))
    throw invalid(SqlState::SyntaxError, "Its target cannot be named " + quoted(row.text(0)) + '.');
  if (row.size() == 1) return fmt::format("<?{}?>", row.text(0));
  if (row.is_null(1)) return std::nullopt;
  const string_view text = row.text(1);
  if (text.find("?>") != string_view::npos)
    throw invalid(SqlState::InvalidXmlProcessingInstruction, "It cannot contain \"?>\".");
  return fmt::format("<?{} {}?>", row.text(0), text.substr(std::min(text.find_first_not_of(' '), text.size())));
}

// The third argument is the grammar's number for STANDALONE YES, NO or NO VALUE, or for none of them.
std::optional<std::string> with_root(const Row& row) {
  if (row.is_null(0)) return std::nullopt;
  const XmlParts parts = split_xml_declaration(row.text(0));
  const string_view choices[] = {"yes", "no", "", parts.standalone()};
  std::string out;
  append_xml_declaration(row.is_null(1) ? "" : row.text(1), choices[row.integer(2)], out);
  return out += parts.rest;
}

constexpr unsigned kSyntax = Internal | Variadic | SeesNulls;

constexpr Function kFunctions[] = {
    {"xmlcomment", {Text}, Xml, Immutable, vectorise<comment>},
    {"xmlagg", {Xml}, Xml, Immutable, collect<aggregate>, OrderSensitive},
    {"xmlelement", {Any}, Xml, Stable, all_rows<element>, kSyntax},
    {"xmlforest", {Any}, Xml, Stable, all_rows<forest>, kSyntax},
    {"xmlconcat", {Xml}, Xml, Immutable, all_rows<concatenate>, kSyntax},
    {"xmlpi", {Text}, Xml, Immutable, all_rows<instruction>, kSyntax},
    {"xmlroot", {Xml, Text, Int4}, Xml, Immutable, all_rows<with_root>, Internal | SeesNulls},
};

}  // namespace

std::string xml::name_for(string_view identifier, Escaping escaping) {
  const bool is_full = escaping == Escaping::Full;
  std::string name;
  for (std::size_t position = 0; position < identifier.size();) {
    const bool is_first = position == 0;
    const char32_t character = next_character(identifier, position);
    const bool is_special = (character == ':' && (is_first || is_full)) ||
                            (character == '_' && identifier.substr(position).starts_with('x')) ||
                            (is_first && is_full && is_reserved(identifier.substr(0, 3)));
    if (!is_special && (is_first ? may_start_name(character) : may_continue_name(character))) {
      append_character(character, name);
    } else {
      name += fmt::format("_x{:04X}_", std::uint32_t{character});
    }
  }
  return name;
}

Family xml_building_family() { return {"Building XML", kFunctions}; }

}  // namespace sluice
