// DECLARE, FETCH, MOVE and CLOSE.

#include "gateway/session/session.h"
#include "gateway/statements/statements.h"
#include "gateway/statements/transaction_rules.h"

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

Outcome run(const DeclareStatement& statement, Portal& portal) {
  if (!statement.hold && !shares_transaction(portal)) throw needs_transaction_block("DECLARE CURSOR");
  const auto parameter_types = portal.statement->parameter_types();
  const Statement& whole = portal.statement->statement();
  auto cursor = std::make_shared<Portal>();
  cursor->request = portal.request;
  cursor->statement = std::make_shared<PreparedStatement>(
      portal.statement->text(),
      std::make_shared<const Statement>(Statement{statement.query, whole.offset, whole.length}),
      DeclaredParameters{{parameter_types.begin(), parameter_types.end()}}, /*alone=*/false);
  cursor->parameters = portal.parameters;
  cursor->binary = statement.binary;
  cursor->scrolling = scrolling_of(statement);
  cursor->holdable = statement.hold;
  cursor->start();
  portal.request->session().portals().add(statement.name, std::move(cursor));
  return {"DECLARE CURSOR"};
}

Outcome run(const FetchStatement& statement, Portal& portal) {
  const std::shared_ptr<Portal> source = portal.request->session().portals().named(statement.name, "cursor");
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
  session.portals().named(statement.name, "cursor");
  session.portals().erase(statement.name);
  return {"CLOSE CURSOR"};
}

}  // namespace sluice
