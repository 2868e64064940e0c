#include "catalog/partitioned_tables.h"

#include <algorithm>
#include <utility>

#include "catalog/partitioning.h"
#include "catalog/statistics.h"
#include "core/codec.h"
#include "core/collation.h"
#include "core/compare.h"

namespace sluice {
namespace {

using Schemas = std::vector<std::shared_ptr<const Schema>>;
using Kind = KeyBounds::Kind;
using Alternatives = std::vector<KeyBounds>;

template <class... Args>
SqlError invalid(fmt::format_string<Args...> format, Args&&... args) {
  return {SqlState::InvalidObjectDefinition, format, std::forward<Args>(args)...};
}

Schemas::iterator find_schema(Schemas& schemas, std::string_view name) {
  return std::find_if(schemas.begin(), schemas.end(), [&](const auto& schema) { return schema->name == name; });
}

int required_position(const Table& table, const std::string& column) {
  if (const std::optional<int> position = table.position_of(column)) return *position;
  throw invalid("{}.{} has no column {}", table.schema, table.name, quoted(column));
}

// Whether `to` holds every value of `from` exactly.
bool widens(Type from, Type to) {
  if (from.is_array || to.is_array) return false;
  if (is_integer(from)) return (is_integer(to) && from.id < to.id) || to.is(TypeId::Numeric);
  return (from.is(TypeId::Varchar) && to.is(TypeId::Text)) || (from.is(TypeId::Float4) && to.is(TypeId::Float8));
}

// A collation that only some partitions have is not the table's.
void widen(TableColumn& column, const TableColumn& other, const Table& owner) {
  Type& type = column.type;
  const Collation collation = type.collation == other.type.collation ? type.collation : Collation::Default;
  const std::int32_t typmod = type.same_base(other.type) && type.typmod == other.type.typmod ? type.typmod : -1;
  if (widens(type, other.type)) {
    type = other.type;
  } else if (!type.same_base(other.type) && !widens(other.type, type)) {
    throw invalid("column {} is {} in {}.{}, and {} in an earlier partition", quoted(column.name),
                  type_name(other.type), owner.schema, owner.name, type_name(type));
  }
  type = type.with_typmod(typmod).with_collation(collation);
  column.not_null = column.not_null && other.not_null;
}

Value bound_value(const std::optional<std::string>& text, Type type) {
  return text ? value_from_text(*text, type.with_typmod(-1)) : Value::null(type);
}

// The default of a range has the gaps between the others, and NULL.
Alternatives range_gaps(Alternatives ranges, const KeyBounds& model) {
  std::sort(ranges.begin(), ranges.end(), [&](const KeyBounds& left, const KeyBounds& right) {
    return !right.from.is_null() && (left.from.is_null() || model.order(left.from, right.from) < 0);
  });
  Alternatives gaps{{.kind = Kind::Among, .key = model.key, .type = model.type, .lists_null = true}};
  const auto add_gap = [&](const Value& from, const Value& to) {
    gaps.push_back({Kind::Range, model.key, model.type, from, to});
  };
  if (ranges.empty() || !ranges.front().from.is_null()) add_gap({}, ranges.empty() ? Value() : ranges.front().from);
  for (std::size_t next = 1; next < ranges.size(); ++next) {
    const Value& end = ranges[next - 1].to;
    const Value& start = ranges[next].from;
    if (end.is_null() || start.is_null() || model.order(end, start) > 0) throw invalid("two of its ranges overlap");
    if (model.order(end, start) < 0) add_gap(end, start);
  }
  if (!ranges.empty() && !ranges.back().to.is_null()) add_gap(ranges.back().to, {});
  return gaps;
}

void set_list(KeyBounds& bounds, const std::vector<std::optional<std::string>>& texts) {
  for (const auto& text : texts) {
    if (text) bounds.values.push_back(bound_value(text, bounds.type));
  }
  std::sort(bounds.values.begin(), bounds.values.end(),
            [&](const Value& left, const Value& right) { return bounds.order(left, right) < 0; });
  const auto equal = [&](const Value& left, const Value& right) { return bounds.order(left, right) == 0; };
  const std::size_t nulls = texts.size() - bounds.values.size();
  if (nulls > 1 || std::adjacent_find(bounds.values.begin(), bounds.values.end(), equal) != bounds.values.end()) {
    throw invalid("a value is listed twice");
  }
  bounds.lists_null = nulls == 1;
}

KeyBounds own_bounds(const PartitionConfig& level, std::size_t index, KeyBounds bounds) {
  const PartitionConfig& part = level.parts[index];
  if (level.method == PartitionMethod::Hash) {
    bounds.kind = Kind::Hash;
    bounds.modulus = level.parts.size();
    bounds.remainder = index;
  } else if (level.method == PartitionMethod::List) {
    bounds.kind = Kind::Among;
    set_list(bounds, part.values);
  } else {
    bounds.from = bound_value(part.from, bounds.type);
    bounds.to = bound_value(part.to, bounds.type);
    if (part.from && part.to && bounds.order(bounds.from, bounds.to) >= 0) throw invalid("one of its ranges is empty");
  }
  return bounds;
}

// What no part of the level has but its default. Throws if two parts have a value in common.
Alternatives remaining_bounds(const PartitionConfig& level, KeyBounds model) {
  Alternatives ranges;
  std::vector<std::optional<std::string>> listed;
  for (std::size_t index = 0; index < level.parts.size(); ++index) {
    const PartitionConfig& part = level.parts[index];
    if (part.from || part.to) ranges.push_back(own_bounds(level, index, model));
    listed.insert(listed.end(), part.values.begin(), part.values.end());
  }
  if (level.method == PartitionMethod::Range) return range_gaps(std::move(ranges), model);
  model.kind = Kind::NotAmong;
  set_list(model, listed);
  return {model};
}

class TableBuilder {
 public:
  TableBuilder(Schemas& sources, const PartitionedTableConfig& config, Oid oid) : sources_(sources), config_(config) {
    table_.oid = oid;
    table_.schema = config.name.schema;
    table_.name = config.name.name;
    table_.kind = TableKind::Partitioned;
  }

  TablePtr build() {
    try {
      find_partitions(config_.root);
      merge_columns();
      add_up_rows();
      add_regions(config_.root, {{}});
    } catch (const SqlError& error) {
      partitioning_.problem = described(error);
    }
    table_.partitioning = std::make_shared<const Partitioning>(std::move(partitioning_));
    return std::make_shared<const Table>(std::move(table_));
  }

 private:
  SqlError described(const SqlError& error) const {
    return {error.state(), "partitioned table {}.{}: {}", table_.schema, table_.name, error.what()};
  }

  Partition find_partition(const RelationName& name) const {
    const auto schema = find_schema(sources_, name.schema);
    if (schema != sources_.end()) {
      if (const auto found = (*schema)->tables.find(name.name); found != (*schema)->tables.end())
        return {found->second};
      if (!(*schema)->load_error.empty())
        return {nullptr, {}, SqlError(SqlState::SourceUnreachable, "{}", (*schema)->load_error)};
    }
    return {nullptr, {}, invalid("its partition {}.{} does not exist", name.schema, name.name)};
  }

  void find_partitions(const PartitionConfig& part) {
    if (part.method == PartitionMethod::None) partitioning_.partitions.push_back(find_partition(part.table));
    for (const PartitionConfig& inner : part.parts) find_partitions(inner);
  }

  // The columns are those of the first partition that is known, in types that hold the values of all.
  void merge_columns() {
    std::vector<Partition>& partitions = partitioning_.partitions;
    const auto first =
        std::find_if(partitions.begin(), partitions.end(), [](const Partition& each) { return each.table != nullptr; });
    if (first == partitions.end()) throw SqlError(*partitions.front().problem);
    for (const TableColumn& model : first->table->columns) {
      TableColumn& column = table_.columns.emplace_back();
      column.name = model.name;
      column.type = model.type;
      column.not_null = model.not_null;
      column.comment = model.comment;
    }
    for (Partition& partition : partitions) {
      if (partition.problem) {
        partition.problem = described(*partition.problem);
        continue;
      }
      for (TableColumn& column : table_.columns) {
        partition.positions.push_back(required_position(*partition.table, column.name));
        widen(column, partition.table->columns[static_cast<std::size_t>(partition.positions.back())], *partition.table);
      }
    }
  }

  void add_up_rows() {
    double rows = 0;
    for (const Partition& partition : partitioning_.partitions) {
      if (!partition.table || !partition.table->statistics || !partition.table->statistics->rows) return;
      rows += *partition.table->statistics->rows;
    }
    table_.statistics = std::make_shared<const TableStatistics>(TableStatistics{rows, {}, {}, {}, "source"});
  }

  KeyBounds key_of(const PartitionConfig& level) {
    const int position = required_position(table_, level.column);
    const Type type = table_.columns[static_cast<std::size_t>(position)].type;
    const bool hashable =
        is_integer(type) || (compares_as(type.with_collation({}), types::Text) && is_deterministic(type.collation));
    if (level.method == PartitionMethod::Hash ? !hashable : !has_ordering(type)) {
      throw invalid("column {} of type {} cannot be such a key", quoted(level.column), type_name(type));
    }
    std::vector<int>& keys = partitioning_.keys;
    if (std::find(keys.begin(), keys.end(), position) == keys.end()) keys.push_back(position);
    return {.key = static_cast<std::size_t>(std::find(keys.begin(), keys.end(), position) - keys.begin()),
            .type = type};
  }

  // `paths` are the bounds of each region of the part.
  void add_regions(const PartitionConfig& part, const std::vector<std::vector<KeyBounds>>& paths) {
    if (part.method == PartitionMethod::None) {
      for (const std::vector<KeyBounds>& path : paths) partitioning_.regions.push_back({path, next_partition_});
      ++next_partition_;
      return;
    }
    const KeyBounds key = key_of(part);
    const Alternatives remaining = remaining_bounds(part, key);
    for (std::size_t index = 0; index < part.parts.size(); ++index) {
      std::vector<std::vector<KeyBounds>> longer;
      for (const KeyBounds& bounds :
           part.parts[index].is_default ? remaining : Alternatives{own_bounds(part, index, key)}) {
        for (const std::vector<KeyBounds>& path : paths) longer.emplace_back(path).push_back(bounds);
      }
      add_regions(part.parts[index], longer);
    }
  }

  Schemas& sources_;
  const PartitionedTableConfig& config_;
  Table table_;
  Partitioning partitioning_;
  std::size_t next_partition_ = 0;
};

}  // namespace

Schemas with_partitioned_tables(Schemas schemas, std::span<const std::shared_ptr<const PartitionedTableConfig>> configs,
                                const OidSource& oid_for) {
  Schemas sources = schemas;
  for (const auto& config : configs) {
    const RelationName& name = config->name;
    auto place = find_schema(schemas, name.schema);
    auto schema = place == schemas.end() ? std::make_shared<Schema>() : std::make_shared<Schema>(**place);
    if (place == schemas.end()) {
      schema->oid = oid_for(name.schema, "");
      schema->name = name.schema;
      place = schemas.emplace(place);
    }
    schema->tables[name.name] = TableBuilder(sources, *config, oid_for(name.schema, name.name)).build();
    *place = std::move(schema);
  }
  return schemas;
}

}  // namespace sluice
