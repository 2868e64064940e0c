#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <unordered_map>
#include <vector>

#include "sql/binder.h"
#include "sql/binding/hint_targets.h"
#include "sql/binding/operand.h"
#include "sql/parsing/tree.h"

namespace sluice {
struct TableReference;  // sql/views.h
struct User;
}  // namespace sluice

namespace sluice::binding {

// A column of a query or of a FROM item.
struct Target {
  std::string name;
  Operand value;
  Oid table_oid = 0;
  int column_number = 0;
};

inline Operands values_of(const std::vector<Target>& targets) {
  Operands values;
  for (const Target& target : targets) values.push_back(target.value);
  return values;
}

// A bound query. Each target is a column of the plan, or a constant or parameter whose type is still unknown.
struct Subquery {
  Plan plan;
  std::vector<Target> targets;
};

// The state of binding one statement.
class Binding {
 public:
  Binding(const BindContext& given, std::vector<Type> parameter_types, const WrittenHints& written);

  const BindContext& context;
  ColumnFactory columns;
  HintTargets hints;
  bool cacheable = true;
  const PgQuery__IntoClause* allowed_into = nullptr;
  // The names that scalar subqueries give to result columns.
  std::unordered_map<const PgQuery__SubLink*, std::string> subquery_names;
  // The columns that stand for those that the user may not read, with the error for a reference to each.
  std::unordered_map<ColumnId, SqlError> forbidden;
  void check_readable(const Target& column, int offset) const;

  // Of a view, policy or mask within a statement (see NestedBinding).
  Binding* outer = nullptr;
  std::size_t depth = 0;
  std::size_t nesting = 0;        // of the stored texts down to this one, together
  const User* subject = nullptr;  // in a policy or mask: whom it is applied to
  Oid protected_table = 0;        // in a policy: its table
  std::size_t stored_texts = 0;   // in the outermost: how many were bound
  // Set when only the types are wanted. It hears of each table, and no view, policy or mask is applied.
  const std::function<void(const TableReference&)>* describes = nullptr;

  Binding& outermost() { return outer != nullptr ? outer->outermost() : *this; }
  const User& session_user() { return outermost().context.names.user(); }
  const User& policy_subject() const { return subject != nullptr ? *subject : context.names.user(); }
  void keep_secret(Secrecy secrecy);  // from a user who is no admin
  // A nested binding takes over the statement's numbering of columns, subqueries and tables, and then gives it back.
  void continue_from(Binding& statement);
  void return_to(Binding& statement, int offset);

  Operand parameter_reference(int number, int offset);
  // Gives `type` to a parameter that had none where it was referred to.
  Expr infer_parameter(const Operand& reference, Type type);
  // The operand; if it refers to a parameter, with the type that this has got since.
  Operand refreshed(const Operand& operand);
  // A parameter in place of the constant, if it comes from a literal that the plan cache can read again.
  Operand lift(const Operand& constant);

  // A subquery expression. It may be used in several places: finish() gives each its own plan.
  Expr subquery_expression(ExprKind kind, Type type, Plan plan, std::vector<Expr> arguments = {});

  // Lifted literals are numbered after the parameters, so finding a parameter more calls for a second binding.
  bool lifted_too_early() const { return !lifted_.empty() && parameter_types_.size() != first_lifted_; }
  std::size_t parameter_count() const { return parameter_types_.size(); }

  BoundQuery finish(const Subquery& query);

 private:
  void check_parameters() const;

  std::vector<Type> parameter_types_;
  std::unordered_map<Expr, int> untyped_references_;  // with their offsets
  std::size_t first_lifted_;
  std::vector<LiftedLiteral> lifted_;
  std::uint32_t subqueries_ = 0;
  Secrecy secrecy_ = Secrecy::None;
};

}  // namespace sluice::binding
