#include <algorithm>
#include <vector>

#include "core/cancellation.h"
#include "functions/json/document.h"
#include "functions/json/families.h"
#include "functions/kernel/row_kernel.h"

namespace sluice {
namespace {

using std::string_view;
using types::Bool, types::Text;

bool contains(Jsonb outer, Jsonb inner, const Cancellation* cancellation);

bool has_element(Jsonb array, Jsonb sought, const Cancellation* cancellation) {
  check_cancelled(cancellation);
  for (std::size_t i = 0; i < array.size(); ++i) {
    if (contains(array.child(i), sought, cancellation)) return true;
  }
  return false;
}

bool has_elements(Jsonb array, Jsonb sought, const Cancellation* cancellation) {
  constexpr std::size_t kFewElements = 32;  // on either side, for which sorting does not pay
  const bool sorts = std::min(array.size(), sought.size()) > kFewElements;
  const auto is_before = [](Jsonb left, Jsonb right) { return compare_jsonb(left, right) < 0; };
  std::vector<Jsonb> scalars;
  if (sorts) {
    array.for_each_element([&](Jsonb element) {
      if (!is_container(element.kind())) scalars.push_back(element);
    });
    std::sort(scalars.begin(), scalars.end(), is_before);
  }
  for (std::size_t i = 0; i < sought.size(); ++i) {
    const Jsonb element = sought.child(i);
    const bool found = sorts && !is_container(element.kind())
                           ? std::binary_search(scalars.begin(), scalars.end(), element, is_before)
                           : has_element(array, element, cancellation);
    if (!found) return false;
  }
  return true;
}

bool contains(Jsonb outer, Jsonb inner, const Cancellation* cancellation) {
  if (outer.kind() != inner.kind()) return false;
  if (!is_container(outer.kind())) return outer.bytes() == inner.bytes() || compare_jsonb(outer, inner) == 0;
  const JsonNesting level;
  if (outer.kind() == JsonKind::Array) return has_elements(outer, inner, cancellation);
  for (std::size_t i = 0; i < inner.size(); ++i) {
    const std::optional<Jsonb> value = outer.member(inner.key_at(i));
    if (!value || !contains(*value, inner.value_at(i), cancellation)) return false;
  }
  return true;
}

template <std::size_t Outer>
bool document_contains(const Row& row) {
  const Jsonb outer(row.text(Outer));
  const Jsonb inner(row.text(1 - Outer));
  // Only at the top does an array contain a bare scalar.
  const bool seeks_scalar = outer.kind() == JsonKind::Array && !is_container(inner.kind());
  return (seeks_scalar ? has_element : contains)(outer, inner, row.call.context.cancellation);
}

bool has_key(string_view bytes, string_view key) {
  const Jsonb document(bytes);
  const auto is_key = [&](Jsonb value) { return value.kind() == JsonKind::String && value.scalar() == key; };
  if (document.kind() == JsonKind::Object) return document.member(key).has_value();
  bool found = is_key(document);
  if (document.kind() == JsonKind::Array) document.for_each_element([&](Jsonb element) { found |= is_key(element); });
  return found;
}

template <bool All>
bool has_keys(const Row& row) {
  const ArrayView keys = row.array(1);
  for (std::size_t i = 0; i < keys.size(); ++i) {
    check_cancelled(row.call.context.cancellation);
    const Element key = keys.at(i, row.arena);
    if (key && has_key(row.text(0), key->as<string_view>()) != All) return !All;
  }
  return All;
}

constexpr Function kFunctions[] = {
    {"@>", {kJsonb, kJsonb}, Bool, Immutable, strict_rows<document_contains<0>>, NeverFails},
    {"<@", {kJsonb, kJsonb}, Bool, Immutable, strict_rows<document_contains<1>>, NeverFails},
    {"?", {kJsonb, Text}, Bool, Immutable, vectorise<has_key>, NeverFails},
    {"?|", {kJsonb, kTextArray}, Bool, Immutable, strict_rows<has_keys<false>>, NeverFails},
    {"?&", {kJsonb, kTextArray}, Bool, Immutable, strict_rows<has_keys<true>>, NeverFails},
    // JDBC clients call these by name, since ? is their parameter mark.
    {"jsonb_exists", {kJsonb, Text}, Bool, Immutable, vectorise<has_key>, NeverFails},
    {"jsonb_exists_any", {kJsonb, kTextArray}, Bool, Immutable, strict_rows<has_keys<false>>, NeverFails},
    {"jsonb_exists_all", {kJsonb, kTextArray}, Bool, Immutable, strict_rows<has_keys<true>>, NeverFails},
    {"jsonb_contains", {kJsonb, kJsonb}, Bool, Immutable, strict_rows<document_contains<0>>, NeverFails},
    {"jsonb_contained", {kJsonb, kJsonb}, Bool, Immutable, strict_rows<document_contains<1>>, NeverFails},
};

}  // namespace

Family jsonb_containment_family() { return {"Searching jsonb", kFunctions}; }

}  // namespace sluice
