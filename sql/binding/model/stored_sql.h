#pragma once

#include <memory>
#include <string>

#include "catalog/model.h"
#include "sql/binding/scope.h"

namespace sluice::binding {

inline constexpr std::string_view kExpressionPrefix = "SELECT (";

// The tree of a view's query, or of one expression, whose offsets count as if kExpressionPrefix came first.
QueryStatement stored_query(const std::string& sql);
Syntax stored_expression(const std::string& sql);

// Binds stored SQL as a part of a statement. While it lives, it has the statement's column ids, and `outer` is not
// to be used.
class NestedBinding {
 public:
  NestedBinding(Binding& outer, std::shared_ptr<const NameResolver> names, const std::string& sql,
                const LiteralStyle& style, const WrittenHints& hints = nullptr, int offset = -1);
  ~NestedBinding();
  NestedBinding(const NestedBinding&) = delete;
  NestedBinding& operator=(const NestedBinding&) = delete;

  Binding& operator*() { return inner_; }
  Binding* operator->() { return &inner_; }

 private:
  Binding& outer_;
  int offset_;
  std::shared_ptr<const NameResolver> names_;
  EvalContext evaluation_;
  BindContext context_;
  Binding inner_;
};

// `evaluation`, but reading literals as their author's session did.
EvalContext with_style(const EvalContext& evaluation, const LiteralStyle& style, const NameResolver& names);

// A policy's condition or, with `column`, a mask, over the columns of `row`.
Expr bind_row_expression(Binding& binding, const std::string& sql, const Relation& row, const TableColumn* column);

// The query of a gateway's view, as a relation with its table's columns. `offset` is that of the reference to it.
Relation expand_view(Binding& binding, const TablePtr& view, int offset);

}  // namespace sluice::binding
