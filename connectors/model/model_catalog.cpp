#include "connectors/model/model_catalog.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "catalog/partitioned_tables.h"
#include "catalog/view.h"
#include "connectors/model/view_shapes.h"
#include "core/text/identifier.h"
#include "core/text/utf8.h"

namespace sluice {
namespace {

using Schemas = std::vector<std::shared_ptr<const Schema>>;

// Changes schemas that earlier catalogs share, by copying each on its first change.
class SchemaEditor {
 public:
  SchemaEditor(Schemas schemas, OidRegistry& oids) : schemas_(std::move(schemas)), oids_(oids) {}

  const Schemas& schemas() const { return schemas_; }

  // Makes it if need be.
  Schema& schema(const std::string& name) {
    if (const auto edited = edited_.find(name); edited != edited_.end()) return *edited->second;
    const auto place = find(name);
    auto schema = place != schemas_.end() ? std::make_shared<Schema>(**place) : std::make_shared<Schema>();
    if (place == schemas_.end()) {
      schema->oid = oids_.oid_for({"schema", name});
      schema->name = name;
    }
    (place != schemas_.end() ? *place : schemas_.emplace_back()) = schema;
    return *(edited_[name] = schema.get());
  }

  bool has_schema(const std::string& name) { return find(name) != schemas_.end(); }

  Table& add(Table table) {
    const RelationName name{table.schema, table.name};
    const auto added = std::make_shared<Table>(std::move(table));
    schema(name.schema).tables[key_of(name.name)] = added;
    return *(tables_[name] = added.get());
  }

  // Null when there is none.
  Table* table(const RelationName& name) {
    if (const auto edited = tables_.find(name); edited != tables_.end()) return edited->second;
    const auto place = find(name.schema);
    if (place == schemas_.end()) return nullptr;
    const auto found = (*place)->tables.find(key_of(name.name));
    return found != (*place)->tables.end() ? &add(*found->second) : nullptr;
  }

 private:
  // As the parser cuts a long name.
  static std::string key_of(const std::string& name) { return std::string(clip_to_bytes(name, kMaxNameBytes)); }

  Schemas::iterator find(const std::string& name) {
    return std::find_if(schemas_.begin(), schemas_.end(), [&](const auto& schema) { return schema->name == name; });
  }

  Schemas schemas_;
  OidRegistry& oids_;
  std::map<std::string, Schema*> edited_;
  std::map<RelationName, Table*> tables_;
};

bool is_imported(const Table& table, const Import& import) {
  return is_in_imported_schema(table, import.schema) && !import.except.contains(table.name) &&
         (import.only.empty() || import.only.contains(table.name));
}

void import_tables(const Schema& from, const Import& import, const std::string& into, SchemaEditor& editor,
                   OidRegistry& oids) {
  std::unordered_map<Oid, Oid> new_oids;
  std::vector<Table*> tables;
  for (const auto& entry : from.tables) {
    if (!is_imported(*entry.second, import)) continue;
    Table table = *entry.second;
    table.schema = into;
    table.oid = new_oids[entry.second->oid] = oids.oid_for({"table", into, table.name});
    for (Index& index : table.indexes) {
      index.oid = oids.oid_for({"index", into, table.name, index.name});
      if (index.constraint_oid != 0) index.constraint_oid = oids.oid_for({"key", into, table.name, index.name});
    }
    tables.push_back(&editor.add(std::move(table)));
  }
  for (Table* table : tables) {
    std::erase_if(table->foreign_keys, [&](const ForeignKey& key) { return !new_oids.contains(key.target_table); });
    for (ForeignKey& key : table->foreign_keys) {
      key.oid = oids.oid_for({"foreign key", into, table->name, key.name});
      key.target_table = new_oids[key.target_table];
    }
  }
}

Schemas with_imports(const Schemas& sources, const Model& model, OidRegistry& oids) {
  Schemas listed = sources;
  std::erase_if(listed, [&](const auto& schema) { return model.unlisted_sources.contains(schema->source->name); });
  SchemaEditor editor(std::move(listed), oids);
  for (const auto& [name, definition] : model.schemas) {
    Schema& schema = editor.schema(name);
    schema.owner = definition.owner;
    for (const Import& import : definition.imports) {
      for (const auto& from : sources) {
        if (from->source->name != import.source) continue;
        if (!from->load_error.empty()) schema.load_error = from->load_error;
        import_tables(*from, import, name, editor, oids);
      }
    }
  }
  return editor.schemas();
}

std::vector<PendingView> add_views(const Model& model, const CatalogParts& parts, SchemaEditor& editor) {
  std::vector<PendingView> views;
  for (const auto& [name, definition] : model.views) {
    const auto view = std::make_shared<View>(View{definition});
    Table table;
    table.oid = parts.oids.oid_for({"table", name.schema, name.name});
    table.schema = name.schema;
    table.name = name.name;
    table.kind = definition.materialized ? TableKind::MaterializedView : TableKind::View;
    table.view_definition = ' ' + definition.sql + ';';
    table.view = view;
    views.push_back({&editor.add(std::move(table)), view.get()});
  }
  return views;
}

void add_statistics(Table& view, const CatalogParts& parts) {
  const auto found = parts.local_statistics.find(view.oid);
  if (found == parts.local_statistics.end()) return;
  const Table& measured = found->second;
  const auto same_type = [](const TableColumn& left, const TableColumn& right) { return left.type == right.type; };
  if (measured.kind == view.kind && measured.view_definition == view.view_definition &&
      measured.view->definition.owner == view.view->definition.owner &&
      std::equal(view.columns.begin(), view.columns.end(), measured.columns.begin(), measured.columns.end(),
                 same_type)) {
    view.statistics = measured.statistics;
  }
}

void add_comment(const CommentTarget& target, const std::string& text, SchemaEditor& editor) {
  if (target.relation.name.empty()) {
    if (editor.has_schema(target.relation.schema)) editor.schema(target.relation.schema).comment = text;
  } else if (Table* table = editor.table(target.relation)) {
    if (target.column.empty()) table->comment = text;
    for (TableColumn& column : table->columns) {
      if (column.name == target.column) column.comment = text;
    }
  }
}

}  // namespace

bool is_in_imported_schema(const Table& table, const std::string& schema) {
  const bool has_one_schema = table.source_schema.empty() || table.source_schema == "main";
  return table.source_schema == schema || (has_one_schema && (schema == "public" || schema == "main"));
}

std::shared_ptr<const Catalog> build_catalog(const CatalogParts& parts, const std::shared_ptr<const Config>& config) {
  static const Model nothing;
  const Model& model = config->model ? *config->model : nothing;
  const auto oid_for = [&](std::string_view schema, std::string_view table) {
    return table.empty() ? parts.oids.oid_for({"schema", schema}) : parts.oids.oid_for({"table", schema, table});
  };
  SchemaEditor editor(with_partitioned_tables(with_imports(parts.source_schemas, model, parts.oids),
                                              config->partitioned_tables, oid_for),
                      parts.oids);
  if (parts.system != nullptr && !model.views.empty()) {
    const std::vector<PendingView> views = add_views(model, parts, editor);
    describe_views(views, std::make_shared<Catalog>(parts.version, editor.schemas(), config), parts);
    for (const PendingView& view : views) add_statistics(*view.table, parts);
  }
  for (const auto& [target, text] : model.comments) add_comment(target, text, editor);
  for (const auto& [name, protection] : model.protections) {
    if (Table* table = editor.table(name)) table->protection = {config->model, &protection};
  }
  return std::make_shared<Catalog>(parts.version, editor.schemas(), config);
}

}  // namespace sluice
