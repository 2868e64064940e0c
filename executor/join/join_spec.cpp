#include "executor/join/join_spec.h"

#include <algorithm>
#include <utility>

#include "executor/join/steady_inputs.h"
#include "executor/runtime/compiler.h"

namespace sluice::execution {
namespace {

ColumnSet columns_read_by(const JoinStep& step) {
  ColumnSet read = ids_of(step.outer_columns);
  const auto add = [&](const Expr& expr) {
    if (expr) read.merge(columns_read(expr));
  };
  for (const JoinKey& key : step.keys) {
    add(key.left);
    add(key.right);
  }
  if (step.mark_key) {
    add(step.mark_key->left);
    add(step.mark_key->right);
  }
  add(step.residual);
  add(step.mark_test);
  for (const KeyFeed& feed : step.feeds) std::ranges::for_each(feed.keys, add);
  return read;
}

JoinSide compile_side(const JoinStep& step, const Site& site, Side side) {
  // The NULLs that pad an outer join have the declared type, so the values beside them cannot stay text.
  const bool padded = step.kind == JoinKind::Full || (side == Right && step.kind != JoinKind::Inner);
  const bool passed_on = !padded && step.method != JoinMethod::RowByRow;
  return {passed_on ? site.input_passed_on(columns_read_by(step), side) : site.input(side),
          Projection(site.input_layout(side))};
}

class JoinCompiler {
 public:
  JoinCompiler(const JoinStep& step, const Site& site)
      : site_(site),
        ids_{ids_of(site.input_layout(Left)), ids_of(site.input_layout(Right))},
        spec_{step, {compile_side(step, site, Left), compile_side(step, site, Right)}} {}

  JoinSpec compile() && {
    const JoinStep& step = spec_.step;
    for (const JoinKey& key : step.keys) add_key(key);
    if (step.residual && !is_true(step.residual)) spec_.residual = pair_test(step.residual);
    if (step.kind == JoinKind::Mark) add_mark_test();
    if (step.method == JoinMethod::Sort || step.method == JoinMethod::NestedLoop) add_inequalities();
    for (const KeyFeed& feed : step.feeds) add_feed(feed);
    for (const Column& column : step.outer_columns) spec_.outer_columns.push_back(project(Left, column_ref(column)));
    for (const Column& column : site_.node.output) spec_.output.push_back(side_column(column));
    for (const Side side : {Left, Right}) {
      const auto varies = [&](const JoinKey& key) { return is_volatile(side == Left ? key.left : key.right); };
      if (std::ranges::none_of(step.keys, varies) && !(step.mark_key && varies(*step.mark_key)))
        spec_.sides[side].steady_over = shared_results_if_steady(*site_.node.inputs[side]);
    }
    return std::move(spec_);
  }

 private:
  std::size_t project(Side side, const Expr& expr) { return spec_.sides[side].projection.add_once(expr); }

  std::optional<SideColumn> side_column(Column column) {
    for (const Side side : {Left, Right}) {
      if (ids_[side].contains(column.id)) return SideColumn{side, project(side, column_ref(column))};
    }
    return std::nullopt;
  }

  OrderKey key_of(const JoinKey& key, Side side) {
    const Expr& expr = side == Left ? key.left : key.right;
    return {project(side, expr), expr->type};
  }

  void add_key(const JoinKey& key) {
    for (const Side side : {Left, Right}) {
      JoinSide& input = spec_.sides[side];
      input.keys.push_back(key_of(key, side));
      if (!key.nulls_match) input.strict_keys.push_back(input.keys.back().position);
    }
  }

  PairTest pair_test(const Expr& expr) {
    const ColumnSet read = columns_read(expr);
    std::vector<Column> layout;
    std::vector<SideColumn> columns;
    for (const Side side : {Left, Right}) {
      for (const Column& column : site_.input_layout(side)) {
        if (!read.contains(column.id)) continue;
        layout.push_back(column);
        columns.push_back({side, project(side, column_ref(column))});
      }
    }
    return {std::move(columns), Evaluator(expr, layout)};
  }

  void add_mark_test() {
    const JoinStep& step = spec_.step;
    if (step.mark_key && !step.mark_key->nulls_match) {
      for (const Side side : {Left, Right}) spec_.sides[side].mark_key = key_of(*step.mark_key, side);
    } else if (step.mark_test && !is_true(step.mark_test)) {
      spec_.mark_test = pair_test(step.mark_test);
    }
  }

  std::optional<Side> only_side_of(const Expr& expr) const {
    const ColumnSet read = columns_read(expr);
    const bool left = intersects(read, ids_[Left]);
    if (left == intersects(read, ids_[Right]) || is_volatile(expr)) return std::nullopt;
    return left ? Left : Right;
  }

  bool add_inequality(const Expr& term) {
    const bool less = term->op == CompareOp::Less || term->op == CompareOp::LessEqual;
    const bool greater = term->op == CompareOp::Greater || term->op == CompareOp::GreaterEqual;
    if (term->kind != ExprKind::Compare || (!less && !greater)) return false;
    const std::optional<Side> first = only_side_of(term->arguments[0]);
    if (!first || only_side_of(term->arguments[1]) != opposite(*first)) return false;
    Inequality inequality{
        {}, less ? *first : opposite(*first), term->op == CompareOp::Less || term->op == CompareOp::Greater};
    inequality.positions[*first] = project(*first, term->arguments[0]);
    inequality.positions[opposite(*first)] = project(opposite(*first), term->arguments[1]);
    spec_.inequalities.push_back(inequality);
    return true;
  }

  // Their operands are computed for every row, so one that can fail is left alone where another term may guard it.
  void add_inequalities() {
    bool may_be_guarded = false;
    for (const Expr& term : conjuncts(spec_.step.residual)) {
      if ((may_be_guarded && can_fail(term)) || !add_inequality(term)) may_be_guarded = true;
    }
  }

  void add_feed(const KeyFeed& feed) {
    constexpr double kSlowMicroseconds = 50000;
    const Side build = spec_.step.build_left ? Left : Right;
    const PhysicalNode& producer = *site_.node.inputs[build];
    const bool trickles = producer.cost > kSlowMicroseconds && !producer.guessed;
    FeedSpec compiled{feed.handle, {}, {}, {site_.compiler.most_keys[feed.handle], trickles ? producer.rows : 0}};
    for (const Expr& key : feed.keys) {
      compiled.keys.push_back(project(build, key));
      compiled.types.push_back(key->type);
    }
    spec_.feeds.push_back(std::move(compiled));
  }

  const Site& site_;
  std::array<ColumnSet, 2> ids_;
  JoinSpec spec_;
};

}  // namespace

FlowFactory compile_operator(const JoinStep& join, const Site& site) {
  const auto open = join.method == JoinMethod::RowByRow ? open_row_by_row_join : open_join;
  return [open, spec = JoinCompiler(join, site).compile()](const Context& context) { return open(spec, context); };
}

}  // namespace sluice::execution
