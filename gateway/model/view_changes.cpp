#include <algorithm>
#include <utility>

#include "catalog/view.h"
#include "core/codec.h"
#include "core/scalar_text.h"
#include "core/text/identifier.h"
#include "core/time/interval.h"
#include "gateway/model/changes.h"
#include "gateway/statements/relation_errors.h"
#include "sql/parsing/lexer.h"

namespace sluice {
namespace {

std::chrono::seconds interval_of(const std::string& text) {
  constexpr std::chrono::hours kDay{24};
  const auto interval = value_from_text(text, types::Interval).as<IntervalValue>();
  const auto micros = std::chrono::microseconds(interval.microseconds);
  const auto seconds = std::chrono::ceil<std::chrono::seconds>(micros) + interval.days * kDay;
  if (interval.months != 0 || seconds.count() < 0 || seconds > 24 * kDay)
    throw SqlError(SqlState::InvalidParameterValue, "refresh_interval must be from 0 to 24 days");
  return seconds;
}

void set_options(const OptionChanges& changes, ViewDefinition& view) {
  for (const auto& [action, name, value] : changes) {
    const bool resets = action == OptionChange::Action::Drop;
    if (view.materialized && name == "refresh_interval") {
      view.refresh_interval = resets ? std::chrono::seconds(0) : interval_of(value);
    } else if (!view.materialized && (name == "security_barrier" || name == "security_invoker")) {
      const std::optional<bool> flag = resets ? false : parse_bool(value);
      if (!flag)
        throw SqlError(SqlState::InvalidParameterValue, "invalid value for boolean option {}: {}", quoted(name), value);
      (name == "security_barrier" ? view.security_barrier : view.security_invoker) = *flag;
    } else {
      if (name == "check_option") throw unsupported("WITH CHECK OPTION");
      throw SqlError(SqlState::InvalidParameterValue, "unrecognized parameter {}", quoted(name));
    }
  }
}

std::string creation_schema(const SessionCatalog& names) {
  const std::string path = names.scope().search_path.value_or("public");
  for (const std::string& entry : split_identifiers(path, ',').value_or(std::vector<std::string>())) {
    const std::string_view name = entry == "$user" ? names.user_name() : entry;
    if (name == "public" || (names.has_schema(name) && name != kTemporarySchema)) return std::string(name);
  }
  throw SqlError(SqlState::InvalidSchemaName, "no schema has been selected to create in");
}

RelationName new_name(const TableName& name, const ModelEditor& editor) {
  if (name.schema == kTemporarySchema) throw unsupported("a temporary view");
  if (name.name == kEveryName) throw unsupported("a view named *");
  const std::string schema = name.schema.empty() ? creation_schema(editor.names()) : name.schema;
  // Whether "public" holds anything yet makes no difference.
  const Schema* holder = schema == "public" ? editor.catalog().find_schema(schema) : editor.schema(schema);
  if (!editor.user().may_create_in(schema))
    throw SqlError(SqlState::InsufficientPrivilege, "permission denied for schema {}", schema);
  if (holder != nullptr && !holder->load_error.empty())
    throw SqlError(SqlState::SourceUnreachable, "{}", holder->load_error);
  return {schema, name.name};
}

bool may_hold_star(const std::string& sql) {
  Lexer lexer(sql);
  for (Token previous, token = lexer.next_code(); token.kind != TokenKind::End; token = lexer.next_code()) {
    if ((token.is("*") && !previous.is("(")) || token.is("table")) return true;
    previous = token;
  }
  return false;
}

// A star keeps standing for the columns of today, if their names can tell them apart.
std::vector<ViewColumn> fixed_columns(const CreateView& change, std::vector<TableColumn>& result) {
  if (change.columns.size() > result.size())
    throw SqlError(SqlState::SyntaxError, "CREATE VIEW specifies more column names than columns");
  std::set<std::string> names;
  for (const TableColumn& column : result) names.insert(column.name);
  const bool by_name = names.size() == result.size() && may_hold_star(change.query.text);
  std::vector<ViewColumn> columns;
  for (std::size_t index = 0; index < (by_name ? result.size() : change.columns.size()); ++index) {
    const std::string from = result[index].name;
    if (index < change.columns.size()) result[index].name = change.columns[index];
    columns.push_back({result[index].name, by_name ? from : ""});
  }
  check_column_names(result);
  return columns;
}

void check_replacement(const Table& old, const std::vector<TableColumn>& columns) {
  if (old.view->problem) return;
  const auto refuse = [](const std::string& text) { throw SqlError(SqlState::InvalidTableDefinition, "{}", text); };
  if (columns.size() < old.columns.size()) refuse("cannot drop columns from view");
  for (std::size_t index = 0; index < old.columns.size(); ++index) {
    const TableColumn& before = old.columns[index];
    const TableColumn& after = columns[index];
    if (before.name != after.name)
      refuse(fmt::format("cannot change name of view column {} to {}", quoted(before.name), quoted(after.name)));
    if (before.type != after.type) {
      refuse(fmt::format("cannot change data type of view column {} from {} to {}", quoted(before.name),
                         type_name_with_typmod(before.type), type_name_with_typmod(after.type)));
    }
  }
}

std::vector<TableColumn> set_query(const SqlText& query, ViewDefinition& view, const ModelEditor& editor) {
  view.sql = query.text;
  view.style = editor.style();
  std::vector<TableReference> references;
  std::vector<TableColumn> columns;
  try {
    columns = describe_view(view, {editor.names(), editor.request.evaluation()}, [&](const TableReference& reference) {
      if (const SqlError* problem = why_unreadable(*reference.table))
        throw SqlError(problem->state(), "view {} cannot be read", quoted(reference.table->name));
      references.push_back(reference);
    });
  } catch (const SqlError& error) {
    throw moved(error, query.offset);
  }
  view.sql = ModelEditor::qualified(view.sql, std::move(references));
  return columns;
}

ViewDefinition& stored_view(const Table& table, ModelEditor& editor) {
  if (!table.view) throw unsupported("changing a table or view of a source");
  editor.require_owner(table);
  const auto found = editor.stored.views.find(name_of(table));
  if (found == editor.stored.views.end()) throw defined_in_file("view " + name_of(table).dotted());
  return found->second;
}

// Moves the grants and comments of a relation, or of one column of it.
void move_attachments(const CommentTarget& from, const CommentTarget& to, Model& model) {
  const auto moves = [&](const RelationName& relation, const std::string& column) {
    return relation == from.relation && (from.column.empty() || column == from.column);
  };
  const auto new_column = [&](const std::string& column) { return from.column.empty() ? column : to.column; };
  for (auto& entry : model.holdings) {
    for (std::set<Grant>* grants : {&entry.second.grants, &entry.second.exceptions}) {
      for (const Grant& grant : std::set<Grant>(*grants)) {
        if (!moves(grant.on, grant.column)) continue;
        grants->erase(grant);
        grants->insert({grant.right, to.relation, new_column(grant.column)});
      }
    }
  }
  for (const auto& [target, text] : std::map(model.comments)) {
    if (!moves(target.relation, target.column)) continue;
    model.comments.erase(target);
    model.comments[{to.relation, new_column(target.column)}] = text;
  }
}

bool ends_in_table(std::string_view sql) {
  Lexer lexer(sql);
  Token last;
  for (Token token = lexer.next_code(); token.kind != TokenKind::End; token = lexer.next_code()) last = token;
  return last.is("table");
}

// A view that reads the renamed one goes on calling it by the old name, as an alias.
void follow_rename(const Table& renamed, const RelationName& to, ViewDefinition& reader, const ModelEditor& editor) {
  std::map<std::size_t, bool, std::greater<>> places;  // with whether each has an alias
  const auto everything = editor.names().as_role("");
  describe_view(reader, {*everything, editor.request.evaluation()}, [&](const TableReference& reference) {
    if (reference.table->oid == renamed.oid) places[reference.offset] = reference.aliased;
  });
  for (const auto& [offset, aliased] : places) {
    Lexer lexer(std::string_view(reader.sql).substr(offset));
    Token last = lexer.next_code();
    while (lexer.next_code().is(".")) last = lexer.next_code();
    const bool needs_alias = !aliased && to.name != renamed.name && !ends_in_table(reader.sql.substr(0, offset));
    reader.sql.replace(offset, last.end(),
                       fmt::format("{}.{}{}", quote_identifier(to.schema), quote_identifier(to.name),
                                   needs_alias ? ' ' + quote_identifier(renamed.name) : ""));
  }
}

void rename_view(const Table& table, const AlterRelation& change, ModelEditor& editor) {
  const RelationName from = name_of(table);
  const RelationName to = new_name({"", change.new_schema.empty() ? from.schema : change.new_schema,
                                    change.new_name.empty() ? from.name : change.new_name},
                                   editor);
  if (editor.find_any(to)) throw relation_exists(to.name);
  if (editor.file().protections.contains(from)) throw defined_in_file("a policy or mask of " + from.dotted());
  editor.require_unread_by_policies({from}, "view " + from.dotted());
  Model& stored = editor.stored;
  for (auto& [name, reader] : stored.views) {
    const View& view = *editor.find_any(name)->view;
    if (!view.problem && std::count(view.dependencies.begin(), view.dependencies.end(), from) > 0)
      follow_rename(table, to, reader, editor);
  }
  stored.views[to] = std::move(stored.views.extract(from).mapped());
  if (auto protection = stored.protections.extract(from)) stored.protections[to] = std::move(protection.mapped());
  move_attachments({from}, {to}, stored);
}

void rename_column(const Table& table, const AlterRelation& change, ViewDefinition& view, ModelEditor& editor) {
  if (table.protection) throw unsupported("renaming a column of a view with policies or masks");
  const auto position = static_cast<std::size_t>(position_of_column(table, change.column));
  std::vector<TableColumn> columns = table.columns;
  columns[position].name = change.new_name;
  check_column_names(columns);
  while (view.columns.size() <= position) view.columns.push_back({columns[view.columns.size()].name});
  view.columns[position].name = change.new_name;
  move_attachments({name_of(table), change.column}, {name_of(table), change.new_name}, editor.stored);
}

}  // namespace

void apply(const CreateView& change, ModelEditor& editor) {
  const RelationName name = new_name(change.name, editor);
  ViewDefinition view{.materialized = change.materialized, .populate = change.populate};
  std::vector<TableColumn> columns = set_query(change.query, view, editor);
  view.columns = fixed_columns(change, columns);
  set_options(change.options, view);

  const TablePtr old = editor.find_any(name);
  if (!old) {
    view.owner = editor.owner(std::string(kCurrentUser));
    editor.stored.views[name] = std::move(view);
    return;
  }
  if (!change.replace) return editor.skip_or_throw(change.if_not_exists, relation_exists(name.name));
  require_kind(*old, ModelObject::View);
  ViewDefinition& stored = stored_view(*old, editor);
  check_replacement(*old, columns);
  view.owner = stored.owner;
  stored = std::move(view);
  editor.require_views_unbroken();
}

void apply(const AlterRelation& change, ModelEditor& editor) {
  if (change.if_exists && !editor.names().find_table(change.name.schema, change.name.name))
    return editor.notice(fmt::format("relation {} does not exist, skipping", quoted(change.name.name)));
  const TablePtr table = editor.table(change.name);
  require_kind(*table, change.kind);
  editor.require_owner(*table);
  if (change.row_security) set_row_security(*table, *change.row_security, editor);
  const bool renames = !change.new_name.empty() || !change.new_schema.empty();
  if (!renames && change.owner.empty() && change.options.empty()) return;

  ViewDefinition& view = stored_view(*table, editor);
  set_options(change.options, view);
  if (!change.owner.empty()) view.owner = editor.owner(change.owner);
  if (!renames) return;
  change.column.empty() ? rename_view(*table, change, editor) : rename_column(*table, change, view, editor);
  editor.require_views_unbroken();
}

void apply(const SetComment& change, ModelEditor& editor) {
  CommentTarget target{{change.name.name}};
  if (change.kind == ModelObject::Schema) {
    const Schema* schema = editor.schema(change.name.name);
    if (!editor.user().owns(schema != nullptr ? schema->owner : ""))
      throw SqlError(SqlState::InsufficientPrivilege, "must be owner of schema {}", change.name.name);
  } else {
    const TablePtr table = editor.table(change.name);
    require_kind(*table, change.kind);
    if (change.kind == ModelObject::Table && table->view)
      throw SqlError(SqlState::WrongObjectType, "{} is not a table", quoted(table->name));
    editor.require_owner(*table);
    target = {name_of(*table),
              change.column.empty() ? "" : table->columns[position_of_column(*table, change.column)].name};
  }
  // An empty one hides the source's or the file's.
  editor.stored.comments[target] = change.text;
}

void drop_views(const DropObjects& change, ModelEditor& editor) {
  const std::string noun = change.kind == ModelObject::View ? "view" : "materialized view";
  std::set<RelationName> dropped;
  for (const TableName& name : change.names) {
    const TablePtr table = editor.names().find_table(name.schema, name.name);
    if (!table) {
      editor.skip_or_throw(change.if_exists,
                           {SqlState::UndefinedTable, "{} {} does not exist", noun, quoted(name.name)});
      continue;
    }
    require_kind(*table, change.kind);
    stored_view(*table, editor);
    dropped.insert(name_of(*table));
  }
  if (!dropped.empty()) editor.drop_relations(dropped, change.cascade, noun + ' ' + dropped.begin()->dotted());
}

}  // namespace sluice
