#include "core/codec.h"
#include "functions/kernel/charged_list.h"
#include "functions/kernel/row_kernel.h"
#include "functions/xml/document.h"
#include "functions/xml/families.h"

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

// By the setting xmloption.
Form form_of(const Scope& scope) { return scope.context.xml_is_document ? Form::Document : Form::Content; }

string_view parse_as_set(Scope& scope, string_view text) {
  return form_of(scope) == Form::Document ? parse<Form::Document>(text) : parse<Form::Content>(text);
}

bool is_well_formed_as_set(Scope& scope, string_view text) { return !xml::find_fault(text, form_of(scope)); }

string_view require_document(string_view text) {
  if (is_well_formed<Form::Document>(text)) return text;
  throw SqlError(SqlState::NotAnXmlDocument, "not an XML document");
}

// Unlike the output function, a cast keeps the declaration.
Vector to_string(const KernelCall& call) {
  return cast_vector(call.arguments[0].retyped(Text), call.result_type, call.context);
}

// The selection points into the document, which `read` therefore gets while both live.
template <class Read>
auto with_selection(const Row& row, Read read) {
  xml::XPath paths;
  if (row.size() > 2) {
    const ArrayView names = row.array(2);
    if (names.rank() != 0 && (names.rank() != 2 || names.dimension(1).length != 2)) {
      throw SqlError(SqlState::DataException, "invalid array for XML namespace mapping");
    }
    paths.add_namespaces(names);
  }
  xml::require_path(row.text(0));
  const xml::Document document(row.text(1));
  return read(paths.select(paths.compile(row.text(0), SqlState::InternalError), document.root(), row.text(1).size()));
}

bool xpath_exists(const Row& row) {
  return with_selection(row, [](const xml::Selection& found) { return !found.is_nodes() || !found.nodes().empty(); });
}

string_view xpath(const Row& row) {
  return with_selection(row, [&](const xml::Selection& found) {
    Arena scratch;
    ChargedList<Element> items;
    for (xmlNode* node : found.nodes()) items.push_back(Datum::of(scratch.store(xml::serialise(node))));
    if (!found.is_nodes()) {
      const std::optional<double> number = found.number();
      const std::string text = number ? to_text(Value::real(*number), row.call.context) : xml::escaped(found.text());
      items.push_back(Datum::of(scratch.store(text)));
    }
    return make_array(row.arena, Xml, items);
  });
}

constexpr Function kFunctions[] = {
    {"xpath", {Text, Xml}, array_of(Xml), Immutable, strict_rows<xpath>},
    {"xpath", {Text, Xml, kTextArray}, array_of(Xml), Immutable, strict_rows<xpath>},
    {"xpath_exists", {Text, Xml}, Bool, Immutable, strict_rows<xpath_exists>},
    {"xpath_exists", {Text, Xml, kTextArray}, Bool, Immutable, strict_rows<xpath_exists>},
    {"xmlexists", {Text, Xml}, Bool, Immutable, strict_rows<xpath_exists>},
    {"xml_is_well_formed", {Text}, Bool, Stable, vectorise<is_well_formed_as_set>},
    {"xml_is_well_formed_content", {Text}, Bool, Immutable, vectorise<is_well_formed<Form::Content>>},
    {"xml_is_well_formed_document", {Text}, Bool, Immutable, vectorise<is_well_formed<Form::Document>>},
    {"xmlparse_document", {Text}, Xml, Immutable, vectorise<parse<Form::Document>>, Internal},
    {"xmlparse_content", {Text}, Xml, Immutable, vectorise<parse<Form::Content>>, Internal},
    {"xmlserialize_document", {Text}, Text, Immutable, vectorise<require_document>, Internal},
};

constexpr Cast kCasts[] = {
    {Unknown, Xml, CastContext::Implicit, Immutable, vectorise<parse_as_set>},
    {Text, Xml, CastContext::Explicit, Stable, vectorise<parse_as_set>},
    {Varchar, Xml, CastContext::Explicit, Stable, vectorise<parse_as_set>},
    {Bpchar, Xml, CastContext::Explicit, Stable, vectorise<parse_as_set>},
    {Xml, Text, CastContext::Assignment, Immutable, to_string},
    {Xml, Varchar, CastContext::Assignment, Immutable, to_string},
    {Xml, Bpchar, CastContext::Assignment, Immutable, to_string},
};

}  // namespace

Family xml_family() { return {"XML", kFunctions, kCasts}; }

}  // namespace sluice
