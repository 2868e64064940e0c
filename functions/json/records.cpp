// JSON objects as records, whose type is that of the call's result.

#include "core/codec.h"
#include "functions/json/document.h"
#include "functions/json/families.h"
#include "functions/kernel/charged_list.h"
#include "functions/kernel/row_kernel.h"

namespace sluice {
namespace {

using std::string_view;
using types::AnyElement, types::Json, types::Record;

template <class Document>
class Populator {
 public:
  explicit Populator(const Row& row) : context_(row.call.context), arena_(row.arena) {}

  // Fields that the object lacks come from `base`.
  string_view record(Document object, Type type, const Element& base) {
    if (!type.is(TypeId::Record)) throw SqlError(SqlState::DatatypeMismatch, "first argument must be a row type");
    if (object.kind() != JsonKind::Object) throw invalid_json_argument("cannot make a record of what is not an object");
    ChargedList<Element> values;
    for (const Field& field : fields_of(type)) {
      const Element inherited = base ? record_field(base->as<string_view>(), type, values.size(), arena_) : Element();
      const std::optional<Document> member = object.member(field.name);
      values.push_back(member ? convert(*member, field.type, inherited) : inherited);
    }
    return make_record(arena_, type, values);
  }

 private:
  Element convert(Document value, Type type, const Element& base) {
    if (value.kind() == JsonKind::Null) return std::nullopt;
    if (value.kind() != JsonKind::String && type.is_array) return Datum::of(array(value, type.element()));
    if (value.kind() != JsonKind::String && type.is(TypeId::Record)) return Datum::of(record(value, type, base));
    string_view text = value.text(arena_);
    if (value.kind() == JsonKind::String && (type.is(TypeId::Json) || type.is(TypeId::Jsonb))) {
      std::string literal;
      append_json_string(text, literal);
      text = arena_.store(literal);
    }
    return codec_for(type).read_text(text, type, context_, arena_);
  }

  // The first leaf's depth is the array's rank.
  string_view array(Document value, Type element_type) {
    std::vector<Dimension> dimensions;
    for (std::optional<Document> first = value; first && first->kind() == JsonKind::Array; first = first->element(0)) {
      dimensions.push_back({static_cast<std::int32_t>(first->size())});
      check_rank(dimensions.size());
    }
    if (dimensions.empty()) throw not_an_array();
    ChargedList<Element> elements;
    add_elements(value, element_type, dimensions, elements);
    return make_array(arena_, element_type, elements, dimensions);
  }

  void add_elements(Document value, Type type, std::span<const Dimension> dimensions, ChargedList<Element>& elements) {
    if (dimensions.empty()) {
      elements.push_back(convert(value, type, {}));
      return;
    }
    if (value.kind() != JsonKind::Array) throw not_an_array();
    if (value.size() != static_cast<std::size_t>(dimensions[0].length)) {
      throw SqlError(SqlState::InvalidTextRepresentation, "malformed JSON array");
    }
    value.for_each_element([&](Document child) { add_elements(child, type, dimensions.subspan(1), elements); });
  }

  static SqlError not_an_array() { return {SqlState::InvalidTextRepresentation, "expected JSON array"}; }

  const EvalContext& context_;
  Arena& arena_;
};

// The document is the only argument, or follows a record to start from.
std::size_t document_argument(const Row& row) { return row.size() > 1 ? 1 : 0; }
Element base_of(const Row& row) { return row.size() > 1 ? row.element(0) : Element(); }

template <class Document>
Element to_record(const Row& row) {
  if (row.is_null(document_argument(row))) return base_of(row);
  const auto object = open_document<Document>(row.text(document_argument(row)));
  return Datum::of(Populator<Document>(row).record(object, row.call.result_type, base_of(row)));
}

template <class Document>
void to_records(const Row& row, std::span<VectorBuilder> out) {
  if (row.is_null(document_argument(row))) return;
  const auto array = open_document<Document>(row.text(document_argument(row)));
  if (array.kind() != JsonKind::Array) throw invalid_json_argument("cannot make records of what is not an array");
  array.for_each_element([&](Document object) {
    out[0].append(Datum::of(Populator<Document>(row).record(object, out[0].type(), base_of(row))));
  });
}

constexpr Function kFunctions[] = {
    {"json_to_record", {Json}, Record, Stable, all_rows<to_record<JsonText>>},
    {"jsonb_to_record", {kJsonb}, Record, Stable, all_rows<to_record<Jsonb>>},
    {"json_to_recordset", {Json}, Record, Stable, whole_set<to_records<JsonText>>},
    {"jsonb_to_recordset", {kJsonb}, Record, Stable, whole_set<to_records<Jsonb>>},
    {"json_populate_record", {AnyElement, Json}, AnyElement, Stable, all_rows<to_record<JsonText>>, SeesNulls},
    {"jsonb_populate_record", {AnyElement, kJsonb}, AnyElement, Stable, all_rows<to_record<Jsonb>>, SeesNulls},
    {"json_populate_recordset", {AnyElement, Json}, AnyElement, Stable, whole_set<to_records<JsonText>>, SeesNulls},
    {"jsonb_populate_recordset", {AnyElement, kJsonb}, AnyElement, Stable, whole_set<to_records<Jsonb>>, SeesNulls},
};

}  // namespace

Family json_record_family() { return {"JSON as records", kFunctions}; }

}  // namespace sluice
