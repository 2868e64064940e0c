#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "gateway/model/definitions.h"
#include "gateway/session/request.h"
#include "sql/model_change.h"
#include "sql/views.h"

namespace sluice {

// One statement's change to the stored model, with what it needs to look up.
class ModelEditor {
 public:
  ModelEditor(Request& statement, Model& edited);

  Request& request;
  Model& stored;  // the one to change

  // These are as they were before the statement.
  const Model& file() const { return *file_->model; }
  const Model& model() const { return *config().model; }
  const Config& config() const { return *names_->scope().config; }
  const Catalog& catalog() const { return *names_->scope().catalog; }
  const SessionCatalog& names() const { return *names_; }
  const User& user() const { return *names_->scope().user; }

  // The catalog with the changes so far.
  std::shared_ptr<const Catalog> changed_catalog() const;
  // Throws if the changes so far break a view that could be read.
  void require_views_unbroken() const;

  void notice(const std::string& text) const;
  // Throws the error, or with `lenient` says that the statement skips this.
  void skip_or_throw(bool lenient, const SqlError& error) const;
  void require_admin(std::string_view action) const;
  void require_owner(const Table& table) const;

  // With CURRENT_USER and SESSION_USER replaced. These throw 42704 for a role that does not exist.
  std::string role(const std::string& name, bool may_be_public = false) const;
  std::set<std::string> roles(const std::vector<std::string>& names, bool may_be_public = false) const;
  std::string owner(const std::string& name) const;  // also throws unless the user may give things to it

  TablePtr find_any(const RelationName& name) const;  // whether or not the user sees it
  // A table or view that can have rights, policies and comments.
  TablePtr table(const TableName& name) const;
  // Null for "public" while nothing is in it. Throws 3F000.
  const Schema* schema(const std::string& name) const;

  LiteralStyle style() const;
  // The text, with its schema before each bare table name, so that it means the same to every session.
  static std::string qualified(std::string sql, std::vector<TableReference> references);

  // Removes these relations' rights, policies and comments, and the views among them. Throws for views that read
  // them, unless `cascade` drops those too.
  void drop_relations(std::set<RelationName> dropped, bool cascade, const std::string& what);
  // Throws 2BP01 if a policy or mask of another table reads one of these.
  void require_unread_by_policies(const std::set<RelationName>& relations, const std::string& what) const;

 private:
  std::shared_ptr<const Config> file_;
  std::shared_ptr<const SessionCatalog> names_;
};

RelationName name_of(const Table& table);
SqlError defined_in_file(const std::string& what);
SqlError still_needed(const std::string& what, const std::string& detail);
// Throws 42809 unless the table is what the statement calls it.
void require_kind(const Table& table, ModelObject kind);

}  // namespace sluice
