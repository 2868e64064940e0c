#include "gateway/session/prepared_statement.h"

#include <algorithm>

#include "core/big_endian.h"
#include "gateway/session/session.h"
#include "gateway/statements/statements.h"
#include "sql/fingerprint.h"
#include "sql/parser.h"
#include "sql/redaction.h"

namespace sluice {
namespace {

// Longer texts are seldom repeated, and would crowd out those that are.
constexpr std::size_t kMaxCachedTextBytes = std::size_t{256} << 10U;

// The result lasts until this thread scans again.
const ScannedText& scan(std::string_view text) {
  thread_local ScannedText scanned;
  scan_literals(text, scanned);
  return scanned;
}

bool same_types(std::span<const ResultColumn> left, std::span<const ResultColumn> right) {
  return std::equal(left.begin(), left.end(), right.begin(), right.end(),
                    [](const auto& a, const auto& b) { return a.name == b.name && a.column.type == b.column.type; });
}

}  // namespace

PreparedStatement::PreparedStatement(SharedText text, StatementPtr statement, DeclaredParameters declared, bool alone)
    : text_(std::move(text)),
      statement_(std::move(statement)),
      declared_(std::move(declared)),
      alone_(alone && text_->size() <= kMaxCachedTextBytes) {}

std::vector<std::shared_ptr<PreparedStatement>> PreparedStatement::from_text(Request& request,
                                                                             const DeclaredParameters& declared) {
  // The last scope will do, since bind() checks it; taking the present one could make a SET wait for the catalog.
  if (const BindingScope* scope = request.session().scopes().last()) {
    auto cached = std::make_shared<PreparedStatement>(request.text(), nullptr, declared, /*alone=*/true);
    if (cached->find_cached(request, *scope)) {
      request.offer_fingerprint(cached->sql(), cached->query()->fingerprint());
      return {std::move(cached)};
    }
  }
  std::vector<Statement> parsed = parse_sql(*request.text());
  std::vector<std::shared_ptr<PreparedStatement>> statements;
  statements.reserve(parsed.size());
  for (Statement& statement : parsed) {
    statements.push_back(std::make_shared<PreparedStatement>(
        request.text(), std::make_shared<const Statement>(std::move(statement)), declared, parsed.size() == 1));
  }
  return statements;
}

std::string_view PreparedStatement::sql() const {
  const std::string_view whole = *text_;
  return alone_ || !statement_ ? whole : whole.substr(statement_->offset, statement_->length);
}

const std::string& PreparedStatement::cache_key(const BindingScope& scope, const ScannedText& scanned) const {
  thread_local std::string key;
  key = scope.key;
  key.push_back(declared_.infer ? '+' : '.');
  append_big_endian<std::uint32_t>(key, static_cast<std::uint32_t>(declared_.types.size()));
  for (const Type type : declared_.types) append_big_endian<Oid>(key, oid_of(type));
  return key += scanned.shape;
}

bool PreparedStatement::find_cached(Request& request, const BindingScope& scope) {
  if (!alone_ || request.digest().plan_cache_bytes == 0) return false;
  const ScannedText& scanned = scan(*text_);
  EvalContext evaluation = request.evaluation();
  evaluation.object_names = scope.catalog.get();
  std::vector<Value> lifted;
  auto query = request.session().plans().find(request.digest().plan_cache_bytes, cache_key(scope, scanned),
                                              scanned.literals, evaluation, lifted);
  if (!query) return false;
  adopt(std::move(query), std::move(lifted), scope);
  return true;
}

void PreparedStatement::bind_anew(Request& request) {
  if (!statement_) statement_ = std::make_shared<const Statement>(std::move(parse_sql(*text_).front()));
  const bool shared = alone_ && request.digest().plan_cache_bytes > 0;
  const ScannedText scanned = shared ? scan(*text_) : ScannedText();
  BindContext context = request.bind_context();
  context.parameter_types = declared_.types;
  context.infer_parameters = declared_.infer;
  context.literals = scanned.literals;
  auto query =
      std::make_shared<const CachedQuery>(bind_query(*statement_->as<QueryStatement>(), context), scanned.literals,
                                          shared && !without_secrets(*text_) ? fingerprint_of(*text_) : "");
  if (shared)
    request.session().plans().add(request.digest().plan_cache_bytes, cache_key(request.scope(), scanned), query);
  std::vector<Value> lifted;
  for (const LiftedLiteral& literal : query->bound().lifted) lifted.push_back(literal.value);
  adopt(std::move(query), std::move(lifted), request.scope());
}

void PreparedStatement::adopt(std::shared_ptr<const CachedQuery> query, std::vector<Value> lifted,
                              const BindingScope& scope) {
  if (result_fixed_ && query_ && !same_types(query_->bound().result, query->bound().result)) {
    throw SqlError(SqlState::FeatureNotSupported, "cached plan must not change result type");
  }
  query_ = std::move(query);
  lifted_ = std::move(lifted);
  scope_serial_ = scope.serial;
}

void PreparedStatement::bind(Request& request) {
  request.steer_as(sql(), kept_settings);
  const bool is_bound = query_ && scope_serial_ == request.scope().serial;
  if (!is_bound && !find_cached(request, request.scope())) bind_with_fresh_names(request, [&] { bind_anew(request); });
  request.offer_fingerprint(sql(), query_->fingerprint());
}

void PreparedStatement::infer_parameters(Request& request) {
  if (is_query()) {
    bind(request);
    declared_.types = query_->bound().parameter_types;
  } else if (!is_empty()) {
    declared_.types = parameter_types_of(*statement_, declared_.types, request);
  }
  declared_.infer = false;
}

}  // namespace sluice
