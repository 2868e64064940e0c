#include "planner/estimates/join_graph.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <utility>

#include "algebra/properties.h"
#include "planner/estimates/estimator.h"
#include "planner/estimates/key_domains.h"
#include "planner/inspection.h"
#include "planner/rewrites/implied_predicates.h"

namespace sluice {
namespace {

constexpr std::size_t kMostRelations = 128;

}  // namespace

std::size_t first_of(Relations set) {
  const auto low = static_cast<std::uint64_t>(set);
  return low != 0 ? std::countr_zero(low) : 64 + std::countr_zero(static_cast<std::uint64_t>(set >> 64U));
}

int size_of(Relations set) {
  return std::popcount(static_cast<std::uint64_t>(set)) + std::popcount(static_cast<std::uint64_t>(set >> 64U));
}

std::vector<std::size_t> members_of(Relations set) {
  std::vector<std::size_t> members;
  for (; set != 0; set &= set - 1) members.push_back(first_of(set));
  return members;
}

bool is_join_region(const Plan& plan) {
  if (const auto* filter = plan->as<Filter>()) return !is_volatile(filter->predicate) && is_join_region(plan->input());
  const auto* join = plan->as<Join>();
  return join != nullptr && !join->lateral && join->kind != JoinKind::Full && !is_volatile(join->condition);
}

std::vector<JoinKey> take_join_keys(std::vector<Expr>& terms, const ColumnSet& left, const ColumnSet& right) {
  std::vector<JoinKey> keys;
  std::erase_if(terms, [&](const Expr& term) {
    const auto equality = split_equality(term, right);
    if (!equality || !intersects(columns_read(equality->outside), left)) return false;
    keys.push_back({equality->outside, equality->inside, equality->nulls_match});
    return true;
  });
  return keys;
}

JoinGraph::JoinGraph(const Plan& root, Estimator& estimator) : context_(estimator.context()) {
  std::vector<Expr> terms;
  flatten(root, terms, 0);
  for (std::size_t i = 0; i < relations_.size(); ++i) {
    Relation& relation = relations_[i];
    const Estimate& own = estimator.of(relation.plan);
    relation.rows = relation.factor = own.rows;
    estimate_.guessed = estimate_.guessed || own.guessed;
    for (const Column column : relation.plan->output) {
      owners_[column.id] = only(i);
      estimate_.columns[column.id] = own.columns.at(column.id);
    }
    if (relation.join.kind == JoinKind::Mark) owners_[relation.join.mark.id] = only(i);
    if (relation.is_attached()) attached_ |= only(i);
  }
  estimate_.rows = 1e18;
  columns_ = estimate_.columns;
  for (const std::size_t i : members_of(attached_)) attach(relations_[i], only(i));
  add_predicates(terms);
  find_composite_keys();
  for (auto& [id, column] : estimate_.columns) {
    if (group_of_.contains(id)) column.distinct = distinct_in(column_ref({id, {}}), all());
  }
  estimate_.set_rows(rows(all()));
}

// `reserved` counts the relations that are still to come after this plan's.
void JoinGraph::flatten(const Plan& plan, std::vector<Expr>& terms, std::size_t reserved) {
  if (!is_join_region(plan) || relations_.size() + reserved + 2 > kMostRelations) {
    relations_.push_back({plan, {JoinKind::Inner, boolean(true)}});
    return;
  }
  const auto* join = plan->as<Join>();
  flatten(plan->input(), terms, reserved + (join != nullptr ? 1 : 0));
  if (join != nullptr && join->kind != JoinKind::Inner) {
    relations_.push_back({plan->inputs[1], *join});
    return;
  }
  if (join != nullptr) flatten(plan->inputs[1], terms, reserved);
  for (const Expr& term : conjuncts(join != nullptr ? join->condition : plan->as<Filter>()->predicate))
    terms.push_back(term);
}

Relations JoinGraph::owner_of(ColumnId column) const {
  const auto found = owners_.find(column);
  return found == owners_.end() ? 0 : found->second;
}

Relations JoinGraph::relations_read(const Expr& expr) const {
  Relations read = expr->kind == ExprKind::Column ? owner_of(expr->index) : 0;
  for (const Expr& argument : expr->arguments) read |= relations_read(argument);
  return read;
}

void JoinGraph::attach(Relation& relation, Relations own) {
  constexpr double kLeastUnmatched = 0.1;
  const Join& join = relation.join;
  const Expr all_terms = conjunction({join.condition, join.mark_test});
  relation.needs = relations_read(all_terms) & ~own;
  std::vector<Expr> rest = conjuncts(join.condition);
  const ColumnSet right = ids_of(relation.plan->output);
  ColumnSet left = columns_read(all_terms);
  std::erase_if(left, [&](ColumnId id) { return (owner_of(id) & relation.needs) == 0; });
  relation.keys = take_join_keys(rest, left, right);

  const FeedEstimate present = feed(relation.keys, false, own);
  const double partners = relation.rows / present.keys * selectivity(conjunction(rest), estimate_, context_);
  const double matched = present.selectivity * std::min(partners, 1.0);
  switch (join.kind) {
    case JoinKind::Left: relation.factor = std::max(present.selectivity * partners, 1.0); break;
    case JoinKind::Semi: relation.factor = matched; break;
    case JoinKind::Anti: relation.factor = std::max(1 - matched, kLeastUnmatched); break;
    default: relation.factor = 1;
  }
  for (const ColumnId id : right) {
    ColumnEstimate& column = estimate_.columns.at(id);
    column.null_fraction = std::max(column.null_fraction, 1 - matched);
  }
}

void JoinGraph::add_predicate(const Expr& expr, int group) {
  Predicate predicate{expr, relations_read(expr), 1, group};
  if (group < 0) predicate.selectivity = selectivity(expr, estimate_, context_);
  if (expr->kind == ExprKind::Or && !is_single(predicate.reads)) {
    // What it implies for each relation was applied to that relation already.
    for (const std::size_t i : members_of(predicate.reads & ~attached_)) {
      Estimate unfiltered{1e18, false, columns_};
      const double applied =
          selectivity(implied_predicate(expr, ids_of(relations_[i].plan->output)), unfiltered, context_);
      predicate.selectivity = std::min(predicate.selectivity / std::max(applied, 1e-9), 1.0);
    }
  }
  if (expr->kind == ExprKind::Compare && (expr->op == CompareOp::Equal || expr->op == CompareOp::NotDistinct)) {
    const Relations left = relations_read(expr->arguments[0]);
    const Relations right = relations_read(expr->arguments[1]);
    if (left != 0 && right != 0 && (left & right) == 0) predicate.left_reads = left;
  }
  // No join would apply a term on fewer than two relations, unless it is on an attached one; the last join does.
  if (is_single(predicate.reads) && (predicate.reads & attached_) == 0) predicate.reads = all();
  predicates_.push_back(std::move(predicate));
}

void JoinGraph::add_predicates(const std::vector<Expr>& terms) {
  constexpr std::size_t kLargestGroup = 8;
  std::vector<Expr> equalities;
  std::copy_if(terms.begin(), terms.end(), std::back_inserter(equalities),
               [&](const Expr& term) { return equates_columns(term) && (relations_read(term) & attached_) == 0; });
  for (std::vector<Column>& group : equal_columns(equalities)) {
    Relations owners = 0;
    for (const Column column : group) owners |= owner_of(column.id);
    if (members_of(owners).size() != group.size() || group.size() > kLargestGroup) continue;
    bound_by_key(group, columns_);
    aim_at_referring_range(group, columns_);
    aim_at_referring_range(group, estimate_.columns);
    std::sort(group.begin(), group.end(),
              [&](Column a, Column b) { return columns_.at(a.id).domain < columns_.at(b.id).domain; });
    for (std::size_t i = 0; i < group.size(); ++i) {
      group_of_[group[i].id] = static_cast<int>(groups_.size());
      for (std::size_t j = 0; j < i; ++j) {
        add_predicate(comparison(CompareOp::Equal, column_ref(group[j]), column_ref(group[i])),
                      static_cast<int>(groups_.size()));
      }
    }
    groups_.push_back(std::move(group));
  }
  for (const Expr& term : terms) {
    const bool is_grouped = equates_columns(term) && (relations_read(term) & attached_) == 0 &&
                            group_of_.contains(term->arguments[0]->index);
    if (!is_grouped) add_predicate(term, -1);
  }
}

double JoinGraph::composite_correction(std::size_t first, std::size_t second) const {
  std::array<ColumnSet, 2> joined;
  double combinations = 1;
  for (const std::vector<Column>& group : groups_) {
    const auto column_of = [&](std::size_t relation) {
      return std::ranges::find(group, only(relation), [&](Column column) { return owner_of(column.id); });
    };
    const std::array sides = {column_of(first), column_of(second)};
    if (sides[0] == group.end() || sides[1] == group.end()) continue;
    for (const std::size_t side : {0, 1}) joined[side].insert(sides[side]->id);
    combinations *= std::max(columns_.at(sides[0]->id).domain, columns_.at(sides[1]->id).domain);
  }
  if (joined[0].size() < 2) return 1;
  double keys = 0;
  for (const std::size_t side : {0, 1}) {
    const Relation& relation = relations_[side == 0 ? first : second];
    const Scan* scan = filtered_scan(relation.plan);
    if (is_unique(relation.plan, joined[side]))
      keys = std::max(keys, scan != nullptr ? estimate_scan(*scan).rows : relation.rows);
  }
  return keys == 0 ? 1 : combinations / keys;
}

// Those with the greatest correction come first.
void JoinGraph::find_composite_keys() {
  std::map<std::pair<Relations, Relations>, int> shared_groups;
  for (const Predicate& predicate : predicates_) {
    const Relations first = only(first_of(predicate.reads));
    if (predicate.group < 0 || ++shared_groups[{first, predicate.reads & ~first}] != 2) continue;
    const double correction = composite_correction(first_of(first), first_of(predicate.reads & ~first));
    if (correction > 1) composite_keys_.push_back({first, predicate.reads & ~first, correction});
  }
  std::ranges::stable_sort(composite_keys_, std::greater(), &CompositeKey::correction);
}

double JoinGraph::rows(Relations set) const {
  if (is_single(set)) return relations_[first_of(set)].rows;
  if (const auto known = rows_.find(set); known != rows_.end()) return known->second;
  // In logarithms, since 100 tables' rows overflow a double before their predicates bring them back.
  double log_rows = 0;
  const auto multiply = [&](double factor) { log_rows += std::log(std::max(factor, 1e-12)); };
  for (Relations rest = set; rest != 0; rest &= rest - 1) multiply(relations_[first_of(rest)].factor);
  for (const Predicate& predicate : predicates_) {
    if (predicate.group < 0 && includes(set, predicate.reads)) multiply(predicate.selectivity);
  }
  for (const std::vector<Column>& group : groups_) {
    bool has_narrower = false;
    for (const Column column : group) {
      if ((owner_of(column.id) & set) != 0 && std::exchange(has_narrower, true))
        multiply(1 / columns_.at(column.id).domain);
    }
  }
  // Three relations with one key in common make three pairs, but only two joins.
  Relations corrected = 0;
  for (const CompositeKey& key : composite_keys_) {
    if (!includes(set, key.first | key.second) || includes(corrected, key.first | key.second)) continue;
    corrected |= key.first | key.second;
    multiply(key.correction);
  }
  return rows_[set] = std::clamp(std::exp(log_rows), 1.0, 1e30);
}

double JoinGraph::distinct_in(const Expr& key, Relations set) const {
  if (key->kind != ExprKind::Column || !columns_.contains(key->index))
    return estimate_value(key, estimate_, context_).distinct;
  double distinct = columns_.at(key->index).distinct;
  if (const auto group = group_of_.find(key->index); group != group_of_.end()) {
    for (const Column other : groups_[group->second]) {
      if ((owner_of(other.id) & set) != 0) distinct = std::min(distinct, columns_.at(other.id).distinct);
    }
  }
  return distinct;
}

FeedEstimate JoinGraph::feed(const std::vector<JoinKey>& keys, bool from_left, Relations from) const {
  double count = 1;
  double combinations = 1;
  double widest = 1;
  Relations target = 0;
  for (const JoinKey& key : keys) {
    count *= distinct_in(from_left ? key.left : key.right, from);
    const double domain = std::max(estimate_value(key.left, estimate_, context_).domain,
                                   estimate_value(key.right, estimate_, context_).domain);
    combinations *= domain;
    widest = std::max(widest, domain);
    target |= relations_read(from_left ? key.right : key.left);
  }
  count = std::min(count, rows(from));
  // Keys that are joined on tend to exist on both sides, however many combinations their columns could make.
  if (keys.size() > 1 && is_single(target) && target != 0)
    combinations = std::min(combinations, std::max(widest, relations_[first_of(target)].rows));
  return {count, std::min(count / combinations, 1.0)};
}

bool JoinGraph::can_join(Relations left, Relations right) const {
  return !is_lone_attachment(left) && (!is_lone_attachment(right) || includes(left, relations_[first_of(right)].needs));
}

bool JoinGraph::is_connected(Relations left, Relations right) const {
  if (!can_join(left, right)) return false;
  return is_lone_attachment(right) ||
         std::any_of(predicates_.begin(), predicates_.end(), [&](const Predicate& predicate) {
           return includes(left | right, predicate.reads) && (predicate.reads & left) != 0 &&
                  (predicate.reads & right) != 0;
         });
}

Relations JoinGraph::neighbours_of(Relations set) const {
  Relations near = attached_;
  for (const Predicate& predicate : predicates_) {
    if ((predicate.reads & set) != 0) near |= predicate.reads;
  }
  return near & ~set;
}

JoinGraph::Link JoinGraph::link(Relations left, Relations right) const {
  Link link;
  if (is_lone_attachment(right)) link.attached = &relations_[first_of(right)];
  for (const Predicate& predicate : predicates_) {
    if (!includes(left | right, predicate.reads) || includes(left, predicate.reads)) continue;
    if (link.attached == nullptr && includes(right, predicate.reads)) continue;
    const auto is_alike = [&](const Predicate* other) { return other->group == predicate.group; };
    if (predicate.group < 0 || std::none_of(link.predicates.begin(), link.predicates.end(), is_alike)) {
      link.predicates.push_back(&predicate);
    }
  }
  return link;
}

std::vector<JoinKey> JoinGraph::keys(const Link& link, Relations left) const {
  if (link.attached != nullptr) return link.attached->keys;
  std::vector<JoinKey> keys;
  for (const Predicate* predicate : link.predicates) {
    const Relations on_left = predicate->reads & left;
    if (predicate->left_reads == 0 ||
        (on_left != predicate->left_reads && on_left != (predicate->reads & ~predicate->left_reads)))
      continue;
    const std::size_t side = on_left == predicate->left_reads ? 0 : 1;
    const auto& sides = predicate->expr->arguments;
    keys.push_back({sides[side], sides[1 - side], predicate->expr->op == CompareOp::NotDistinct});
  }
  return keys;
}

std::vector<JoinGraph::Part> JoinGraph::parts_of(Relations set) const {
  std::vector<Part> parts;
  for (const std::size_t i : members_of(set)) parts.emplace_back(only(i), relations_[i].plan);
  return parts;
}

Expr JoinGraph::condition_within(Relations set) const {
  std::vector<Expr> terms;
  for (const Predicate& predicate : predicates_) {
    if (includes(set, predicate.reads)) terms.push_back(predicate.expr);
  }
  return conjunction(terms);
}

Plan JoinGraph::assemble(std::vector<Part> parts, const std::function<bool(const Predicate&)>& keep) const {
  Relations done = 0;
  Plan plan;
  while (!parts.empty()) {
    // Connected before crossed, and inner before attached, since a source reorders inner joins most freely.
    const auto rank = [&](const Part& part) {
      const bool is_attached = is_lone_attachment(part.first);
      if (done == 0) return std::pair(is_attached ? 1 : 0, rows(part.first));
      return std::pair(is_connected(done, part.first) ? (is_attached ? 1 : 0) : (can_join(done, part.first) ? 2 : 3),
                       0.0);
    };
    std::vector<std::pair<int, double>> ranks(parts.size());
    std::transform(parts.begin(), parts.end(), ranks.begin(), rank);
    const auto next = parts.begin() + (std::min_element(ranks.begin(), ranks.end()) - ranks.begin());
    if (done == 0) {
      plan = next->second;
    } else {
      const Link joining = link(done, next->first);
      std::vector<Expr> terms;
      for (const Predicate* predicate : joining.predicates) {
        if (!keep || keep(*predicate)) terms.push_back(predicate->expr);
      }
      plan = joining.attached != nullptr
                 ? filtered(make_plan(joining.attached->join, {plan, next->second}), conjunction(terms))
                 : joined(JoinKind::Inner, plan, next->second, conjunction(terms));
    }
    done |= next->first;
    parts.erase(next);
  }
  return plan;
}

}  // namespace sluice
