#include "core/cancellation.h"
#include "core/codec.h"
#include "core/scalar_text.h"
#include "core/text/strings.h"
#include "core/text/xml_declaration.h"
#include "functions/containers/families.h"
#include "functions/list_accumulator.h"
#include "functions/row_kernel.h"
#include "functions/xml/document.h"

namespace sluice {
namespace {

using namespace types;
using std::string_view;
using xml::Form;

template <Form Wanted>
string_view parse(string_view text) {
  if (const std::optional<SqlError> fault = xml::find_fault(text, Wanted)) throw SqlError(*fault);
  return text;
}

template <Form Wanted>
bool is_well_formed(string_view text) {
  return !xml::find_fault(text, Wanted);
}

string_view require_document(string_view text) {
  if (is_well_formed<Form::Document>(text)) return text;
  throw SqlError(SqlState{pack_sql_state("2200L")}, "not an XML document");
}

// Unlike the output function, a cast keeps the declaration.
Vector to_string(const KernelCall& call) {
  return cast_vector(call.arguments[0].retyped(Text), call.result_type, call.context);
}

std::string comment(string_view text) {
  if (text.find("--") == string_view::npos && !text.ends_with('-')) return fmt::format("<!--{}-->", text);
  throw SqlError(SqlState{pack_sql_state("2200S")}, "invalid XML comment");
}

// `names` holds prefixes and URIs in turn.
void add_namespaces(const ArrayView& names, Arena& scratch, xml::Document& document) {
  for (std::size_t i = 0; i < names.size(); i += 2) {
    const Element prefix = names.at(i, scratch);
    const Element uri = names.at(i + 1, scratch);
    if (!prefix || !uri) throw SqlError(SqlState::NullValueNotAllowed, "neither namespace name nor URI may be null");
    document.add_namespace(prefix->as<string_view>(), uri->as<string_view>());
  }
}

// The selection points into the document, which `read` therefore gets while both live.
template <class Read>
auto with_selection(const Row& row, Read read) {
  xml::Document document(row.text(1));
  if (row.size() > 2) {
    const ArrayView names = row.array(2);
    if (names.rank() != 0 && (names.rank() != 2 || names.dimension(1).length != 2)) {
      throw SqlError(SqlState::DataException, "invalid array for XML namespace mapping");
    }
    add_namespaces(names, row.arena, document);
  }
  return read(document.select(document.compile(row.text(0), SqlState::InternalError)));
}

bool xpath_exists(const Row& row) {
  return with_selection(row, [](const xml::Selection& found) { return !found.is_nodes() || !found.nodes().empty(); });
}

string_view xpath(const Row& row) {
  return with_selection(row, [&](const xml::Selection& found) {
    Arena scratch;
    std::vector<Element> items;
    for (xmlNode* node : found.nodes()) items.emplace_back(Datum::of(scratch.store(xml::serialise(node))));
    if (!found.is_nodes()) {
      const std::optional<double> number = found.number();
      const std::string text = number ? to_text(Value::real(*number), row.call.context) : xml::escaped(found.text());
      items.emplace_back(Datum::of(scratch.store(text)));
    }
    return make_array(row.arena, Xml, items);
  });
}

Element column_value(const xml::Selection& found, Type type, const EvalContext& context, Arena& arena) {
  if (found.is_nodes() && found.nodes().empty()) return std::nullopt;
  std::string text;
  if (type.is(TypeId::Xml)) {
    if (!found.is_nodes()) text = xml::escaped(found.text());
    for (xmlNode* node : found.nodes()) check_value_size((text += xml::serialise(node)).size());
  } else if (found.nodes().size() > 1) {
    throw SqlError(SqlState::CardinalityViolation, "more than one value returned by column XPath expression");
  } else if (found.boolean() && info_of(type.id).category == 'N') {
    text.assign(1, found.boolean() == true ? '1' : '0');
  } else {
    text = found.text();
  }
  return codec_for(type).read_text(text, type, context, arena);
}

// XMLTABLE. Its arguments are the document, the namespaces and the row path, then for each field of the result its
// path, its default, and whether it is NOT NULL. That last is itself NULL for a column FOR ORDINALITY.
class XmlTable {
 public:
  XmlTable(const Row& row, Type record) : row_(row), record_(record), document_(row.text(0)) {
    add_namespaces(row.array(1), row.arena, document_);
    rows_ = compile(2, SqlState::SyntaxError);
    for (std::size_t i = 0; i < fields_of(record).size(); ++i) {
      columns_.push_back(row.is_null(first_argument(i) + 2) ? nullptr
                                                            : compile(first_argument(i), SqlState::DataException));
    }
  }

  void append_rows(VectorBuilder& out) const {
    const xml::Selection found = document_.select(rows_);
    std::vector<Element> values(columns_.size());
    std::int64_t ordinal = 0;
    for (xmlNode* node : found.nodes()) {
      if (row_.call.context.cancellation != nullptr) row_.call.context.cancellation->check();
      Arena scratch;
      ++ordinal;
      for (std::size_t i = 0; i < values.size(); ++i)
        values[i] = columns_[i] ? value_of(i, node, scratch) : Datum::of(ordinal);
      out.append_stored(Datum::of(make_record(out.arena(), record_, values)));
    }
  }

 private:
  static std::size_t first_argument(std::size_t column) { return 3 + 3 * column; }

  xml::Expression compile(std::size_t argument, SqlState if_invalid) const {
    if (row_.is_null(argument)) throw SqlError(SqlState::NullValueNotAllowed, "filter expression must not be null");
    return document_.compile(row_.text(argument), if_invalid);
  }

  Element value_of(std::size_t column, xmlNode* node, Arena& scratch) const {
    const Field& field = fields_of(record_)[column];
    Element value = column_value(document_.select(columns_[column], node), field.type, row_.call.context, scratch);
    if (!value) value = row_.element(first_argument(column) + 1);
    if (value || row_.integer(first_argument(column) + 2) == 0) return value;
    throw SqlError(SqlState::NullValueNotAllowed, "null is not allowed in column {}", quoted(field.name));
  }

  const Row& row_;
  Type record_;
  xml::Document document_;
  xml::Expression rows_;
  std::vector<xml::Expression> columns_;
};

void xml_table(const Row& row, std::span<VectorBuilder> out) {
  if (!row.is_null(0)) XmlTable(row, out[0].type()).append_rows(out[0]);
}

Element aggregate(const Collected& group) {
  std::string& out = text_buffer();
  bool any = false;
  for (const RowIndex row : group.rows) {
    if (group.columns[0].is_null(row)) continue;
    const auto text = group.columns[0].get<string_view>(row);
    if (split_xml_declaration(text).rest.size() < text.size())
      throw unsupported("xmlagg() of values with an XML declaration");
    check_value_size((out += text).size());
    any = true;
  }
  return any ? Datum::of(group.arena.store(out)) : Element();
}

constexpr Function kFunctions[] = {
    {"xpath", {Text, Xml}, array_of(Xml), Immutable, strict_rows<xpath>},
    {"xpath", {Text, Xml, kTextArray}, array_of(Xml), Immutable, strict_rows<xpath>},
    {"xpath_exists", {Text, Xml}, Bool, Immutable, strict_rows<xpath_exists>},
    {"xpath_exists", {Text, Xml, kTextArray}, Bool, Immutable, strict_rows<xpath_exists>},
    {"xmlexists", {Text, Xml}, Bool, Immutable, strict_rows<xpath_exists>},
    {"xml_is_well_formed", {Text}, Bool, Stable, vectorise<is_well_formed<Form::Content>>},
    {"xml_is_well_formed_content", {Text}, Bool, Immutable, vectorise<is_well_formed<Form::Content>>},
    {"xml_is_well_formed_document", {Text}, Bool, Immutable, vectorise<is_well_formed<Form::Document>>},
    {"xmlcomment", {Text}, Xml, Immutable, vectorise<comment>},
    {"xmlagg", {Xml}, Xml, Immutable, collect<aggregate>, OrderSensitive},
    {"xmlparse_document", {Text}, Xml, Immutable, vectorise<parse<Form::Document>>, Internal},
    {"xmlserialize_document", {Text}, Text, Immutable, vectorise<require_document>, Internal},
    {"xmltable", {Any}, Record, Stable, whole_set<xml_table>, Internal | Variadic | SeesNulls},
};

constexpr Cast kCasts[] = {
    {Unknown, Xml, CastContext::Implicit, Immutable, vectorise<parse<Form::Content>>},
    {Text, Xml, CastContext::Explicit, Stable, vectorise<parse<Form::Content>>},
    {Varchar, Xml, CastContext::Explicit, Stable, vectorise<parse<Form::Content>>},
    {Bpchar, Xml, CastContext::Explicit, Stable, vectorise<parse<Form::Content>>},
    {Xml, Text, CastContext::Assignment, Immutable, to_string},
    {Xml, Varchar, CastContext::Assignment, Immutable, to_string},
    {Xml, Bpchar, CastContext::Assignment, Immutable, to_string},
};

}  // namespace

Family xml_family() { return {"XML", kFunctions, kCasts}; }

}  // namespace sluice
