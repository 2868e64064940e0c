// Access lists, whose items are kept as their text: grantee=letters/grantor.

#include <algorithm>
#include <vector>

#include "core/array.h"
#include "core/text/identifier.h"
#include "functions/system/families.h"

namespace sluice {
namespace {

using namespace types;
using std::string_view;

constexpr std::pair<char, string_view> kLetters[] = {
    {'a', "INSERT"},     {'r', "SELECT"},  {'w', "UPDATE"},  {'d', "DELETE"},      {'D', "TRUNCATE"},
    {'x', "REFERENCES"}, {'t', "TRIGGER"}, {'X', "EXECUTE"}, {'U', "USAGE"},       {'C', "CREATE"},
    {'T', "TEMPORARY"},  {'c', "CONNECT"}, {'s', "SET"},     {'A', "ALTER SYSTEM"}};

struct DefaultRights {
  char object_kind;
  string_view of_everybody;
  string_view of_owner;
};

constexpr DefaultRights kDefaults[] = {{'c', "", ""},   {'r', "", "arwdDxt"}, {'s', "", "rwU"}, {'d', "Tc", "CTc"},
                                       {'f', "X", "X"}, {'l', "U", "U"},      {'L', "", "rw"},  {'n', "", "UC"},
                                       {'p', "", "sA"}, {'t', "", "C"},       {'F', "", "U"},   {'S', "", "U"},
                                       {'T', "U", "U"}};

string_view default_list(Scope& scope, string_view object_kind, std::int64_t owner) {
  const auto* rights =
      std::ranges::find(kDefaults, object_kind.empty() ? '\0' : object_kind.front(), &DefaultRights::object_kind);
  if (rights == std::end(kDefaults))
    throw SqlError(SqlState::InternalError, "unrecognized objtype abbreviation: {}", object_kind);
  const std::optional<std::string> name = catalog_of(scope).bare_name(ObjectKind::Role, owner);
  const std::string role = name ? quote_identifier(*name) : std::to_string(owner);
  std::vector<Element> items;
  const auto add = [&](string_view grantee, string_view letters) {
    if (!letters.empty())
      items.emplace_back(Datum::of(scope.arena.store(fmt::format("{}={}/{}", grantee, letters, role))));
  };
  add("", rights->of_everybody);
  add(role, rights->of_owner);
  return make_array(scope.arena, AclItem, items);
}

// Removes the role's name from `text`, with the mark that ends it. No name is everybody, whose oid is 0.
std::int64_t take_role(string_view& text, char end, const CatalogInfo& catalog) {
  std::string name;
  if (text.starts_with('"')) {
    name = take_quoted_identifier(text).value_or("");
  } else {
    name = text.substr(0, text.find(end));
    text.remove_prefix(name.size());
  }
  if (text.starts_with(end)) text.remove_prefix(1);
  return name.empty() ? 0 : catalog.require_object(ObjectKind::Role, name);
}

void list_rights(const Row& row, std::span<VectorBuilder> out) {
  const ArrayView items = row.array(0);
  for (std::size_t index = 0; index < items.size(); ++index) {
    const Element item = items.at(index, row.arena);
    if (!item) throw SqlError(SqlState::NullValueNotAllowed, "ACL arrays must not contain null values");
    auto text = item->as<string_view>();
    const std::int64_t grantee = take_role(text, '=', catalog_of(row));
    const string_view letters = text.substr(0, text.find('/'));
    text.remove_prefix(std::min(letters.size() + 1, text.size()));
    const std::int64_t grantor = take_role(text, '/', catalog_of(row));
    for (const auto& [letter, right] : kLetters) {
      const std::size_t position = letters.find(letter);
      if (position == string_view::npos) continue;
      out[0].append(Datum::of(grantor));
      out[1].append(Datum::of(grantee));
      out[2].append(Datum::of(right));
      out[3].append(Datum::of(letters.substr(position + 1).starts_with('*')));
    }
  }
}

constexpr OutputColumn kRightColumns[] = {
    {"grantor", ObjectId}, {"grantee", ObjectId}, {"privilege_type", Text}, {"is_grantable", Bool}};

constexpr Function kFunctions[] = {
    {"acldefault", {Char, ObjectId}, array_of(AclItem), Stable, vectorise<default_list>},
    {"aclexplode", {array_of(AclItem)}, Record, Stable, whole_set<list_rights>, 0, kRightColumns},
};

}  // namespace

Family access_list_family() { return {"Access lists", kFunctions}; }

}  // namespace sluice
