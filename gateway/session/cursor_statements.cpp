// Prepared statements and cursors, as SQL spells them.

#include "gateway/session/session.h"
#include "gateway/session/statements.h"

namespace sluice {
namespace {

// Up to `count` rows of a cursor, in one direction.
class FetchedRows : public RowStream {
 public:
  FetchedRows(std::shared_ptr<Portal> source, bool backward, std::uint64_t count)
      : source_(std::move(source)), backward_(backward), left_(count) {}

  std::optional<Batch> next() override {
    if (left_ == 0) return std::nullopt;
    const Activity::Running running = source_->request->run();
    std::optional<Batch> batch = backward_ ? source_->cursor->backward(left_) : source_->cursor->forward(left_);
    left_ = batch ? left_ - batch->rows : 0;
    return batch;
  }

 private:
  std::shared_ptr<Portal> source_;
  bool backward_;
  std::uint64_t left_;
};

struct Movement {
  bool backward;
  std::uint64_t rows;
};

// Moves the cursor next to the rows that are wanted.
Movement approach(const FetchStatement& statement, Cursor& cursor) {
  using Direction = FetchStatement::Direction;
  const bool negative = statement.count < 0;
  const auto distance = static_cast<std::uint64_t>(negative ? -statement.count : statement.count);
  if (statement.direction == Direction::Absolute) {
    cursor.seek(negative ? Cursor::kAll : distance - std::min<std::uint64_t>(distance, 1));
    if (!negative) return {false, std::min<std::uint64_t>(distance, 1)};
  } else if (distance == 0) {
    if (!cursor.on_row()) return {false, 0};
    cursor.seek(cursor.position() - 1);
    return {false, 1};
  } else if (statement.direction != Direction::Relative) {
    return {negative != (statement.direction == Direction::Backward), distance};
  }
  cursor.seek(negative ? cursor.position() - std::min(cursor.position(), distance - 1)
                       : cursor.position() + distance - 1);
  return {negative, 1};
}

Cursor::Scrolling scrolling_of(const DeclareStatement& statement) {
  if (statement.scroll) return Cursor::Scrolling::Yes;
  return statement.no_scroll ? Cursor::Scrolling::No : Cursor::Scrolling::WhileSmall;
}

}  // namespace

Outcome run(const PrepareStatement& statement, Portal& portal) {
  Request& request = *portal.request;
  DeclaredParameters declared = {{}, true};
  for (const Syntax& type : statement.parameter_types)
    declared.types.push_back(bind_type(type, request.bind_context()).with_typmod(-1));
  auto prepared = std::make_shared<PreparedStatement>(request.text(), statement.statement, std::move(declared), false);
  prepared->infer_parameters(request);
  prepared->prepared_at = request.evaluation().statement_start;
  prepared->from_sql = true;
  request.session().add_statement(statement.name, std::move(prepared));
  return {"PREPARE"};
}

std::vector<Value> arguments_of(const ExecuteStatement& statement, Portal& portal) {
  const auto target = portal.request->session().statement_named(statement.name);
  if (target->parameter_types().empty()) return {};
  return evaluate_row(
      [&](const BindContext& context) { return bind_arguments(statement, target->parameter_types(), context); },
      portal);
}

Outcome run(const ExecuteStatement& statement, Portal& portal) {
  const auto target = portal.request->session().statement_named(statement.name);
  if (!target->is_query() && (target->is_empty() || target->statement().as<WriteStatement>() == nullptr)) {
    throw unsupported("EXECUTE of a statement that is neither a query nor a write");
  }
  Portal inner = {portal.request, target, arguments_of(statement, portal), portal.formats};
  return run_statement(inner);
}

Outcome run(const DeallocateStatement& statement, Portal& portal) {
  Session& session = portal.request->session();
  if (statement.name.empty()) {
    session.statements().clear();
    return {"DEALLOCATE ALL"};
  }
  session.statement_named(statement.name);
  session.statements().erase(statement.name);
  return {"DEALLOCATE"};
}

Outcome run(const DeclareStatement& statement, Portal& portal) {
  if (!statement.hold && !shares_transaction(portal)) throw needs_transaction_block("DECLARE CURSOR");
  const auto parameter_types = portal.statement->parameter_types();
  const Statement& whole = portal.statement->statement();
  auto cursor = std::make_shared<Portal>();
  cursor->request = portal.request;
  cursor->statement = std::make_shared<PreparedStatement>(
      portal.statement->text(),
      std::make_shared<const Statement>(Statement{statement.query, whole.offset, whole.length}),
      DeclaredParameters{{parameter_types.begin(), parameter_types.end()}}, false);
  cursor->parameters = portal.parameters;
  cursor->binary = statement.binary;
  cursor->scrolling = scrolling_of(statement);
  cursor->holdable = statement.hold;
  cursor->start();
  portal.request->session().add_portal(statement.name, std::move(cursor));
  return {"DECLARE CURSOR"};
}

Outcome run(const FetchStatement& statement, Portal& portal) {
  const std::shared_ptr<Portal> source = portal.request->session().portal_named(statement.name, "cursor");
  const Activity::Running running = source->request->run();
  if (source->statement->is_query()) source->start();
  if (!source->cursor || !source->statement->is_query()) {
    throw SqlError(SqlState::ObjectNotInPrerequisiteState, "portal {} cannot be run", quoted(statement.name));
  }
  if (statement.move && statement.count == 0 && statement.direction != FetchStatement::Direction::Absolute) {
    return {source->cursor->on_row() ? "MOVE 1" : "MOVE 0"};
  }
  const Movement movement = approach(statement, *source->cursor);
  if (movement.backward) source->cursor->check_scrolls();
  auto rows = std::make_unique<FetchedRows>(source, movement.backward, movement.rows);
  if (!statement.move) {
    // Only a Bind message overrules the cursor's own format.
    if (portal.from_query_message) portal.formats = Formats(source->binary);
    return {"FETCH", source->outcome.columns, std::move(rows), true};
  }
  std::uint64_t moved = 0;
  while (const std::optional<Batch> batch = rows->next()) moved += batch->rows;
  return {fmt::format("MOVE {}", moved)};
}

Outcome run(const CloseStatement& statement, Portal& portal) {
  Session& session = portal.request->session();
  if (statement.name.empty()) {
    session.portals().erase_if([&](const Portal& other) { return &other != &portal; });
    return {"CLOSE CURSOR ALL"};
  }
  session.portal_named(statement.name, "cursor");
  session.portals().erase(statement.name);
  return {"CLOSE CURSOR"};
}

}  // namespace sluice
