#include "gateway/cache/cache_hint.h"

#include <algorithm>

#include "algebra/traversal.h"
#include "core/codec.h"
#include "functions/function.h"
#include "gateway/cache/result_cache.h"
#include "gateway/session/session.h"

namespace sluice {
namespace {

constexpr std::chrono::milliseconds kDefaultLifetime = std::chrono::minutes(1);
constexpr std::chrono::milliseconds kLongestLifetime = std::chrono::hours(24 * 365);

// Functions that are called for what they do.
constexpr std::string_view kActions[] = {"set_config", "setseed", "pg_cancel_backend", "pg_terminate_backend"};
// Those that tell two sessions of one user apart.
constexpr std::string_view kOfSession[] = {"pg_backend_pid",   "inet_client_addr",  "inet_client_port",
                                           "inet_server_addr", "pg_my_temp_schema", "pg_client_encoding",
                                           "txid_current",     "diagnose"};

// What a result depends on besides the sources, its user and the settings that shape plans.
struct Dependencies {
  std::string obstacle;
  bool settings = false;
  bool session = false;

  void add(const Function& function) {
    const auto is_among = [&](std::span<const std::string_view> names) {
      return std::find(names.begin(), names.end(), function.name) != names.end();
    };
    if (is_among(kActions)) obstacle = fmt::format("the query calls {}", function.name);
    settings = settings || function.name == "current_setting";
    session = session || is_among(kOfSession);
  }

  void add(const PlanNode& node) {
    if (const auto* scan = node.as<Scan>()) {
      if (scan->table->kind == TableKind::Temporary) obstacle = "the query reads a temporary table";
      if (scan->table->kind == TableKind::System) settings = session = true;
    }
    if (const auto* expand = node.as<Expand>()) {
      for (const SetCall& call : expand->calls) add(*call.function);
    }
    for_each_expression(node.op, [&](const Expr& expr) {
      contains(expr, [&](const Expr& part) {
        if (part->function != nullptr) add(*part->function);
        return false;
      });
    });
  }
};

Dependencies dependencies_of(const Plan& plan) {
  Dependencies found;
  for_each_node(plan, [&](const Plan& node) { found.add(*node); });
  return found;
}

std::string obstacle_in(Request& request) {
  const SettingsDigest& digest = request.digest();
  if (request.gateway().result_cache().largest_result() == 0) return "result_cache_size is 0";
  if (digest.drops_rows) return "last0_mode is on";
  return request.reads_own_transaction() ? "the transaction must see its own snapshot and writes" : "";
}

void append_part(std::string& key, std::string_view part) {
  key.append(std::to_string(part.size())).append(":") += part;
}

}  // namespace

std::optional<CacheUse> cache_use_of(const BoundQuery& query, std::span<const Value> parameters, bool as_text,
                                     Request& request) {
  const auto hint = std::find_if(query.hints.begin(), query.hints.end(),
                                 [](const Hint& one) { return one.kind == HintKind::Cache && one.problem.empty(); });
  if (hint == query.hints.end()) return std::nullopt;
  const std::chrono::milliseconds asked(hint->amount.value_or(kDefaultLifetime.count()));
  const Dependencies dependencies = dependencies_of(query.plan);
  CacheUse use = {*hint, std::min(asked, kLongestLifetime),
                  dependencies.obstacle.empty() ? obstacle_in(request) : dependencies.obstacle};
  if (!use.obstacle.empty()) return use;

  // The scope's key has the user and the version of every grant and policy, so a change of these misses at once.
  use.key = as_text ? "t" : "b";
  append_part(use.key, request.scope().key);
  append_part(use.key, request.query_text());
  append_part(use.key, dependencies.settings ? request.digest().settings.all_values() : "");
  append_part(use.key, dependencies.session ? std::to_string(request.connection().backend_pid) : "");
  for (const Value& parameter : parameters) {
    append_part(use.key, std::to_string(oid_of(parameter.type())) + (parameter.is_null() ? "n" : "v"));
    if (!parameter.is_null()) append_part(use.key, to_text(parameter));
  }
  return use;
}

}  // namespace sluice
