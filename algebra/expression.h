#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "core/value.h"

namespace sluice {

struct Function;
struct PlanNode;
struct ExprNode;
using Plan = std::shared_ptr<const PlanNode>;
using Expr = std::shared_ptr<const ExprNode>;

// Names one column across a whole query. Exactly one plan node defines each.
using ColumnId = std::uint32_t;

struct Column {
  ColumnId id = 0;
  Type type;
  bool operator==(const Column&) const = default;
};

// NotDistinct is IS NOT DISTINCT FROM.
enum class CompareOp : std::uint8_t { Equal, NotEqual, Less, LessEqual, Greater, GreaterEqual, NotDistinct };

enum class ExprKind : std::uint8_t {
  Column,     // `index` is its id; one that the node's inputs do not give belongs to an outer query
  Constant,   // `value`
  Parameter,  // `index`, from 0: the client's parameters, then literals lifted for the plan cache
  Call,       // the scalar `function` of `arguments`
  Cast,       // arguments[0] to `type`; also COLLATE, as a cast to the same type with a collation
  // arguments[0] `op` arguments[1]. They have the same base type and collation, except that int2, int4 and int8 mix
  // without casts, as do text, varchar and name.
  Compare,
  And,  // of two or more
  Or,
  Not,
  IsNull,    // of the value itself; the binder spells out the rule for rows
  Case,      // condition, result, condition, result, ..., else. Evaluated lazily, as is Coalesce
  Coalesce,  // the results of both have the node's base type
  InList,    // arguments[0] IN (the others), typed as for Compare
  AnyOf,     // arguments[0] `op` ANY (the array arguments[1]); with `function`, that operator stands for `op`
  AllOf,
  // Subqueries, over `subquery`. Decorrelation removes all three.
  Scalar,  // its first column; an error if it has several rows
  Exists,
  AnyRow,  // whether arguments[0], which reads the subquery's columns, holds for any row: true, false or NULL
  // Lets a source leave out rows whose `arguments` are not among the keys of the dependent join's feed `index`.
  // Made by the planner. The join checks again, so taking it as true changes no answer.
  KeyFilter,
};

struct ExprNode {
  ExprKind kind;
  Type type;
  std::vector<Expr> arguments = {};
  CompareOp op = CompareOp::Equal;
  std::uint32_t index = 0;
  const Function* function = nullptr;
  Value value = {};
  Plan subquery = nullptr;
};

Expr make_expr(ExprNode node);
Expr column_ref(Column column);
Expr constant(Value value);
Expr boolean(bool value);
Expr parameter(std::uint32_t index, Type type);
Expr call(const Function& function, std::vector<Expr> arguments, Type type);
Expr cast(Expr argument, Type type);  // `argument` itself if it has that type
Expr comparison(CompareOp op, Expr left, Expr right);
Expr conjunction(const std::vector<Expr>& terms);  // flattened; true for none
Expr disjunction(const std::vector<Expr>& terms);  // flattened; false for none
Expr negation(Expr argument);
Expr is_null(Expr argument);
Expr case_when(std::vector<Expr> arguments, Type type);
Expr coalesce(std::vector<Expr> arguments, Type type);
Expr with_arguments(const Expr& expr, std::vector<Expr> arguments);  // `expr` itself if they are the same

// The terms of an AND; none for true or null.
std::vector<Expr> conjuncts(const Expr& predicate);
bool is_true(const Expr& expr);  // the constant
bool is_subquery(const Expr& expr);
Column column_of(const Expr& reference);

// Structural; subqueries are equal only when they are the same plan.
bool same_expr(const Expr& left, const Expr& right);
std::size_t hash_expr(const Expr& expr);

CompareOp commuted(CompareOp op);  // a < b is b > a
const char* symbol_of(CompareOp op);

// Hands out the column ids of one query, and keeps the names by which plans show them.
class ColumnFactory {
 public:
  Column make(Type type, std::string name);
  Column copy_of(Column column) { return make(column.type, name_of(column.id)); }
  const std::string& name_of(ColumnId id) const { return names_[id]; }
  // For a shared subplan or a key feed.
  std::uint32_t next_handle() { return handles_++; }

 private:
  std::vector<std::string> names_;
  std::uint32_t handles_ = 0;
};

}  // namespace sluice
