#include "planner/joins/remote_joins.h"

#include <algorithm>
#include <cmath>

#include "algebra/describe.h"
#include "planner/alternatives/alternatives.h"

namespace sluice {
namespace {

constexpr Relations kAbove = ~Relations{0};

bool has_join(const SourceProfile& profile, JoinKind kind) {
  return std::find(profile.joins.begin(), profile.joins.end(), kind) != profile.joins.end();
}

}  // namespace

RemoteJoins::RemoteJoins(const JoinGraph& graph, const ColumnSet& needed, Placer& placer)
    : graph_(graph), placer_(placer) {
  std::map<ColumnId, Relations> readers;
  for (const ColumnId id : needed) readers[id] = kAbove;
  for (const JoinGraph::Predicate& predicate : graph.predicates()) {
    for (const ColumnId id : columns_read(predicate.expr)) readers[id] |= predicate.reads;
  }
  const auto& relations = graph.relations();
  for (std::size_t i = 0; i < relations.size(); ++i) {
    for (const ColumnId id : columns_read(relations[i].join)) readers[id] |= only(i) | relations[i].needs;
  }
  ColumnSet read;
  for (const auto& [id, by] : readers) {
    if (graph.owner_of(id) == 0) continue;
    read.insert(id);
    wanted_.push_back({id, graph.owner_of(id), by,
                       graph.estimate().columns.contains(id) ? graph.estimate().columns.at(id).width : 1});
  }
  for (const JoinGraph::Relation& relation : relations) placements_.push_back(&placer.place(relation.plan, read));
}

ColumnSet RemoteJoins::needed_from(Relations set) const {
  ColumnSet needed;
  for (const Wanted& wanted : wanted_) {
    if ((wanted.owner & set) != 0 && (is_single(set) || !includes(set, wanted.readers) || wanted.readers == kAbove))
      needed.insert(wanted.column);
  }
  return needed;
}

const Remote* RemoteJoins::remote_of_relation(std::size_t relation) const {
  for (const Remote& remote : placements_[relation]->remotes) {
    // A residual filter is applied after the source's joins, which is too late for a padded side or a volatile term.
    const bool can_wait = remote.residual.empty() ||
                          (!graph_.relations()[relation].is_attached() && !is_volatile(conjunction(remote.residual)));
    if (remote.shipped.empty() && can_wait) return &remote;
  }
  return nullptr;
}

std::vector<Plan> RemoteJoins::fragments_of(Relations set) const {
  std::vector<Plan> fragments;
  for (const std::size_t i : members_of(set)) fragments.push_back(remote_of_relation(i)->fragment);
  return fragments;
}

const Verdict& RemoteJoins::verdict_on(const JoinGraph::Predicate& predicate, const Source& source) {
  const auto [entry, is_new] = predicate_verdicts_.try_emplace(&predicate);
  if (!is_new) return entry->second;
  std::vector<Plan> inputs = fragments_of(predicate.reads);
  for (const std::size_t i : members_of(predicate.reads)) {
    // A mark is no column of any input, so a stand-in gives it.
    const Join& join = graph_.relations()[i].join;
    if (join.kind == JoinKind::Mark) inputs[0] = extended(inputs[0], {{join.mark, boolean(true)}});
  }
  return entry->second = placer_.check(predicate.expr, inputs, source);
}

const Verdict& RemoteJoins::verdict_on_attaching(std::size_t relation, const Source& source) {
  const auto [entry, is_new] = attachment_verdicts_.try_emplace(relation);
  if (!is_new) return entry->second;
  const JoinGraph::Relation& attached = graph_.relations()[relation];
  if (!has_join(profile_of(source), attached.join.kind)) {
    return entry->second = {Fidelity::Refused,
                            fmt::format("its capabilities have no {} join", name_of(attached.join.kind))};
  }
  const Expr condition = conjunction({attached.join.condition, attached.join.mark_test});
  return entry->second = placer_.check(condition, fragments_of(attached.needs | only(relation)), source);
}

const Source* RemoteJoins::source_of(Relations set) {
  const Source* source = nullptr;
  const std::vector<std::size_t> members = members_of(set);
  for (const std::size_t i : members) {
    const Remote* remote = remote_of_relation(i);
    if (remote == nullptr || (source != nullptr && source->name != remote->source->name)) return nullptr;
    source = remote->source.get();
  }
  if (members.size() == 1 || source == nullptr) return source;
  const SourceProfile& profile = profile_of(*source);
  if (!placer_.steering().join_pushdown || members.size() > profile.max_tables || !has_join(profile, JoinKind::Inner))
    return nullptr;
  const auto is_refused = [&](std::size_t i) {
    return graph_.relations()[i].is_attached() && !verdict_on_attaching(i, *source).exact();
  };
  return std::any_of(members.begin(), members.end(), is_refused) ? nullptr : source;
}

double RemoteJoins::transfer_cost(Relations set, const Source& source) const {
  double columns = 0;
  double bytes = 0;
  for (const Wanted& wanted : wanted_) {
    if ((wanted.owner & set) == 0 || (!is_single(set) && includes(set, wanted.readers) && wanted.readers != kAbove))
      continue;
    ++columns;
    bytes += wanted.width;
  }
  return Placer::transfer_cost(source, graph_.rows(set), columns, bytes);
}

double RemoteJoins::key_cost(const Source& source, const Probe& probe) const {
  const double further_queries = std::ceil(probe.size.keys / placer_.keys_per_query(source)) - 1;
  return probe.size.keys * static_cast<double>(probe.keys.size()) * profile_of(source).costs.key +
         further_queries * placer_.query_cost(source);
}

double RemoteJoins::fetch_cost(Relations set, const Probe* probe) {
  const Source& source = *source_of(set);
  // The rows that only the gateway can filter out travel too.
  double surplus = 1;
  for (const std::size_t i : members_of(set)) {
    surplus *= placer_.estimator().of(remote_of_relation(i)->fragment).rows / graph_.relations()[i].rows;
  }
  for (const JoinGraph::Predicate& predicate : graph_.predicates()) {
    if (is_single(set) || !includes(set, predicate.reads) || verdict_on(predicate, source).exact()) continue;
    surplus /= predicate.group < 0 ? std::max(predicate.selectivity, 1e-9)
                                   : selectivity(predicate.expr, graph_.estimate(), placer_.estimator().context());
  }
  const double cost = placer_.query_cost(source) + placer_.work().of_joins(graph_, set, probe);
  if (probe == nullptr) return cost + transfer_cost(set, source) * surplus;
  return cost + transfer_cost(set, source) * surplus * probe->size.selectivity + key_cost(source, *probe);
}

Remote RemoteJoins::remote_of(Relations set, const std::vector<Expr>& key_filters) {
  Remote joined{remote_of_relation(first_of(set))->source, nullptr};
  std::vector<JoinGraph::Part> parts;
  for (const std::size_t i : members_of(set)) {
    Plan plan = graph_.relations()[i].plan;
    for (const Expr& filter : key_filters) {
      if (graph_.relations_read(filter) != only(i)) continue;
      if (Plan narrowed = push_key_filter(plan, filter)) plan = narrowed;
    }
    const Remote* own = remote_of_relation(i);
    for (const Remote& narrowed : placer_.place(plan, needed_from(only(i))).remotes) {
      if (narrowed.shipped.empty() && narrowed.residual.size() == own->residual.size()) own = &narrowed;
    }
    parts.emplace_back(only(i), own->fragment);
    joined.residual.insert(joined.residual.end(), own->residual.begin(), own->residual.end());
    joined.reasons.insert(joined.reasons.end(), own->reasons.begin(), own->reasons.end());
  }
  std::vector<Expr> inexact;
  joined.fragment = graph_.assemble(std::move(parts), [&](const JoinGraph::Predicate& predicate) {
    const bool is_exact = verdict_on(predicate, *joined.source).exact();
    if (!is_exact) inexact.push_back(predicate.expr);
    return is_exact;
  });
  return placer_.with_filter(std::move(joined), inexact);
}

std::optional<Remote> RemoteJoins::shipped_to(Relations set, const Option& others) {
  const Relations rest = graph_.all() & ~set;
  std::vector<JoinGraph::Part> parts;
  for (const std::size_t i : members_of(set)) {
    const Remote* own = remote_of_relation(i);
    if (own == nullptr || !own->residual.empty() || own->source != remote_of_relation(first_of(set))->source)
      return std::nullopt;
    parts.emplace_back(only(i), remote_of_relation(i)->fragment);
  }
  const Plan logical = graph_.assemble(graph_.parts_of(rest));
  const std::vector<Column> columns = columns_among(logical->output, needed_from(rest));
  if (columns.empty()) return std::nullopt;
  const Plan shipped = make_plan(Shipped{0, columns});
  placer_.estimator().declare(shipped, placer_.estimator().of(logical));
  parts.emplace_back(rest, shipped);

  // The source scan takes its input's columns by position.
  const auto build = [placer = &placer_, others, shipped] {
    Step input = others.build();
    if (input->output == shipped->output) return input;
    return placer->make_step(Project{passed_on(shipped->output)}, {input}, shipped->output,
                             placer->estimator().of(shipped), others.cost);
  };
  return Remote{
      remote_of_relation(first_of(set))->source, graph_.assemble(std::move(parts)), {}, {}, {{others.cost, build}}};
}

std::optional<NotPushed> RemoteJoins::reason_apart(Relations left, Relations right) {
  const Source* source = source_of(left);
  const Source* other = source_of(right);
  if (source == nullptr || other == nullptr || source->name != other->name) return std::nullopt;
  std::string reason;
  for (const JoinGraph::Predicate* predicate : graph_.link(left, right).predicates) {
    if (!verdict_on(*predicate, *source).exact()) reason = verdict_on(*predicate, *source).reason;
  }
  if (graph_.is_lone_attachment(right) && !verdict_on_attaching(first_of(right), *source).exact()) {
    reason = verdict_on_attaching(first_of(right), *source).reason;
  }
  return NotPushed{source->name, placer_.steering().join_pushdown ? reason : "pushing joins is off"};
}

}  // namespace sluice
