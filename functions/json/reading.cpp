

#include "functions/json/document.h"
#include "functions/json/families.h"
#include "functions/kernel/row_kernel.h"

namespace sluice {

namespace {

using std::int64_t;
using std::string_view;
using types::Int4, types::Json, types::Text;

// As a document or as text, whichever `wanted` is.
template <class Document>
Element result_of(const std::optional<Document>& value, Type wanted, Arena& arena) {
  if (!value) return std::nullopt;
  if (wanted.id != TypeId::Text) return Datum::of(value->bytes());
  return value->kind() == JsonKind::Null ? Element() : Datum::of(value->text(arena));
}

template <class Document>
std::optional<Document> member_of(Document document, string_view key) {
  return document.kind() == JsonKind::Object ? document.member(key) : std::nullopt;
}

template <class Document>
std::optional<Document> element_of(Document document, std::optional<int64_t> index) {
  if (document.kind() != JsonKind::Array || !index) return std::nullopt;
  return document.element(*index < 0 ? document.size() + *index : *index);
}

template <class Document>
std::optional<Document> step_into(Document document, string_view step) {
  return document.kind() == JsonKind::Array ? element_of(document, path_index(step)) : member_of(document, step);
}

template <class Document>
Element by_key(Scope& scope, string_view bytes, string_view key) {
  return result_of(member_of(open_document<Document>(bytes), key), scope.call.result_type, scope.arena);
}

template <class Document>
Element by_index(Scope& scope, string_view bytes, int64_t index) {
  const auto document = open_document<Document>(bytes);
  // To this operator a jsonb scalar is an array of itself.
  const bool is_itself = kIsJsonb<Document> && !is_container(document.kind()) && (index == 0 || index == -1);
  return result_of(is_itself ? document : element_of(document, index), scope.call.result_type, scope.arena);
}

template <class Document>
Element by_path(const Row& row) {
  std::optional<Document> value = open_document<Document>(row.text(0));
  const ArrayView path = row.array(1);
  if (!kIsJsonb<Document> && path.size() == 0 && !is_container(value->kind())) {
    // A whole json scalar keeps the space before it, unless it becomes text by being decoded.
    const bool is_decoded = row.call.result_type.id == TypeId::Text && value->kind() <= JsonKind::String;
    if (!is_decoded) return Datum::of(string_view(row.text(0).begin(), value->bytes().end()));
  }
  for (std::size_t i = 0; value && i < path.size(); ++i) {
    const Element step = path.at(i, row.arena);
    value = step ? step_into(*value, step->as<string_view>()) : std::nullopt;
  }
  return result_of(value, row.call.result_type, row.arena);
}

template <class Document>
Element by_steps(const Row& row) {
  std::optional<Document> value = open_document<Document>(row.text(0));
  for (std::size_t i = 1; value && i < row.size(); ++i) value = step_into(*value, row.text(i));
  return result_of(value, row.call.result_type, row.arena);
}

template <class Document>
string_view type_of(string_view bytes) {
  return name_of(Document(bytes).kind());
}

template <class Document>
Document expect(JsonKind wanted, Document document, string_view action) {
  if (document.kind() == wanted) return document;
  const string_view found = is_container(document.kind()) ? name_of(document.kind()) : "scalar";
  throw invalid_json_argument(
      fmt::format("cannot {} {} {}", action, is_container(document.kind()) ? "an" : "a", found));
}

template <class Document>
std::size_t array_length(string_view bytes) {
  return expect(JsonKind::Array, Document(bytes), "get array length of").size();
}

template <class Document>
void elements(const Row& row, std::span<VectorBuilder> out) {
  const bool decodes = out[0].type().id == TypeId::Text;
  const Document array = decodes ? open_document<Document>(row.text(0)) : Document(row.text(0));
  expect(JsonKind::Array, array, "extract elements from").for_each_element([&](Document element) {
    append_element(result_of<Document>(element, out[0].type(), row.arena), out[0]);
  });
}

// Gives the keys, and the values too if there is a column for them.
template <class Document>
void members(const Row& row, std::span<VectorBuilder> out) {
  const Document object = expect(JsonKind::Object, open_document<Document>(row.text(0)), "extract keys from");
  object.for_each_member(row.arena, [&](string_view key, Document value) {
    out[0].append(Datum::of(key));
    if (out.size() > 1) append_element(result_of<Document>(value, out[1].type(), row.arena), out[1]);
  });
}

constexpr OutputColumn kJsonValue[] = {{"value", Json}};
constexpr OutputColumn kJsonbValue[] = {{"value", kJsonb}};
constexpr OutputColumn kTextValue[] = {{"value", Text}};
constexpr OutputColumn kJsonMember[] = {{"key", Text}, {"value", Json}};
constexpr OutputColumn kJsonbMember[] = {{"key", Text}, {"value", kJsonb}};
constexpr OutputColumn kTextMember[] = {{"key", Text}, {"value", Text}};

constexpr Function kFunctions[] = {
    {"->", {Json, Text}, Json, Immutable, vectorise<by_key<JsonText>>},
    {"->", {Json, Int4}, Json, Immutable, vectorise<by_index<JsonText>>},
    {"->", {kJsonb, Text}, kJsonb, Immutable, vectorise<by_key<Jsonb>>, NeverFails},
    {"->", {kJsonb, Int4}, kJsonb, Immutable, vectorise<by_index<Jsonb>>, NeverFails},
    {"->>", {Json, Text}, Text, Immutable, vectorise<by_key<JsonText>>},
    {"->>", {Json, Int4}, Text, Immutable, vectorise<by_index<JsonText>>},
    {"->>", {kJsonb, Text}, Text, Immutable, vectorise<by_key<Jsonb>>, NeverFails},
    {"->>", {kJsonb, Int4}, Text, Immutable, vectorise<by_index<Jsonb>>, NeverFails},
    {"#>", {Json, kTextArray}, Json, Immutable, strict_rows<by_path<JsonText>>},
    {"#>", {kJsonb, kTextArray}, kJsonb, Immutable, strict_rows<by_path<Jsonb>>, NeverFails},
    {"#>>", {Json, kTextArray}, Text, Immutable, strict_rows<by_path<JsonText>>},
    {"#>>", {kJsonb, kTextArray}, Text, Immutable, strict_rows<by_path<Jsonb>>, NeverFails},
    {"jsonb_subscript",
     {kJsonb, Text},
     kJsonb,
     Immutable,
     strict_rows<by_steps<Jsonb>>,
     Internal | Variadic | NeverFails},
    {"json_object_field", {Json, Text}, Json, Immutable, vectorise<by_key<JsonText>>},
    {"json_array_element", {Json, Int4}, Json, Immutable, vectorise<by_index<JsonText>>},
    {"jsonb_object_field", {kJsonb, Text}, kJsonb, Immutable, vectorise<by_key<Jsonb>>, NeverFails},
    {"jsonb_array_element", {kJsonb, Int4}, kJsonb, Immutable, vectorise<by_index<Jsonb>>, NeverFails},
    {"json_object_field_text", {Json, Text}, Text, Immutable, vectorise<by_key<JsonText>>},
    {"json_array_element_text", {Json, Int4}, Text, Immutable, vectorise<by_index<JsonText>>},
    {"jsonb_object_field_text", {kJsonb, Text}, Text, Immutable, vectorise<by_key<Jsonb>>, NeverFails},
    {"jsonb_array_element_text", {kJsonb, Int4}, Text, Immutable, vectorise<by_index<Jsonb>>, NeverFails},
    {"json_extract_path", {Json, Text}, Json, Immutable, strict_rows<by_steps<JsonText>>, Variadic},
    {"json_extract_path_text", {Json, Text}, Text, Immutable, strict_rows<by_steps<JsonText>>, Variadic},
    {"jsonb_extract_path", {kJsonb, Text}, kJsonb, Immutable, strict_rows<by_steps<Jsonb>>, Variadic | NeverFails},
    {"jsonb_extract_path_text", {kJsonb, Text}, Text, Immutable, strict_rows<by_steps<Jsonb>>, Variadic | NeverFails},
    {"json_typeof", {Json}, Text, Immutable, vectorise<type_of<JsonText>>, NeverFails},
    {"jsonb_typeof", {kJsonb}, Text, Immutable, vectorise<type_of<Jsonb>>, NeverFails},
    {"json_array_length", {Json}, Int4, Immutable, vectorise<array_length<JsonText>>},
    {"jsonb_array_length", {kJsonb}, Int4, Immutable, vectorise<array_length<Jsonb>>},
    {"json_array_elements", {Json}, Json, Immutable, whole_set<elements<JsonText>>, 0, kJsonValue},
    {"json_array_elements_text", {Json}, Text, Immutable, whole_set<elements<JsonText>>, 0, kTextValue},
    {"jsonb_array_elements", {kJsonb}, kJsonb, Immutable, whole_set<elements<Jsonb>>, 0, kJsonbValue},
    {"jsonb_array_elements_text", {kJsonb}, Text, Immutable, whole_set<elements<Jsonb>>, 0, kTextValue},
    {"json_object_keys", {Json}, Text, Immutable, whole_set<members<JsonText>>},
    {"jsonb_object_keys", {kJsonb}, Text, Immutable, whole_set<members<Jsonb>>},
    {"json_each", {Json}, types::Record, Immutable, whole_set<members<JsonText>>, 0, kJsonMember},
    {"json_each_text", {Json}, types::Record, Immutable, whole_set<members<JsonText>>, 0, kTextMember},
    {"jsonb_each", {kJsonb}, types::Record, Immutable, whole_set<members<Jsonb>>, 0, kJsonbMember},
    {"jsonb_each_text", {kJsonb}, types::Record, Immutable, whole_set<members<Jsonb>>, 0, kTextMember},
};

}  // namespace

Family json_reading_family() { return {"Reading JSON", kFunctions}; }

}  // namespace sluice
