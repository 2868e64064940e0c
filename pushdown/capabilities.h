#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "functions/function.h"
#include "pushdown/source_profile.h"
#include "pushdown/sql_template.h"

namespace sluice::pushdown {

// A capability file in memory. docs/capabilities.md describes each key.

// Whether a whole string matches a regular expression of the file.
using Pattern = std::function<bool(std::string_view)>;

using Version = std::pair<int, int>;  // major, minor
Version version_of(std::string_view text);

enum class Feature : std::uint8_t {
  Filter,
  Aggregate,
  AggregateFilter,
  GroupingSets,
  Sort,
  NullsOrdering,
  DistinctOn,
  Subqueries,
  UnionAll,
  Intersect,
  IntersectAll,
  Except,
  ExceptAll,
  Window,
  WindowFrames,
  Arrays,
  NumberedParameters,
  TypedParameters,
  BackslashEscapes,
  LineContinuation,
  NullsSortLow,
  NullsSortHigh,
  FixedScale,
  LiteralsOnly,
  Indexes,
  JoinDistribution,
};

// Every feature, by its key in the file.
const std::vector<std::pair<std::string_view, Feature>>& feature_names();

// How values of one type are written. A type without a rule appears in no pushed expression.
struct TypeRule {
  SqlTemplate literal;
  SqlTemplate parameter;
  SqlTemplate name;     // in a cast, where that is not PostgreSQL's
  SqlTemplate ordinal;  // see ordinals.h
  SqlTemplate shipped;  // its declaration as a column of shipped rows
  Value min;            // the range that the source holds; NULL for no bound
  Value max;
  bool ordered = true;
  bool returned = true;  // a computed value comes back with the right digits
};

// How the source holds one kind of column.
struct ColumnRule {
  // What the bare column does exactly as its value would.
  enum class Stored : std::uint8_t { Nothing, Sorts, Compares };

  std::set<TypeId> types;  // any, when empty
  Pattern native_type;
  Pattern character_set;
  Pattern collation;
  std::optional<bool> binary_order;
  std::optional<bool> deterministic;

  SqlTemplate value;   // as Sluice sees it; without one the column can only be read
  SqlTemplate output;  // for reading it
  Stored stored = Stored::Nothing;
  std::string null_as;  // a stored value, below all others, that stands for NULL
  // For the source's indexes: what the bare column is equal to, at least and at most, whenever its value is {0}.
  SqlTemplate lookup;
  SqlTemplate lookup_value;  // a shorter `lookup`, for a literal or parameter
  SqlTemplate lower;
  SqlTemplate upper;
  SqlTemplate prefix;  // a predicate that holds whenever its value starts with {1}
};

// How a numeric result's digits follow from the arguments'.
enum class DigitsRule : std::uint8_t { Fixed, Same, Picked, Add, Multiply, Remainder, Shifted, Rounded, Typmod, Total };
enum class PrefixKind : std::uint8_t { None, Like, Text };

// One way to write a function, cast or aggregate.
struct FunctionRule {
  SqlTemplate sql;
  SqlTemplate negative_zero;  // of an aggregate: whether its result is -0
  bool superset = false;
  std::optional<bool> returned;  // see Operand::returned; unless set, it follows from the arguments
  std::vector<std::pair<std::size_t, Pattern>> when;  // arguments that must be values whose text matches
  std::optional<std::size_t> nonzero;                 // an argument that must be known not to be zero
  std::set<TypeId> only;                              // the types of its arguments and result; any, when empty
  Version since;                                      // the source's oldest that has it
  bool orders_text = false;
  bool maps_case = false;
  bool grows = false;  // its text may be longer than all its arguments together
  bool needs_utc = false;
  bool needs_default_styles = false;
  DigitsRule digits = DigitsRule::Fixed;
  int scale = 0;
  PrefixKind prefix = PrefixKind::None;
};

struct SourceFunction {
  std::string name;  // which `function` points into
  Function function;
  FunctionRule rule;
};

enum class Searchability : std::uint8_t { None, Equality, All };

struct TableRule {
  std::map<std::string, Searchability, std::less<>> searchable;
  std::vector<std::vector<std::string>> access_patterns;
};

struct Syntax {
  std::string identifier_quote = "\"";
  std::string unicode_collation;
  std::string only;              // stands before a table that is read or changed without its children
  std::string no_table;          // the FROM of a SELECT that needs none
  std::string no_order;          // the ORDER BY of a limit that needs none
  std::string before_row_lists;  // starts a statement that has a long list of rows
  std::string unmerged;          // ends a subquery that the source is not to merge into the query around it
  Pattern unicode_collations;
  SqlTemplate null;
  SqlTemplate binary_order;
  SqlTemplate not_distinct;
  SqlTemplate not_distinct_join;
  SqlTemplate limit;
  SqlTemplate offset;
  SqlTemplate limit_offset;
  SqlTemplate limit_ties;
  SqlTemplate row_list;
  SqlTemplate opaque_keys;
  SqlTemplate shipped_json;
  SqlTemplate shipped_column;
  SqlTemplate pages_from;
  SqlTemplate pages_before;
  SqlTemplate rescale;
  SqlTemplate signed_zero;
  SqlTemplate digest;
};

// 0 stands for no limit.
struct Limits {
  std::size_t in_list = 0;
  std::size_t parameters = 0;
  std::size_t statement_bytes = 0;
  std::size_t columns = 0;
  std::size_t depth = 0;
  std::size_t terms = 0;
  std::size_t visible_keys = 0;
  std::size_t sort_length = 0;
  std::size_t digits = 0;
  std::size_t product_digits = 0;
  std::size_t scale = 0;
};

struct Capabilities {
  SourceProfile profile;
  std::set<Feature> features;
  Limits limits;
  Syntax syntax;
  std::map<TypeId, TypeRule> types;
  std::vector<ColumnRule> columns;
  // By signature, "length(text)", or by name for all overloads. The first rule that applies is used.
  std::unordered_map<std::string, std::vector<FunctionRule>> functions;
  std::map<std::string, std::unique_ptr<SourceFunction>> source_functions;  // by signature
  std::map<std::string, TableRule> tables;

  bool has(Feature feature) const { return features.contains(feature); }
  const TypeRule* rule_for(Type type) const;
  const ColumnRule* rule_for(const TableColumn& column) const;
  // By signature, or else by name.
  const std::vector<FunctionRule>* rules_for(const std::string& signature, std::string_view name) const;
  const TableRule* rule_for(const Table& table) const;
  Searchability searchability(const Table& table, const TableColumn& column) const;
  std::string identifier(std::string_view name) const;
  std::string table_name(const Table& table) const;
};

// "cast(int4,text)"; for arrays, of their elements.
std::string cast_signature(Type from, Type to);

// Lives as long as the process. Throws if the source's file is bad.
const Capabilities& capabilities_of(const Source& source);

}  // namespace sluice::pushdown
