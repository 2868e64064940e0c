#pragma once

#include <memory>
#include <span>
#include <vector>

#include "gateway/session/request.h"
#include "planner/plan_cache.h"

namespace sluice {

// The types that a statement is given for its parameters.
struct DeclaredParameters {
  std::vector<Type> types;  // Unknown where it is left to inference
  bool infer = false;       // whether there may be more
};

// One statement of a text, with its binding if it is a query.
class PreparedStatement {
 public:
  // `alone` says that the text holds nothing else, so that the plan cache can know the statement by it.
  PreparedStatement(SharedText text, StatementPtr statement, DeclaredParameters declared, bool alone);

  // The statements of the request's text. A query that the plan cache has is not parsed.
  static std::vector<std::shared_ptr<PreparedStatement>> from_text(Request& request,
                                                                   const DeclaredParameters& declared);

  const SharedText& text() const { return text_; }
  std::string_view sql() const;
  bool is_empty() const { return !statement_ && !query_; }
  bool is_query() const { return query_ || (statement_ && statement_->as<QueryStatement>() != nullptr); }
  const Statement& statement() const { return *statement_; }  // when it is neither
  template <class Kind>
  const Kind* as() const {  // for any kind but a query
    return statement_ ? statement_->as<Kind>() : nullptr;
  }

  // Binds a query, unless it is bound for the request's view of the catalog.
  void bind(Request& request);
  const std::shared_ptr<const CachedQuery>& query() const { return query_; }
  const std::vector<Value>& lifted() const { return lifted_; }
  // From here on, binding again must give the same columns.
  void fix_result() { result_fixed_ = true; }

  std::span<const Type> parameter_types() const { return declared_.types; }
  // Works out the types of all parameters, which then stay.
  void infer_parameters(Request& request);

  // The values that CONTROL QUERY DEFAULT has changed since it was prepared.
  KeptSettings kept_settings;

  // For pg_prepared_statements.
  std::int64_t prepared_at = 0;
  bool from_sql = false;

 private:
  const std::string& cache_key(const BindingScope& scope, const ScannedText& scanned) const;
  bool find_cached(Request& request, const BindingScope& scope);
  void bind_anew(Request& request);
  void adopt(std::shared_ptr<const CachedQuery> query, std::vector<Value> lifted, const BindingScope& scope);

  SharedText text_;
  StatementPtr statement_;
  DeclaredParameters declared_;
  bool alone_;
  bool result_fixed_ = false;
  std::shared_ptr<const CachedQuery> query_;
  std::vector<Value> lifted_;
  std::uint64_t scope_serial_ = 0;
};

// Calls `bind` again if a name is missing only because the catalog is out of date.
template <class Bind>
auto bind_with_fresh_names(Request& request, Bind bind) {
  try {
    return bind();
  } catch (const SqlError& error) {
    if (error.state() != SqlState::UndefinedTable && error.state() != SqlState::UndefinedColumn) throw;
    const std::uint64_t before = request.scope().serial;
    request.reread_catalog();
    if (request.scope().serial == before) throw;
  }
  return bind();
}

}  // namespace sluice
