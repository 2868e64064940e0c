#include "core/error.h"
#include "functions/arrays/draft.h"
#include "functions/arrays/families.h"
#include "functions/kernel/row_kernel.h"

namespace sluice {
namespace {

using namespace types;
using std::int64_t;

std::string_view construct_row(const Row& row) {
  ChargedList<Element> fields;
  for (std::size_t i = 0; i < row.size(); ++i) fields.push_back(row.element(i));
  return make_record(row.arena, row.call.result_type, fields);
}

Element field(const Row& row) { return record_field(row.text(0), row.type(0), row.integer(1), row.arena); }

int64_t label_count(const Row& row) { return static_cast<int64_t>(row.type(0).detail->labels.size()); }

template <bool Last>
int64_t enum_end(const Row& row) {
  if (label_count(row) > 0) return Last ? label_count(row) - 1 : 0;
  throw SqlError(SqlState::ObjectNotInPrerequisiteState, "enum {} contains no values", type_name(row.type(0)));
}

std::string_view enum_range(const Row& row) {
  const auto bound = [&](std::size_t argument, int64_t open) {
    return row.size() == 1 || row.is_null(argument) ? open : row.integer(argument);
  };
  ArrayDraft draft(row.arena);
  for (int64_t label = bound(0, 0); label <= bound(1, label_count(row) - 1); ++label) {
    draft.elements.push_back(Datum::of(label));
  }
  return draft.finish(row.call.result_type);
}

constexpr Function kFunctions[] = {
    {"row_construct", {Any}, Record, Immutable, all_rows<construct_row>, Internal | Variadic | SeesNulls | NeverFails},
    {"record_field", {Record, Int4}, Any, Immutable, strict_rows<field>, Internal | NeverFails},
    {"enum_first", {AnyEnum}, AnyEnum, Stable, all_rows<enum_end<false>>, SeesNulls},
    {"enum_last", {AnyEnum}, AnyEnum, Stable, all_rows<enum_end<true>>, SeesNulls},
    {"enum_range", {AnyEnum}, AnyArray, Stable, all_rows<enum_range>, SeesNulls | NeverFails},
    {"enum_range", {AnyEnum, AnyEnum}, AnyArray, Stable, all_rows<enum_range>, SeesNulls | NeverFails},
};

}  // namespace

Family record_and_enum_family() { return {"Enums", kFunctions}; }

}  // namespace sluice
